//! Tests code that uses a `GateRunner`, with a mock in the place of the policy.
//!
//! `cargo test -p askgate-core --features mock --example mocked_resolver`

#![allow(clippy::disallowed_macros, reason = "an example prints")]

use std::sync::Arc;

use askgate_core::{
    Action, ApprovalRequester, CallDetails, EmptyDisk, Gate, GateBuilder, GateRunner, NoLog,
    Nobody, PermissionPrompter, ToolCall, Workspace,
};

/// The code under test: the commands of a script that may run, up to the first that may not.
async fn runnable<'a>(runner: &GateRunner, script: &[&'a str]) -> Vec<&'a str> {
    let mut commands = Vec::new();
    for command in script {
        let outcome = runner.authorize(&ToolCall::bash(*command), &CallDetails::default()).await;
        if outcome.action() != Action::Allow {
            break;
        }
        commands.push(*command);
    }
    commands
}

fn gate() -> GateBuilder {
    Gate::builder(Workspace::new("/work", "/home/me"), EmptyDisk)
}

fn runner(gate: Gate, person: Arc<dyn ApprovalRequester>) -> GateRunner {
    let prompter = PermissionPrompter::new(person, Arc::new(NoLog), "example");
    GateRunner::new(Arc::new(gate), prompter, Arc::new(NoLog))
}

fn main() {
    let runner = runner(gate().build(), Arc::new(Nobody::new("this is an example")));
    println!("{:?}", pollster::block_on(runnable(&runner, &["true", "make", "true"])));
}

#[cfg(test)]
mod tests {
    use askgate_core::mock::{MockApprovalRequester, MockScopedPermissionResolver};
    use askgate_core::{Answer, Cause, Finding, Ruling};

    use super::*;

    #[test]
    fn a_script_stops_at_the_first_deny_and_asks_only_when_told_to() {
        let mut resolver = MockScopedPermissionResolver::new();
        resolver.expect_resolve().returning(|access, _agent| {
            let action = match &*access.subject() {
                "build" => Action::Allow,
                "deploy" => Action::Ask,
                _ => Action::Deny,
            };
            Ruling::new(access, vec![Finding::new("bash", action, Cause::Fallback)])
        });
        let resolver = Arc::new(resolver);
        let mut person = MockApprovalRequester::new();
        person.expect_request().once().return_const(Answer::Once);

        let gate = gate().resolver(move |_own| Box::new(resolver.clone())).build();
        let runner = runner(gate, Arc::new(person));
        let script = ["build", "deploy", "destroy", "build"];
        assert_eq!(pollster::block_on(runnable(&runner, &script)), ["build", "deploy"]);
    }
}
