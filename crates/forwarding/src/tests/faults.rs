//! Nothing that goes wrong allows a call or leaves it waiting.

use super::*;

#[test]
fn with_nobody_there_the_agent_is_told_how_to_get_an_approver() {
    let mut world = World::default();
    let pending = world.run(&world.child("child"), "make");
    let why = world.why_unavailable(&pending);
    assert!(why.contains("parent session parent") && why.contains("`askgate watch`"), "{why}");
}

#[test]
fn an_answer_given_just_before_the_approver_ends_still_counts() {
    let mut world = World::default();
    let person = world.parent(policy(&[]));
    let pending = world.run(&world.child("child"), "make");
    person.says(|_| Answer::Once);
    assert!(world.tasks[0].1.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    world.stop("parent");
    assert_eq!(world.ending(&pending), Resolution::Approved);
}

#[test]
fn an_unanswered_ask_times_out_and_is_withdrawn() {
    let mut world = World::default();
    let person = world.parent(policy(&[]));
    let pending = world.run(&world.child("child"), "make");
    world.pass(596_000);
    assert_eq!(person.sees().len(), 1);
    assert_eq!(world.why_unavailable(&pending), "no answer came in 600s");
    assert_eq!((person.sees(), world.requests()), (vec![], vec![]));
}

#[test]
fn the_prompt_of_a_cancelled_or_dead_child_is_withdrawn() {
    let kill = |world: &mut World| {
        std::mem::forget(world.tasks.pop());
        let requests = world.requests();
        world.mailbox.unheld.lock().unwrap().extend(requests);
    };
    for end in [|world: &mut World| world.stop("make"), kill] {
        let mut world = World::default();
        let person = world.parent(policy(&[]));
        world.run(&world.child("child"), "make");
        assert_eq!(person.sees().len(), 1);
        end(&mut world);
        world.pass(500);
        assert_eq!((person.sees(), world.requests()), (vec![], vec![]));
    }
}

#[test]
fn a_request_that_cannot_be_written_is_denied_with_the_cause() {
    let mut world = World::default();
    world.parent(policy(&[]));
    world.mailbox.is_read_only.store(true, Ordering::Relaxed);
    let pending = world.run(&world.child("child"), "make");
    assert_eq!(world.why_unavailable(&pending), "read-only");
}

#[test]
fn an_approver_that_cannot_respond_steps_aside_until_it_can() {
    let mut world = World::default();
    let person = world.parent(policy(&[]));
    let child = world.child("child");
    let pending = world.run(&child, "make");
    world.mailbox.is_read_only.store(true, Ordering::Relaxed);
    person.says(|_| Answer::Once);
    assert!(world.why_unavailable(&pending).starts_with("the approver went away"));
    let warnings = world.warnings();
    world.pass(10_000);
    assert_eq!(world.warnings(), warnings);

    world.mailbox.is_read_only.store(false, Ordering::Relaxed);
    let pending = world.run(&child, "make again");
    person.says(|_| Answer::Once);
    assert_eq!(world.ending(&pending), Resolution::Approved);
}

#[test]
fn only_a_clear_yes_to_this_very_request_allows() {
    let responses = [
        "",
        "null",
        "{}",
        r#"{"approved":true}"#,
        r#"{"approved":"true","state":"approved","responderSessionId":"p"}"#,
        r#"{"approved":true,"state":"denied","responderSessionId":"p"}"#,
        r#"{"approved":false,"state":"approved","responderSessionId":"p"}"#,
        r#"{"approved":true,"state":"approved","responderSessionId":"p","id":"another"}"#,
        r#"{"approved":true,"state":"approved","responderSessionId":"p","version":2}"#,
        r#"{"approved":true,"state":"approved","responderSessionId":"p""#,
    ];
    for response in responses {
        let mut world = World::default();
        world.parent(policy(&[]));
        let pending = world.run(&world.child("child"), "make");
        world.mailbox.respond(&at("parent"), &world.requests()[0], response.as_bytes()).unwrap();
        assert!(
            world.why_unavailable(&pending).starts_with("the approver's response is refused"),
            "{response}"
        );
    }
}
