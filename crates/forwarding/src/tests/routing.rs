//! Who gets an ask, and what comes of the answer.

use super::*;

#[test]
fn the_parent_sees_the_reason_and_its_allow_rule_does_not_answer() {
    let mut world = World::default();
    let person = world.parent(policy(&[("bash", "*", Action::Allow)]));
    let child = runner(
        policy(&[("bash", "git push *", Action::Ask)]),
        world.forwarder("child", Some("parent")),
    );
    let pending = world.run(&child, "git push origin");

    let text = person.sees()[0].text().to_string();
    assert!(text.contains("session child") && text.contains("publishes changes"), "{text}");
    person.says(|_| Answer::Refused { reason: Some("not yet".into()) });
    assert_eq!(world.ending(&pending), Resolution::Refused { reason: Some("not yet".into()) });
    assert_eq!((world.requests(), world.warnings()), (vec![], vec![]));
}

#[test]
fn the_parents_deny_beats_its_yolo_mode_which_answers_the_rest() {
    let mut world = World::default();
    let mut config = policy(&[("bash", "rm *", Action::Deny)]);
    config.settings.yolo_mode = true;
    world.parent(config);
    let child = world.child("child");
    let (denied, allowed) = (world.run(&child, "make; rm x"), world.run(&child, "make"));
    assert!(matches!(world.ending(&denied),
            Resolution::ApproverPolicyDeny { reason } if reason.contains("rm *")));
    assert_eq!(world.ending(&allowed), Resolution::Approved);
}

#[test]
fn a_grant_to_the_session_clears_the_queue_and_one_to_a_subagent_does_not() {
    let mut world = World::default();
    let person = world.parent(policy(&[]));
    let [one, two, three] = ["one", "two", "three"].map(|name| world.child(name));
    let pending = [
        world.run(&one, "git add a"),
        world.run(&two, "git add b"),
        world.run(&three, "git add c"),
    ];

    person.says(|ask| Answer::GrantedToRequester { grants: ask.grants.clone() });
    assert!(matches!(
        world.ending(&pending[0]),
        Resolution::ApprovedAndGranted { scope: GrantScope::Session, .. }
    ));
    let again = world.run(&one, "git add d");
    assert_eq!(world.ending(&again), Resolution::Granted);

    assert_eq!(person.sees()[0].command.as_deref(), Some("git add b"));
    person.says(for_session);
    assert_eq!(
        [world.ending(&pending[1]), world.ending(&pending[2])],
        [Resolution::Approved, Resolution::Approved]
    );
}

#[test]
fn each_approver_is_asked_only_once_those_before_it_are_gone() {
    let mut world = World::default();
    let twin = Arc::new(Person::default());
    world.serve("twin", world.forwarder("child", None), twin.clone());
    let line = [
        ("parent", world.parent(policy(&[]))),
        ("twin", twin),
        ("own watcher", world.watcher("own watcher", at("child"))),
        ("parent's watcher", world.watcher("parent's watcher", at("parent"))),
        ("watcher", world.watcher("watcher", Address::Shared)),
    ];
    let pending = world.run(&world.child("child"), "make");
    for (next, _) in &line {
        let asked: Vec<_> = line
            .iter()
            .filter(|(_, person)| !person.sees().is_empty())
            .map(|(name, _)| name)
            .collect();
        assert_eq!(asked, [next]);
        world.stop(next);
        world.pass(2000);
    }
    assert!(world.why_unavailable(&pending).starts_with("the approver went away"));
}

#[test]
fn a_parent_with_no_screen_passes_the_ask_on_and_keeps_the_grant() {
    let mut world = World::default();
    let forwarder = world.forwarder("parent", None);
    world.serve("parent", forwarder.clone(), runner(policy(&[]), forwarder));
    let person = world.watcher("watcher", at("parent"));
    let pending = world.run(&world.child("one"), "git add a");

    assert_eq!(person.sees()[0].requester.as_ref().unwrap().session_id, "one");
    person.says(for_session);
    assert_eq!(world.ending(&pending), Resolution::Approved);
    let sibling = world.run(&world.child("two"), "git add b");
    assert_eq!(world.ending(&sibling), Resolution::Approved);
}

#[test]
fn of_two_watchers_the_first_to_answer_decides() {
    let mut world = World::default();
    let [slow, quick] = ["slow", "quick"].map(|name| world.watcher(name, Address::Shared));
    let pending = world.run(&world.child("child"), "make");
    assert_eq!(slow.sees(), quick.sees());
    quick.says(|ask| Answer::Granted { scope: GrantScope::Everywhere, grants: ask.grants.clone() });
    assert!(matches!(
        world.ending(&pending),
        Resolution::ApprovedAndGranted { scope: GrantScope::Everywhere, .. }
    ));
    assert_eq!(slow.sees(), []);
}

#[test]
fn an_ask_that_goes_round_in_a_circle_is_refused() {
    let mut world = World::default();
    for (session, parent) in [("parent", "other"), ("other", "parent")] {
        let forwarder = world.forwarder(session, Some(parent));
        world.serve(session, forwarder.clone(), runner(policy(&[]), forwarder));
    }
    let pending = world.run(&world.child("child"), "make");
    assert!(world.why_unavailable(&pending).contains("each other's parents"));
}

#[test]
fn a_call_that_asks_nothing_touches_no_port() {
    let (mailbox, clock) =
        (Arc::new(crate::mock::MockMailbox::new()), Arc::new(crate::mock::MockClock::new()));
    let forwarder = PermissionForwarder::new(mailbox, clock, Arc::new(NoLog), "child");
    let mut world = World::default();
    let pending =
        world.run(&runner(policy(&[("bash", "ls", Action::Allow)]), Arc::new(forwarder)), "ls");
    assert_eq!(world.ending(&pending), Resolution::PolicyAllow);
}
