//! `--host` judges a call as one coding agent's hook would.

use serde_json::{Value, json};

use crate::engine::Engine;
use crate::harness::{Home, assert_holds, feed};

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

#[test]
fn an_agents_search_tool_is_judged_by_what_it_would_show() {
    let home = Home::new();
    home.write("project/.env", "API_TOKEN=abcdef123456\n").write("project/a.ts", "orderId");
    let judge = |host: &str, tool: &str, input: Value| {
        let line = json!({"tool": tool, "input": input}).to_string();
        feed(&mut home.command(&["check", "--batch", "--host", host]), line).json()
    };
    for (expected, host, tool, input) in [
        ("allow", "claude", "Grep", json!({"pattern": "orderId"})),
        ("deny", "claude", "Grep", json!({"pattern": "TOKEN"})),
        ("deny", "claude", "Grep", json!({"pattern": "token", "-i": true})),
        ("deny", "claude", "Grep", json!({"pattern": "orderId", "multiline": true})),
        ("allow", "claude", "Grep", json!({"pattern": "TOKEN", "glob": "*.ts"})),
        ("allow", "claude", "Grep", json!({"pattern": "TOKEN", "glob": "!.env"})),
        ("allow", "gemini", "grep_search", json!({"pattern": "orderId"})),
        ("deny", "gemini", "grep_search", json!({"pattern": "token"})),
        ("deny", "gemini", "read_many_files", json!({"include": ["**/*"]})),
        ("allow", "pi", "grep", json!({"pattern": "TOKEN"})),
    ] {
        let answer = judge(host, tool, input.clone());
        assert_eq!(answer["action"], expected, "{host} {input}: {answer}");
    }
    let denied = judge("claude", "Grep", json!({"pattern": "TOKEN"}));
    assert_holds(denied["reason"].as_str().unwrap(), &["!.env"]);
}

#[test]
fn a_line_is_read_in_the_shell_that_the_agent_will_use() {
    // Only zsh takes `$files` for every element.
    const LINE: &str = "files=(a .env); cat $files";
    let home = Home::new();
    let is_zsh = |options: &[&str], variables: &[(&str, &str)]| {
        let mut command = home.command(&[&["check"], options, &["bash", LINE]].concat());
        feed(command.envs(variables.iter().copied()), "").code == 4
    };
    let (zsh, bash) = (("SHELL", "/bin/zsh"), ("SHELL", "/bin/bash"));
    for host in ["claude", "codex"] {
        assert!(is_zsh(&["--host", host], &[zsh]), "{host}");
        assert!(!is_zsh(&["--host", host], &[bash]), "{host}");
    }
    assert!(is_zsh(&["--host", "claude"], &[bash, ("CLAUDE_CODE_SHELL", "/bin/zsh")]));
    assert!(is_zsh(&["--host", "claude", "--shell", "zsh"], &[bash]));
    assert!(!is_zsh(&["--host", "gemini"], &[zsh]));
    assert!(!is_zsh(&[], &[zsh]));
    home.write(".pi/agent/settings.json", r#"{"shellPath": "/usr/bin/zsh"}"#);
    assert!(is_zsh(&[], &[]));
}
