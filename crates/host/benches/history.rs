//! What suggestions save, and what a million records cost: `cargo bench -p askgate --bench history
//! -- [COMMANDS POLICY]`.
//!
//! COMMANDS holds a line `{"command": "…"}` for each command, with the home folder spelt
//! `/home/user`. They are judged and never run. Memory is read from /proc, so it is shown on Linux
//! only. /var/tmp needs 2 GB.

#![allow(missing_docs, clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::{Peer, askgate};

const RECORDS: usize = 1_000_000;
const POLICY: &str = ".config/askgate/config.json";
const LOG: &str = ".local/state/askgate/review.jsonl";

fn main() {
    // Not under /tmp, which policies often open up.
    let scratch = tempfile::tempdir_in("/var/tmp").unwrap();
    let home = &scratch.path().canonicalize().unwrap();
    fs::create_dir_all(home.join(POLICY).parent().unwrap()).unwrap();
    fs::create_dir(home.join("project")).unwrap();
    // Every verdict changes under this one, which is the most that a replay can have to report.
    fs::write(home.join("draft.json"), r#"{"permission": {"*": "deny"}}"#).unwrap();

    let inputs: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if let [commands, policy] = inputs.as_slice() {
        let text =
            fs::read_to_string(commands).unwrap().replace("/home/user", home.to_str().unwrap());
        let command = |line| {
            serde_json::from_str::<Value>(line).unwrap()["command"].as_str().unwrap().to_owned()
        };
        let commands: Vec<_> = text.lines().map(command).collect();
        let mut records = Vec::new();
        for half in [0, 1] {
            fs::write(home.join(POLICY), fs::read(policy).unwrap()).unwrap();
            run(home, &["config", "set", "permissionReviewLog", "true"]);
            records.extend(logged(home, commands.iter().skip(half).step_by(2), "once"));
            savings(home, commands.iter().skip(1 - half).step_by(2));
        }
        println!("those records, over and over:");
        fs::write(home.join(POLICY), fs::read(policy).unwrap()).unwrap();
        costs(home, records.iter().cycle().cloned());
    }

    println!("prompts that all differ, a tenth of them refused:");
    fs::write(home.join(POLICY), r#"{"permission": {"*": "ask", "bash": {"tail *": "allow"}}}"#)
        .unwrap();
    let command = ["toolNUMBER build /srv/data/NUMBER/input.txt | tail -5".to_owned()];
    let [approved, refused] =
        ["once", "deny"].map(|answer| logged(home, command.iter(), answer).remove(0));
    costs(
        home,
        (0..).map(|at: usize| {
            if at.is_multiple_of(10) { &refused } else { &approved }
                .replace("NUMBER", &at.to_string())
        }),
    );
}

fn run(home: &Path, args: &[&str]) -> String {
    let output = askgate(home, args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn bash(command: &String) -> Value {
    json!({"tool": "bash", "input": {"command": command}})
}

/// Begins the log again with `commands`, each prompt getting `answer`, and returns the records of
/// their verdicts.
fn logged<'a>(
    home: &Path,
    commands: impl Iterator<Item = &'a String>,
    answer: &str,
) -> Vec<String> {
    fs::remove_file(home.join(LOG)).ok();
    let mut engine = Peer::session(home, json!({"sessionId": "one", "canPrompt": true}));
    commands.for_each(|command| drop(engine.call_answering("authorize", bash(command), answer)));
    engine.end();
    run(home, &["log", "--json"]).lines().map(str::to_owned).collect()
}

fn savings<'a>(home: &Path, unseen: impl Iterator<Item = &'a String>) {
    let calls = home.join("calls.jsonl");
    fs::write(&calls, unseen.map(|command| format!("{}\n", bash(command))).collect::<String>())
        .unwrap();
    let prompts = || {
        let output = askgate(home, &["check", "--batch"])
            .stdin(File::open(&calls).unwrap())
            .output()
            .unwrap();
        let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
        answers.filter(|answer| answer.as_ref().unwrap()["action"] == "ask").count()
    };
    let before = prompts();
    let report: Value =
        serde_json::from_str(&run(home, &["suggest", "--apply", "--json"])).unwrap();
    let (rules, after) = (report["applied"].as_array().unwrap().len(), prompts());
    let percent = 100.0 * (before - after) as f64 / before as f64;
    println!(
        "{rules} rules from one half: {before} prompts on the other become {after}, {percent:.1}% fewer"
    );
}

fn costs(home: &Path, records: impl Iterator<Item = String>) {
    let mut log = BufWriter::new(File::create(home.join(LOG)).unwrap());
    records.take(RECORDS).for_each(|record| writeln!(log, "{record}").unwrap());
    println!(
        "  {RECORDS} records, {} MB",
        log.into_inner().unwrap().metadata().unwrap().len() / 1_000_000
    );
    for line in [
        "log",
        "log --stats",
        "suggest",
        "replay --policy ../draft.json",
        "replay --policy ../draft.json --json",
    ] {
        let (args, start, mut peak) =
            (Vec::from_iter(line.split(' ')), Instant::now(), String::new());
        let mut child =
            askgate(home, &args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            peak = support::peak_memory(child.id()).unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success());
        println!("  {line:40} {:5.1} s {peak:>10}", start.elapsed().as_secs_f64());
    }
}
