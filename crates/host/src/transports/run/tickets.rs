//! The gate's side: whether confinement is certain here, and the ticket that it leaves for a line.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use askgate_adapters_fs::{Ticket, Tickets};
use askgate_core::{ConfigReader, Decision, Operation, SandboxMode, ToolCall};

use crate::compose::environment::POLICY_VARIABLES;
use crate::{Environment, Host, SessionOptions};

/// The fact that holds why the kernel cannot confine, or nothing if it can.
const KERNEL: &str = "kernel";

/// Whether the policy confines anything, and `call` is a line that a shell is handed.
pub(crate) fn is_worth_confining(host: &Host, call: &ToolCall) -> bool {
    host.config().current().settings.sandbox != SandboxMode::Off
        && call.operations.iter().any(|it| matches!(it, Operation::Shell { .. }))
}

/// Why no command can be confined here, if that is so. It takes a real run to find out, so the
/// answer is kept for the `session`.
pub(crate) fn obstacle_in_kernel(
    environment: &Environment,
    session: Option<&str>,
) -> Option<String> {
    let facts = session.map(|session| Tickets::new(environment.state_dir(), session));
    let why = facts.as_ref().and_then(|facts| facts.recall(KERNEL)).unwrap_or_else(|| {
        let why = probe(environment)
            .unwrap_or_else(|error| format!("askgate cannot run itself: {error}"));
        // If it is not kept, the next call tries again.
        let _ = facts.map(|facts| facts.remember(KERNEL, &why));
        why
    });
    Some(why).filter(|why| !why.is_empty())
}

/// Has the next call of `session` find out again, since a line could not be confined after all.
pub(super) fn doubt_the_kernel(environment: &Environment, session: Option<&str>) {
    if let Some(session) = session {
        Tickets::new(environment.state_dir(), session).forget(KERNEL);
    }
}

/// The broker must be forked from a single thread, so a fresh process does it.
fn probe(environment: &Environment) -> io::Result<String> {
    let mut probe = Command::new(program(environment)?);
    probe.args(["run", "--probe"]).env_clear().env("HOME", "/").current_dir("/");
    let output = probe.stdin(Stdio::null()).output()?;
    let why = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    Ok(if why.is_empty() && !output.status.success() {
        format!("a trial ended with {}", output.status)
    } else {
        why
    })
}

fn program(environment: &Environment) -> io::Result<&str> {
    environment.executable().ok_or_else(|| io::Error::other("its own path is not known"))
}

/// Whether `command` is a confined line of `holder`'s below its own [`Judged::exec_line`].
pub(crate) fn is_ticketed(environment: &Environment, holder: &str, command: &str) -> bool {
    let waiting = Tickets::new(environment.state_dir(), holder).waiting().unwrap_or_default();
    waiting.iter().filter(|it| it.ticket.is_confined).any(|it| {
        exec_line_of(environment, it.path())
            .is_ok_and(|first| command == format!("{first}\n{}", it.ticket.line))
    })
}

fn exec_line_of(environment: &Environment, ticket: &Path) -> io::Result<String> {
    let program = crate::agents::setup::program(environment).map_err(io::Error::other)?;
    crate::agents::hooks::exec_line::write(&program, &ticket.to_string_lossy())
}

/// A call of a shell that has its verdict.
pub(crate) struct Judged<'a> {
    pub environment: &'a Environment,
    pub host: &'a Host,
    pub options: &'a SessionOptions,
    pub call: &'a ToolCall,
    pub decision: &'a Decision,
    /// When the agent gives up on the command.
    pub timeout: Option<Duration>,
}

impl Judged<'_> {
    /// Leaves the ticket for a shell that looks among those of `holder`. A line that is not confined
    /// gets one too, so that it is not taken for one that is.
    pub(crate) fn leave_for_shell(&self, holder: &str) -> io::Result<()> {
        let (tickets, ticket) = (Tickets::new(self.environment.state_dir(), holder), self.ticket());
        for earlier in tickets.waiting()?.into_iter().filter(|it| it.ticket.line == ticket.line) {
            // It was refused, and the policy has changed since.
            if earlier.ticket != ticket && earlier.age > super::stand_in::FRESH {
                earlier.take();
            }
        }
        tickets.leave(&ticket).map(drop)
    }

    /// The line that becomes askgate, which then runs the call's own line confined. A shell that
    /// cannot become another program ends, so nothing after this ever runs.
    pub(crate) fn exec_line(&self) -> io::Result<String> {
        let holder = self.options.id.as_deref().unwrap_or_default();
        let ticket = Tickets::new(self.environment.state_dir(), holder).leave(&self.ticket())?;
        exec_line_of(self.environment, &ticket)
    }

    fn ticket(&self) -> Ticket {
        let Self { environment, host, options, call, decision, timeout } = self;
        let mut ticket = Ticket::default();
        call.command().unwrap_or_default().clone_into(&mut ticket.line);
        ticket.is_confined = decision.is_confined;
        ticket.needs_confinement = decision.rests_on_confinement()
            || decision.is_confined
                && host.config().current().settings.sandbox == SandboxMode::Always;
        ticket.allowances = decision.allowances();
        host.agent().word.clone_into(&mut ticket.coding_agent);
        ticket.agent.clone_from(&call.agent);
        ticket.project.clone_from(&host.workspace().project);
        ticket.session.clone_from(&options.id);
        ticket.parent_session.clone_from(&options.parent_id);
        ticket.logs_in_agent_dir = options.logs_in_agent_dir;
        ticket.free_reads.clone_from(&host.workspace().free_reads);
        let variable =
            |name: &str| (name.to_owned(), environment.variable(name).map(str::to_owned));
        ticket.variables = POLICY_VARIABLES.into_iter().chain(["TMPDIR"]).map(variable).collect();
        ticket.timeout_ms = timeout.and_then(|it| it.as_millis().try_into().ok());
        ticket
    }
}
