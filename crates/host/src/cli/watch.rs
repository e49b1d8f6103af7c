//! `askgate watch`.

use clap::builder::NonEmptyStringValueParser;

use super::exit::Outcome;
use super::options::JsonOption;
use crate::Environment;
use crate::approvers::watch;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Answer only for this session and its subagents [default: any agent that has no other
    /// approver]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    session: Option<String>,
    #[command(flatten)]
    json: JsonOption,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    watch::run(environment, args.session.as_deref(), args.json.wanted)
}
