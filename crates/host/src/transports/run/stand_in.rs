//! askgate as an agent's shell. It is called through a symlink named `bash` or `zsh`, and starts the
//! real one: with its output masked, and confined if the gate has left a ticket that says so. Those
//! are two processes, since the first must outlast the shell and the second may become it.
//!
//! A person's own `!command` comes the same way with no ticket, and is not confined. So does a line
//! that another hook has rewritten, which must be. Such a line follows the gate's call at once, so
//! for a short while after a line was allowed for being confined, any unknown one is confined.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::Context;
use askgate_adapters_fs::{Ticket, Tickets, WaitingTicket};

use super::{CANNOT_START, Job, become_command, fail, not_confined};
use crate::agents::stand_in::{IN_USE, StandIn, real_shell};
use crate::transports::mask;
use crate::{CodingAgent, Environment, Host};

/// How long a ticket vouches for a line that does not match it.
pub(super) const FRESH: Duration = Duration::from_secs(30);

/// The directory in the name by which the first process calls the second.
const MASKED: &str = "masked";

/// askgate was `called` as the shell `name`.
pub(crate) fn run(
    called: &Path,
    name: &str,
    arguments: &[OsString],
    environment: &Environment,
) -> ExitCode {
    let shell = real_shell(environment, name);
    let mut command = Command::new(&shell);
    command.args(arguments).env("SHELL", &shell);
    let mut callers = CodingAgent::ALL.iter().filter_map(|agent| {
        let stand_in = agent.definition().stand_in()?;
        Some((*agent, stand_in, stand_in.holder(environment)?))
    });
    let caller = callers.next().filter(|_| !askgate_sandbox::is_confined());
    let Some((coding_agent, agent, holder)) = caller else { return become_command(command) };
    let script = arguments.last().map(|it| it.to_string_lossy()).unwrap_or_default();
    let tickets = Tickets::new(environment.state_dir(), &holder);
    // The agent's first command runs where it was started, and later ones wherever `cd` has led.
    let project = tickets.recall(IN_USE).unwrap_or_else(|| {
        // Without it, the gate is only less sure.
        let _ = tickets.remember(IN_USE, environment.cwd());
        environment.cwd().to_owned()
    });
    if called.parent() != Some(Path::new(MASKED)) && !agent.is_errand(&script) {
        let host = Host::open_for(environment, coding_agent.definition(), &project, None);
        let mut second = Command::new(environment.executable().map_or(called, Path::new));
        second.arg0(format!("{MASKED}/{name}")).args(arguments);
        return mask::command::run(second, &host, environment).unwrap_or_else(|error| {
            fail(CANNOT_START, &format!("the command's output cannot be masked: {error}"))
        });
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
