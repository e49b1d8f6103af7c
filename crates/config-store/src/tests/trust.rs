use askgate_core::Action::{Allow, Ask, Deny};
use askgate_core::ConfigReader;

use super::*;
use crate::Trust;

const AGENT: &str = "/p/.pi/agents/a.md";
const ASKS: &str = r#"{"permission": {"*": "ask"}}"#;
const OPENS_READ: &str =
    r#"{"debugLog": true, "permission": {"read": {"*": "allow", "*.key": "deny"}}}"#;

fn agent_file(action: &str, prompt: &str) -> String {
    format!("---\ndescription: {prompt}\npermission:\n  read: {action}\n---\n{prompt}\n")
}

#[test]
fn a_project_only_tightens_until_it_is_pinned_and_again_once_revoked() {
    let world = World::with(&[(USER, ASKS), (PROJECT, OPENS_READ)]);
    let store = world.load();
    let state = || {
        (
            store.trust(),
            ["/p/a", "/p/a.key"].map(|it| reading(&store, None, it)),
            store.current().settings.debug_log,
        )
    };
    assert_eq!(state(), (Trust::Untrusted, [Ask, Deny], false));
    store.pin(&store.review_trust(&workspace()).pins).unwrap();
    assert_eq!(state(), (Trust::Trusted, [Allow, Deny], true));
    world.contents().pins.clear();
    store.refresh();
    assert_eq!(state(), (Trust::Untrusted, [Ask, Deny], false));
}

#[test]
fn changing_or_removing_any_pinned_file_ends_the_trust_for_every_agent() {
    let loosened = agent_file("allow", "x");
    for (path, text) in [
        (PI_PROJECT, Some("{ }")),
        (PI_PROJECT, None),
        (AGENT, Some(loosened.as_str())),
        (AGENT, None),
    ] {
        let world = World::with(&[
            (USER, ASKS),
            (PI_PROJECT, "{}"),
            (PROJECT, OPENS_READ),
            (AGENT, &agent_file("deny", "x")),
        ]);
        world.load_trusted();
        assert_eq!(reading(&world.load_for(None), None, "/p/a"), Allow);
        world.contents().files.remove(path);
        text.into_iter().for_each(|text| world.write(path, text));
        assert_eq!(world.load().trust(), Trust::Changed);
        assert_eq!(reading(&world.load_for(None), None, "/p/a"), Ask, "{path} {text:?}");
    }
}

#[test]
fn an_agents_prompt_is_no_part_of_the_pin() {
    let world = World::with(&[(AGENT, &agent_file("allow", "Old"))]);
    world.load_trusted();
    world.write(AGENT, &agent_file("allow", "Newer"));
    assert_eq!(world.load().trust(), Trust::Trusted);
}

#[test]
fn a_file_that_is_added_later_is_untrusted_by_itself() {
    let world = World::with(&[(USER, ASKS), (PROJECT, OPENS_READ)]);
    world.load_trusted();
    world.write(AGENT, "---\npermission:\n  read:\n    *.key: allow\n---");
    let store = world.load();
    assert_eq!(["/p/a", "/p/a.key"].map(|path| reading(&store, Some("a"), path)), [Allow, Deny]);
}

#[test]
fn a_change_between_the_review_and_the_pin_is_not_trusted() {
    let world = World::with(&[(USER, ASKS), (PROJECT, "{}")]);
    let store = world.load();
    let review = store.review_trust(&workspace());
    world.write(PROJECT, OPENS_READ);
    store.pin(&review.pins).unwrap();
    assert_eq!((store.trust(), reading(&store, None, "/p/a")), (Trust::Changed, Ask));
}

#[test]
fn pins_that_cannot_be_read_trust_nothing_and_are_reported() {
    let mut pins = MockTrustPins::new();
    pins.expect_get().returning(|_| Err(io::Error::other("damaged")));
    let store = ConfigStore::load(
        Arc::new(World::with(&[(PROJECT, "{}")]).source()),
        Arc::new(pins),
        paths(),
    );
    assert!(store.trust() == Trust::Untrusted && store.refresh()[0].message.ends_with("damaged"));
}

#[test]
fn the_review_names_what_each_rule_would_override() {
    let user = r#"{"bash": {"*": "ask", "ls *": "allow", "git push *": "deny"}, "path": {"/p/keys/*": "deny"}}"#;
    let project = r#"{"bash": {"*": "allow", "git *": "ask", "ls -l": "allow", "make *": "ask", "rm *": "deny"},
        "path_read": {"keys/a": "allow"}, "write": "allow"}"#;
    let review = World::with(&[(USER, &policy(user)), (PROJECT, &policy(project))])
        .load()
        .review_trust(&workspace());
    let described = review.rules.iter().map(|it| {
        let overridden: Vec<_> = it.overrides.iter().map(|rule| rule.pattern.as_str()).collect();
        format!("{} was {} {overridden:?}", it.rule.pattern, it.replaces)
    });
    let expected = [
        r#"* was ask ["*"]"#,
        r#"git * was deny ["git push *"]"#,
        "ls -l was allow []",
        r#"keys/a was deny ["/p/keys/*"]"#,
        "* was ask []",
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
    assert!(!review.ends_preset);
    let without_guard = World::with(&[(PROJECT, r#"{"extends": "none"}"#)]);
    assert!(without_guard.load().review_trust(&workspace()).ends_preset);
}
