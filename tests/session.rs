//! The composition root as an embedder uses it.

use std::sync::Arc;

use askgate::{CodingAgent, PermissionSession, SessionOptions, ToolRegistry};
use askgate_core::mock::MockApprovalRequester;
use askgate_core::{Action, Answer, GrantScope};
use serde_json::json;

use crate::harness::Home;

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
