//! askgate as an agent's shell. It is called through a symlink named `bash` or `zsh`, and starts the
//! real one: confined, if the gate has left a ticket that says so.
//!
//! A person's own `!command` comes the same way with no ticket, and is not confined. So does a line
//! that another hook has rewritten, which must be. Such a line follows the gate's call at once, so
//! for a short while after a line was allowed for being confined, any unknown one is confined.

use std::ffi::OsString;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Context;
use askgate_adapters_fs::{Ticket, Tickets, WaitingTicket};

use super::{Job, become_command, not_confined};
use crate::Environment;
use crate::agents::stand_in::{IN_USE, StandIn, real_shell};

/// How long a ticket vouches for a line that does not match it.
pub(super) const FRESH: Duration = Duration::from_secs(30);

/// `name` is the shell that askgate was called as.
pub(crate) fn run(
    agents: impl Iterator<Item = &'static dyn StandIn>,
    name: &str,
    arguments: &[OsString],
    environment: &Environment,
) -> ExitCode {
    let shell = real_shell(environment, name);
    let mut command = Command::new(&shell);
    command.args(arguments).env("SHELL", &shell);
    let mut callers = agents.filter_map(|agent| Some((agent, agent.holder(environment)?)));
    let caller = callers.next().filter(|_| !askgate_sandbox::is_confined());
    let Some((agent, holder)) = caller else { return become_command(command) };
    let script = arguments.last().map(|it| it.to_string_lossy()).unwrap_or_default();
    let tickets = Tickets::new(environment.state_dir(), &holder);
    if tickets.recall(IN_USE).is_none() {
        // Without it, the gate is only less sure.
        let _ = tickets.remember(IN_USE, "");
    }
    match ticket_for(agent, &tickets, &script).context("the gate's tickets cannot be read") {
        Ok(Some(ticket)) if ticket.is_confined => {
            for name in agent.own_secrets() {
                command.env_remove(name);
            }
            let exempt = agent.plumbing(&script);
            Job { ticket, command, exempt }.run(environment)
        }
        Ok(_) => become_command(command),
        Err(error) => not_confined(&error),
    }
}

fn ticket_for(
    agent: &dyn StandIn,
    tickets: &Tickets,
    script: &str,
) -> std::io::Result<Option<Ticket>> {
    let (mut matching, mut others): (Vec<_>, Vec<_>) =
        tickets.waiting()?.into_iter().partition(|it| agent.runs(script, &it.ticket.line));
    // One line can quote another, so that which confines comes first.
    matching.sort_by_key(|it| !it.ticket.is_confined);
    let fallback = matching.first().map(|it| it.ticket.clone());
    if let Some(ticket) = matching.into_iter().find_map(WaitingTicket::take).or(fallback) {
        return Ok(Some(ticket));
    }
    if agent.is_errand(script) {
        return Ok(None);
    }
    others.retain(|it| it.age < FRESH);
    if let [only] = others.as_slice() {
        // It has most likely been used now, and should not confine the lines that follow.
        let _ = only.age_by(FRESH);
    }
    Ok(others.into_iter().map(|it| it.ticket).find(|ticket| ticket.needs_confinement))
}
