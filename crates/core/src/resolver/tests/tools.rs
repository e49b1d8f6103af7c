use super::Verdict::*;
use super::check;
use crate::testing::Setup;
use crate::{Action, Operation, ShellTool, ToolCall};

#[test]
fn the_fallback_applies_only_where_no_rule_matches() {
    check(
        &Setup::new("fetch = allow"),
        &[(Allow, &["fetch"]), (Ask, &["deploy", "read a", "skill a"])],
    );
    check(
        &Setup::new("fetch: a* = allow; * = deny; deploy = ask"),
        &[(Allow, &["fetch ab"]), (Ask, &["deploy"]), (Deny, &["fetch b", "fetch", "other"])],
    );
}

#[test]
fn the_last_matching_rule_wins() {
    check(
        &Setup::new(
            "fetch = deny; fetch: a* = allow; fetch: ab* = ask; fetch: ab? = deny; x: a = deny; x = allow",
        ),
        &[
            (Allow, &["fetch a", "x a"]),
            (Ask, &["fetch ab", "fetch abcd"]),
            (Deny, &["fetch abé", "fetch b"]),
        ],
    );
}

#[test]
fn a_key_may_hold_wildcards_but_never_stands_for_a_path_surface() {
    check(
        &Setup::new("* = allow; ask_* = ask; ask_?ser = deny; p* = deny; e*y = deny"),
        &[
            (Allow, &["asking", "read a", "read /a"]),
            (Ask, &["ask_me"]),
            (Deny, &["ask_user", "ping"]),
        ],
    );
    check(&Setup::new("path = allow"), &[(Ask, &["path"])]);
}

#[test]
fn an_incidental_tool_passes_unless_a_rule_names_it() {
    check(
        &Setup::new("* = deny; plan = ask; todo* = deny"),
        &[
            (Allow, &["incidental notes"]),
            (Ask, &["incidental plan"]),
            (Deny, &["incidental todo_write"]),
        ],
    );
}

#[test]
fn yolo_answers_asks_and_no_deny() {
    check(
        &Setup::new("write = deny").yolo(),
        &[(Allow, &["read /a", "fetch"]), (Deny, &["write a"])],
    );
}

#[test]
fn a_call_that_cannot_be_read_is_denied_under_any_policy() {
    let setup = Setup::new("* = allow").yolo();
    check(&setup, &[(Deny, &["read a\0b", "touch \0"])]);
    for operations in [vec![], vec![Operation::Malformed { why: "no path".into() }]] {
        assert_eq!(setup.gate().judge(&ToolCall::new("read", operations)).action(), Action::Deny);
    }
}

#[test]
fn an_unknown_program_asks_where_something_restricts_and_needs_a_person_where_something_denies() {
    for (policy, expected) in [
        ("* = allow", Allow),
        ("* = allow; read = deny; write = deny", Allow),
        ("* = allow; bash: rm * = deny; bash = allow", Allow),
        ("* = allow; bash: rm * = deny; [project]; bash: rm * = allow", Allow),
        ("bash = allow", Ask),
        ("* = allow; bash: git push * = ask", Ask),
        ("* = allow; path_write: *.lock = ask", Ask),
        ("* = allow; bash: rm * = deny", Person),
        ("* = allow; bash: rm * = deny; [project]; bash = allow", Person),
        ("* = allow; path: *.env = deny", Person),
        ("* = allow; external_directory_write = deny", Person),
        ("* = deny; bash = allow", Person),
        ("write: *.lock = deny", Person),
        ("write = deny", Person),
        ("bash = deny; bash: dir * = allow", Deny),
        ("* = allow; bash: dir * = deny", Deny),
    ] {
        check(&Setup::new(policy), &[(expected, &["powershell dir x"])]);
    }
}

#[test]
fn a_tool_is_hidden_only_when_no_call_to_it_could_pass() {
    for (policy, tool, expected) in [
        ("", "bash", Action::Ask),
        ("bash = allow; bash: rm * = deny", "bash", Action::Allow),
        ("* = deny", "bash", Action::Deny),
        ("* = deny; bash: ls = allow", "bash", Action::Ask),
        ("bash = deny; bash: ls = ask", "bash", Action::Ask),
        ("bash: ls = allow; bash = deny", "bash", Action::Deny),
        ("bash: ls = allow; [project]; bash = deny", "bash", Action::Deny),
        ("bash = deny; bash: ls = allow; [project]; bash: ls = deny", "bash", Action::Deny),
        ("bash = deny; [project untrusted]; bash = allow", "bash", Action::Deny),
        ("* = allow; [project broken]", "bash", Action::Ask),
        ("* = allow; path_write = deny", "edit", Action::Deny),
        ("* = allow; path_read = deny", "edit", Action::Deny),
        ("* = allow; path_write = deny", "read", Action::Allow),
        ("* = allow; path = deny; path: src/* = allow", "read", Action::Allow),
        ("* = deny; read = allow", "read", Action::Allow),
        ("* = allow; mcp: docs = deny", "mcp__docs__find", Action::Deny),
        ("* = deny; mcp: docs = allow", "mcp", Action::Ask),
        ("* = deny; bash = allow", "exec", Action::Allow),
    ] {
        let mut setup = Setup::new(policy);
        let exec = ShellTool { command_argument: "cmd".into(), workdir_argument: None };
        setup.config.settings.shell_tools.insert("exec".into(), exec);
        assert_eq!(
            setup.gate().resolver().tool_permission(tool, None),
            expected,
            "{tool} under {policy:?}"
        );
    }
}

#[test]
fn yolo_opens_a_tool_unless_its_ask_needs_a_person() {
    for (policy, expected) in [
        ("", Action::Allow),
        ("[managed]; bash = ask", Action::Ask),
        ("[user broken]", Action::Ask),
    ] {
        assert_eq!(
            Setup::new(policy).yolo().gate().resolver().tool_permission("bash", None),
            expected,
            "{policy:?}"
        );
    }
}
