//! Lines that would take exponential or quadratic work if followed in full. A fault shows as a test
//! that never ends.

use std::sync::Arc;

use super::{OPEN, Verdict, accesses, check_verdicts};
use crate::mock::MockPathProbe;
use crate::testing::Setup;
use crate::{Entry, Gate, ToolCall};

fn nest(depth: usize, wrap: impl Fn(usize, String) -> String) -> String {
    (0..depth).fold("a".to_owned(), |inner, level| wrap(level, inner))
}

fn explosive() -> Vec<String> {
    vec![
        format!("v=ab; {} echo $v", "v=$v$v; ".repeat(200)),
        format!("v=(a); {} echo", "v+=(\"${v[@]}\"); ".repeat(200)),
        format!("echo {}", "{a,b}".repeat(200)),
        format!("echo {}a,b", "{".repeat(20_000)),
        nest(30, |level, inner| format!("for v{level} in a b c d; do {inner}; done")),
        nest(30, |level, inner| format!("v{level}=1; while a; do {inner}; v{level}=b; done")),
        format!("{} ls", "cd a; ".repeat(5_000)),
        format!("{} ls", "cd a && ".repeat(5_000)),
        (1..50).fold("f0() { a; }".to_owned(), |line, n| {
            format!("{line}; f{n}() {{ f{0}; f{0}; }}", n - 1)
        }) + "; f49",
        (0..3_000).map(|n| format!("a && v{n}=1; ")).collect::<String>() + "a",
        "trap a EXIT; ".repeat(2_000) + "a",
        (0..2_000).map(|n| format!("f() {{ a{n}; }} && ")).collect::<String>() + "f",
        format!("echo {}", "{1..9999} ".repeat(5_000)),
        format!("tree -{}", "R".repeat(100_000)),
        format!("docker {}", "container ".repeat(50_000)),
        format!("declare -{} {}", "x".repeat(200_000), "a ".repeat(20_000)),
        format!("find . {}", "-exec a {} + ".repeat(10_000)),
    ]
}

#[test]
fn a_deny_is_found_after_any_amount_of_work() {
    let lines: Vec<String> = explosive().iter().map(|line| format!("{line}; zap")).collect();
    check_verdicts(OPEN, Verdict::Deny, &lines.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_deny_inside_a_wrapper_is_found_once_the_budget_is_spent() {
    let spend = |size: usize| format!("v={}; {}", "a".repeat(size), "w=$v; ".repeat(99));
    let spent = [20_000, 400, 10, 1].map(spend).concat();
    let lines = ["find . -exec zap {} +", "eval eval eval eval eval eval zap", "xargs env zap"]
        .map(|command| format!("{spent} {command}"));
    check_verdicts(OPEN, Verdict::Deny, &lines.each_ref().map(String::as_str));
}

#[test]
fn the_accesses_stay_in_proportion_to_the_line() {
    for line in explosive() {
        assert!(accesses(&line).len() < 20_000, "{}", crate::shorten(&line, 80));
    }
}

#[test]
fn after_many_places_that_are_not_followed_the_whole_line_is_unknown() {
    let line: String = (0..500).map(|n| format!("cd d{n}; ")).collect();
    let found = accesses(&line);
    let unknown =
        found.iter().filter(|access| matches!(access.kind, crate::AccessKind::Unknown { .. }));
    let texts: Vec<_> = unknown.map(|access| access.subject()).collect();
    assert_eq!((texts.len(), texts.last().unwrap().as_ref()), (64, line.as_str()));
}

#[test]
fn a_value_that_is_too_big_is_an_unknown_word() {
    let lines = explosive();
    check_verdicts(
        OPEN,
        Verdict::Allow,
        &lines.iter().take(5).map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn nesting_past_the_limit_is_denied_whatever_nests() {
    let (wrappers, evals) = ("nice ".repeat(65) + "a", "eval ".repeat(65) + "a");
    check_verdicts(
        "* = allow",
        Verdict::Deny,
        &[&wrappers, &evals, "v='eval $v'; eval $v", &"a".repeat((4 << 20) + 1)],
    );
    check_verdicts(
        "* = allow",
        Verdict::Allow,
        &[&("nice ".repeat(64) + "a"), &nest(63, |_, inner| format!("a $({inner})"))],
    );
}

#[test]
fn a_line_that_would_take_too_much_memory_is_denied() {
    let (text, words) = ("a".repeat(3 << 20), "a ".repeat(30_000));
    let lines = [
        "a;".repeat(2 << 20),
        "env ".repeat(250_000),
        "nice ".repeat(60) + &words,
        "eval ".repeat(60) + &text,
        "npx ".repeat(60) + &text,
        "xargs ".repeat(60) + &words,
        nest(60, |_, inner| format!("time $({inner})")).replace('a', &"a".repeat(4_000_000)),
        format!("find {} -exec a {}", "b".repeat(4_000), ("{}".repeat(2_000) + " ").repeat(100)),
        format!("cp {words} {}", "-t a ".repeat(5_000)),
        format!("cd /{} && cat {}", "a".repeat(250), words.repeat(10)),
        format!("v={}; {}", "1".repeat(1 << 20), "sh -c a; ".repeat(5_000)),
    ];
    let gate = Setup::new("* = allow").gate();
    for line in lines {
        let decision = gate.judge(&ToolCall::bash(&*line));
        let shown = crate::shorten(&line, 80);
        assert_eq!(Verdict::of(&decision), Verdict::Deny, "{shown}");
        assert!(decision.reason().contains("200 MB"), "{shown}: {}", decision.reason());
    }
}

#[test]
fn a_long_document_or_script_is_still_followed() {
    let document = format!("cat <<'END' > a\n{}END", "some text\n".repeat(400_000));
    let script = "grep -n word a.txt | head -5; ".repeat(10_000);
    check_verdicts(OPEN, Verdict::Allow, &[&document, &script]);
}

#[test]
fn a_function_with_too_many_bodies_is_unknown() {
    let line = (0..200).map(|n| format!("f() {{ a{n}; }} && ")).collect::<String>() + "b; f";
    check_verdicts(OPEN, Verdict::Person, &[&line]);
}

#[test]
fn a_recursive_pattern_ends_on_a_disk_that_does_not() {
    let mut disk = MockPathProbe::new();
    disk.expect_entry().return_const(Entry::Folder);
    disk.expect_list().return_const(vec!["a".to_owned(), "b".to_owned()]);
    let Setup { config, session, workspace, .. } = Setup::new(OPEN);
    let gate = Gate::new(Arc::new(Arc::new(config)), session, Arc::new(disk), workspace);
    assert_eq!(
        Verdict::of(&gate.judge(&ToolCall::bash("shopt -s globstar; cat **/c"))),
        Verdict::Person
    );
}
