//! The round trip of an ask between real processes: `cargo bench -p askgate --bench forwarding`.
//!
//! The approver says yes at once, and each figure includes judging and logging. Put `TMPDIR` on the disk to measure.

#![allow(missing_docs, clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::{fs, thread};

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};

fn askgate(home: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_askgate"));
    command.args(args).current_dir(home).env_clear().env("HOME", home);
    command
}

/// A process that speaks JSON lines.
struct Peer {
    child: Child,
    input: ChildStdin,
    output: Box<dyn Iterator<Item = Value> + Send>,
}

impl Peer {
    fn spawn(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let output = Box::new(lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()));
        Self { input: child.stdin.take().unwrap(), output, child }
    }

    fn session(home: &Path, start: Value) -> Self {
        let mut engine = Self::spawn(askgate(home, &["serve"]));
        engine.call("start", start);
        engine
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        write_line(&mut self.input, json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.output.find(|message| message["id"] == 1).unwrap()["result"].take()
    }

    /// Writes what `reply` makes of each line, while `work` runs.
    fn replying(self, reply: fn(Value) -> Option<Value>, work: impl FnOnce()) {
        let Self { mut child, mut input, output } = self;
        thread::spawn(move || output.filter_map(reply).for_each(|line| write_line(&mut input, line)));
        work();
        child.kill().and_then(|()| child.wait()).unwrap();
    }
}

fn write_line(input: &mut ChildStdin, line: Value) {
    input.write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn round_trips(criterion: &mut Criterion) {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path();
    fs::create_dir_all(home.join(".config/askgate")).unwrap();
    fs::write(home.join(".config/askgate/config.json"), r#"{"permission": {"bash": {"ls": "allow"}}}"#).unwrap();

    let mut child = Peer::session(home, json!({"sessionId": "child", "parentSessionId": "parent"}));
    let mut ask = || {
        let result = child.call("authorize", json!({"tool": "bash", "input": {"command": "git push origin main"}}));
        assert_eq!(result["resolution"], "user_approved");
    };
    let run = |command| {
        assert!(askgate(home, &["authorize", "bash", command]).stdout(Stdio::null()).status().unwrap().success());
    };

    let to_prompt = |line: Value| {
        (line["method"] == "prompt").then(|| json!({"jsonrpc": "2.0", "id": line["id"], "result": {"answer": "once"}}))
    };
    Peer::session(home, json!({"sessionId": "parent", "canPrompt": true})).replying(to_prompt, || {
        criterion.bench_function("subagent to parent", |bencher| bencher.iter(&mut ask));
    });

    let mut watcher = Peer::spawn(askgate(home, &["watch", "--json"]));
    assert_eq!(watcher.output.next().unwrap()["event"], "ready");
    watcher.replying(
        |line| Some(json!({"id": line["id"], "answer": "once"})),
        || {
            criterion.bench_function("subagent to watcher", |bencher| bencher.iter(&mut ask));
            criterion.bench_function("new process to watcher", |bencher| bencher.iter(|| run("git push origin main")));
            criterion.bench_function("new process, nothing to ask", |bencher| bencher.iter(|| run("ls")));
        },
    );
}

criterion_group!(benches, round_trips);
criterion_main!(benches);
