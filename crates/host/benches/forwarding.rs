//! The round trip of an ask between real processes: `cargo bench -p askgate --bench forwarding`.
//!
//! The approver says yes at once, and each figure includes judging and logging. Put `TMPDIR` on the
//! disk to measure.

#![allow(missing_docs, clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

mod support;

use std::fs;
use std::process::Stdio;

use criterion::{Criterion, criterion_group, criterion_main};
use serde_json::{Value, json};
use support::{Peer, askgate};

fn round_trips(criterion: &mut Criterion) {
    let scratch = tempfile::tempdir().unwrap();
    let home = scratch.path();
    fs::create_dir(home.join("project")).unwrap();
    fs::create_dir_all(home.join(".config/askgate")).unwrap();
    fs::write(
        home.join(".config/askgate/config.json"),
        r#"{"permission": {"bash": {"ls": "allow"}}}"#,
    )
    .unwrap();

    let mut child = Peer::session(home, json!({"sessionId": "child", "parentSessionId": "parent"}));
    let mut ask = || {
        let result = child.call(
            "authorize",
            json!({"tool": "bash", "input": {"command": "git push origin main"}}),
        );
        assert_eq!(result["resolution"], "user_approved");
    };
    let run = |command| {
        assert!(
            askgate(home, &["authorize", "bash", command])
                .stdout(Stdio::null())
                .status()
                .unwrap()
                .success()
        );
    };

    let to_prompt = |line: Value| {
        (line["method"] == "prompt")
            .then(|| json!({"jsonrpc": "2.0", "id": line["id"], "result": {"answer": "once"}}))
    };
    Peer::session(home, json!({"sessionId": "parent", "canPrompt": true})).replying(
        to_prompt,
        || {
            criterion.bench_function("subagent to parent", |bencher| bencher.iter(&mut ask));
        },
    );

    let mut watcher = Peer::spawn(askgate(home, &["watch", "--json"]));
    assert_eq!(watcher.output.next().unwrap()["event"], "ready");
    watcher.replying(
        |line| Some(json!({"id": line["id"], "answer": "once"})),
        || {
            criterion.bench_function("subagent to watcher", |bencher| bencher.iter(&mut ask));
            criterion.bench_function("new process to watcher", |bencher| {
                bencher.iter(|| run("git push origin main"))
            });
            criterion.bench_function("new process, nothing to ask", |bencher| {
                bencher.iter(|| run("ls"))
            });
        },
    );
}

criterion_group!(benches, round_trips);
criterion_main!(benches);
