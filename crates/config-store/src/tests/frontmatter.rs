use proptest::prelude::*;

use super::*;

fn agent(text: &str) -> Option<PolicyFile> {
    PolicyFile::parse_agent(LayerKind::UserAgent, "f", "a", text)
}

fn block(lines: &str) -> PolicyFile {
    agent(&format!("---\npermission:\n{lines}\n---\nPrompt.\n")).unwrap()
}

#[test]
fn keys_may_be_bare_or_quoted() {
    let lines = [
        ("*: ask", "*=ask"),
        ("*.env: Deny # never", "*.env=deny"),
        ("npm run db:drop: deny", "npm run db:drop=deny"),
        ("\"git commit -m fix: *\" : 'deny'", "git commit -m fix: *=deny"),
        ("'it''s': ask", "it's=ask"),
        (r#""echo \"a\" \;": ask"#, r#"echo "a" \;=ask"#),
        ("echo #1: ask", "echo #1=ask"),
        ("[ -f *: allow", "[ -f *=allow"),
        ("rm *:deny", "rm *=deny"),
        ("rm *:\tdeny", "rm *=deny"),
    ];
    for (line, rule) in lines {
        let file = block(&format!("  bash: # shell\n\n# a comment\n    {line}"));
        assert_eq!(
            (rules(&file), broken(&file)),
            (vec![format!("bash {rule}")], String::new()),
            "{line}"
        );
    }
}

#[test]
fn only_the_permission_block_matters() {
    let text = "\u{feff}\r\n--- \r\ndescription: Reviews: \"it\r\ntools: [a,\r\nnotes: |\r\n  permission:\r\n    ls: deny\r\n  ---\r\n\
                permission:\r\n\tread: deny\r\nmodel: {\r\n---\r\npermission:\r\n  write: allow\r\n";
    let file = agent(text).unwrap();
    assert_eq!((rules(&file), broken(&file)), (vec!["read *=deny".to_owned()], String::new()));
    assert_eq!(file.layer().rules().next().unwrap().origin.line, 10);
    for text in [
        "",
        "Prompt.",
        "---\nname: a\n---\npermission:\n  ls: deny",
        "---\npermissions: read-only\n---",
    ] {
        assert!(agent(text).is_none(), "{text:?}");
    }
}

#[test]
fn a_deny_has_a_reason_in_each_style() {
    let styles = [
        "    rm *:\n      action: deny\n      reason: Use trash, please # why",
        "    rm *:\n      reason: >-\n        Use trash,\n        please\n      action: deny",
        "    rm *: { action: deny, reason: \"Use trash, please\" }",
    ];
    for style in styles {
        let file = block(&format!("  bash:\n{style}"));
        assert_eq!(
            file.layer().rules().next().unwrap().reason.as_deref(),
            Some("Use trash, please"),
            "{style}"
        );
        assert_eq!(file.issues(), []);
    }
}

#[test]
fn maps_may_be_in_braces() {
    let file = agent(
        "---\npermission: {\n  bash: {*: ask, \"rm *\":\"deny\"}, # shell\n  ls: allow\n}\n---",
    )
    .unwrap();
    assert_eq!(rules(&file), ["bash *=ask", "bash rm *=deny", "ls *=allow"]);
    assert_eq!(file.issues(), []);
}

#[test]
fn a_fault_in_the_block_breaks_the_layer_and_the_deny_after_it_is_still_read() {
    let faults = [
        ("  ls: block", "3:7: \"block\" is not an action"),
        ("  ls deny", "3:3: this line is not a key and a value"),
        ("  - ls: deny", "3:3: rules are a map"),
        ("  \"ls: deny", "3:3: this line is not a key and a value"),
        ("  ls: \"deny\" x", "3:14: there is more text"),
    ];
    for (line, expected) in faults {
        let file = block(&format!("{line}\n  read: deny"));
        assert!(broken(&file).starts_with(&format!("f:{expected}")), "{line}: {}", broken(&file));
        assert!(rules(&file).contains(&"read *=deny".to_owned()), "{line}");
    }
    for text in [
        "---\npermission:\n  read: deny",
        "---\npermissions:\n  read: deny\n---",
        "---\npermission:\nread: deny\n---",
    ] {
        let file = agent(text).unwrap();
        assert!(!broken(&file).is_empty() && rules(&file) == ["read *=deny"], "{text:?}");
    }
    assert!(broken(&agent("-\0-\0-\0\n\0").unwrap()).contains("not UTF-8"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn nothing_after_a_deny_silently_removes_it(pieces in prop::collection::vec(prop::sample::select(vec![
        "{", "}", ":", ": ", ",", "\"", "'", "#", "é", "\n", "\n  ", "\n    ", "\\", "- ", "ask", "\u{a0}",
    ]), 0..12)) {
        let file = block(&format!("  read: deny\n  {}", pieces.concat()));
        prop_assert!(rules(&file).contains(&"read *=deny".to_owned()));
    }
}
