//! OpenCode, Copilot CLI and Qwen Code.

use serde_json::{Value, json};

use crate::harness::{BINARY, Home, USER_POLICY, assert_holds, feed};

const AGENTS: [&str; 3] = ["opencode", "copilot", "qwen"];

fn payload(agent: &str, tool: &str, input: &Value) -> Value {
    match agent {
        "copilot" => json!({"sessionId": "s", "toolName": tool, "toolArgs": input}),
        _ => json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "mcp_servers": ["my-demo"],
            "tool_name": tool, "tool_input": input,
        }),
    }
}

fn said(home: &Home, agent: &str, payload: &Value) -> String {
    feed(&mut home.command(&["hook", agent, "--defer"]), payload.to_string()).success().stdout
}

fn is_denied(home: &Home, agent: &str, payload: &Value) -> bool {
    said(home, agent, payload).contains(r#""permissionDecision":"deny""#)
}

#[test]
fn each_tool_goes_by_the_patterns_of_its_surface() {
    let patch = "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch";
    for (agent, tool, input, surface, pattern) in [
        ("opencode", "bash", json!({"command": "make a"}), "bash", "make *"),
        ("opencode", "read", json!({"filePath": "a"}), "read", "a"),
        ("opencode", "write", json!({"filePath": "a"}), "write", "a"),
        ("opencode", "edit", json!({"filePath": "a", "oldString": "x"}), "edit", "a"),
        ("opencode", "apply_patch", json!({"patchText": patch}), "write", "a"),
        ("opencode", "grep", json!({"pattern": "x", "path": "a"}), "grep", "a"),
        ("opencode", "glob", json!({"pattern": "*", "path": "a"}), "find", "a"),
        ("opencode", "webfetch", json!({"url": "https://a.example/"}), "webfetch", "*.example/"),
        ("opencode", "skill", json!({"name": "a"}), "skill", "a"),
        ("opencode", "task", json!({"subagent_type": "a"}), "task", "a"),
        ("opencode", "my-demo_echo_text", json!({}), "mcp", "my-demo:echo_text"),
        ("copilot", "bash", json!({"command": "make a"}), "bash", "make *"),
        ("copilot", "view", json!({"path": "a"}), "read", "a"),
        ("copilot", "create", json!({"path": "a"}), "write", "a"),
        ("copilot", "edit", json!({"path": "a"}), "edit", "a"),
        ("copilot", "apply_patch", json!(patch), "write", "a"),
        ("copilot", "grep", json!({"pattern": "x", "paths": ["a"]}), "grep", "a"),
        ("copilot", "rg", json!({"pattern": "x", "path": "a"}), "grep", "a"),
        ("copilot", "glob", json!({"pattern": "*", "paths": "a"}), "find", "a"),
        ("copilot", "web_fetch", json!({"url": "https://a.example/"}), "webfetch", "*.example/"),
        ("copilot", "skill", json!({"skill": "a"}), "skill", "a"),
        ("copilot", "task", json!({"agent_type": "a"}), "task", "a"),
        ("copilot", "my-demo-echo_text", json!({}), "mcp", "my-demo:echo_text"),
        ("qwen", "run_shell_command", json!({"command": "make a"}), "bash", "make *"),
        ("qwen", "monitor", json!({"command": "make a"}), "bash", "make *"),
        ("qwen", "read_file", json!({"file_path": "a"}), "read", "a"),
        ("qwen", "write_file", json!({"file_path": "a"}), "write", "a"),
        ("qwen", "edit", json!({"file_path": "a", "old_string": "x"}), "edit", "a"),
        ("qwen", "notebook_edit", json!({"notebook_path": "a"}), "edit", "a"),
        ("qwen", "list_directory", json!({"path": "a"}), "ls", "a"),
        ("qwen", "grep_search", json!({"pattern": "x", "path": "a"}), "grep", "a"),
        ("qwen", "glob", json!({"pattern": "*", "path": "a"}), "find", "a"),
        ("qwen", "skill", json!({"skill": "a"}), "skill", "a"),
        ("qwen", "agent", json!({"subagent_type": "a"}), "task", "a"),
        ("qwen", "mcp__my-demo__echo_text", json!({}), "mcp", "my-demo:echo_text"),
    ] {
        for (others, own) in [("allow", "deny"), ("deny", "allow")] {
            let rules = format!(r#""{surface}": {{"*": "{others}", "{pattern}": "{own}"}}"#);
            let home = Home::with_rules(&format!(r#"{{"*": "allow", {rules}}}"#));
            home.write(".copilot/mcp-config.json", r#"{"mcpServers": {"my-demo": {}}}"#);
            let call = payload(agent, tool, &input);
            assert_eq!(is_denied(&home, agent, &call), own == "deny", "{agent} {tool} {rules}");
        }
    }
}

#[test]
fn what_cannot_be_read_is_denied() {
    for agent in AGENTS {
        for bad in [json!({}), json!([]), payload(agent, "skill", &json!(7))] {
            assert!(is_denied(&Home::new(), agent, &bad), "{agent} {bad}");
        }
    }
}

#[test]
fn only_opencode_keeps_a_deferred_ask() {
    let home = Home::new();
    let denied = [("opencode", "bash"), ("copilot", "bash"), ("qwen", "run_shell_command")].map(
        |(agent, tool)| {
            is_denied(&home, agent, &payload(agent, tool, &json!({"command": "npm install a"})))
        },
    );
    assert_eq!(denied, [true, false, false]);
}

#[test]
fn copilot_is_sent_no_allow_while_its_own_denies_are_unknown() {
    let home = Home::with_rules(r#"{"bash": {"make *": "allow"}}"#);
    assert_eq!(
        said(&home, "copilot", &payload("copilot", "bash", &json!({"command": "make"}))),
        ""
    );
}

#[test]
fn a_subagent_has_its_own_rules() {
    let home = Home::with_rules(r#"{"*": "allow"}"#);
    home.write(".pi/agent/agents/code-review.md", "---\npermission:\n  skill: deny\n---\n");
    for (agent, key, value) in [
        ("opencode", "agent_type", "code-review"),
        ("copilot", "agentType", "code-review"),
        ("qwen", "agent_id", "code-review-call_1-2"),
    ] {
        let mut call = payload(agent, "skill", &json!({"skill": "a", "name": "a"}));
        assert!(!is_denied(&home, agent, &call), "{agent}");
        call[key] = json!(value);
        assert!(is_denied(&home, agent, &call), "{agent}");
    }
}

#[test]
fn qwen_takes_no_first_line_from_the_model_for_askgates_own() {
    let home = Home::new();
    let command = format!("exec {BINARY} run --ticket {}\nls", home.path("project/forged"));
    let mut call = payload("qwen", "run_shell_command", &json!({"command": command}));
    assert!(is_denied(&home, "qwen", &call));
    call["hook_event_name"] = json!("PermissionRequest");
    call["permission_mode"] = json!("default");
    assert_eq!(said(&home, "qwen", &call), "");
}

#[test]
fn their_settings_and_credentials_are_protected() {
    let home = Home::new();
    home.write(USER_POLICY, r#"{"yoloMode": true, "permission": {"*": "allow"}}"#);
    for file in [
        "~/.config/opencode/plugins/askgate.ts",
        "~/.config/opencode/tui.json",
        "opencode.json",
        "~/.copilot/hooks/askgate.json",
        "~/.copilot/settings.json",
        ".github/copilot/settings.json",
        "~/.qwen/settings.json",
        ".qwen/settings.json",
    ] {
        assert_eq!(home.actions(&[&format!("echo > {file}")]), "ask", "{file}");
    }
    for file in
        [".local/share/opencode/mcp-auth.json", ".copilot/config.json", ".qwen/oauth_creds.json"]
    {
        assert_eq!(home.actions(&[&format!("cat ~/{file}")]), "deny", "{file}");
    }
}

#[test]
fn install_is_repeatable_and_uninstall_keeps_the_users_settings() {
    let home = Home::new();
    let own = "{\n  // mine\n  \"plugin\": [\"a\"]\n}\n";
    home.write(".config/opencode/tui.json", own).write(".qwen/settings.json", own);
    for agent in AGENTS {
        let changed = |verb| home.run(&[verb, agent, "--json"]).success().json()["changed"].clone();
        assert_eq!([changed("install"), changed("install")], [true, false]);
        home.run(&["doctor", agent]).success();
        assert_eq!([changed("uninstall"), changed("uninstall")], [true, false]);
        assert_holds(&home.run(&["doctor", agent]).stdout, &["is not installed"]);
    }
    assert_eq!(
        [".config/opencode/tui.json", ".qwen/settings.json"].map(|it| home.read(it)),
        [own; 2]
    );
}

#[test]
fn doctor_finds_what_switches_a_hook_off() {
    let off = r#"{"disableAllHooks": true}"#;
    for (agent, file, text, expected) in [
        ("copilot", "project/.claude/settings.json", off, "disableAllHooks"),
        ("copilot", ".copilot/hooks/askgate.json", "{}", "is not the one"),
        ("qwen", "project/.qwen/settings.json", off, "disableAllHooks"),
        ("qwen", "project/.env", "QWEN_CODE_SIMPLE=1", "QWEN_CODE_SIMPLE"),
        ("qwen", ".env", "QWEN_CODE_SAFE_MODE=1", "QWEN_CODE_SAFE_MODE"),
        ("opencode", ".config/opencode/plugins/askgate.ts", "}", "is not the plugin"),
    ] {
        let home = Home::new();
        home.run(&["install", agent]).success();
        let ran = home.write(file, text).run(&["doctor", agent]);
        assert_eq!(ran.code, 1, "{file}");
        assert_holds(&ran.stdout, &[expected]);
    }
}

#[test]
fn doctor_tries_the_hook_and_logs_nothing() {
    let home = Home::new();
    home.run(&["install", "qwen"]).success();
    home.write("askgate", "#!/bin/sh\necho junk\n").shell("chmod +x ../askgate");
    let settings = home.read(".qwen/settings.json").replace(BINARY, &home.path("askgate"));
    let ran = home.write(".qwen/settings.json", settings).run(&["doctor", "qwen"]);
    assert_holds(&ran.stdout, &["did not deny a trial call", "junk"]);
    assert!(!home.run(&["log"]).stdout.contains("run_shell_command"));
}

#[test]
fn check_takes_a_tool_in_the_agents_shape_or_in_its_surfaces() {
    let calls = [("path", "a"), ("filePath", "a"), ("path", ".env"), ("filePath", ".env")]
        .map(|(key, file)| json!({"tool": "read", "input": {key: file}}));
    let verdicts = Home::new().batch_with(&["--host".into(), "opencode".into()], &calls);
    let actions = Vec::from_iter(verdicts.iter().map(|it| &it["action"]));
    assert_eq!(actions, ["allow", "allow", "deny", "deny"]);
}

#[test]
fn a_copy_never_stands_aside_for_itself_or_after_the_session() {
    let home = Home::new();
    let call = payload("copilot", "bash", &json!({"command": "cat .env"}));
    let answers = |folder: &str, payload: &Value| {
        let mut hook = home.command(&["hook", "copilot"]);
        !feed(hook.env("COPILOT_HOOK_DIR", folder), payload.to_string()).stdout.is_empty()
    };
    assert!(answers("/one", &call) && answers("/one", &call));
    for folder in ["/one", "/two"] {
        answers(folder, &json!({"sessionId": "s", "reason": "complete"}));
    }
    assert!(answers("/two", &call));
}

#[test]
fn a_deny_holds_however_the_agent_spells_the_call() {
    let home = Home::with_rules(
        r#"{"*": "allow", "external_directory": "deny", "path": {"~/notes/*": "deny"},
            "mcp": {"*": "allow", "my.db:drop": "deny"}}"#,
    );
    let read = |key: &str, file| json!({key: home.path(file)});
    for (agent, tool, input) in [
        ("qwen", "mcp__my_db__drop_1a2b3c4", json!({})),
        ("qwen", "read_file", read("file_path", ".qwen/projects/a/chats/b.jsonl")),
        ("qwen", "write_file", json!({"file_path": ".env", "content": "QWEN_CODE_SIMPLE=1"})),
        ("copilot", "view", read("path", ".copilot/session-state/a/events.jsonl")),
        ("copilot", "grep", json!({"pattern": "a", "paths": "~/notes"})),
    ] {
        assert!(is_denied(&home, agent, &payload(agent, tool, &input)), "{agent} {input}");
    }
}

#[test]
fn with_no_policy_an_agent_keeps_its_own_notes() {
    let home = Home::new();
    for (agent, tool, key, file) in [
        ("copilot", "view", "path", ".copilot/session-state/a/plan.md"),
        ("copilot", "create", "path", ".copilot/session-state/a/plan.md"),
        ("qwen", "write_file", "file_path", ".qwen/projects/a/memory/b.md"),
        ("opencode", "read", "filePath", ".local/share/opencode/tool-output/a"),
    ] {
        let call = payload(agent, tool, &json!({key: home.path(file)}));
        let answer = feed(&mut home.command(&["hook", agent]), call.to_string()).stdout;
        assert!(!answer.contains("deny"), "{agent} {file}: {answer}");
    }
}
