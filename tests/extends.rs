//! What lies beneath the policy files: a preset, and the secrets guard.

use askgate_config_store::Preset;
use serde_json::json;

use crate::harness::{Home, USER_POLICY, assert_holds};

const PI_POLICY: &str = ".pi/agent/extensions/pi-permission-system/config.json";
const PROJECT_POLICY: &str = "project/.askgate/config.json";
/// What the default preset allows, what it asks about, and a secret.
const LINES: [&str; 3] = ["git status", "make", "cat .env"];

fn under(file: &str, policy: &str) -> Home {
    let home = Home::new();
    home.write(file, policy);
    home
}

#[test]
fn only_a_whole_policy_of_the_users_ends_the_preset() {
    let rules = r#"{"permission": {"bash": {"make": "allow"}}}"#;
    for (file, policy, expected) in [
        (USER_POLICY, r#"{"debugLog": false}"#, "allow ask deny"),
        (USER_POLICY, rules, "ask allow deny"),
        (PI_POLICY, "{}", "ask ask deny"),
        (PI_POLICY, r#"{"extends": "balanced"}"#, "allow ask deny"),
        (USER_POLICY, r#"{"extends": "permissive"}"#, "allow allow deny"),
        (USER_POLICY, r#"{"extends": "none", "permission": {"*": "allow"}}"#, "allow allow allow"),
        (PROJECT_POLICY, r#"{"permission": {"bash": {"make": "deny"}}}"#, "allow deny deny"),
    ] {
        assert_eq!(under(file, policy).actions(&LINES), expected, "{file}: {policy}");
    }
}

#[test]
fn a_projects_extends_only_tightens_until_it_is_trusted() {
    for (name, untrusted, trusted) in [
        ("permissive", "allow ask deny", "allow allow deny"),
        ("read-only", "allow deny deny", "allow deny deny"),
        ("none", "ask ask deny", "ask ask ask"),
    ] {
        let home = under(PROJECT_POLICY, &format!(r#"{{"extends": "{name}"}}"#));
        assert_eq!(home.actions(&LINES), untrusted, "{name}");
        let review = home.run(&["trust"]).success().stdout;
        assert_eq!(review.contains("secrets guard"), name == "none", "{review}");
        assert_eq!(home.actions(&LINES), trusted, "{name}");
    }
}

#[test]
fn an_unknown_preset_breaks_the_layer_and_keeps_the_guard() {
    let home = under(USER_POLICY, r#"{"extends": "read-onyl"}"#);
    assert_eq!(home.actions(&LINES), "ask ask deny");
    assert_holds(&home.run(&["lint"]).stdout, &["extends", "read-only"]);
}

#[test]
fn init_writes_extends_and_changes_no_verdict() {
    let home = Home::new();
    let before = home.actions(&LINES);
    home.run(&["init"]).success();
    assert_holds(&home.read(USER_POLICY), &[r#""extends": "standard""#]);
    assert_eq!(home.actions(&LINES), before);
}

#[test]
fn doctor_recognises_a_copy_of_a_preset_and_lists_only_the_layers_in_force() {
    let report = under(USER_POLICY, Preset::ReadOnly.text()).run(&["doctor"]).stdout;
    assert_holds(&report, &["a copy of the read-only preset", "secrets guard"]);
    assert!(!report.contains("balanced"), "{report}");
}

#[test]
fn a_file_that_an_earlier_init_wrote_is_a_copy_and_a_short_policy_is_none() {
    let home = under(USER_POLICY, include_str!("stored/v1/init.json"));
    assert_holds(&home.run(&["doctor"]).stdout, &["a copy of the balanced preset"]);
    assert_eq!(home.action("bash", json!({"command": "git status"})), "allow");

    let own = r#"{"permission": {"*": "ask", "read": "allow", "grep": "allow", "find": "allow",
        "ls": "allow", "write": "ask", "edit": "ask", "bash": "ask"}}"#;
    assert!(!under(USER_POLICY, own).run(&["doctor"]).stdout.contains("a copy"));
}

#[test]
fn doctor_reports_what_weakens_the_gate_in_silence() {
    let home =
        under(USER_POLICY, r#"{"yoloMode": true, "permission": {"bash": {"a | b": "deny"}}}"#);
    home.write("project/.askgate/config.jsonc", "{}");
    home.write(".local/state/askgate/grants/everywhere.json", "{");
    home.write(".local/state/askgate/review.jsonl/in-the-way", "");
    assert_holds(
        &home.run(&["doctor"]).stdout,
        &["yoloMode is on", "config.jsonc", "everywhere.json", "cannot be written", "a | b"],
    );
}
