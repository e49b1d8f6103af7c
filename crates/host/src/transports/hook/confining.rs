//! Sees to it that a line which the gate confines really is.

use std::io;

use askgate_core::{Action, Operation, Outcome, ToolCall};

use super::Invocation;
use super::payload::Payload;
use crate::agents::hooks::events::{Event, HookSite};
use crate::agents::hooks::exec_line;
use crate::transports::run::tickets::{Judged, is_worth_confining, obstacle_in_kernel};
use crate::{Environment, Host, PermissionSession, SessionOptions};

pub(super) struct Confining<'a> {
    pub invocation: Invocation,
    pub payload: &'a Payload<'a>,
    pub environment: &'a Environment,
}

impl Confining<'_> {
    /// The payload's call, which says whether confinement is certain.
    pub(super) fn call(&self, host: &Host) -> ToolCall {
        let Self { invocation: Invocation { agent, options }, payload, environment } = *self;
        let mut call = payload.call(host);
        // The agent shows later events the command that askgate gave it.
        if payload.event != Event::BeforeTool
            && let Some(Operation::Shell { command, .. }) = call.operations.first_mut()
            && let Some(original) = exec_line::below(command)
        {
            *command = original.to_owned();
        }
        let hook = HookSite { environment, project: &host.workspace().project, options };
        call.can_be_confined = is_worth_confining(host, &call)
            && agent.can_confine(&call, &payload.fields, hook)
            && obstacle_in_kernel(environment, payload.session.as_deref()).is_none();
        call
    }

    /// Leaves the ticket for a call that may run. Gives the command that the agent must run in its
    /// place, if it has no shell of askgate's.
    pub(super) fn arrange(
        &self,
        session: &PermissionSession,
        call: &ToolCall,
        outcome: &Outcome,
    ) -> io::Result<Option<String>> {
        if !call.can_be_confined || outcome.action() == Action::Deny {
            return Ok(None);
        }
        let (agent, environment) = (self.invocation.agent, self.environment);
        let judged = Judged {
            environment,
            host: session.host(),
            options: &SessionOptions::new(self.payload.session.as_deref()),
            call,
            decision: &outcome.decision,
            timeout: agent.command_timeout(&self.payload.fields),
        };
        match agent.stand_in() {
            Some(shell) => {
                let holder = shell.holder(environment).ok_or(io::ErrorKind::NotFound)?;
                judged.leave_for_shell(&holder).map(|()| None)
            }
            None if outcome.decision.is_confined => {
                Ok(Some(format!("{}\n{}", judged.exec_line()?, call.command().unwrap_or_default())))
            }
            None => Ok(None),
        }
    }
}
