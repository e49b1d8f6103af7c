//! `askgate check` and `askgate explain`.

use std::io::{BufRead, BufReader, Write};

use askgate_core::MAX_CALL_BYTES;
use serde_json::{Value, json};

use crate::harness::{Home, USER_POLICY, assert_holds, feed};

const RULES: &str = r#"{
  "*": "ask",
  "read": "allow",
  "bash": {"git *": "allow", "cat *": "allow", "rm *": {"action": "deny", "reason": "use trash"}},
  "path": {"*.env": "deny"}
}"#;
const ALLOWED: &str = r#"{"tool": "bash", "input": {"command": "git status"}}"#;

fn actions(home: &Home, input: impl AsRef<[u8]>) -> Vec<Value> {
    let answers = feed(&mut home.command(&["check", "--batch"]), input).success().json_lines();
    answers.iter().map(|answer| answer["action"].clone()).collect()
}

#[test]
fn the_verdict_is_the_exit_status_and_the_reason_names_the_rule() {
    let home = Home::with_rules(RULES);
    assert_eq!(home.run(&["check", "bash", "git status"]).code, 0);
    assert_eq!(home.run(&["check", "write", "a.rs"]).code, 3);
    let denied = home.run(&["check", "bash", "rm x"]);
    assert_eq!((denied.code, denied.stderr.as_str()), (4, ""));
    assert_holds(&denied.stdout, &["deny: ", "\"rm *\"", "config.json:4", "use trash"]);
    assert!(!home.exists(".local"), "checking leaves nothing behind");
}

#[test]
fn json_gives_the_rule_and_where_it_stands() {
    let home = Home::with_rules(RULES);
    let answer = home.run(&["check", "--json", "read", ".env"]).json();
    assert_eq!((&answer["action"], &answer["surface"]), (&json!("deny"), &json!("path")));
    let file = home.path(USER_POLICY);
    assert_eq!(
        answer["rule"],
        json!({"surface": "path", "pattern": "*.env", "action": "deny", "layer": "user", "file": file, "line": 5})
    );
}

#[test]
fn a_value_is_what_the_tools_rules_match() {
    let home = Home::with_rules(
        r#"{"*": "allow", "skill": {"x": "deny"}, "mcp": {"s:x": "deny"}, "task": {"x": "deny"},
            "webfetch": {"https://x.example/*": "deny"}, "path": {"x": "deny"}}"#,
    );
    let values = [
        ("skill", "x"),
        ("mcp", "s:x"),
        ("task", "x"),
        ("webfetch", "https://x.example/a"),
        ("viewer", "x"),
    ];
    for (tool, value) in values {
        assert_eq!(home.run(&["check", tool, value]).code, 4, "{tool}");
        assert_eq!(home.run(&["check", tool, &value.replace('x', "y")]).code, 0, "{tool}");
    }
    assert_eq!(home.run(&["check", "ls"]).code, 0);
    assert_eq!(home.run(&["check", "bash"]).code, 4);
}

