use super::Verdict::*;
use super::{call, check, judge};
use crate::testing::{HOME, Setup};
use crate::{Action, Coverage, Grant, GrantScope, Pattern};

/// Answers every ask of the call with a grant for `coverage`.
#[track_caller]
pub(super) fn grant(setup: &Setup, text: &str, coverage: &Coverage) {
    let decision = judge(setup, text);
    let grants = decision
        .deciding()
        .map(|(_, finding)| Grant::answering(finding, coverage.clone()).unwrap());
    setup.session.grant(GrantScope::Session, &grants.collect::<Vec<_>>()).unwrap();
}

fn folder(path: &str) -> Coverage {
    Coverage::Folder(path.into())
}

#[test]
fn a_grant_answers_only_the_rule_that_asked() {
    let setup = Setup::new(
        "* = allow; external_directory = ask; external_directory: *.key = ask; path: *.env = deny",
    );
    grant(&setup, "read /srv/a", &folder("/srv"));
    check(
        &setup,
        &[
            (Allow, &["read /srv/b/c", "ls /srv"]),
            (Ask, &["read /srv/a.key", "read /srv2/a", "read /srv/../a"]),
            (Deny, &["read /srv/.env"]),
        ],
    );
}

#[test]
fn a_grant_holds_in_the_direction_shown() {
    let setup = Setup::new("* = allow; external_directory = ask");
    grant(&setup, "read /r/a", &folder("/r"));
    grant(&setup, "write /w/a", &folder("/w"));
    grant(&setup, "edit /e/a", &folder("/e"));
    check(
        &setup,
        &[
            (Allow, &["read /e/a", "write /e/a"]),
            (Ask, &["write /r/a", "edit /r/a", "read /w/a", "touch /w/a"]),
        ],
    );
    grant(&setup, "write /r/a", &folder("/r"));
    check(&setup, &[(Allow, &["edit /r/a"])]);
}

#[test]
fn a_grant_for_a_folder_does_not_follow_a_link_out_of_it() {
    let setup = Setup::new("* = allow; external_directory = ask").on_disk(&["/srv/out -> /etc"]);
    grant(&setup, "read /srv/a", &folder("/srv"));
    check(&setup, &[(Ask, &["read /srv/out/hosts"])]);
}

#[test]
fn a_grant_for_an_untrusted_rule_does_not_answer_the_users_own() {
    let setup = Setup::new("* = allow; x: push = ask; [project untrusted]; x: p* = ask");
    grant(&setup, "x pull", &Coverage::Tool);
    check(&setup, &[(Allow, &["x pull"]), (Ask, &["x push"])]);
}

#[test]
fn a_grant_does_not_answer_what_needs_a_person() {
    let mut setup = Setup::new("write = ask; [managed]; write: *.lock = ask");
    setup.workspace.protected = vec!["/home/me/project/.askgate".into()];
    grant(&setup, "write a", &folder("/"));
    check(
        &setup,
        &[(Allow, &["write b"]), (Person, &["write .askgate/config.json", "write a.lock"])],
    );
}

#[test]
fn a_link_that_cannot_be_followed_takes_a_grant_of_its_own() {
    let setup = Setup::new("* = allow; path = ask").on_disk(&["loop -> loop"]);
    grant(&setup, "read a", &folder("/"));
    check(&setup, &[(Ask, &["read loop"])]);
    grant(&setup, "read loop", &Coverage::Exactly("/home/me/project/loop".into()));
    check(&setup, &[(Allow, &["read loop"]), (Ask, &["write loop"])]);
}

#[test]
fn what_each_coverage_covers() {
    let exactly = |text: &str| Coverage::Exactly(text.into());
    let pattern = |text: &str| Coverage::Pattern(Pattern::new(text));
    for (coverage, covered, not_covered) in [
        (exactly("/a/*"), "read /a/*", "read /a/b"),
        (exactly("a?"), "fetch a?", "fetch ab"),
        (exactly("safe"), "skill safe", "skill safer"),
        (folder("/a*"), "read /a*/b", "read /ab/b"),
        (Coverage::Server("my-docs".into()), "mcp__my_docs__find", "mcp__my__find"),
        (Coverage::Tool, "fetch a", "read a"),
        (pattern("~/a/*"), "ls ../a", "ls ../ab"),
        (pattern("https://*"), "fetch https://a", "fetch"),
        (pattern("docs:*"), "mcp__docs__find", "mcp__files__find"),
        (pattern("*"), "skill a", "powershell dir"),
    ] {
        let covers = |text| coverage.covers(&judge(&Setup::new(""), text).rulings[0].access, HOME);
        assert_eq!((covers(covered), covers(not_covered)), (true, false), "{coverage:?}");
    }
}

#[test]
fn a_check_leaves_grants_out() {
    let setup = Setup::new("");
    grant(&setup, "fetch", &Coverage::Tool);
    let resolver = setup.gate().resolver();
    assert_eq!(resolver.judge(&call("fetch")).action(), Action::Allow);
    assert_eq!(
        resolver.check(resolver.accesses(&call("fetch")).remove(0), None).action(),
        Action::Ask
    );
}

#[test]
fn a_review_can_deny_or_answer_a_forwarded_ask_but_not_by_an_allow_rule() {
    let forwarded = judge(&Setup::new(""), "fetch").rulings.remove(0);
    let review = |setup: &Setup| setup.gate().resolver().review(forwarded.clone(), true).action();
    let granted = Setup::new("");
    grant(&granted, "fetch", &Coverage::Tool);
    assert_eq!(review(&granted), Action::Allow);
    assert_eq!(review(&Setup::new("").yolo()), Action::Allow);
    assert_eq!(review(&Setup::new("fetch = allow")), Action::Ask);
    assert_eq!(review(&Setup::new("[user broken]").yolo()), Action::Ask);
    assert_eq!(review(&Setup::new("fetch = deny").yolo()), Action::Deny);
}
