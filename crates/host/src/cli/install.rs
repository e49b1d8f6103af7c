//! `askgate install` and `askgate uninstall`.

use anyhow::bail;

use super::exit::Outcome;
use crate::{CodingAgent, Environment};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The coding agent
    agent: CodingAgent,
    /// Change this project's settings instead of the user's
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
}

pub(super) fn install(args: &Args, _environment: &Environment) -> Outcome {
    bail!("askgate cannot be installed into {:?}", args.agent)
}

pub(super) fn uninstall(args: &Args, _environment: &Environment) -> Outcome {
    bail!("askgate cannot be taken out of {:?}", args.agent)
}
