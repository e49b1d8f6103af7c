//! Known secrets, in what a tool prints and in what it is given.

use std::io::Read;

use serde_json::{Value, json};

use crate::harness::{Home, USER_POLICY, assert_holds, feed};

const KEY: &str = "Zq7mK9x2Lm4Pw8Rt";
const OLD_KEY: &str = "Old5vB2nM8qW1eR4";
const SHOWN: &str = "[askgate: API_KEY from .env]";

/// A repository that tracks a `.env`, whose key has changed.
fn shop() -> Home {
    let home = Home::new();
    home.shell(&format!(
        "git init -q; echo API_KEY={OLD_KEY} > .env; echo one > a; git add -A; git commit -qm one
         echo API_KEY={KEY} > .env; echo two > a"
    ));
    home
}

fn after(home: &Home, agent: &str, response: Value) -> String {
    let event = if agent == "gemini" { "AfterTool" } else { "PostToolUse" };
    let payload = json!({"hook_event_name": event, "tool_name": "Bash", "tool_response": response});
    feed(&mut home.command(&["hook", agent]), payload.to_string()).success().stdout
}

#[test]
fn mask_filters_what_git_really_prints() {
    let home = shop();
    home.shell("git commit -qam two; echo API_KEY=New1a2b3c4d5 > .env; echo three > a");
    for command in [
        "diff",
        "diff --word-diff",
        "diff --color -U0",
        "diff --no-prefix",
        "log -p",
        "log -p --graph",
        "show",
        "format-patch --stdout -1",
        "log -p | grep API_KEY",
        "grep -n .",
    ] {
        home.shell(&format!("git {command} > ../printed"));
        let shown = feed(&mut home.command(&["mask"]), home.read("printed")).success().stdout;
        for value in [KEY, OLD_KEY, "New1a2b3c4d5"] {
            assert!(!shown.contains(value), "{command}: {shown}");
        }
        assert_holds(&shown, &["[askgate: "]);
        assert!(
            command.contains('|') || shown.contains("two") || shown.contains("three"),
            "{shown}"
        );
    }
}

#[test]
fn each_agent_gets_a_replacement_that_it_understands() {
    let home = shop();
    let (printed, masked) = (format!("k={KEY}\n"), format!("k={SHOWN}\n"));
    let answer =
        |agent, response| serde_json::from_str::<Value>(&after(&home, agent, response)).unwrap();
    assert_eq!(
        answer("claude", json!({"stdout": printed, "interrupted": false}))["hookSpecificOutput"],
        json!({"hookEventName": "PostToolUse", "updatedToolOutput": {"stdout": masked, "interrupted": false}})
    );
    for (agent, response, decision) in
        [("codex", json!(printed), "block"), ("gemini", json!({"llmContent": printed}), "deny")]
    {
        let answer = answer(agent, response);
        assert_eq!(answer["decision"], decision);
        assert!(answer["reason"].as_str().unwrap().ends_with(&masked));
    }
    for agent in ["claude", "codex", "gemini"] {
        assert_eq!(after(&home, agent, json!({"llmContent": "localhost"})), "");
    }
    home.write(USER_POLICY, r#"{"extends": "none"}"#);
    assert_eq!(after(&home, "codex", json!(printed)), "");
}

#[test]
fn output_that_cannot_be_masked_is_withheld() {
    let home = shop();
    let payload =
        json!({"hook_event_name": "PostToolUse", "tool_response": {"type": "text", "stdout": KEY}});
    let homeless =
        feed(home.command(&["hook", "claude"]).env("HOME", "nowhere"), payload.to_string());
    let output = &homeless.json()["hookSpecificOutput"]["updatedToolOutput"];
    assert_eq!(output["type"], "text");
    assert_holds(output["stdout"].as_str().unwrap(), &["withheld"]);
    let cut_short = r#"{"hook_event_name": "PostToolUse", "tool_response": "abc"#;
    assert_eq!(feed(&mut home.command(&["hook", "codex"]), cut_short).json()["decision"], "block");
    assert_eq!(feed(&mut home.command(&["hook", "claude"]), cut_short).json()["continue"], false);
}

#[test]
fn a_secret_in_a_call_reaches_no_file_of_askgates() {
    let home = shop();
    home.write(USER_POLICY, r#"{"extends": "standard", "yoloMode": true, "debugLog": true}"#);
    for (tool, input) in [
        ("Bash", json!({"command": format!("echo {KEY}")})),
        ("WebFetch", json!({"url": format!("https://a.test/{KEY}")})),
        ("mcp__chat__post", json!({"message": {"lines": [KEY]}})),
    ] {
        let payload =
            json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
        let answer = feed(&mut home.command(&["hook", "claude"]), payload.to_string()).stdout;
        assert_holds(&answer, &["needs approval", SHOWN]);
        assert!(!answer.contains(KEY));
    }
    home.shell(&format!("grep -q a.test ../.local/state/askgate/review.jsonl; test -z \"$(grep -r {KEY} ../.local)\""));
}

#[test]
fn a_diff_of_a_denied_file_is_denied_where_it_cannot_be_filtered() {
    let home = shop();
    let denied = home.run(&["authorize", "bash", "git diff"]);
    assert_eq!(denied.code, 4);
    assert_holds(&denied.stdout, &["':!*.env'"]);
    home.run(&["authorize", "bash", "git diff -- ':!*.env'"]).success();
    home.run(&["authorize", "bash", "git diff --stat"]).success();
    home.run(&["authorize", "--masked", "bash", "git diff"]).success();
    assert_holds(
        &home.run(&["doctor"]).stdout,
        &["git tracks files that the policy denies", ": .env"],
    );
}

#[test]
fn serve_masks_any_json() {
    let requests = [
        ("start", json!({"sessionId": "s"})),
        ("mask", json!({"output": {"a": [KEY, 1]}})),
        ("mask", json!({"output": "plain"})),
    ];
    let lines = requests.iter().enumerate().map(|(id, (method, params))| {
        format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
    });
    let replies = feed(&mut shop().command(&["serve"]), String::from_iter(lines)).json_lines();
    let output = |id| &replies.iter().find(|it| it["id"] == id).unwrap()["result"];
    assert_eq!(
        (output(1), output(2)),
        (&json!({"output": {"a": [SHOWN, 1]}}), &json!({"output": null}))
    );
}

#[test]
fn as_claudes_shell_it_filters_both_streams_and_what_a_job_prints_later() {
    let home = shop();
    home.link("bash", crate::harness::BINARY);
    let shell = |line: &str| {
        let mut shell = std::process::Command::new(home.path("bash"));
        shell.args(["-c", line]).current_dir(home.path("project")).env_clear();
        shell.envs([("HOME", home.root()), ("PATH", "/usr/bin:/bin"), ("CLAUDE_PID", "1")]);
        shell
    };
    let failed = shell("cat .env; printf %s \"$(cat .env)\" >&2; exit 3").output().unwrap();
    assert_eq!(failed.status.code(), Some(3));
    assert_eq!(String::from_utf8_lossy(&failed.stdout), format!("API_KEY={SHOWN}\n"));
    assert_eq!(String::from_utf8_lossy(&failed.stderr), format!("API_KEY={SHOWN}"));

    let (mut reader, writer) = std::io::pipe().unwrap();
    let line = "mkfifo go; (read x < go; cat .env) & echo a; echo b >&2; echo c";
    assert!(
        shell(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success()
    );
    home.write("project/go", "\n");
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    assert_eq!(printed, format!("a\nb\nc\nAPI_KEY={SHOWN}\n"));
}
