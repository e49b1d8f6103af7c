//! What whole processes cost: `cargo bench -p askgate --bench process -- [PEER ARGUMENT...]`.
//!
//! PEER is another hook for Claude Code, by its absolute path. Memory is read with GNU time and
//! from /proc.

#![allow(missing_docs, clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

mod support;

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use support::{Peer, askgate, compare};

const POLICY: &str = ".config/askgate/config.json";
const COMMAND: &str = "git status && grep -rn 'fn main' src | head -20";

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().canonicalize().unwrap();
    let (usual, large) = (&root.join("usual"), &root.join("large"));
    for home in [usual, large] {
        fs::create_dir_all(home.join("project/src")).unwrap();
        let mut git = Command::new("git");
        git.args(["init", "--quiet"]).current_dir(home.join("project")).env("HOME", home);
        assert!(git.status().unwrap().success());
    }
    fs::create_dir_all(large.join(POLICY).parent().unwrap()).unwrap();
    let rules: String = (0..5_000)
        .map(|n| format!("\"tool{n} run *\": \"{}\",\n", ["allow", "deny"][n % 2]))
        .collect();
    let policy = format!(r#"{{"extends": "standard", "permission": {{"bash": {{{rules}}}}}}}"#);
    fs::write(large.join(POLICY), policy).unwrap();

    let hook = |home| askgate(home, &["hook", "claude"]);
    let mut rivals = vec![
        ("cat", Command::new("/bin/cat")),
        ("hook", hook(usual)),
        ("hook, 5,000 rules", hook(large)),
    ];
    rivals[0].1.env_clear();
    let input = payload(usual, COMMAND);
    compare(&mut rivals, &input, 2_000);

    let peer: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [program, arguments @ ..] = peer.as_slice() {
        let mut peer = Command::new(program);
        peer.args(arguments).current_dir(usual.join("project")).env_clear().env("HOME", usual);
        compare(&mut [("hook", hook(usual)), ("peer", peer)], &input, 50);
    }

    for length in [1_000, 10_000, 100_000, 1_000_000] {
        let pieces = (0..).map(|n| format!("grep -n word{n} src/file{n}.rs | head -5; "));
        let line: String = pieces.take(length / 40).collect();
        compare(
            &mut [(&format!("hook, {} bytes", line.len()), hook(usual))],
            &payload(usual, &line),
            15,
        );
    }
    lint(large);
    serve(usual);
}

fn payload(home: &Path, command: &str) -> impl Fn() -> File + use<> {
    let file = home.join(format!("payload-{}.json", command.len()));
    let call = json!({"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
    fs::write(&file, call.to_string()).unwrap();
    move || File::open(&file).unwrap()
}

fn lint(home: &Path) {
    for count in [2_500, 5_000, 10_000, 20_000] {
        let rules = |pattern: &dyn Fn(usize) -> String| -> String {
            let rule = |n| format!("\"{}\": \"{}\",\n", pattern(n), ["allow", "deny"][n % 2]);
            (0..count / 2).map(rule).collect()
        };
        let (bash, path) =
            (rules(&|n| format!("tool{n} run *")), rules(&|n| format!("*/dir{n}/*")));
        let policy = format!(r#"{{"permission": {{"bash": {{{bash}}}, "path": {{{path}}}}}}}"#);
        fs::write(home.join(POLICY), policy).unwrap();
        let name = format!("lint, {count} rules");
        compare(&mut [(&name, askgate(home, &["lint"]))], &payload(home, ""), 5);
    }
}

/// A million different calls, each logged, and one in a hundred prompted for.
fn serve(home: &Path) {
    let (mut engine, start) =
        (Peer::session(home, json!({"sessionId": "one", "canPrompt": true})), Instant::now());
    for count in 1..=1_000_000_u32 {
        let program = if count % 100 == 0 { "make" } else { "cat" };
        let call = json!({"tool": "bash", "input": {"command": format!("{program} src/file{count}.rs | head -5")}});
        assert_eq!(engine.call_answering("authorize", call, "once")["action"], "allow");
        if [10_000, 100_000, 1_000_000].contains(&count) {
            let (memory, each) =
                (support::peak_memory(engine.id()).unwrap(), start.elapsed() / count);
            println!("serve, {count:7} calls     {each:>10.2?} each {memory:>30}");
        }
    }
    engine.end();
}
