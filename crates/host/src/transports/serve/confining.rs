//! Confinement for a client that runs whatever command it is handed back.

use std::time::Duration;

use askgate_core::{Action, Operation, Outcome, ToolCall};
use serde_json::{Value, json};

use crate::agents::tools::fields::Fields;
use crate::render::verdict::Authorized;
use crate::transports::run::tickets::{Judged, is_worth_confining, obstacle_in_kernel};
use crate::{CodingAgent, Environment, PermissionSession, SessionOptions};

/// A session, with what a ticket must say of it.
pub(super) struct Served {
    pub session: PermissionSession,
    pub agent: CodingAgent,
    pub environment: Environment,
    pub options: SessionOptions,
    /// Whether the client puts each output through `mask`.
    pub can_mask: bool,
}

impl Served {
    /// Whether `call` is certain to be confined, if the gate says so.
    pub(super) fn can_confine(&self, call: &ToolCall, params: &Fields<'_>) -> bool {
        let Self { session, agent, environment, options, .. } = self;
        let project = &session.host().workspace().project;
        // The command that is handed back stands for one line alone.
        let lines = call.operations.iter().filter(|it| matches!(it, Operation::Shell { .. }));
        params.raw("canConfine").is_some_and(|wish| wish.get() == "true")
            && is_worth_confining(session.host(), call)
            && lines.count() == 1
            && (agent.definition().hook().is_some()
                || agent.definition().obstacle_to_confining(environment, project).is_none())
            && obstacle_in_kernel(environment, options.id.as_deref()).is_none()
    }

    /// The result of `authorize`. For a confined line it has the `command` to run in its place.
    pub(super) fn result(
        &self,
        call: &ToolCall,
        outcome: &Outcome,
        timeout: Option<Duration>,
    ) -> Value {
        let mut result = json!(Authorized::of(outcome));
        if let (Some(id), Some(fields)) = (&outcome.snapshot, result.as_object_mut())
            && !call.may_leave_a_job()
        {
            fields.insert("snapshot".to_owned(), id.as_str().into());
        }
        if outcome.action() != Action::Allow || !outcome.decision.is_confined {
            return result;
        }
        let Self { session, environment, options, .. } = self;
        let (host, decision) = (session.host(), &outcome.decision);
        // The line is only ever an argument, so no change by a later hand makes it run outside.
        let command = Judged { environment, host, options, call, decision, timeout }
            .exec_line()
            .and_then(|start| {
                let line = shlex::try_quote(call.command().unwrap_or_default());
                Ok(format!("{start} -c {}", line.map_err(std::io::Error::other)?))
            });
        match (command, result.as_object_mut()) {
            (Ok(command), Some(fields)) => {
                drop(fields.insert("command".to_owned(), command.into()))
            }
            (failed, _) => {
                let why = failed.err().map(|error| error.to_string()).unwrap_or_default();
                let reason = format!("No ticket can be left for this call's sandbox: {why}");
                result =
                    json!({"action": Action::Deny, "reason": reason, "resolution": "policy_deny"});
            }
        }
        result
    }
}
