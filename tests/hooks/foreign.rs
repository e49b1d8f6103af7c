//! Copilot CLI and Cursor run Claude Code's hooks too, with names of their own.

use serde_json::{Value, json};

use super::{Said, hook, payload};
use crate::harness::{Home, feed};

const RULES: &str = r#"{
  "*": "allow",
  "bash": {"*": "allow", "rm *": "deny", "git push *": "ask"},
  "path": {"*.env": "deny"},
  "edit": {"*": "allow", "*.lock": "deny"},
  "mcp": {"*": "allow", "my-db": "deny", "docs:drop-all": "deny"}
}"#;

fn copilot() -> Value {
    json!({"timestamp": "2026-01-01T00:00:00.000Z"})
}

fn cursor() -> Value {
    json!({"hook_event_name": "preToolUse", "cursor_version": "2.4", "conversation_id": "c"})
}

/// The answer when the agent that adds `marks` to its payloads was started from Claude Code.
fn decision(home: &Home, marks: &Value, tool: &str, input: &Value) -> String {
    let mut call = payload(home, "claude", tool, input.clone());
    call.as_object_mut().unwrap().extend(marks.as_object().unwrap().clone());
    let mut hook = hook(home, "claude", &[]);
    Said::by("claude", &feed(hook.env("CLAUDE_CODE_SESSION_ATTENDED", "1"), call.to_string()))
        .decision
}

#[test]
fn another_agents_call_is_judged_for_what_it_does() {
    let home = Home::with_rules(RULES);
    for (marks, tool, input) in [
        (copilot(), "Read", json!({"path": ".env"})),
        (copilot(), "Read", json!({})),
        (copilot(), "Write", json!({"path": ".env", "file_text": "x"})),
        (copilot(), "Edit", json!({"path": "a.lock", "old_str": "a", "new_str": "b"})),
        (copilot(), "Edit", json!("*** Begin Patch\n*** Add File: .env\n+x\n*** End Patch")),
        (copilot(), "Grep", json!({"pattern": "x", "paths": ["a", ".env"]})),
        (copilot(), "Grep", json!({"pattern": "x", "paths": ".env"})),
        (copilot(), "Grep", json!({"pattern": "x", "glob": "*.env"})),
        (copilot(), "Bash", json!({"command": "git push"})),
        (copilot(), "my-db-query", json!({})),
        (copilot(), "docs-drop-all", json!({})),
        (copilot(), "write_bash", json!({"input": "rm x"})),
        (cursor(), "Shell", json!({"command": "rm x"})),
        (cursor(), "Write", json!({"file_path": "a.lock"})),
        (cursor(), "Delete", json!({"file_path": ".env"})),
        (cursor(), "Grep", json!({"pattern": "x", "file_path": ".env"})),
        (cursor(), "MCP:query", json!({})),
        (json!({"hook_event_name": "beforeShellExecution"}), "Shell", json!({"command": "ls"})),
        (json!({}), "Shell", json!({"command": "rm x"})),
        (json!({}), "exec", json!({"command": "rm x"})),
        (json!({}), "Grep", json!({"pattern": "x", "paths": [".env"]})),
    ] {
        assert_eq!(decision(&home, &marks, tool, &input), "deny", "{marks} {tool} {input}");
    }
}

#[test]
fn its_harmless_calls_pass_with_no_allow_that_would_lift_its_own_rules() {
    let home = Home::with_rules(RULES);
    for (marks, tool, input) in [
        (copilot(), "Read", json!({"path": "a.txt"})),
        (copilot(), "Write", json!({"path": "a.txt", "file_text": "x"})),
        (copilot(), "Grep", json!({"pattern": ".env", "paths": ["src"]})),
        (copilot(), "Bash", json!({"command": "ls"})),
        (copilot(), "my-demo-echo_text", json!({"text": "t"})),
        (copilot(), "report_intent", json!({})),
        (cursor(), "Shell", json!({"command": "ls", "cwd": ""})),
        (cursor(), "Read", json!({"file_path": "a.txt"})),
    ] {
        assert_eq!(decision(&home, &marks, tool, &input), "nothing", "{marks} {tool} {input}");
    }
}
