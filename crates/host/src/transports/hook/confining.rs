//! Sees to it that a line which the gate confines really is.

use std::io;

use askgate_core::{Decision, Operation, ToolCall};

use super::Invocation;
use super::payload::Payload;
use crate::agents::hooks::events::{Event, HookSite};
use crate::agents::hooks::exec_line;
use crate::agents::tools::fields::{Fields, Malformed};
use crate::transports::run::tickets::{
    Judged, is_ticketed, is_worth_confining, obstacle_in_kernel,
};
use crate::{Environment, Host, PermissionSession, SessionOptions};

pub(super) struct Confining<'a> {
    pub invocation: Invocation,
    pub payload: &'a Payload<'a>,
    pub environment: &'a Environment,
}

impl Confining<'_> {
    pub(super) fn site<'s>(&'s self, host: &'s Host) -> HookSite<'s> {
        let (environment, options) = (self.environment, self.invocation.options);
        HookSite { environment, project: &host.workspace().project, options }
    }

    /// The payload's call, which says whether confinement is certain.
    pub(super) fn call(&self, host: &Host) -> ToolCall {
        let Self { invocation: Invocation { agent, .. }, payload, environment } = *self;
        let mut call = payload.call(host);
        // The agent shows later events the command that askgate gave it.
        let is_arranged = self.is_arranged();
        let is_judging = [Event::BeforeTool, self.first_event()].contains(&payload.event);
        if (is_arranged || !is_judging)
            && let Some(Operation::Shell { command, .. }) = call.operations.first_mut()
            && let Some(original) = exec_line::below(command)
        {
            *command = original.to_owned();
        }
        call.can_be_confined = is_arranged
            || is_worth_confining(host, &call)
                && agent.can_confine(&call, &payload.fields, self.site(host))
                && obstacle_in_kernel(environment, payload.session.as_deref()).is_none();
        call
    }

    /// The first that askgate hears of a call.
    fn first_event(&self) -> Event {
        match self.invocation.agent.habits().prompts_first {
            Some(_) => Event::PermissionRequest,
            None => Event::BeforeTool,
        }
    }

    /// Whether the command is just what askgate gave the agent at its prompt, with a ticket that
    /// still waits. The model could write such a first line too.
    fn is_arranged(&self) -> bool {
        let is_expected = |command: &str| {
            let holder = self.payload.session.as_deref().unwrap_or_default();
            exec_line::below(command).is_some() && is_ticketed(self.environment, holder, command)
        };
        self.first_event() == Event::PermissionRequest
            && Fields::of_input(self.payload.input())
                .and_then(|input| input.required("command"))
                .is_ok_and(|command| is_expected(&command))
    }

    /// Leaves the ticket for a call that may run. Gives the command that the agent must run in its
    /// place, if it has no shell of askgate's.
    pub(super) fn arrange(
        &self,
        session: &PermissionSession,
        call: &ToolCall,
        decision: &Decision,
    ) -> Result<Option<String>, Malformed> {
        if !call.can_be_confined || self.is_arranged() {
            return Ok(None);
        }
        self.leave_ticket(session, call, decision)
            .map_err(|error| Malformed(format!("no ticket can be left for its sandbox: {error}")))
    }

    fn leave_ticket(
        &self,
        session: &PermissionSession,
        call: &ToolCall,
        decision: &Decision,
    ) -> io::Result<Option<String>> {
        let (agent, environment) = (self.invocation.agent, self.environment);
        let judged = Judged {
            environment,
            host: session.host(),
            options: &SessionOptions::new(self.payload.session.as_deref()),
            call,
            decision,
            timeout: agent.command_timeout(&self.payload.fields),
        };
        match agent.stand_in() {
            Some(shell) => {
                let holder = shell.holder(environment).ok_or(io::ErrorKind::NotFound)?;
                judged.leave_for_shell(&holder).map(|()| None)
            }
            None if decision.is_confined => {
                Ok(Some(format!("{}\n{}", judged.exec_line()?, call.command().unwrap_or_default())))
            }
            None => Ok(None),
        }
    }
}
