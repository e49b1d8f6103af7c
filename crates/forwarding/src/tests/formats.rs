//! What is stored: version 1, the original's messages, and later versions.

use serde_json::{Value, json};

use super::*;

const REQUEST: &str = include_str!("request-v1.json");
const RESPONSE: &str = include_str!("response-v1.json");
const FIXTURE_ID: &str = "0000000000000-0123456789abcdef";

fn original(id: &str, surface: &str, value: &str) -> Value {
    json!({
        "id": id, "createdAt": 1, "requesterSessionId": "child", "targetSessionId": "parent",
        "requesterAgentName": "scout", "message": "May I?", "source": "tool_call",
        "surface": surface, "value": value,
        "sessionApproval": {"surface": surface, "patterns": ["echo *"]},
    })
}

fn post(world: &mut World, request: &Value) {
    world.post_loose(request["id"].as_str().unwrap(), request.to_string().as_bytes());
}

#[test]
fn version_1_is_read_and_answered_as_its_fixtures_say() {
    let mut world = World::default();
    let person = world.watcher("watcher", at("parent"));
    world
        .mailbox
        .post(&at("parent"), &MessageId::parse(FIXTURE_ID).unwrap(), REQUEST.as_bytes())
        .unwrap();
    world.pass(100);
    assert!(person.sees()[0].decision.reason().contains(r#"rule "git push *""#));
    person.says(for_session);
    assert_eq!(world.response(FIXTURE_ID), serde_json::from_str::<Value>(RESPONSE).unwrap());
}

#[test]
fn a_request_is_written_as_its_fixture_says() {
    let mut world = World::default();
    world.watcher("watcher", at("parent"));
    let rules =
        policy(&[("bash", "git push *", Action::Ask), ("external_directory", "*", Action::Allow)]);
    world.run(&runner(rules, world.forwarder("child", Some("parent"))), "git push");
    let id = world.requests().remove(0);
    let written =
        String::from_utf8(world.mailbox.request(&at("parent"), &id).unwrap().unwrap()).unwrap();
    let [written, fixture] = [&written.replace(id.as_str(), FIXTURE_ID), REQUEST].map(|text| {
        let mut request: Value = serde_json::from_str(text).unwrap();
        // Wording and analysis may improve within a version.
        assert!(
            request["message"].take().is_string() && request["ask"]["decision"].take().is_object()
        );
        request
    });
    assert_eq!(written, fixture);
}

#[test]
fn the_originals_response_is_understood() {
    let mut world = World::default();
    world.parent(policy(&[]));
    let pending = world.run(&world.child("child"), "make");
    let response = br#"{"approved":true,"state":"approved_for_session",
        "responderSessionId":"p","respondedAt":1}"#;
    world.mailbox.respond(&at("parent"), &world.requests()[0], response).unwrap();
    assert!(matches!(
        world.ending(&pending),
        Resolution::ApprovedAndGranted { scope: GrantScope::Session, .. }
    ));
}

#[test]
fn the_originals_request_is_put_to_a_person_though_a_rule_allows_it() {
    let mut world = World::default();
    let person = world.parent(policy(&[("*", "*", Action::Allow)]));
    post(&mut world, &original("1", "bash", "echo hi"));
    let text = person.sees()[0].text();
    assert_eq!(
        (text.call, text.grants),
        (vec!["echo hi".into(), "May I?".into()], vec!["bash: echo *".into()])
    );

    person.says(|ask| Answer::GrantedToRequester { grants: ask.grants.clone() });
    let response = world.response("1");
    assert_eq!(
        [&response["approved"], &response["state"]],
        [&json!(true), &json!("approved_for_session")]
    );
    assert_eq!((&response["responderSessionId"], world.requests()), (&json!("parent"), vec![]));
}

#[test]
fn a_grant_to_the_whole_session_answers_the_originals_next_request_and_no_wider_one() {
    let mut world = World::default();
    let person = world.parent(policy(&[]));
    post(&mut world, &original("1", "bash", "echo one"));
    person.says(for_session);
    post(&mut world, &original("2", "bash", "echo two"));
    post(&mut world, &original("3", "bash", "echo three > /etc/motd"));
    assert_eq!(
        [&world.response("1")["state"], &world.response("2")["state"]],
        ["approved", "approved"]
    );
    assert_eq!(person.sees()[0].id, "3");
}

#[test]
fn the_parents_denies_hold_for_the_originals_requests() {
    let deny = |surface, pattern| (surface, pattern, Action::Deny);
    let mut world = World::default();
    world.parent(policy(&[
        deny("bash", "rm *"),
        deny("path", "*.env"),
        deny("skill", "x"),
        deny("mcp", "db:*"),
    ]));
    let calls = [
        ("bash", "ls; rm x"),
        ("read", ".env"),
        ("skill", "x"),
        ("mcp", "db:drop"),
        ("mcp__db__drop", ""),
    ];
    for (surface, value) in calls {
        post(&mut world, &original(surface, surface, value));
        assert_eq!(world.response(surface)["deniedBy"], "policy", "{surface}");
    }
}

#[test]
fn a_watcher_takes_the_originals_request_only_while_no_session_does() {
    let mut world = World::default();
    let (_parent, watcher) = (world.parent(policy(&[])), world.watcher("watcher", at("parent")));
    post(&mut world, &original("1", "bash", "echo hi"));
    assert_eq!(watcher.sees(), []);
    world.stop("parent");
    world.pass(500);
    watcher.says(|ask| Answer::GrantedToRequester {
        grants: vec![ask.grants[0].clone().with_pattern("echo hi")],
    });
    assert_eq!(
        world.response("1")["state"],
        "approved",
        "the original would remember its own, wider pattern"
    );
}

#[test]
fn the_originals_prompt_ends_when_it_would_have_given_up() {
    let mut world = World::default();
    let person = world.parent(policy(&[]));
    post(&mut world, &original("1", "bash", "echo hi"));
    world.pass(600_000);
    assert_eq!((person.sees(), &world.response("1")["approved"]), (vec![], &json!(false)));
}

#[test]
fn a_corrupt_request_is_refused_removed_and_logged() {
    let mut elsewhere = original("1", "bash", "ls");
    elsewhere["targetSessionId"] = json!("another");
    let (misnamed, deep) = (original("../2", "bash", "ls").to_string(), "[".repeat(100_000));
    let cut = &REQUEST.as_bytes()[..200];
    for request in [
        b"",
        b"null".as_slice(),
        b"\xff\0",
        cut,
        deep.as_bytes(),
        misnamed.as_bytes(),
        elsewhere.to_string().as_bytes(),
    ] {
        let mut world = World::default();
        let mut config = policy(&[]);
        config.settings.yolo_mode = true;
        world.parent(config);
        world.post_loose("1", request);
        assert_eq!(world.response("1")["approved"], false);
        assert_eq!((world.requests().len(), world.warnings().len()), (0, 1));
    }
}

#[test]
fn a_newer_request_is_refused_and_left_as_it_is() {
    let mut world = World::default();
    world.parent(policy(&[]));
    world.post_loose("1", br#"{"version":2,"id":{}}"#);
    assert!(world.response("1")["denialReason"].as_str().unwrap().contains("format 2"));
    assert_eq!((world.requests().len(), world.warnings().len()), (1, 1));
}

#[test]
fn a_variant_that_is_not_known_makes_a_request_newer_and_not_corrupt() {
    for (known, unknown) in [
        (r#""cause": "rule""#, r#""cause": "sandbox""#),
        (r#""cause": "rule""#, r#""cause": {"risk": ["release"]}"#),
        (r#""kind": "command""#, r#""kind": "network""#),
        (r#""kind": "words""#, r#""kind": "host""#),
        (r#""standing": "ordinary""#, r#""standing": "confined""#),
    ] {
        let mut world = World::default();
        let (_parent, person) = (world.parent(policy(&[])), world.watcher("w", at("parent")));
        world.post_loose(FIXTURE_ID, REQUEST.replace(known, unknown).as_bytes());
        let response = world.response(FIXTURE_ID);
        assert_eq!((&response["approved"], person.sees()), (&json!(false), vec![]));
        assert!(response["denialReason"].as_str().unwrap().contains("newer askgate"), "{response}");
        // The one warning is the watcher's: the session leaves alone what is not for it.
        assert_eq!((world.requests().len(), world.warnings().len()), (1, 1));
    }
}

#[test]
fn the_originals_request_with_a_variant_that_is_not_known_is_corrupt() {
    let mut world = World::default();
    let mut approver = crate::mock::MockApprover::new();
    approver.expect_answer().never();
    world.serve("parent", world.forwarder("parent", None), Arc::new(approver));
    let mut request = original("1", "bash", "echo hi");
    request["source"] = json!("telepathy");
    post(&mut world, &request);
    assert!(world.response("1")["denialReason"].as_str().unwrap().contains("cannot be read"));
    assert_eq!(world.requests(), []);
}

#[test]
fn a_response_with_a_variant_that_is_not_known_denies() {
    let mut world = World::default();
    world.parent(policy(&[]));
    let pending = world.run(&world.child("child"), "git push");
    let id = world.requests().remove(0);
    let response = RESPONSE.replace(FIXTURE_ID, id.as_str()).replace(r#""session""#, r#""team""#);
    world.mailbox.respond(&at("parent"), &id, response.as_bytes()).unwrap();
    assert!(world.why_unavailable(&pending).contains("newer askgate"));
}

/// A release wrote these, for commands, paths, tools and skills.
#[test]
fn the_asks_of_version_1_are_read_and_written_back_byte_for_byte() {
    for ask in include_str!("asks-v1.jsonl").lines() {
        let mut request: Value = serde_json::from_str(REQUEST).unwrap();
        request["ask"] = serde_json::from_str(ask).unwrap();
        let (id, to) = (MessageId::parse(FIXTURE_ID).unwrap(), at("parent"));
        let read = wire::read_request(request.to_string().as_bytes(), &id, &to, &Person::default());
        let Ok(wire::Received::Ask(role, read)) = read else { panic!("{ask}") };
        let written = String::from_utf8(wire::write_request(&id, 0, &to, role, &read).unwrap());
        assert!(written.unwrap().ends_with(&format!(r#""ask":{ask}}}"#)), "{ask}");
    }
}
