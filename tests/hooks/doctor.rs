//! `askgate doctor`.

use serde_json::{Value, json};

use super::install::{settings, settings_name, tool_hooks};
use crate::harness::{Home, assert_holds, feed};

/// A hook, and its hash by the recipe of Codex 0.177.3, which the end-to-end tests check against
/// Codex itself.
const REVIEWED_COMMAND: &str = "~/bin/askgate hook codex";
const REVIEWED_HASH: &str =
    "sha256:72ddc51b596a626ce7c84782a56a61ea76fc5e3657b719a702d36a06292a2404";

/// A home in which the gate runs in `agent`.
fn gated(agent: &str) -> Home {
    let home = Home::new();
    home.run(&["install", agent]).success();
    if agent == "codex" {
        home.link("bin/askgate", crate::harness::BINARY);
        change_hook(&home, agent, "/hooks/0/command", json!(REVIEWED_COMMAND));
        let key = format!("{}:pre_tool_use:0:0", home.path(".codex/hooks.json"));
        home.write(
            ".codex/config.toml",
            format!("[hooks.state.{key:?}]\ntrusted_hash = {REVIEWED_HASH:?}\n"),
        );
    }
    if agent == "gemini" {
        home.write(".gemini/trustedFolders.json", json!({home.root(): "TRUST_FOLDER"}).to_string());
    }
    assert_holds(&home.run(&["doctor"]).success().stdout, &["the gate will run", "not found"]);
    home
}

fn change_hook(home: &Home, agent: &str, pointer: &str, value: Value) {
    let mut settings = settings(home, agent);
    *settings.pointer_mut(&format!("{}/0{pointer}", tool_hooks(agent))).unwrap() = value;
    home.write(&settings_name(agent), settings.to_string());
}

#[track_caller]
fn assert_diagnosed(home: &Home, parts: &[&str]) {
    let ran = home.run(&["doctor"]);
    assert_eq!(ran.code, 1, "{ran:?}");
    assert_holds(&ran.stdout, parts);
}

#[test]
fn an_agent_without_the_hook_is_told_to_install_it() {
    let home = Home::new();
    home.write(".claude/settings.json", "{}");
    assert_diagnosed(&home, &["askgate install claude"]);
    let report = home.run(&["doctor", "--json"]).json();
    let agents = report["agents"].as_array().unwrap();
    let found: Vec<_> = agents
        .iter()
        .filter(|agent| agent["found"] == true)
        .map(|it| (&it["agent"], &it["gated"]))
        .collect();
    assert_eq!(
        (found, &report["healthy"]),
        (vec![(&json!("claude"), &json!(false))], &json!(false))
    );
}

#[test]
fn a_hook_that_cannot_hold_is_diagnosed() {
    for (agent, pointer, value, diagnosis) in [
        (
            "claude",
            "/hooks/0/command",
            json!("/gone/askgate hook claude"),
            "/gone/askgate, which is missing",
        ),
        (
            "claude",
            "/hooks/0/command",
            json!("askgate hook claude --what"),
            "options that askgate refuses",
        ),
        ("claude", "/hooks/0/onFailure", json!("ignore"), "onFailure"),
        ("claude", "/matcher", json!("Bash"), "only some tools"),
        ("codex", "/hooks/0/timeout", json!(5), "changed since it was reviewed"),
        ("gemini", "/hooks/0/timeout", json!(600), "can time out"),
        ("gemini", "/hooks/0/command", json!("askgate hook gemini"), "if it crashes"),
    ] {
        let home = gated(agent);
        change_hook(&home, agent, pointer, value);
        assert_diagnosed(&home, &[diagnosis]);
    }
}

