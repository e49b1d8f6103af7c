//! What saving for undo costs: `cargo bench -p askgate --bench undo`.

#![allow(missing_docs, clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

mod support;

use std::cell::Cell;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use support::{askgate, compare};

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let home = &scratch.path().canonicalize().unwrap();
    let project = home.join("project");
    fs::create_dir_all(home.join("off/askgate")).unwrap();
    fs::write(home.join("off/askgate/config.json"), r#"{"extends": "standard", "undo": false}"#)
        .unwrap();
    fs::create_dir_all(home.join("on/askgate")).unwrap();
    fs::write(home.join("on/askgate/config.json"), r#"{"extends": "standard", "undo": true}"#)
        .unwrap();
    assert!(Command::new("git").args(["init", "-q"]).arg(&project).status().unwrap().success());
    let hook = |setting| {
        let mut hook = askgate(home, &["hook", "claude", "--defer"]);
        hook.env("XDG_CONFIG_HOME", home.join(setting)).env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        hook
    };
    let rivals = &mut [("undo off", hook("off")), ("undo on", hook("on"))];

    println!("A call that changes nothing:");
    compare(rivals, &|| payload(home, "Bash", json!({"command": "git status"})), 1500);
    println!("An overwrite of 100 kB that the store has not seen:");
    let round = Cell::new(0);
    let overwrite = || {
        round.set(round.get() + 1);
        fs::write(project.join("file"), format!("{:010}", round.get()).repeat(10_000)).unwrap();
        payload(home, "Write", json!({"file_path": "file", "content": ""}))
    };
    compare(rivals, &overwrite, 500);

    for round in 0..3 {
        for n in 0..10_000 {
            let directory = project.join(format!("many/{}", n / 100));
            fs::create_dir_all(&directory).unwrap();
            fs::write(directory.join(n.to_string()), format!("{round} {n}\n").repeat(100)).unwrap();
        }
        let (input, started) =
            (payload(home, "Bash", json!({"command": "rm -r many"})), Instant::now());
        assert!(hook("on").stdin(input).stdout(Stdio::null()).status().unwrap().success());
        let saved = started.elapsed();
        fs::remove_dir_all(project.join("many")).unwrap();
        let started = Instant::now();
        assert!(
            askgate(home, &["undo", "--yes"]).stdout(Stdio::null()).status().unwrap().success()
        );
        println!("10,000 small files: saved in {saved:.2?}, restored in {:.2?}", started.elapsed());
        assert!(project.join("many/99/9999").exists());
    }
}

fn payload(home: &Path, tool: &str, input: Value) -> File {
    let call = json!({"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    fs::write(home.join("payload.json"), call.to_string()).unwrap();
    File::open(home.join("payload.json")).unwrap()
}
