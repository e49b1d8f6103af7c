//! `askgate authorize`.

use std::sync::Arc;

use askgate_core::CallDetails;
use clap::builder::NonEmptyStringValueParser;

use super::exit::Outcome;
use super::options::{
    AgentOption, HostOption, JsonOption, ProjectOption, SessionOption, named_call,
};
use super::output::{self, StandardError};
use crate::agents::tools::preview::preview;
use crate::process::interruption::wait_unless_stopped;
use crate::render::verdict::Authorized;
use crate::{Environment, PermissionSession, SessionOptions};

/// What names a subagent's parent under Pi.
const PARENT_VARIABLES: [&str; 2] =
    ["PI_AGENT_ROUTER_PARENT_SESSION_ID", "PI_SUBAGENT_PARENT_SESSION"];

#[derive(clap::Args)]
#[command(
    after_help = "An ask goes to the parent session, to the session itself if it has a prompt, or to a running \
    `askgate watch`. With none of them it is denied.\n\nExit status: 0 allow, 4 deny; 1 error, 2 usage."
)]
pub(super) struct Args {
    /// bash, read, write, edit, grep, find, ls, skill, mcp, or another tool's name
    #[arg(value_parser = super::options::tool_name)]
    tool: String,
    /// The command in quotes, the path, the skill's name or the MCP server:tool
    value: Option<String>,
    #[command(flatten)]
    session: SessionOption,
    /// The session that answers for this one [default: $PI_SUBAGENT_PARENT_SESSION]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    parent: Option<String>,
    /// The call's output will go through `askgate mask`
    #[arg(long)]
    masked: bool,
    #[command(flatten)]
    host: HostOption,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    agent: AgentOption,
    #[command(flatten)]
    json: JsonOption,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let mut options = SessionOptions::new(args.session.id.as_deref());
    let inherited = || {
        PARENT_VARIABLES.into_iter().find_map(|name| environment.variable(name)).map(str::to_owned)
    };
    options.parent_id = args.parent.clone().or_else(inherited);
    options.observer = Arc::new(StandardError(environment.clone()));
    let session =
        PermissionSession::new(environment, args.host.open(&args.project, environment)?, options);
    let _debug_log = session.keep_debug_log();

    let resolver = session.gate().resolver();
    let mut call =
        named_call(&args.host, &resolver, (&args.tool, args.value.as_deref()), &args.agent);
    call.is_unfiltered = !args.masked;
    let details = CallDetails::new(None, preview(&call, None, resolver.settings()));
    let runner = session.runner();
    let outcome = runner
        .settle(&call, &details)
        .unwrap_or_else(|| wait_unless_stopped(runner.authorize(&call, &details)));
    output::verdict(
        environment,
        &args.json,
        (outcome.action(), &outcome.reason()),
        &Authorized::of(&outcome),
    )
}