#[test]
fn each_way_of_switching_hooks_off_is_diagnosed() {
    for (agent, file, content, diagnosis) in [
        (
            "claude",
            "project/.claude/settings.json",
            r#"{"disableAllHooks": true}"#,
            "disableAllHooks",
        ),
        ("claude", "project/.claude/settings.local.json", "{", "cannot read"),
        ("codex", ".codex/config.toml", "", "not been reviewed"),
        ("codex", ".codex/config.toml", "\n[hooks", "at line 2"),
        ("codex", "project/.codex/config.toml", "features.hooks = false", "[features]"),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            "hooksConfig",
        ),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["askgate"]}}"#,
            "as disabled",
        ),
        ("gemini", ".gemini/trustedFolders.json", "{}", "does not trust"),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"tools": {"sandbox": "podman"}}"#,
            "container",
        ),
        (
            "gemini",
            "project/.gemini/settings.json",
            r#"{"tools": {"sandbox": {"enabled": true, "command": "docker"}}}"#,
            "container",
        ),
    ] {
        let home = gated(agent);
        home.write(file, content);
        assert_diagnosed(&home, &[diagnosis]);
    }
}

#[test]
fn each_variable_that_switches_hooks_off_is_diagnosed() {
    for (agent, name, value, diagnosis) in [
        ("claude", "CLAUDE_CODE_SIMPLE", "1", "Unset it"),
        ("claude", "CLAUDE_CODE_SAFE_MODE", "true", "Unset it"),
        ("gemini", "GEMINI_SANDBOX", "docker", "container"),
        ("gemini", "GEMINI_RESTRICTED_MODE", "true", "does not trust"),
        ("gemini", "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "~/defaults.json", "hooksConfig"),
        ("gemini", "XDG_CONFIG_HOME", "/elsewhere", "other folders"),
    ] {
        let home = gated(agent);
        home.write("defaults.json", r#"{"hooksConfig": {"enabled": false}}"#);
        let ran = feed(home.command(&["doctor"]).env(name, value), "");
        assert_eq!(ran.code, 1, "{ran:?}");
        assert_holds(&ran.stdout, &[diagnosis]);
    }
}

#[test]
fn the_policy_files_are_listed_with_what_is_wrong_with_them() {
    let home = Home::with_rules(r#"{"bash": "alow"}"#);
    home.write("project/.askgate/config.json", r#"{"permission": {"*": "allow"}}"#);
    let parts = [
        ".config/askgate/config.json (broken)",
        ".askgate/config.json (not trusted)",
        "askgate trust",
        "alow",
    ];
    assert_diagnosed(&home, &parts);
}

#[test]
fn a_switch_at_the_repositorys_root_is_found_from_a_folder_below_it() {
    for (agent, file, content) in [
        ("claude", "project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        ("claude", "project/.claude/settings.json", r#"{"disableAllHooks": true}"#),
        ("codex", "project/.codex/config.toml", "features.hooks = false"),
        ("codex", "project/a/.codex/config.toml", "features.codex_hooks = false"),
    ] {
        let home = gated(agent);
        home.write("project/.git/HEAD", "").write("project/a/b/c", "").write(file, content);
        let ran = home.run(&["doctor", "--project", "a/b"]);
        assert_eq!(ran.code, 1, "{ran:?}");
        assert_holds(&ran.stdout, &[file, "switches the hook off"]);
    }
}

#[test]
fn other_hooks_that_could_rewrite_a_call_are_named() {
    let hooks = |event: &str, command| {
        json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}})
            .to_string()
    };
    for (agent, event) in
        [("claude", "PreToolUse"), ("codex", "PreToolUse"), ("gemini", "BeforeTool")]
    {
        let home = gated(agent);
        home.write(&format!("project/{}", settings_name(agent)), hooks(event, "rewriter"));
        let said = home.run(&["doctor"]).success().stdout;
        assert_holds(&said, &["`rewriter`", "could rewrite"]);
        assert_eq!(said.matches("could rewrite").count(), 1);
    }
    let home = gated("claude");
    let installed = json!({"plugins": {"p@m": [{"installPath": home.path("plugin")}]}});
    home.write(".claude/plugins/installed_plugins.json", installed.to_string())
        .write("plugin/hooks/hooks.json", hooks("PreToolUse", "from-plugin"))
        .write("project/.claude/settings.json", r#"{"enabledPlugins": {"p@m": true}}"#);
    assert_holds(&home.run(&["doctor"]).success().stdout, &["`from-plugin`"]);
}
