use super::*;

const RULES: &str = r#"{"bash": {"*": "ask", "ls *": "allow", "cat *": "allow", "rm *": "deny"}}"#;

fn replayed(home: &Home, draft: &str) -> Value {
    home.write("project/draft.json", draft)
        .run(&["replay", "--policy", "draft.json", "--json"])
        .success()
        .json()
}

fn changes(report: &Value) -> Vec<String> {
    fields(&report["changes"], &["was", "now", "subject"])
}

#[test]
fn loosened_verdicts_come_first_each_with_the_rule_that_changes_it() {
    let home = Home::with_rules(RULES);
    run_commands(&home, "once", &["ls", "cat a", "cat a && make", "git push", "rm a"]);
    let draft = r#"{"permission": {"bash": {"*": "ask", "cat *": "allow", "make *": "allow", "rm *": "allow"}}}"#;
    let report = replayed(&home, draft);
    assert_eq!(changes(&report), ["deny allow rm a", "ask allow cat a && make", "allow ask ls"]);
    assert_holds(report["changes"][1]["reason"].as_str().unwrap(), &["\"make *\"", "draft.json:1"]);
    let shown = home.run(&["replay", "--policy", "draft.json"]).success().stdout;
    assert!(shown.starts_with("Loosened, deny -> allow: 1 call"), "{shown}");
    assert_holds(
        &shown,
        &["Tightened, allow -> ask", "5 calls replayed: 2 loosened, 1 tightened, 2 unchanged.\n"],
    );
}

#[test]
fn cut_and_masked_records_are_named_and_not_judged() {
    let home = Home::with_rules(RULES);
    run_commands(&home, "once", &[&format!("ls {}", "a".repeat(2000)), "ls --token hunter2"]);
    let report = replayed(&home, "{}");
    assert_eq!(fields(&report["skipped"], &["why"]), ["cut", "masked"]);
    let line = report["skipped"][1]["line"].as_u64().unwrap() as usize;
    assert_holds(home.read(LOG).lines().nth(line - 1).unwrap(), &["--token [masked]"]);
    assert_holds(
        &home.run(&["replay"]).stdout,
        &["cut to", &format!("review.jsonl:{line}"), "2 could not be replayed"],
    );
}

#[test]
fn the_same_policy_changes_nothing_whatever_answered_and_whichever_layer_ruled() {
    let home = Home::with_rules(RULES);
    home.write(".pi/agent/agents/careful.md", "---\npermission:\n  bash: deny\n---\n");
    home.write("project/.askgate/config.json", r#"{"permission": {"bash": {"cat *": "deny"}}}"#);
    run_commands(&home, "session", &["make a", "make a", "cat a"]);
    home.run(&["authorize", "--agent", "careful", "bash", "ls"]);
    home.run(&["authorize", "--project", "..", "bash", "cat a"]).success();
    let own = home.read(USER_POLICY);
    let report = replayed(&home, &own);
    assert_eq!((changes(&report), &report["unchanged"]), (vec![], &json!(5)));
    assert_eq!(
        changes(&replayed(&home, &own.replacen('{', r#"{"yoloMode": true,"#, 1))),
        ["ask allow make a"]
    );
}

#[test]
fn a_call_is_judged_with_the_free_reads_of_its_own_coding_agent() {
    let home = Home::with_rules(r#"{"read": "allow"}"#);
    let path = home.path(".pi/agent/notes.md");
    home.run(&["authorize", "read", &path]).success();
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {"file_path": path}});
    feed(&mut home.command(&["hook", "claude"]), payload.to_string());
    let records = json!(home.run(&["log", "--json"]).json_lines());
    assert_eq!(fields(&records, &["codingAgent", "verdict"]), ["pi allow", "claude ask"]);
    assert_eq!(home.run(&["replay", "--json"]).json()["unchanged"], 2);
}

#[test]
fn a_projects_own_file_is_tried_as_trusted_and_only_there() {
    let home = Home::with_rules(RULES);
    run_commands(&home, "once", &["make here"]);
    home.run(&["authorize", "--project", "..", "bash", "make elsewhere"]);
    home.write("project/.askgate/config.json", r#"{"permission": {"bash": {"make *": "allow"}}}"#);
    assert_eq!(changes(&home.run(&["replay", "--json"]).json()), [""; 0]);
    let report = home.run(&["replay", "--json", "--policy", ".askgate/config.json"]).json();
    assert_eq!(changes(&report), ["ask allow make here"]);
}

#[test]
fn a_draft_that_is_broken_or_missing_is_an_error() {
    let home = Home::new();
    home.write("project/draft.json", r#"{"permission": {"read": "block"}}"#);
    for (file, cause) in
        [("draft.json", "\"block\" is not an action"), ("gone.json", "no such file")]
    {
        let ran = home.run(&["replay", "--policy", file]);
        assert_eq!((ran.code, &*ran.stdout), (1, ""));
        assert_holds(&ran.stderr, &[cause]);
    }
}

#[test]
fn the_originals_calls_are_replayed_once_each() {
    let home = home_of_the_original();
    let report = home.run(&["replay", "--json"]).success().json();
    assert_eq!((&report["replayed"], &report["unchanged"]), (&json!(13), &json!(13)));
    assert_eq!(fields(&report["skipped"], &["why", "tool"]), ["incomplete mcp"; 2]);
    let draft =
        home.read(USER_POLICY).replace(r#""*.key": "ask""#, r#""src/*": "deny", "*.key": "ask""#);
    let expected = ["ask deny src/a.rs", "ask deny src/a.rs", "ask deny src/a.rs", "ask deny src"];
    assert_eq!(changes(&replayed(&home, &draft)), expected);
}
