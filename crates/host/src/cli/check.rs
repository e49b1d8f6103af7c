//! `askgate check`.

use super::exit::Outcome;
use super::options::{
    AgentOption, ConfinedOption, HostOption, JsonOption, ProjectOption, SessionOption, named_call,
};
use super::{batch, output};
use crate::Environment;
use crate::render::verdict::Verdict;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 allow, 3 ask, 4 deny; 1 error, 2 usage. With --batch it is 0 for any verdicts."
)]
pub(super) struct Args {
    /// bash, read, write, edit, grep, find, ls, skill, mcp, or another tool's name
    #[arg(required_unless_present = "batch", value_parser = super::options::tool_name)]
    tool: Option<String>,
    /// The command in quotes, the path, the skill's name or the MCP server:tool
    value: Option<String>,
    /// Judge each {"tool", "input", "agent"?, "cwd"?} line of standard input, and write a line of
    /// JSON for it
    #[arg(long, conflicts_with = "tool")]
    batch: bool,
    #[command(flatten)]
    confined: ConfinedOption,
    #[command(flatten)]
    session: SessionOption,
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
    let host = args.host.open(&args.project, environment)?;
    let gate = host.gate_in(args.session.id.as_deref());
    let Some(tool) = &args.tool else {
        return batch::run(&host, &gate, &args.host, &args.agent, &args.confined, environment);
    };
    let resolver = gate.resolver();
    output::report_issues(environment, resolver.config_issues());
    let mut call = named_call(&args.host, &resolver, (tool, args.value.as_deref()), &args.agent);
    call.can_be_confined = args.confined.is_certain;
    let decision = resolver.judge(&call);
    output::verdict(
        environment,
        &args.json,
        (decision.action(), &decision.reason()),
        &Verdict::of(&decision),
    )
}
