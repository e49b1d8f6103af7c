//! Policy files on a real disk, `askgate trust` and `askgate config`.

use std::fs;

use askgate::CodingAgent;
use askgate_core::{Action, ToolCall};
use serde_json::json;

use crate::harness::{Home, USER_POLICY, assert_holds};

const PROJECT_POLICY: &str = "project/.askgate/config.json";

#[test]
fn trust_shows_what_is_loosened_and_holds_until_a_change_or_a_revocation() {
    let home = Home::with_rules(r#"{"bash": {"*": "ask", "rm -rf *": "deny"}}"#);
    let policy =
        r#"{"debugLog": true, "permission": {"bash": {"rm *": "allow", "\u001b[2J": "allow"}}}"#;
    home.write(PROJECT_POLICY, policy);
    let verdict = || home.run(&["check", "bash", "rm x"]).code;
    assert_eq!(verdict(), 3);

    let shown = home.run(&["trust"]).success().stdout;
    assert_holds(
        &shown,
        &[
            "deny -> allow  the bash rule \"rm *\"",
            "overrides the bash rule \"rm -rf *\"",
            "debugLog = true",
        ],
    );
    assert!(!shown.contains('\u{1b}'));
    assert_eq!(verdict(), 0);

    home.write(PROJECT_POLICY, policy.replace("true", "false"));
    assert_eq!(verdict(), 3);
    let again = home.run(&["trust", "--json"]).success().json();
    assert_eq!(
        (&again["review"]["trust"], &again["trust"], verdict()),
        (&json!("changed"), &json!("trusted"), 0)
    );

    home.run(&["trust", "--revoke"]).success();
    assert_eq!(verdict(), 3);
}

#[test]
fn trust_is_for_one_project_and_a_project_without_a_policy_pins_nothing() {
    let home = Home::with_rules(r#"{"*": "ask"}"#);
    assert_holds(&home.run(&["trust"]).success().stdout, &["no policy"]);
    for policy in [PROJECT_POLICY, "copy/.askgate/config.json"] {
        home.write(policy, r#"{"permission": {"read": "allow"}}"#);
    }
    home.run(&["trust", "--project", "../copy"]).success();
    assert_eq!(home.run(&["check", "read", "a"]).code, 3);
    assert_eq!(home.run(&["check", "read", "a", "--project", "../copy"]).code, 0);
}

#[test]
fn an_edit_of_the_same_size_is_seen_by_the_next_refresh() {
    let home = Home::with_rules("{}");
    let host = home.host(CodingAgent::Pi);
    for (word, action) in [("allow", Action::Allow), ("deny ", Action::Deny)].repeat(5) {
        home.write(USER_POLICY, json!({"permission": {"bash": word}}).to_string());
        host.refresh();
        assert_eq!(host.gate().judge(&ToolCall::bash("ls")).action(), action);
    }
}

#[test]
fn the_managed_file_only_tightens_and_nothing_lifts_it() {
    let home = Home::new();
    home.write(
        USER_POLICY,
        r#"{"yoloMode": true, "permission": {"bash": {"*": "allow", "dd *": "deny"}}}"#,
    );
    home.write(
        "etc/askgate/config.json",
        r#"{"permission": {"bash": {"rm *": "deny", "mv *": "ask", "dd *": "allow"}}}"#,
    );
    let gate = home.host(CodingAgent::Pi).gate();
    let verdicts =
        ["rm a", "mv a b", "dd", "ls"].map(|command| gate.judge(&ToolCall::bash(command)).action());
    assert_eq!(verdicts, [Action::Deny, Action::Ask, Action::Deny, Action::Allow]);
}

#[test]
fn a_config_error_is_shown_with_its_place_its_text_and_a_hint() {
    let home = Home::new();
    home.write(USER_POLICY, "{\"permission\": {\n  \"read\": \"alow\"\n}}");
    let ran = home.run(&["check", "read", "a"]);
    let expected = "config.json:2:11: \"alow\" is not an action\n    2 |   \"read\": \"alow\"\n      |           ^^^^^^\n";
    assert_holds(&ran.stderr, &[expected, "hint: did you mean \"allow\"?"]);
    assert_holds(&ran.stdout, &["ask: ", "config.json:2:11"]);
}

#[test]
fn show_gives_each_rule_its_origin_and_path_lists_the_files() {
    let home = Home::with_rules("{\n\"read\": \"ask\"}");
    home.write(".pi/agent/agents/a.md", "---\npermission:\n  read: deny\n---\n");
    home.write(PROJECT_POLICY, r#"{"permission": {"ls": "allow"}}"#);
    let rules = home.run(&["config", "show", "--json"]).json()["rules"].take();
    let written = rules.as_array().unwrap().iter().filter(|it| it["origin"]["layer"] != "guard");
    assert_eq!(written.count(), 2);
    let shown = home.run(&["config", "show", "--agent", "a"]).success().stdout;
    assert_holds(
        &shown,
        &[
            "config.json:2 (replaced below)",
            "a.md:3",
            "(untrusted: only tightens)",
            "yoloMode = false",
        ],
    );

    let paths = home.run(&["config", "path", "--json"]).json();
    assert_eq!(
        paths["paths"][1],
        json!({"layer": "user", "path": home.path(USER_POLICY), "exists": true})
    );
    assert_eq!(paths["paths"][0]["exists"], false);
}

#[test]
fn settings_saved_at_the_same_time_are_all_kept() {
    let home = Home::new();
    let keys = ["promptMaxRows", "promptFieldMaxWidth", "promptTimeoutMs", "forwardingTimeoutMs"];
    let children = keys.map(|key| home.command(&["config", "set", key, "77"]).spawn().unwrap());
    assert!(children.into_iter().all(|child| child.wait_with_output().unwrap().status.success()));
    let settings = &home.run(&["config", "show", "--json"]).json()["settings"];
    assert!(keys.iter().all(|key| settings[key] == 77), "{settings}");
    assert_eq!(home.action("read", json!({"path": ".env"})), "deny");
}

#[test]
fn set_explains_what_it_refuses_and_leaves_the_file_alone() {
    let home = Home::new();
    for (text, value, cause) in
        [("{}", "maybe", "true or false"), ("{ // cut", "true", "never closed")]
    {
        home.write(USER_POLICY, text);
        let ran = home.run(&["config", "set", "yoloMode", value]);
        assert_holds(&ran.stderr, &[cause]);
        assert_eq!(
            (ran.code, fs::read_to_string(home.path(USER_POLICY)).unwrap()),
            (1, text.to_owned())
        );
    }
}

#[test]
fn the_policy_stamp_changes_with_the_policy_and_only_then() {
    let home = Home::with_rules(r#"{"bash": "allow"}"#);
    let host = home.host(askgate::CodingAgent::Pi);
    let stamp = || {
        host.refresh();
        host.gate().resolver().policy_stamp()
    };
    let first = stamp();
    assert_eq!(stamp(), first);
    home.write(USER_POLICY, r#"{"permission": {"bash": "deny"}}"#);
    assert_ne!(stamp(), first);
}
