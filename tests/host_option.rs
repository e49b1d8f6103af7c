//! `--host` judges a call as one coding agent's hook would.

use serde_json::json;

use crate::engine::Engine;
use crate::harness::{Home, feed};

const PLAN: &str = "~/.claude/plans/a.md";

#[test]
fn each_command_that_judges_has_that_agents_own_folders() {
    let home = Home::new();
    for (command, otherwise) in [("check", 3), ("explain", 3), ("authorize", 4)] {
        assert_eq!(home.run(&[command, "read", PLAN]).code, otherwise, "{command}");
        assert_eq!(home.run(&[command, "--host", "codex", "read", PLAN]).code, otherwise);
        assert_eq!(home.run(&[command, "--host", "claude", "read", PLAN]).code, 0, "{command}");
    }
    home.write("project/a.tests", format!("allow read {PLAN}\ndeny Bash cat .env"));
    home.run(&["test", "--host", "claude", "a.tests"]).success();
    assert_eq!(home.run(&["test", "a.tests"]).code, 1);
    assert_eq!(home.run(&["check", "--host", "other", "read", PLAN]).code, 2);
}

#[test]
fn a_tool_goes_by_the_agents_name_for_it_or_by_its_surface() {
    let home = Home::with_rules(r#"{"*": "allow", "bash": {"rm *": "deny"}, "Monitor": "deny"}"#);
    for (host, tool, input) in [
        ("claude", "Read", json!({"file_path": ".env"})),
        ("claude", "read", json!({"path": ".env"})),
        ("claude", "Monitor", json!({"command": "ls"})),
        ("codex", "Bash", json!({"command": "rm a"})),
        ("gemini", "run_shell_command", json!({"command": "rm a"})),
        ("gemini", "bash", json!({"command": "rm a"})),
    ] {
        let line = json!({"tool": tool, "input": input}).to_string();
        let answer = feed(&mut home.command(&["check", "--batch", "--host", host]), line).json();
        assert_eq!(answer["action"], "deny", "{host} {tool}");
        assert!(answer["reason"].as_str().unwrap().contains("denied by the"), "{answer}");
    }
    let ran = home.run(&["check", "--host", "claude", "Bash", "rm a"]);
    assert_eq!((ran.code, ran.stderr.as_str()), (4, ""));
}

#[test]
fn serve_takes_the_agent_from_its_option_or_from_start() {
    let home = Home::new();
    for (options, host, expected) in [
        (&[][..], None, "ask"),
        (&[], Some("my-agent"), "ask"),
        (&[], Some("claude"), "allow"),
        (&["--host", "claude"], None, "allow"),
        (&["--host", "claude"], Some("pi"), "ask"),
    ] {
        let engine = Engine::spawn(home.command(&[&["serve"], options].concat()));
        let mut engine = engine.started(json!({"sessionId": "s", "host": host}));
        let id = engine.send("check", json!({"tool": "read", "input": {"path": PLAN}}));
        assert_eq!(engine.result(id)["action"], expected, "{options:?} {host:?}");
    }
}
