//! `askgate doctor`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use askgate_adapters_fs::LogFile;
use askgate_config_store::{Lint, LintKind, Trust};
use askgate_core::{
    Config, ConfigIssue, ConfigReader, Layer, LayerKind, SandboxMode, Severity, escape_controls,
    is_within, shorten,
};
use serde::Serialize;

use super::exit::Outcome;
use super::lint::Linted;
use super::options::{JsonOption, ProjectOption};
use crate::agents::setup::{Diagnosis, is_present};
use crate::compose::session::program_link::command_of;
use crate::render;
use crate::render::style::{Style, Tone};
use crate::transports::run::tickets::obstacle_in_kernel;
use crate::{CodingAgent, Environment, Host};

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
    /// What `askgate lint` finds, beyond those issues.
    lint: Vec<Lint>,
    /// What else a person should know, though the gate runs.
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct AgentReport {
    agent: &'static str,
    name: &'static str,
    found: bool,
    gated: bool,
    confined: bool,
    /// Why its commands are not confined.
    #[serde(rename = "whyNotConfined", skip_serializing_if = "Option::is_none")]
    obstacle: Option<String>,
    problems: Vec<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct PolicyReport<'a> {
    layer: LayerKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
    file: &'a str,
    trusted: bool,
    broken: bool,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    let (project, config) = (&host.workspace().project, host.config().current());
    let mode = config.settings.sandbox;
    let for_all = match mode {
        SandboxMode::Off => Some("the setting \"sandbox\" is \"off\"".to_owned()),
        SandboxMode::Auto if is_within(project, environment.home()) => {
            Some("it is started in the home folder or above it".to_owned())
        }
        _ => obstacle_in_kernel(environment, None),
    };
    let examine = |agent: &CodingAgent| {
        let agent = agent.definition();
        let found = is_present(agent, environment, project);
        let is_examined = found || args.agent.is_some();
        let Diagnosis { mut problems, notes } =
            if is_examined { agent.diagnose(environment, project) } else { Diagnosis::default() };
        let obstacle =
            || for_all.clone().or_else(|| agent.obstacle_to_confining(environment, project));
        let obstacle = if is_examined { obstacle() } else { None };
        if mode == SandboxMode::Always && obstacle.is_some() {
            problems.push("Every command is denied, since \"sandbox\" is \"always\".".to_owned());
        }
        AgentReport {
            confined: is_examined && problems.is_empty() && obstacle.is_none(),
            obstacle,
            agent: agent.word(),
            name: agent.name(),
            found,
            gated: is_examined && problems.is_empty(),
            problems,
            notes,
        }
    };
    let chosen =
        CodingAgent::ALL.iter().filter(|agent| args.agent.is_none_or(|named| named == **agent));
    let agents: Vec<_> = chosen.map(examine).collect();
    let report = Report {
        healthy: agents.iter().all(|agent| agent.problems.is_empty())
            && config.issues.iter().all(|issue| issue.severity == Severity::Warning),
        project,
        agents,
        policies: config.layers.iter().map(|layer| policy_report(layer)).collect(),
        issues: &config.issues,
        lint: lint(&config, &host),
        warnings: warnings(&config, &host, environment),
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

fn lint(config: &Config, host: &Host) -> Vec<Lint> {
    let mut linted = Linted::default();
    linted.check_all(config, host.workspace());
    let copies = linted.notes.into_iter().filter(|note| note.kind == LintKind::PresetCopy);
    let is_new = |found: &Lint| {
        let is_same = |issue: &ConfigIssue| {
            issue.file == found.issue.file && issue.location == found.issue.location
        };
        !config.issues.iter().any(is_same)
    };
    linted.findings.into_iter().filter(is_new).chain(copies).collect()
}

fn warnings(config: &Config, host: &Host, environment: &Environment) -> Vec<String> {
    let mut warnings = Vec::new();
    if config.settings.yolo_mode {
        warnings.push("yoloMode is on: every ask that needs no person is approved unseen.".into());
    }
    if config.layers.iter().all(|layer| layer.kind != LayerKind::Guard) {
        warnings.push("The policy extends \"none\", so the secrets guard is off.".into());
    }
    for name in &config.settings.authorizer_chain {
        match config.settings.authorizers.get(name).map(|link| command_of(link, environment)) {
            Some(Ok(_)) => {}
            Some(Err(why)) => warnings.push(format!("The link {name} always defers: {why}.")),
            None => warnings.push(format!("The link {name} is not among \"authorizers\", so it only answers where an extension registers it.")),
        }
    }
    let tracked = host.gate().resolver().tracked_denied_files();
    if !tracked.is_empty() {
        let names = shorten(&tracked.join(", "), 400).into_owned();
        warnings.push(format!(
            "git tracks files that the policy denies, so their content is in the history: {names}"
        ));
    }
    for problem in host.grant_store(None).list_all().problems {
        warnings.push(format!("Some grants are not in force: {problem}"));
    }
    if config.settings.permission_review_log {
        let (own, _) = environment.log_files(false);
        let (in_agent_dir, _) = environment.log_files(true);
        let has_agent_dir = Path::new(&environment.agent_dir()).exists();
        for log in [own].into_iter().chain(has_agent_dir.then_some(in_agent_dir)) {
            if let Err(error) = LogFile::try_writing(Path::new(&log)) {
                warnings.push(format!("The review log {log} cannot be written: {error}"));
            }
        }
    }
    warnings
}

fn policy_report(layer: &Layer) -> PolicyReport<'_> {
    PolicyReport {
        layer: layer.kind,
        agent: layer.agent.as_deref(),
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
        match &agent.obstacle {
            Some(why) => {
                writeln!(out, "    Its commands are not confined: {}.", escape_controls(why))?
            }
            None if agent.confined => {
                writeln!(out, "    Its builds, tests and scripts run confined.")?
            }
            None => {}
        }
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
        let whose =
            policy.agent.map(|agent| format!(", for the agent {agent}")).unwrap_or_default();
        let file = format!("{}{whose}", policy.file);
        writeln!(out, "  {:13} {}{state}", policy.layer.as_str(), escape_controls(&file))?;
    }
    if matches!(trust, Trust::Untrusted | Trust::Changed) {
        writeln!(
            out,
            "    - The project's policy can only tighten until you review it with `askgate trust`."
        )?;
    }
    for warning in &report.warnings {
        writeln!(out, "    - {}", style.paint(Tone::Caution, escape_controls(warning)))?;
    }
    let mut issues = report.issues.iter().chain(report.lint.iter().map(|found| &found.issue));
    issues.try_for_each(|issue| write!(out, "\n{}", style.issue(issue)))
}