#[test]
fn the_project_and_the_agent_choose_the_layers() {
    let home = Home::with_rules(RULES);
    home.write("other/.askgate/config.json", r#"{"permission": {"read": {"a": "deny"}}}"#);
    home.write(".pi/agent/agents/scout.md", "---\npermission:\n  read: deny\n---\n");
    assert_eq!(home.run(&["check", "read", "a"]).code, 0);
    assert_eq!(home.run(&["check", "read", "a", "--project", "../other"]).code, 4);
    assert_eq!(home.run(&["check", "read", "a", "--agent", "scout"]).code, 4);
    let lines = [
        r#"{"tool":"read","input":{"path":"a"}}"#,
        r#"{"tool":"read","input":{"path":"a"},"agent":"b"}"#,
    ];
    let answers =
        feed(&mut home.command(&["check", "--batch", "--agent", "scout"]), lines.join("\n"))
            .json_lines();
    assert_eq!([&answers[0]["action"], &answers[1]["action"]], ["deny", "allow"]);
}

#[test]
fn a_missing_project_is_an_error_and_a_missing_tool_a_usage_error() {
    let home = Home::new();
    let ran = home.run(&["check", "--project", "nowhere", "bash", "ls"]);
    assert_eq!((ran.code, ran.stdout.as_str()), (1, ""));
    assert_holds(&ran.stderr, &["nowhere", "No such file"]);
    assert_eq!(home.run(&["check"]).code, 2);
}

#[test]
fn a_config_error_is_underlined_with_a_hint_and_nothing_is_allowed() {
    let home = Home::with_rules("{\n\"*\": \"allow\",\n\"write\": \"dny\"}");
    let ran = home.run(&["check", "read", "a"]);
    assert_eq!(ran.code, 3);
    assert_holds(
        &ran.stderr,
        &["config.json:3:10", "3 | \"write\": \"dny\"", "|          ^^^^^", "hint:"],
    );
}

#[test]
fn each_malformed_line_is_denied_and_the_batch_goes_on() {
    let home = Home::with_rules(r#"{"*": "allow"}"#);
    let malformed: [&[u8]; 10] = [
        b"not json",
        b"",
        b"[\"bash\", {\"command\": \"ls\"}]",
        b"{}",
        b"{\"tool\": 7}",
        b"{\"tool\": \"ls\", \"input\": []}",
        b"{\"tool\": \"ls\", \"cwd\": 7}",
        b"{\"tool\": \"ls\", \"agent\": 7}",
        b"{\"tool\": \"bash\", \"input\": {\"command\": \"\xff\"}}",
        b"{\"tool\": \"read\", \"input\": {\"path\": \"a\\u0000\"}}",
    ];
    let input = malformed.map(|line| [line, b"\n", ALLOWED.as_bytes(), b"\n"].concat()).concat();
    assert_eq!(actions(&home, input), ["deny", "allow"].repeat(malformed.len()));
}

#[test]
fn a_batch_may_have_a_byte_order_mark_crlf_and_no_last_newline() {
    assert_eq!(
        actions(&Home::with_rules(RULES), format!("\u{feff}{ALLOWED}\r\n{ALLOWED}")),
        ["allow", "allow"]
    );
}

#[test]
fn an_outsize_line_is_denied_by_naming_the_limit() {
    let home = Home::with_rules(r#"{"*": "allow"}"#);
    let write =
        |size| json!({"tool": "write", "input": {"path": "a", "content": "x".repeat(size)}});
    let answers = home.batch(&[write(MAX_CALL_BYTES), write(1 << 20)]);
    assert_eq!([&answers[0]["action"], &answers[1]["action"]], ["deny", "allow"]);
    assert_holds(answers[0]["reason"].as_str().unwrap(), &["16 MiB"]);
}

#[test]
fn a_batch_answers_at_once_and_sees_each_change_to_the_policy_and_the_disk() {
    let home = Home::with_rules(RULES);
    let mut batch = home.command(&["check", "--batch"]).spawn().unwrap();
    let (mut input, mut output) =
        (batch.stdin.take().unwrap(), BufReader::new(batch.stdout.take().unwrap()).lines());
    let mut read_notes = move || {
        writeln!(input, r#"{{"tool": "read", "input": {{"path": "notes"}}}}"#).unwrap();
        serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["action"].clone()
    };
    assert_eq!(read_notes(), "allow");
    home.link("project/notes", ".env");
    assert_eq!(read_notes(), "deny");
    home.write(USER_POLICY, r#"{"extends": "none", "permission": {"read": "ask"}}"#);
    assert_eq!(read_notes(), "ask");
    drop(read_notes);
    assert!(batch.wait().unwrap().success());
}

#[test]
fn a_closed_pipe_ends_a_batch_quietly() {
    let home = Home::new();
    let mut batch = home.command(&["check", "--batch"]).spawn().unwrap();
    drop(batch.stdout.take());
    let mut input = batch.stdin.take().unwrap();
    // Another test's child may hold the pipe open for a moment, between its fork and its exec.
    while writeln!(input, "{ALLOWED}").is_ok() {}
    let output = batch.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(141), 0));
}

#[test]
fn explain_underlines_each_access_and_gives_its_rule() {
    let home = Home::with_rules(RULES);
    let ran = home.run(&["explain", "bash", "git status && cat .env"]);
    assert_eq!(ran.code, 4);
    let command = "| git status && cat .env\n       ";
    let (first, last) =
        (format!("{command}| ^^^^^^^^^^\n"), format!("{command}|                   ^^^^\n"));
    assert_holds(
        &ran.stdout,
        &["allow  run git status", &first, "config.json:4", &last, "config.json:5"],
    );

    let answer = home.run(&["explain", "--json", "bash", "git status && cat .env"]).json();
    let denied = answer["accesses"]
        .as_array()
        .unwrap()
        .iter()
        .find(|access| access["action"] == "deny")
        .unwrap();
    assert_eq!(
        (&denied["kind"], &denied["span"]),
        (&json!("path"), &json!({"start": 18, "end": 22}))
    );
    assert_eq!(denied["findings"][0]["rule"]["pattern"], "*.env");
}

#[test]
fn text_from_a_call_cannot_redraw_the_terminal() {
    let home = Home::with_rules(RULES);
    for subcommand in ["check", "explain"] {
        let shown = home.run(&[subcommand, "bash", "rm '\u{1b}[2J\r'"]).stdout;
        assert!(shown.contains("\\u{1b}[2J\\r") && !shown.contains(['\u{1b}', '\r']), "{shown}");
    }
}

#[test]
fn a_large_batch_keeps_its_order() {
    let home = Home::with_rules(r#"{"bash": "allow"}"#);
    let calls: Vec<_> = (0..3_000)
        .map(|n| json!({"tool": "bash", "input": {"command": format!("a{n}")}}))
        .collect();
    for (number, answer) in home.batch(&calls).iter().enumerate() {
        assert_holds(answer["reason"].as_str().unwrap(), &[&format!("`a{number}`")]);
    }
}

#[test]
fn a_likely_slip_in_a_name_is_pointed_out() {
    let home = Home::new();
    assert_holds(&home.run(&["check", "Bash", "ls"]).stderr, &["did you mean \"bash\""]);
    assert_holds(
        &home.run(&["check", "--agent", "nobody", "bash", "ls"]).stderr,
        &["no rules of its own"],
    );
    let ran = home.run(&["check", "cat .env"]);
    assert!(ran.code == 2 && ran.stderr.contains("name the tool first"), "{ran:?}");
}
