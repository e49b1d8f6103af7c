//! Runs a command confined: for `askgate run`, and for an agent that the gate has left a ticket.

mod keeper;
mod note;
pub(crate) mod stand_in;
pub(crate) mod tickets;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};
use askgate_adapters_fs::Ticket;
use askgate_core::{ConfigReader, ConfinedRun, ToolCall, escape_controls};
use askgate_sandbox::{Error, Sandbox};
use keeper::Keeper;
use note::Note;

use crate::compose::script::fault_in_first_line;
use crate::{CodingAgent, Environment, Host, PermissionSession, SessionOptions};

// As `env` and the shells have them.
const CANNOT_CONFINE: u8 = 125;
const CANNOT_START: u8 = 126;
const NOT_FOUND: u8 = 127;

const PROXY_VARIABLES: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];

/// A command that is about to be confined.
pub(crate) struct Job {
    pub ticket: Ticket,
    pub command: Command,
    /// Files through which the agent runs its commands, and for which no rule holds.
    pub exempt: Vec<String>,
}

impl Job {
    /// Runs it to its end, or says why it cannot be confined and does not run it.
    pub(crate) fn run(self, environment: &Environment) -> ExitCode {
        // The sandbox around this process goes on holding.
        if askgate_sandbox::is_confined() {
            return become_command(self.command);
        }
        let program = self.command.get_program().to_owned();
        match self.confine(environment) {
            Ok(code) => code,
            Err(error) => match error.downcast() {
                Ok(Error::NotStarted(error)) => not_started(&program, &error),
                Ok(Error::BrokerLost) => fail(CANNOT_CONFINE, &Error::BrokerLost.to_string()),
                Ok(error) => not_confined(&anyhow!(error)),
                Err(error) => not_confined(&error),
            },
        }
    }

    fn confine(self, own: &Environment) -> anyhow::Result<ExitCode> {
        let Self { ticket, mut command, exempt } = self;
        let environment = own.with_variables(&ticket.variables)?;
        let session = open_session(&ticket, &environment)?;
        let mut call = ToolCall::bash(&ticket.line);
        (call.agent, call.cwd) = (ticket.agent.clone(), Some(environment.cwd().to_owned()));
        let run =
            ConfinedRun::new(session.shared_gate(), call, &ticket.allowances).exempting(exempt);

        let mut withheld = Vec::new();
        for (name, value) in own.variables() {
            let is_dropped = command.get_envs().any(|(set, value)| set == name && value.is_none());
            if !is_dropped && run.withholds(&name.to_string_lossy(), &value.to_string_lossy()) {
                command.env_remove(name);
                withheld.push(name.to_string_lossy().into_owned());
            }
        }
        let workspace = session.host().workspace();
        let top = workspace.repository.as_ref().map_or(&workspace.project, |it| &it.main);
        let family = format!("{top}\n{}", ticket.session.as_deref().unwrap_or_default());
        let mut sandbox = Sandbox::default().in_family(family);
        if let Some(proxy) = PROXY_VARIABLES.iter().find_map(|name| own.variable(name)) {
            let exceptions = own.variable("no_proxy").or(own.variable("NO_PROXY"));
            sandbox = sandbox.behind_proxy(proxy, exceptions.unwrap_or_default());
        }
        let note = Note::new(&ticket, &environment, withheld);
        let timeout = ticket.timeout_ms.map(Duration::from_millis);
        let keeper = Keeper::new(run, session, note, timeout);
        let ended = sandbox.run(command, Arc::new(keeper)).inspect_err(|error| {
            if matches!(error, Error::Unsupported(_)) {
                tickets::doubt_the_kernel(&environment, ticket.session.as_deref());
            }
        })?;
        let _ = io::stderr().write_all(ended.note.as_bytes());
        Ok(ended.pass_on())
    }
}

fn open_session(ticket: &Ticket, environment: &Environment) -> anyhow::Result<PermissionSession> {
    let agent = CodingAgent::named(&ticket.coding_agent).context("its ticket names no agent")?;
    let host =
        Host::open_for(environment, agent.definition(), &ticket.project, ticket.agent.as_deref());
    // Every file would ask, the program's own libraries too.
    if let Some(issue) = host.config().current().layers.iter().find_map(|it| it.broken.as_ref()) {
        return Err(anyhow!("a policy file is broken: {issue}"));
    }
    let mut options = SessionOptions::new(ticket.session.as_deref());
    options.parent_id.clone_from(&ticket.parent_session);
    options.logs_in_agent_dir = ticket.logs_in_agent_dir;
    let host =
        host.with_free_reads(ticket.free_reads.iter().cloned()).for_confined_runs(environment);
    Ok(PermissionSession::new(environment, host, options))
}

/// Replaces this process with `command`, which is not confined any further.
pub(crate) fn become_command(mut command: Command) -> ExitCode {
    let error = command.exec();
    not_started(&command.get_program().to_owned(), &error)
}

pub(crate) fn not_confined(error: &anyhow::Error) -> ExitCode {
    fail(CANNOT_CONFINE, &format!("the command was not run, as it cannot be confined: {error:#}"))
}

fn not_started(program: &OsString, error: &io::Error) -> ExitCode {
    let is_missing = error.kind() == ErrorKind::NotFound;
    let is_path = program.as_encoded_bytes().contains(&b'/');
    let fault = if is_missing && is_path { fault_in_first_line(program.as_ref()) } else { None };
    let why = fault.unwrap_or_else(|| error.to_string());
    let code = if is_missing { NOT_FOUND } else { CANNOT_START };
    fail(code, &format!("cannot run {}: {why}", program.display()))
}

fn fail(code: u8, message: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "askgate: {}", escape_controls(message));
    ExitCode::from(code)
}
