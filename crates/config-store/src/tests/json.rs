use askgate_core::{Effects, Settings, Severity};
use proptest::prelude::*;

use super::*;
use crate::Preset;

fn settings(text: &str) -> Settings {
    PolicyFile::combine([&parse(text)]).settings
}

#[test]
fn a_file_loads_as_people_save_it() {
    let text = "\u{feff}// mine\r\n{\r\n /* a\r\n b */ \"permission\": {\r\n  \"bash\": {\"rm *\": \" Deny\",},\r\n },\r\n}\r\n";
    let file = parse(text);
    assert_eq!((rules(&file), file.issues()), (vec!["bash rm *=deny".to_owned()], &[][..]));
    assert_eq!(file.layer().rules().next().unwrap().origin.line, 5);
    for empty in ["", " \n", "\u{feff}", "// nothing yet", "{}"] {
        assert!(parse(empty).issues().is_empty() && rules(&parse(empty)).is_empty(), "{empty:?}");
    }
}

#[test]
fn a_repeated_key_keeps_its_first_position_its_last_value_and_its_restrictions() {
    let file = parse(&policy(
        r#"{"ls": {"a": "deny"}, "bash": {"2": "allow", "1": "ask", "2": "deny"}, "ls": "ask"}"#,
    ));
    assert_eq!(rules(&file), ["ls *=ask", "bash 2=deny", "bash 1=ask", "ls a=deny"]);
}

#[test]
fn a_deny_carries_its_reason_and_comment_marks_in_a_pattern_are_text() {
    let file = parse(&policy(
        r#"{"bash": {"curl http://*/* \"x\"": {"reason": "No", "action": "DENY"}}}"#,
    ));
    let rule = file.layer().rules().next().unwrap();
    assert_eq!(
        (rule.pattern.as_str(), rule.reason.as_deref()),
        ("curl http://*/* \"x\"", Some("No"))
    );
    assert!(file.issues().is_empty());
}

