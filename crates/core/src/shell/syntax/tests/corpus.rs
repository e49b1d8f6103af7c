//! Holds the parser against `bash -n`, which parses a command and runs none of it.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "a measurement"
)]

use std::process::{Command, Stdio};

use super::parse;

fn bash_accepts(command: &str) -> bool {
    let mut bash = Command::new("bash");
    bash.args(["--norc", "-n", "-c", "--", command])
        .env_remove("BASH_ENV")
        .env("LC_ALL", "C")
        .stdin(Stdio::null());
    let output = bash.output().unwrap();
    // Bash reports a fault inside `[[` and still exits with 0.
    let complaints = String::from_utf8_lossy(&output.stderr);
    output.status.success()
        && complaints.lines().next().is_none_or(|line| line.contains("warning:"))
}

/// `CORPUS=/path/commands.jsonl cargo test -p askgate-core --lib corpus -- --ignored --nocapture`
#[test]
#[ignore = "needs CORPUS, a file with a JSON object on each line that has a `command`"]
fn nothing_is_accepted_that_bash_rejects() {
    let corpus = std::fs::read_to_string(std::env::var("CORPUS").unwrap()).unwrap();
    let (mut valid, mut refused, mut wrongly_accepted) = (0_u32, 0_u32, Vec::new());
    for line in corpus.lines() {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let command = record["command"].as_str().unwrap();
        let is_valid = bash_accepts(command);
        valid += u32::from(is_valid);
        match (parse(command, 0), is_valid) {
            (Err(error), true) => {
                refused += 1;
                println!("{error}: {command:?}");
            }
            (Ok(_), false) => wrongly_accepted.push(command.to_owned()),
            _ => {}
        }
    }
    let share = 100.0 * f64::from(refused) / f64::from(valid);
    println!(
        "bash accepts {valid} of {}; the parser refuses {refused} of them ({share:.3}%)",
        corpus.lines().count()
    );
    assert_eq!(wrongly_accepted, Vec::<String>::new());
}
