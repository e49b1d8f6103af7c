//! Claude Code's modes, its SDK, and changes to its settings in mid-session.

use serde_json::{Value, json};

use super::install::settings;
use super::{Said, hook, payload, say, shell};
use crate::harness::{Home, assert_holds, feed};

#[test]
fn in_auto_mode_only_a_specific_rule_skips_claudes_own_check() {
    let home = Home::with_rules(
        r#"{"*": "allow", "path": {"*": "allow"}, "read": {"*": "allow", "docs/*": "allow"},
            "bash": {"*": "allow", "cat *": "allow", "rm *": "deny"}}"#,
    );
    let read = |file| payload(&home, "claude", "Read", json!({"file_path": file}));
    for (mut call, expected) in [
        (shell(&home, "claude", "cat a"), "allow"),
        (shell(&home, "claude", "make"), "nothing"),
        (shell(&home, "claude", "cat a && make"), "nothing"),
        (shell(&home, "claude", "cat a > b"), "nothing"),
        (shell(&home, "claude", "cat /etc/hosts"), "nothing"),
        (shell(&home, "claude", "rm a"), "deny"),
        (read("docs/a"), "allow"),
        (read("a"), "nothing"),
        (payload(&home, "claude", "mcp__db__drop", json!({})), "nothing"),
    ] {
        call["permission_mode"] = json!("auto");
        assert_eq!(say(&home, "claude", &call).decision, expected, "{call}");
    }
}

#[test]
fn under_the_agent_sdk_an_ask_goes_to_the_hosts_prompt() {
    let home = Home::with_rules(r#"{"*": "ask"}"#);
    for (entry, expected) in [("sdk-ts", "ask"), ("sdk-py", "ask"), ("sdk-cli", "deny")] {
        let mut hook = hook(&home, "claude", &[]);
        hook.env("CLAUDE_CODE_SESSION_ATTENDED", "0").env("CLAUDE_CODE_ENTRYPOINT", entry);
        let ran = feed(&mut hook, shell(&home, "claude", "make").to_string());
        assert_eq!(Said::by("claude", &ran).decision, expected, "{entry}");
    }
}

#[test]
fn lsp_reads_its_file_and_a_sites_restriction_holds_for_a_websocket() {
    let home = Home::with_rules(
        r#"{"*": "allow", "read": {"*": "allow", "a.rs": "deny"},
            "webfetch": {"*": "allow", "https://bad.example/*": "deny"}}"#,
    );
    for (tool, input, expected) in [
        ("LSP", json!({"operation": "hover", "filePath": "a.rs"}), "deny"),
        ("LSP", json!({"operation": "hover", "filePath": "b.rs"}), "allow"),
        ("Monitor", json!({"ws": {"url": "wss://BAD.example:443"}}), "deny"),
        ("Monitor", json!({"ws": {"url": "ws://bad.example/a"}, "command": "ls"}), "deny"),
        ("Monitor", json!({"ws": {"url": "wss://good.example"}}), "allow"),
    ] {
        let call = payload(&home, "claude", tool, input);
        assert_eq!(say(&home, "claude", &call).decision, expected, "{call}");
    }
}

/// Whether the session is kept from taking in what `change` makes of the installed settings.
fn is_blocked(source: &str, file: &str, change: impl Fn(Value) -> String) -> bool {
    let home = Home::new();
    home.run(&["install", "claude"]).success();
    home.write(file, change(settings(&home, "claude")));
    let event =
        json!({"hook_event_name": "ConfigChange", "source": source, "file_path": home.path(file)});
    let ran = feed(&mut hook(&home, "claude", &[]), event.to_string()).success();
    if ran.stdout.is_empty() {
        return false;
    }
    assert_eq!(ran.json()["decision"], "block");
    assert_holds(&home.read(".local/state/askgate/review.jsonl"), &["switch askgate off"]);
    true
}

#[test]
fn a_change_of_settings_is_blocked_only_if_it_would_switch_askgate_off() {
    for (content, expected) in [
        (json!({"disableAllHooks": true}), true),
        (json!({"env": {"CLAUDE_CODE_SIMPLE": 1}}), true),
        (json!({"env": {"XDG_CONFIG_HOME": "/elsewhere"}}), true),
        (json!({"disableAllHooks": false, "permissions": {"allow": ["Bash(ls)"]}}), false),
    ] {
        for (source, file) in [
            ("project_settings", "project/.claude/settings.json"),
            ("local_settings", "project/.claude/settings.local.json"),
            ("local_settings", "a staged copy.json"),
        ] {
            assert_eq!(is_blocked(source, file, |_| content.to_string()), expected, "{content}");
        }
    }
    for (pointer, value, expected) in [
        ("/hooks", json!({}), true),
        ("/hooks/ConfigChange", json!([]), true),
        ("/hooks/PreToolUse/0/matcher", json!("Read"), true),
        ("/hooks/SessionEnd", json!([]), false),
    ] {
        let change = |mut settings: Value| {
            *settings.pointer_mut(pointer).unwrap() = value.clone();
            settings.to_string()
        };
        assert_eq!(is_blocked("user_settings", ".claude/settings.json", change), expected);
    }
    assert!(is_blocked("user_settings", ".claude/settings.json", |_| "{".to_owned()));
}