#[test]
fn a_fault_breaks_the_layer_and_the_deny_beside_it_is_still_read() {
    let faults = [
        (r#""a": "block","#, r#"2:6: "block" is not an action"#),
        (r#""a": true,"#, "2:6: true is not an action"),
        (r#""a": {"reason": "x"},"#, "2:6: a map is not an action"),
        (r#""a": {"action": "allow"},"#, "2:17: only a deny, or a rule that defers,"),
        (r#""a": "ask""#, "2:6: a comma should follow"),
        (r#""a" "ask","#, "2:1: a colon should follow"),
        (r#""a": ,"#, "2:6: a value is missing"),
        (r#""a": "ask,"#, "2:6: this text has no closing quote"),
        (r#""a: "ask","#, "2:6: this is not JSON"),
        (r#""a\;": "ask","#, "2:1: this text has an invalid escape"),
        (r#"'a': 'ask',"#, "2:1: this needs double quotes"),
        ("“a”: “ask”,", "2:1: these are typographic quotes"),
        ("# comment", "2:1: this is not JSON"),
        ("/* comment", "2:1: this comment is never closed"),
        ("\"caf\u{fffd}\": \"deny\",", "2:1: this pattern is not valid UTF-8"),
    ];
    for (line, expected) in faults {
        let file = parse(&format!(
            "{{\"permission\": {{\"bash\": {{\"dd *\": \"deny\",\n{line}\n\"rm *\": \"deny\"}}}}}}"
        ));
        assert!(broken(&file).starts_with(&format!("f:{expected}")), "{line}: {}", broken(&file));
        for deny in ["bash dd *=deny", "bash rm *=deny"] {
            assert!(rules(&file).iter().any(|rule| rule == deny), "{line}: {:?}", rules(&file));
        }
    }
}

#[test]
fn rules_under_a_wrong_key_break_the_layer_and_still_restrict() {
    let misplaced = [
        (r#"{"permissions": {"bash": {"rm *": "deny"}}}"#, "bash rm *=deny"),
        (r#"{"Permission": {"read": "deny"}}"#, "read *=deny"),
        (r#"{"rules": {"read": "deny"}}"#, "read *=deny"),
        (r#"{"bash": {"rm *": "deny", "ls": "allow"}, "permission": {}}"#, "bash rm *=deny"),
        (r#"{"tools": {"write": "deny"}}"#, "write *=deny"),
        (r#"{"permission": "deny"}"#, "* *=deny"),
        (r#"{"permission": {"path_wirte": {"a": "deny", "b": "allow"}}}"#, "path_write a=deny"),
        (r#"{"permission": {"bash": {"action": "deny", "reason": "No"}}}"#, "bash *=deny"),
        (r#"{"debugLog": true}, "permission": {"ls": "deny"}}"#, "ls *=deny"),
    ];
    for (text, rule) in misplaced {
        let file = parse(text);
        assert!(!broken(&file).is_empty(), "{text}");
        assert_eq!(rules(&file), [rule], "{text}");
    }
    for text in [
        "[]",
        "null",
        r#"{"permission": {"external_directory_exec": "ask"}}"#,
        &"[".repeat(100_000),
    ] {
        assert!(!broken(&parse(text)).is_empty());
    }
}

#[test]
fn an_unknown_key_or_an_invalid_setting_is_only_a_warning() {
    let text = r#"{"yolomode": true, "future": {"mode": "ask"}, "debugLog": "yes", "promptMaxRows": 0,
        "authorizerTrust": {"a": ["all"]}, "permission": {"my_tool": "allow"}}"#;
    let file = parse(text);
    assert_eq!(
        file.issues().iter().map(|issue| issue.severity).collect::<Vec<_>>(),
        [Severity::Warning; 5]
    );
    assert_eq!(file.issues()[0].hint.as_deref(), Some("did you mean \"yoloMode\"?"));
    assert_eq!((settings(text), broken(&file)), (Settings::default(), String::new()));
}

#[test]
fn a_pasted_no_break_space_in_a_pattern_is_pointed_out() {
    let file = parse(&policy("{\"bash\": {\"rm\u{a0}*\": \"deny\", \"café *\": \"deny\"}}"));
    assert!(
        matches!(file.issues(), [issue] if issue.message.ends_with("U+00A0") && issue.severity == Severity::Warning)
    );
}

#[test]
fn an_invalid_shell_tool_breaks_the_layer_and_spares_its_neighbour() {
    let text = r#"{"shellTools": {"a": {"command": "cmd"}, "b": {"commandArgument": "cmd"}}}"#;
    assert!(broken(&parse(text)).contains("shellTools"));
    assert_eq!(settings(text).shell_tools.keys().collect::<Vec<_>>(), ["b"]);
}

#[test]
fn every_setting_reads_back_as_it_is_written() {
    let written = serde_json::json!({
        "extends": "permissive", "yoloMode": true, "permissionReviewLog": false, "debugLog": true,
        "doublePressToConfirm": false, "sandbox": "always",
        "authorizerChain": ["a"], "authorizerTrust": {"a": ["path", "discard"]},
        "authorizers": {"a": {"command": ["b", "c"], "timeoutMs": 1}},
        "undo": true, "undoKeepDays": 8, "undoMaxMegabytes": 9,
        "permissionDialogKeys": {
            "approve": "1", "approveSession": "2", "approveSessionBoth": "3", "approveAlways": "4", "deny": "5",
            "denyWithReason": "6",
        },
        "promptNotifications": ["bell", "osc777"], "promptTimeoutMs": 1, "forwardingTimeoutMs": 2, "promptMaxRows": 3,
        "promptFieldMaxWidth": 4, "reviewLogFieldMaxWidth": 5, "toolInputPreviewMaxLength": 6,
        "toolTextSummaryMaxLength": 7, "piInfrastructureReadPaths": ["~/sdk"],
        "shellTools": {"exec": {"commandArgument": "cmd", "workdirArgument": "dir"}},
        "commandEffects": {"a": {"effects": [], "unlessOption": ["-w"], "subcommands": {"b": {"effects": ["read"]}}}},
    });
    assert_eq!(serde_json::to_value(settings(&written.to_string())).unwrap(), written);
}

#[test]
fn effects_have_short_forms() {
    let read = settings(
        r#"{"commandEffects": {"a": {"effects": "read", "subcommands": {"b": ["read", "write"]}}}}"#,
    );
    let entry = &read.command_effects["a"];
    assert_eq!(entry.effects, Some(Effects { read: true, write: false }));
    assert_eq!(entry.subcommands["b"].effects, Some(Effects { read: true, write: true }));
}

#[test]
fn dialog_keys_never_collide() {
    let keys = |text: &str| {
        settings(&format!(r#"{{"permissionDialogKeys": {text}}}"#)).permission_dialog_keys
    };
    assert_eq!(keys(r#"{"approve": "n"}"#), Settings::default().permission_dialog_keys);
    let moved = keys(r#"{"approve": "a"}"#);
    assert_eq!((moved.approve, moved.approve_session_both, moved.approve_always), ('a', 'b', 'c'));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_file_that_was_cut_short_is_broken(length in 0..Preset::Balanced.text().trim_end().len()) {
        let text = Preset::Balanced.text();
        prop_assume!(length > text.find('{').unwrap());
        prop_assert!(parse(text.get(..length).unwrap()).layer().broken.is_some());
    }

    #[test]
    fn what_loads_unbroken_is_json(pieces in prop::collection::vec(prop::sample::select(vec![
        "{", "}", "[", "]", ":", ",", "\"a\"", "\"a\":", "\"", "\\", "1", "é", "\n", "{\"a\":",
    ]), 1..9)) {
        let text = pieces.concat();
        let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
        prop_assert!(parse(&text).layer().broken.is_some() || jsonc_parser::parse_to_value(&text, &options).is_ok());
    }
}
