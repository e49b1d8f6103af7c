//! `askgate mask`.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::process::ExitCode;

use super::exit::Outcome;
use super::options::{AgentOption, HostOption, ProjectOption};
use crate::Environment;
use crate::transports::mask::Masked;

#[derive(clap::Args)]
#[command(after_help = "Example: npm test 2>&1 | askgate mask")]
pub(super) struct Args {
    #[command(flatten)]
    host: HostOption,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    agent: AgentOption,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.host.open(&args.project, environment)?;
    // The standard library's own handle would search each chunk for its last line.
    let out = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    Masked::new(&host, args.agent.name.as_deref(), environment.cwd())
        .copy(io::stdin().lock(), out)?;
    Ok(ExitCode::SUCCESS)
}
