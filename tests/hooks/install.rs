//! `askgate install` and `askgate uninstall`.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{AGENTS, Said, shell};
use crate::harness::{BINARY, Home, assert_holds, feed};

pub(super) fn settings_name(agent: &str) -> String {
    format!(".{agent}/{}", if agent == "codex" { "hooks.json" } else { "settings.json" })
}

pub(super) fn tool_hooks(agent: &str) -> String {
    format!("/hooks/{}", if agent == "gemini" { "BeforeTool" } else { "PreToolUse" })
}

pub(super) fn settings(home: &Home, agent: &str) -> Value {
    serde_json::from_str(&home.read(&settings_name(agent))).unwrap()
}

fn groups(home: &Home, agent: &str) -> Value {
    settings(home, agent).pointer(&tool_hooks(agent)).unwrap().clone()
}

#[test]
fn installing_keeps_all_else_and_uninstalling_gives_back_the_same_bytes() {
    let plain = r#"{
    "zeta": 1.50,
    // mine
    "hooks": {
        "EVENT": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "echo askgate hook AGENT" }] }
        ],
        "Stop": []
    },
    "alpha": "\u00e9"
}
"#;
    for agent in AGENTS {
        let plain = plain
            .replace("AGENT", agent)
            .replace("EVENT", tool_hooks(agent).trim_start_matches("/hooks/"));
        for original in [
            format!("\u{feff}{}", plain.replace('\n', "\r\n")),
            plain,
            "{\n  \"a\": 1\n}\n".to_owned(),
        ] {
            let (home, name) = (Home::new(), settings_name(agent));
            home.write("dotfiles/settings", &original).link(&name, "../dotfiles/settings");
            assert_eq!(home.run(&["install", agent, "--json"]).success().json()["changed"], true);
            let installed = home.read("dotfiles/settings");
            assert_holds(&installed, &[&format!("{BINARY} hook {agent}"), "SessionEnd"]);
            assert_eq!(home.run(&["install", agent, "--json"]).success().json()["changed"], false);
            assert_eq!(home.read(&name), installed);
            assert_holds(&home.run(&["uninstall", agent]).success().stdout, &["Removed"]);
            assert_eq!(home.read("dotfiles/settings"), original);
        }
    }
}

#[test]
fn the_installed_command_runs_from_an_awkward_folder_and_blocks_once_it_is_gone() {
    for agent in AGENTS {
        let home = Home::with_rules(r#"{"bash": "deny"}"#);
        home.link("it's a `bin`/askgate", BINARY);
        feed(home.command(&["install", agent]).env("PATH", home.path("it's a `bin`")), "")
            .success();
        let handler = groups(&home, agent)[0]["hooks"][0].clone();
        let run = || {
            let mut sh = Command::new("/bin/sh");
            sh.args(["-c", handler["command"].as_str().unwrap()]).current_dir(home.path("project"));
            sh.env_clear()
                .env("HOME", home.root())
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
            feed(&mut sh, shell(&home, agent, "ls").to_string())
        };
        assert_eq!(Said::by(agent, &run()).decision, "deny");
        fs::remove_file(home.path("it's a `bin`/askgate")).unwrap();
        let ran = run();
        match agent {
            "gemini" => assert!(ran.code == 2 && ran.stderr.contains("blocked"), "{ran:?}"),
            _ => assert!(ran.code != 0 && handler["onFailure"] == "block", "{handler}"),
        }
    }
}

#[test]
fn a_stale_hook_is_mended_where_it_stands_and_extra_ones_go() {
    let home = Home::new();
    let (old, other) = (
        json!({"type": "command", "command": "/old/askgate hook codex"}),
        json!({"command": "other"}),
    );
    let before = json!([{"matcher": "Bash", "hooks": [old, other]}, {"hooks": [other, old]}, {"hooks": [old]}]);
    home.write(".codex/hooks.json", json!({"hooks": {"PreToolUse": before}}).to_string());
    assert_holds(
        &home.run(&["install", "codex"]).success().stdout,
        &["Step left:", "not been reviewed", "askgate watch"],
    );
    let new = json!({"type": "command", "command": format!("{BINARY} hook codex --defer"), "timeout": 600, "onFailure": "block"});
    assert_eq!(
        groups(&home, "codex"),
        json!([{"matcher": "Bash", "hooks": [other]}, {"hooks": [other, new]}])
    );
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    for (broken, cause) in [
        (&b"{\"a\": 1\n\"b\": 2}"[..], "line"),
        (b"[]", "not hold a JSON object"),
        (b"{\"hooks\": []}", "\"hooks\" is not an object"),
        (b"{\"hooks\": {\"SessionEnd\": {}}}", "\"SessionEnd\" is not a list"),
        (b"{\"a\": \"\xe9\"}", "UTF-8"),
    ] {
        let home = Home::new();
        home.write(".claude/settings.json", broken);
        let ran = home.run(&["install", "claude"]);
        assert_eq!(
            (ran.code, fs::read(home.path(".claude/settings.json")).unwrap()),
            (1, broken.to_vec())
        );
        assert_holds(&ran.stderr, &[".claude/settings.json", cause]);
    }
}

#[test]
fn a_project_install_touches_only_the_project_and_a_needless_uninstall_nothing() {
    for agent in AGENTS {
        let home = Home::new();
        assert_holds(&home.run(&["uninstall", agent]).success().stdout, &["not installed"]);
        home.run(&["install", agent, "--project", "."]).success();
        assert!(
            home.exists(&format!("project/{}", settings_name(agent)))
                && !home.exists(&format!(".{agent}"))
        );
    }
}

#[test]
fn only_gemini_can_be_opted_into_its_own_prompt() {
    let home = Home::new();
    home.run(&["install", "gemini", "--native-ask"]).success();
    assert_holds(&home.read(".gemini/settings.json"), &["--native-ask"]);
    assert_eq!(home.run(&["install", "codex", "--native-ask"]).code, 1);
}

#[test]
fn uninstalling_keeps_a_list_that_holds_only_a_comment() {
    for original in [
        "{\n  \"hooks\": {\n    // mine\n  }\n}\n",
        "{\"hooks\": {\"BeforeTool\": [\n  /* mine */\n]}}",
    ] {
        let home = Home::new();
        home.write(".gemini/settings.json", original).run(&["install", "gemini"]).success();
        home.run(&["uninstall", "gemini"]).success();
        let left = home.read(".gemini/settings.json");
        assert!(left.contains("mine") && !left.contains("askgate"), "{left}");
    }
}

#[test]
fn a_comment_that_the_agent_cannot_read_is_named_as_the_cause() {
    let home = Home::new();
    let said =
        home.write(".claude/settings.json", "{ // mine\n}").run(&["install", "claude"]).stdout;
    assert!(said.contains("no comment") && !said.contains("not installed"), "{said}");
}

#[test]
fn a_projects_file_holds_nothing_of_the_user_who_installed_it() {
    for agent in AGENTS {
        let home = Home::new();
        let said = home.run(&["install", agent, "--project", "."]).success().stdout;
        assert_holds(&said, &["which is not on PATH"]);
        let shared = home.read(&format!("project/{}", settings_name(agent)));
        assert_holds(&shared, &[&format!("\"askgate hook {agent}")]);
        assert!(!shared.contains(BINARY) && !shared.contains("XDG_"), "{shared}");
    }
}
