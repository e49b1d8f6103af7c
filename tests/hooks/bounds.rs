//! The largest payloads get an answer in 512 MB of address space.

use std::process::{Command, Stdio};

use serde_json::json;

use super::Said;
use crate::harness::{BINARY, Home, Ran, feed};

/// Built in memory, a list of small objects of this size would not fit.
const BYTES: usize = 7 << 20;

fn capped(home: &Home, args: &[&str], input: String) -> Ran {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"ulimit -v 524288; exec "$@""#, "sh", BINARY]).args(args);
    command.current_dir(home.path("project")).env_clear().env("HOME", home.root());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    feed(&mut command, input).success()
}

fn repeated(item: &str) -> String {
    item.repeat(BYTES / item.len())
}

/// `input`, which names a denied file last, is denied by the hook, `check --batch` and `serve`.
fn assert_denied(input: &str) {
    let home = Home::with_rules(r#"{"*": "allow", "path": {"*.env": "deny"}}"#);
    let tool = "mcp__db__insert";
    let payload =
        format!(r#"{{"hook_event_name":"PreToolUse","tool_name":"{tool}","tool_input":{input}}}"#);
    assert_eq!(Said::by("claude", &capped(&home, &["hook", "claude"], payload)).decision, "deny");

    let call = format!(r#"{{"tool":"{tool}","input":{input}}}"#);
    assert_eq!(capped(&home, &["check", "--batch"], call.clone()).json()["action"], "deny");

    let start = json!({"jsonrpc": "2.0", "id": 1, "method": "start", "params": {"sessionId": "s"}});
    let authorize = format!(r#"{{"jsonrpc":"2.0","id":2,"method":"authorize","params":{call}}}"#);
    let lines = capped(&home, &["serve"], format!("{start}\n{authorize}\n")).json_lines();
    assert_eq!(lines.iter().find(|line| line["id"] == 2).unwrap()["result"]["action"], "deny");
}

#[test]
fn a_wide_list_is_judged_to_its_end() {
    assert_denied(&format!(r#"{{"rows":[{}{{"file":".env"}}]}}"#, repeated(r#"{"a":1},"#)));
}

#[test]
fn too_many_keys_too_many_paths_and_too_deep_a_nesting_are_refused() {
    assert_denied(&format!(r#"{{{}"file":".env"}}"#, repeated(r#""":0,"#)));
    assert_denied(&format!(r#"{{"path":[{}".env"]}}"#, repeated(r#""a","#)));
    let (open, close) = ("[".repeat(BYTES / 2), "]".repeat(BYTES / 2));
    assert_denied(&format!(r#"{{"file":{open}".env"{close}}}"#));
}
