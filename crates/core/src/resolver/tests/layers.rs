use super::Verdict::*;
use super::check;
use crate::testing::Setup;

#[test]
fn a_later_layers_specific_rule_wins() {
    check(
        &Setup::new("x = ask; x: a* = deny; x: b* = allow; [project]; x: a1 = allow; x: b1 = deny"),
        &[(Allow, &["x a1", "x b2"]), (Ask, &["x c"]), (Deny, &["x a2", "x b1"])],
    );
}

#[test]
fn a_later_catch_all_tightens_a_specific_rule_and_never_loosens_it() {
    let user = "x = deny; x: a = allow; x: b = ask; x: c = deny";
    let under = |later: &str| Setup::new(&format!("{user}; [project]; {later}"));
    check(&under("x = allow"), &[(Allow, &["x a", "x d"]), (Ask, &["x b"]), (Deny, &["x c"])]);
    check(&under("x = ask"), &[(Ask, &["x a", "x b", "x d"]), (Deny, &["x c"])]);
    check(
        &under("x = deny; [user_agent]; x = allow"),
        &[(Allow, &["x a"]), (Ask, &["x b"]), (Deny, &["x c"])],
    );
    check(&under("x: c = allow; x = allow"), &[(Deny, &["x c"])]);
    check(&under("* = allow"), &[(Deny, &["x c", "x d"]), (Allow, &["y"])]);
}

#[test]
fn an_agents_layer_applies_to_that_agent_alone() {
    check(
        &Setup::new(
            "* = allow; [user_agent shy]; x = deny; y = deny; [project_agent shy]; y = ask",
        ),
        &[(Allow, &["x", "@bold x"]), (Ask, &["@shy y"]), (Deny, &["@shy x"])],
    );
}

#[test]
fn the_preset_is_the_lowest_layer() {
    let under = |files: &str| Setup::new(&format!("[preset]; x = allow; y: a = deny; {files}"));
    check(&under(""), &[(Allow, &["x"]), (Deny, &["y a"])]);
    check(&under("[managed]; z = deny"), &[(Allow, &["x"]), (Deny, &["y a", "z"])]);
    check(&under("[user]; y = allow"), &[(Allow, &["x", "y b"]), (Deny, &["y a"])]);
    check(&under("[user]; y: a = allow"), &[(Allow, &["y a"])]);
    check(&under("[user broken]"), &[(Person, &["x"]), (Deny, &["y a"])]);
    check(
        &under("[project untrusted]; * = allow; y: a = allow"),
        &[(Allow, &["x"]), (Ask, &["z"]), (Deny, &["y a"])],
    );
}

#[test]
fn a_stricter_fallback_or_catch_all_tightens_every_rule_of_the_preset() {
    let under = |file: &str| Setup::new(&format!("[preset]; x = allow; y: a = allow; {file}"));
    check(&under("[user]; * = ask"), &[(Ask, &["x", "y a"])]);
    check(&under("[user]; * = deny; y: a = allow"), &[(Deny, &["x"]), (Allow, &["y a"])]);
    check(&under("[user]; y = deny"), &[(Allow, &["x"]), (Deny, &["y a"])]);
}

#[test]
fn one_untrusted_layer_does_not_lift_what_another_denies() {
    check(
        &Setup::new(
            "* = allow; [project untrusted]; x: a = deny; [project untrusted]; x: a = allow",
        ),
        &[(Deny, &["x a"]), (Allow, &["x b"])],
    );
}

#[test]
fn an_untrusted_layer_only_tightens() {
    check(
        &Setup::new(
            "read = allow; x: a = deny; path: *.env = deny
             [project untrusted]; * = allow; x: a = allow; y = deny; path: *.env = allow; path_read: *.key = ask",
        ),
        &[(Allow, &["read a"]), (Ask, &["z", "read a.key", "read /a"]), (Deny, &["x a", "y", "read .env"])],
    );
}

#[test]
fn a_broken_layer_keeps_its_restrictions_and_makes_all_else_wait_for_a_person() {
    check(
        &Setup::new("* = allow; x: a = deny; z = ask; [project broken]; x: a = allow; y = deny")
            .yolo(),
        &[(Person, &["x b", "z", "read a", "touch a", "incidental notes"]), (Deny, &["x a", "y"])],
    );
    check(
        &Setup::new("* = allow; [user_agent shy broken]"),
        &[(Allow, &["x"]), (Person, &["@shy x"])],
    );
}

#[test]
fn one_broken_layer_does_not_lift_what_another_denies() {
    check(
        &Setup::new("[user broken]; x: a = deny; [project broken]; x: a = allow"),
        &[(Deny, &["x a"])],
    );
}

#[test]
fn a_managed_rule_only_tightens_and_nothing_lifts_it() {
    check(
        &Setup::new(
            "* = allow; x = allow; y = ask; z = deny; path: *.env = allow
             [managed]; x: a = deny; x: b = ask; y: b = ask; z = allow; path: *.env = deny",
        )
        .yolo(),
        &[
            (Allow, &["x c", "y c", "read /a"]),
            (Person, &["x b", "y b"]),
            (Deny, &["x a", "z", "read .env"]),
        ],
    );
}

#[test]
fn a_managed_fallback_tightens_the_fallback() {
    for own in ["* = allow", "* = ask", ""] {
        let under = |managed: &str| {
            Setup::new(&format!("{own}; x = allow; [managed]; * = {managed}")).yolo()
        };
        check(&under("allow"), &[(Allow, &["x", "y"])]);
        check(&under("ask"), &[(Allow, &["x"]), (Person, &["y"])]);
        check(&under("deny"), &[(Allow, &["x"]), (Deny, &["y"])]);
    }
}
