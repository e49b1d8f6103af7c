//! A slip in a policy file loses no deny.

use serde_json::json;

use crate::harness::Home;

#[test]
fn a_restriction_holds_however_it_was_mistyped() {
    for rules in [
        r#""bash": {"rm *": "deny"}, "bash": {"ls": "allow"}"#,
        r#""bash": {"rm *": "deny"}, "bash": "allow""#,
        r#""bash": {"rm *": "deny"}, "Bash": {"*": "allow"}"#,
        r#""BASH": {"rm *": "deny"}"#,
        r#"" bash ": {" rm  \t* ": "deny"}"#,
        r#""bash": {"rm:*": "deny"}"#,
        r#""bash": {"Bash(rm *)": "deny"}"#,
        r#""Bash(rm:*)": "deny""#,
    ] {
        let home = Home::with_rules(&format!(r#"{{"*": "allow", {rules}}}"#));
        assert_eq!(home.actions(&["rm a", "ls"]), "deny allow", "{rules}");
    }
}

#[test]
fn a_path_in_claude_codes_syntax_restricts_what_it_means() {
    let home =
        Home::with_rules(r#"{"*": "allow", "Read(./keys/**)": "deny", "Edit(*.lock)": "ask"}"#);
    let lines = ["cat keys/a", "cat a.lock", "touch src/a.lock", "cat keystone"];
    assert_eq!(home.actions(&lines), "deny allow ask allow");
}

#[test]
fn an_allow_in_claude_codes_syntax_allows_nothing() {
    assert_eq!(Home::with_rules(r#"{"bash": {"rm:*": "allow"}}"#).actions(&["rm a"]), "ask");
}

#[test]
fn an_exception_within_one_block_of_a_repeated_surface_stays() {
    let home = Home::with_rules(
        r#"{"*": "allow", "bash": {"rm *": "deny", "rm a": "allow"}, "bash": {"ls": "deny"}}"#,
    );
    assert_eq!(home.actions(&["rm a", "rm b", "ls"]), "allow deny deny");
}

#[test]
fn a_dangling_link_on_the_way_to_a_policy_breaks_its_layer() {
    for link in [".config", ".config/askgate", "project/.askgate"] {
        let home = Home::new();
        home.link(link, "/nowhere/dotfiles");
        let answer = &home.batch(&[json!({"tool": "read", "input": {"path": "a"}})])[0];
        assert_eq!(answer["action"], "ask", "{link}");
        assert!(answer["reason"].as_str().unwrap().contains("link to nothing"), "{answer}");
    }
}
