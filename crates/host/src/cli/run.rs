//! `askgate run` and `askgate unconfined`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, anyhow, bail};
use askgate_adapters_fs::{Ticket, Tickets};
use askgate_core::{Allowance, Shell};

use super::exit::Outcome;
use super::options::{AgentOption, ProjectOption, SessionOption};
use crate::agents::stand_in::{SHELLS, real_shell};
use crate::transports::run::{Job, become_command, not_confined, stand_in};
use crate::{CodingAgent, Environment};

#[derive(clap::Args)]
#[command(
    after_help = "An --allow option never lifts a deny. When an agent uses one, a person is asked \
    first.\n\nExit status: the command's own; 125 if it cannot be confined, 126 if it cannot be \
    started, 127 if it is not found."
)]
pub(super) struct Args {
    /// Let it read this file or folder too
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<String>,
    /// Let it read and write this file or folder too
    #[arg(long, value_name = "PATH")]
    allow_write: Vec<String>,
    /// Let it connect to this host too
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// Hand it this secret variable
    #[arg(long, value_name = "NAME")]
    allow_env: Vec<String>,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    agent: AgentOption,
    /// Run the line that the gate has left this ticket for
    #[arg(long, hide = true, value_name = "FILE")]
    ticket: Option<PathBuf>,
    /// Only print why no command can be confined here, if that is so
    #[arg(long, hide = true)]
    probe: bool,
    #[command(flatten)]
    what: What,
}

impl Args {
    /// Reads `run ...` from this process's arguments, without building the parser of every other
    /// subcommand. Help and mistakes are left to that one.
    pub(super) fn alone() -> Option<Self> {
        std::env::args_os().nth(1).filter(|word| word == "run")?;
        let parser = <Self as clap::Args>::augment_args(clap::Command::new("run"));
        let matches = parser.try_get_matches_from(std::env::args_os().skip(1)).ok()?;
        clap::FromArgMatches::from_arg_matches(&matches).ok()
    }
}

#[derive(clap::Args)]
pub(super) struct What {
    /// A line for bash, in place of a program
    #[arg(
        short = 'c',
        value_name = "LINE",
        allow_hyphen_values = true,
        conflicts_with = "program"
    )]
    line: Option<String>,
    /// The program and its arguments
    #[arg(trailing_var_arg = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

impl What {
    /// The command, and the line that stands for it.
    fn command(
        &self,
        environment: &Environment,
        shell: Shell,
    ) -> anyhow::Result<(Command, String)> {
        if let Some(line) = &self.line {
            return Ok((in_shell(environment, shell, line), line.clone()));
        }
        let Some((program, arguments)) = self.program.split_first() else {
            bail!("there is nothing to run: give `-- PROGRAM…` or `-c LINE`");
        };
        let mut command = Command::new(program);
        command.args(arguments);
        let words = Vec::from_iter(self.program.iter().map(|word| word.to_string_lossy()));
        Ok((command, shlex::try_join(words.iter().map(AsRef::as_ref))?))
    }
}

fn in_shell(environment: &Environment, shell: Shell, line: &str) -> Command {
    let name = if shell == Shell::Zsh { "zsh" } else { "bash" };
    let mut command = Command::new(real_shell(environment, name));
    command.args(["-c", "--", line]);
    command
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    if args.probe {
        let Err(error) = askgate_sandbox::probe() else { return Ok(ExitCode::SUCCESS) };
        writeln!(io::stdout(), "{error}")?;
        return Ok(ExitCode::FAILURE);
    }
    let (ticket, command) = match &args.ticket {
        Some(path) => match by_ticket(path, &args.what, environment) {
            Ok(found) => found,
            Err(error) => return Ok(not_confined(&error)),
        },
        None => by_options(args, environment)?,
    };
    Ok(Job { ticket, command, exempt: Vec::new() }.run(environment))
}

fn by_ticket(
    path: &std::path::Path,
    what: &What,
    environment: &Environment,
) -> anyhow::Result<(Ticket, Command)> {
    let ticket = Tickets::take(path).context("its ticket is gone, so make the call again")?;
    let agent = CodingAgent::named(&ticket.coding_agent)
        .ok_or_else(|| anyhow!("its ticket names no agent"))?;
    let shell = agent.definition().shell(environment, &ticket.project);
    let command = in_shell(environment, shell, what.line.as_ref().unwrap_or(&ticket.line));
    Ok((ticket, command))
}

fn by_options(args: &Args, environment: &Environment) -> anyhow::Result<(Ticket, Command)> {
    let (command, line) = args.what.command(environment, Shell::Bash)?;
    let mut ticket = Ticket::default();
    (ticket.line, ticket.is_confined) = (line, true);
    ticket.coding_agent = CodingAgent::DEFAULT.as_str().to_owned();
    ticket.project = args.project.folder(environment)?;
    ticket.agent.clone_from(&args.agent.name);
    ticket.session.clone_from(&args.session.id);
    type Allow = fn(String) -> Allowance;
    let options: [(_, Allow); 4] = [
        (&args.allow_read, Allowance::Read),
        (&args.allow_write, Allowance::Write),
        (&args.allow_host, Allowance::Host),
        (&args.allow_env, Allowance::Variable),
    ];
    for (values, allowance) in options {
        if values.iter().any(String::is_empty) {
            bail!("{} has an empty value", allowance(String::new()).option().0);
        }
        ticket.allowances.extend(values.iter().cloned().map(allowance));
    }
    Ok((ticket, command))
}

pub(super) fn unconfined(what: &What, environment: &Environment) -> Outcome {
    if askgate_sandbox::is_confined() {
        bail!("nothing leaves the sandbox from inside: the agent must make this a call of its own");
    }
    Ok(become_command(what.command(environment, Shell::Bash)?.0))
}

/// Stands in for an agent's shell, if this process was called by a shell's name.
pub(super) fn as_shell() -> Option<Outcome> {
    let mut words = std::env::args_os();
    let called = PathBuf::from(words.next()?);
    let name = SHELLS.into_iter().find(|name| called.file_name().is_some_and(|it| it == *name))?;
    let run = |environment| stand_in::run(&called, name, &Vec::from_iter(words), &environment);
    Some(Environment::of_this_process().map(run).map_err(Into::into))
}
