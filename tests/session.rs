//! The composition root as an embedder uses it.

use std::sync::Arc;

use askgate::{CodingAgent, PermissionSession, SessionOptions, ToolRegistry};
use askgate_core::mock::{MockApprovalRequester, MockScopedPermissionResolver};
use askgate_core::{Action, Answer, CallDetails, GrantScope, Ruling, ToolCall};
use serde_json::json;

use crate::harness::{Home, USER_POLICY};

#[test]
fn a_registered_tool_is_judged_by_its_paths_and_shown_in_its_own_words() {
    let home = Home::with_rules(r#"{"path": {"*.env": "deny"}}"#);
    let mut person = MockApprovalRequester::new();
    person
        .expect_request()
        .withf(|request| request.text().call == ["upload \"a.txt\""])
        .times(1)
        .returning(|request| Answer::Granted {
            scope: GrantScope::Session,
            grants: request.grants.clone(),
        });
    let mut options = SessionOptions::new(Some("one"));
    options.requester = Some(Arc::new(person));
    let session = PermissionSession::new(&home.environment(), home.host(CodingAgent::Pi), options);
    let tools = ToolRegistry::default()
        .with_formatter("upload", |input| Some(format!("upload {}", input["file"])))
        .with_path_extractor("upload", |input| {
            input["file"].as_str().map(str::to_owned).into_iter().collect()
        });

    let read = |file: &str| tools.read(session.host(), "upload", &json!({"file": file}));
    let actions = ["a.txt", "b.txt", ".env"].map(read).map(|(call, details)| {
        pollster::block_on(session.runner().authorize(&call, &details)).action()
    });
    assert_eq!(actions, [Action::Allow, Action::Allow, Action::Deny]);
    session.shutdown().unwrap();
    assert_eq!(session.gate().judge(&read("a.txt").0).action(), Action::Ask);
}

#[test]
fn a_session_takes_in_a_change_to_the_policy_by_itself() {
    let home = Home::with_rules(r#"{"bash": "allow"}"#);
    let options = SessionOptions::new(Some("s"));
    let session = PermissionSession::new(&home.environment(), home.host(CodingAgent::Pi), options);
    let (runner, call) = (session.runner(), ToolCall::bash("make"));
    let settle = || runner.settle(&call, &CallDetails::default()).map(|it| it.action());
    assert_eq!(settle(), Some(Action::Allow));
    home.write(USER_POLICY, r#"{"permission": {"bash": "deny"}}"#);
    assert_eq!(settle(), Some(Action::Deny));
}

#[test]
fn a_hosts_resolver_rules_in_its_sessions() {
    let home = Home::with_rules(r#"{"bash": "deny"}"#);
    let mut resolver = MockScopedPermissionResolver::new();
    resolver.expect_resolve().once().returning(|access, _| Ruling::new(access, Vec::new()));
    let resolver = Arc::new(resolver);
    let host = home.host(CodingAgent::Pi).with_resolver(move |_| Box::new(resolver.clone()));
    let session = PermissionSession::new(&home.environment(), host, SessionOptions::new(None));
    assert_eq!(session.gate().judge(&ToolCall::bash("make")).action(), Action::Allow);
}
