//! `askgate explain`.

use std::io::{self, BufWriter, Write};

use askgate_core::{AccessKind, Decision, Ruling, escape_controls, shorten};

use super::exit::{self, Outcome};
use super::options::{
    AgentOption, ConfinedOption, HostOption, JsonOption, ProjectOption, SessionOption, named_call,
};
use super::output;
use crate::Environment;
use crate::render;
use crate::render::style::{Style, Tone};
use crate::render::verdict::Verdict;

const SUBJECT_LENGTH: usize = 200;
/// As wide as the longest verdict and a gap.
const INDENT: &str = "       ";

#[derive(clap::Args)]
#[command(after_help = "Exit status: 0 allow, 3 ask, 4 deny; 1 error, 2 usage.")]
pub(super) struct Args {
    /// bash, read, write, edit, grep, find, ls, skill, mcp, or another tool's name
    #[arg(value_parser = super::options::tool_name)]
    tool: String,
    /// The command in quotes, the path, the skill's name or the MCP server:tool
    value: Option<String>,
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
    let resolver = host.gate_in(args.session.id.as_deref()).resolver();
    output::report_issues(environment, resolver.config_issues());
    let mut call =
        named_call(&args.host, &resolver, (&args.tool, args.value.as_deref()), &args.agent);
    call.can_be_confined = args.confined.is_certain;
    let decision = resolver.judge(&call);
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json.wanted {
        render::json_line(&mut out, &Verdict::in_full(&decision))?;
    } else {
        write_decision(&mut out, Style::of(&io::stdout(), environment), &decision, call.command())?;
    }
    out.flush()?;
    Ok(exit::for_verdict(decision.action()))
}

fn write_decision(
    out: &mut impl Write,
    style: Style,
    decision: &Decision,
    command: Option<&str>,
) -> io::Result<()> {
    for ruling in decision.rulings.iter().filter(|ruling| is_worth_showing(ruling)) {
        write_ruling(out, style, ruling, command)?;
    }
    if decision.is_confined {
        writeln!(out, "The line runs confined.")?;
    }
    if decision.defers() {
        writeln!(out, "An agent that has permissions of its own is left to decide. In any other:")?;
    }
    let action = decision.action();
    writeln!(out, "{}: {}", style.paint(action, action), decision.reason())
}

/// Nearly every word of a command could be a path. That is only news when a rule has something to
/// say of it.
fn is_worth_showing(ruling: &Ruling) -> bool {
    !ruling.findings.is_empty()
        || !matches!(&ruling.access.kind, AccessKind::Path(path) if !path.is_certain())
}

fn write_ruling(
    out: &mut impl Write,
    style: Style,
    ruling: &Ruling,
    command: Option<&str>,
) -> io::Result<()> {
    let (access, action) = (&ruling.access, ruling.action());
    let subject =
        style.paint(Tone::Strong, escape_controls(&shorten(&access.subject(), SUBJECT_LENGTH)));
    writeln!(
        out,
        "{}  {} {subject}",
        style.paint(action, format_args!("{action:5}")),
        access.verb()
    )?;
    if let Some((command, span)) = command.zip(access.span) {
        for line in style.underline(action, command, span) {
            writeln!(out, "{INDENT}{} {line}", style.paint(Tone::Faint, "|"))?;
        }
    }
    if let Some(kinds) = access.kinds() {
        let described: Vec<_> =
            kinds.iter().map(|it| format!("{it} ({})", it.description())).collect();
        writeln!(out, "{INDENT}kind: {}", described.join(", "))?;
    }
    for finding in &ruling.findings {
        let deferred = if finding.defers { " (deferred)" } else { "" };
        writeln!(out, "{INDENT}{}{deferred}", finding.explain(access))?;
    }
    if ruling.findings.is_empty() {
        writeln!(out, "{INDENT}{}", style.paint(Tone::Faint, "no rule applies"))?;
    }
    writeln!(out)
}
