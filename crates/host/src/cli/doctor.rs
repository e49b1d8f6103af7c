//! `askgate doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use askgate_config_store::Trust;
use askgate_core::{ConfigIssue, ConfigReader, Layer, LayerKind, Severity, escape_controls};
use serde::Serialize;

use super::exit::Outcome;
use super::options::{JsonOption, ProjectOption};
use crate::doctor::Diagnosis;
use crate::render;
use crate::render::style::{Style, Tone};
use crate::{CodingAgent, Environment, doctor};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 if the gate will run in every agent found and no policy file is broken, else 1."
)]
pub(super) struct Args {
    /// Look at this agent alone, whether or not it is found
    #[arg(value_parser = super::options::coding_agent())]
    agent: Option<CodingAgent>,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Serialize)]
struct Report<'a> {
    healthy: bool,
    project: &'a str,
    agents: Vec<AgentReport>,
    policies: Vec<PolicyReport<'a>>,
    issues: &'a [ConfigIssue],
}

#[derive(Serialize)]
struct AgentReport {
    agent: &'static str,
    name: &'static str,
    found: bool,
    gated: bool,
    problems: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct PolicyReport<'a> {
    layer: LayerKind,
    file: &'a str,
    trusted: bool,
    broken: bool,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    let (project, config) = (&host.workspace().project, host.config().current());
    let examine = |agent: CodingAgent| {
        let found = doctor::is_found(agent, environment, project);
        let is_examined = found || args.agent.is_some();
        let Diagnosis { problems, notes } = if is_examined {
            doctor::diagnose(agent, environment, project)
        } else {
            Diagnosis::default()
        };
        AgentReport {
            agent: agent.as_str(),
            name: agent.name(),
            found,
            gated: is_examined && problems.is_empty(),
            problems,
            notes,
        }
    };
    let chosen =
        CodingAgent::ALL.into_iter().filter(|agent| args.agent.is_none_or(|named| named == *agent));
    let agents: Vec<_> = chosen.map(examine).collect();
    let report = Report {
        healthy: agents.iter().all(|agent| agent.problems.is_empty())
            && config.issues.iter().all(|issue| issue.severity == Severity::Warning),
        project,
        agents,
        policies: config.layers.iter().map(|layer| policy_report(layer)).collect(),
        issues: &config.issues,
    };
    let mut out = io::stdout().lock();
    if args.json.wanted {
        render::json_line(&mut out, &report)?;
    } else {
        write_report(
            &mut out,
            Style::of(&io::stdout(), environment),
            &report,
            host.config().trust(),
        )?;
    }
    Ok(if report.healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn policy_report(layer: &Layer) -> PolicyReport<'_> {
    PolicyReport {
        layer: layer.kind,
        file: &layer.file,
        trusted: layer.trusted,
        broken: layer.broken.is_some(),
    }
}

fn write_report(
    out: &mut impl Write,
    style: Style,
    report: &Report<'_>,
    trust: Trust,
) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        style.paint(
            Tone::Strong,
            format_args!("Agents, if started in {}", escape_controls(report.project))
        )
    )?;
    for agent in &report.agents {
        let state = match agent {
            AgentReport { gated: true, .. } => style.paint(Tone::Good, "the gate will run"),
            _ if agent.problems.is_empty() => style.paint(Tone::Faint, "not found"),
            _ => style.paint(Tone::Bad, "needs mending"),
        };
        writeln!(out, "  {:13} {state}", agent.name)?;
        agent
            .problems
            .iter()
            .try_for_each(|problem| writeln!(out, "    - {}", escape_controls(problem)))?;
        for note in &agent.notes {
            writeln!(out, "    {} {}", style.paint(Tone::Caution, "Note:"), escape_controls(note))?;
        }
    }
    writeln!(out, "\n{}", style.paint(Tone::Strong, "Policy, lowest layer first"))?;
    for policy in &report.policies {
        let state = match policy {
            PolicyReport { broken: true, .. } => style.paint(Tone::Bad, " (broken)"),
            PolicyReport { trusted: false, .. } => style.paint(Tone::Caution, " (not trusted)"),
            _ => String::new(),
        };
        writeln!(out, "  {:13} {}{state}", policy.layer.as_str(), escape_controls(policy.file))?;
    }
    if matches!(trust, Trust::Untrusted | Trust::Changed) {
        writeln!(
            out,
            "    - The project's policy can only tighten until you review it with `askgate trust`."
        )?;
    }
    report.issues.iter().try_for_each(|issue| write!(out, "\n{}", style.issue(issue)))
}
