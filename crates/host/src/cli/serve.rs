//! `askgate serve`.

use std::process::ExitCode;

use super::exit::Outcome;
use super::options::{HostOption, ProjectOption};
use crate::Environment;

#[derive(clap::Args)]
#[command(
    after_help = "The protocol is in docs/reference/protocol.md. The command ends when standard input does."
)]
pub(super) struct Args {
    #[command(flatten)]
    host: HostOption,
    #[command(flatten)]
    project: ProjectOption,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    crate::transports::serve::run(
        environment,
        args.host.agent,
        &args.project.folder(environment)?,
    )?;
    Ok(ExitCode::SUCCESS)
}
