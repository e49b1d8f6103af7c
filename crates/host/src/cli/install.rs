//! `askgate install` and `askgate uninstall`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::bail;
use askgate_config_store::Preset;
use askgate_core::{ConfigReader, SandboxMode, escape_controls};
use serde::Serialize;
use serde_json::json;

use super::exit::Outcome;
use super::import::Importable;
use super::options::{JsonOption, ProjectOption};
use crate::agents::Agent;
use crate::agents::setup::{Change, Setup, is_present};
use crate::approvers::watch::line::confirm;
use crate::render;
use crate::render::style::{Style, Tone};
use crate::transports::run::tickets::obstacle_in_kernel;
use crate::{CodingAgent, Environment};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// Leave asks to the agent's own prompt, where that is optional, and not to `askgate watch`. A
    /// headless agent then hangs on them
    #[arg(long)]
    native_ask: bool,
    /// Have askgate ask about what it would leave to the agent. Use this if you have turned the
    /// agent's own approvals off
    #[arg(long)]
    no_defer: bool,
    /// Switch the agent's own sandbox off, and have askgate confine its commands and ask instead
    #[arg(long, requires = "agent")]
    sandbox: bool,
}

#[derive(clap::Args)]
pub(super) struct Target {
    /// The coding agent [default: each one that is on PATH or has settings]
    #[arg(value_parser = super::options::coding_agent())]
    agent: Option<CodingAgent>,
    /// Change this project's settings instead of the user's
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    agent: &'static str,
    #[serde(skip)]
    summary: &'static str,
    file: String,
    changed: bool,
    /// What still keeps the gate from running.
    steps_left: Vec<String>,
    notes: Vec<&'static str>,
}

pub(super) fn install(args: &Args, environment: &Environment) -> Outcome {
    let (target, defers) = (&args.target, !args.no_defer);
    let sandbox = args.sandbox
        && target
            .agent
            .and_then(|it| it.definition().hook())
            .is_some_and(|it| it.habits().has_optional_sandbox);
    if sandbox && let Some(why) = obstacle_in_kernel(environment, None) {
        bail!("nothing was changed, as askgate cannot confine commands here: {why}");
    }
    // With its sandbox off, nothing would stand behind a deferred ask.
    let defers = defers && !sandbox;
    let has_optional_prompt =
        |agent: &dyn Agent| agent.hook().is_some_and(|hook| hook.habits().has_optional_prompt);
    if let Some(agent) = target.agent.map(CodingAgent::definition)
        && args.native_ask
        && !has_optional_prompt(agent)
    {
        bail!("--native-ask is not for {}, which has no optional prompt", agent.word());
    }
    let project = target.project(environment)?;
    let project = project.as_deref();
    let agents = target.agents(environment, project)?;
    let status = target.change_each(&agents, environment, |agent| {
        let native_ask = args.native_ask && has_optional_prompt(agent);
        let Change { file, is_changed: changed, mut notes } =
            agent.install(Setup { environment, project, native_ask, defers, sandbox })?;
        if changed {
            notes.insert(0, "It takes effect in sessions that start from now on.");
        }
        if project.is_some() {
            notes.push(
                "Everyone who uses this file needs askgate on PATH, or their calls are blocked.",
            );
        }
        let steps_left = agent.diagnose(environment, project.unwrap_or(environment.cwd())).problems;
        let summary =
            if changed { "Installed askgate in" } else { "askgate is already installed in" };
        Ok(Report { agent: agent.word(), summary, file, changed, steps_left, notes })
    })?;
    if target.agent.is_none() && !target.json.wanted {
        agents.iter().try_for_each(|agent| offer_import(*agent, environment))?;
    }
    if !target.json.wanted && status == ExitCode::SUCCESS {
        write_outlook(&agents, defers, environment)?;
    }
    Ok(status)
}

pub(super) fn uninstall(target: &Target, environment: &Environment) -> Outcome {
    let project = target.project(environment)?;
    let project = project.as_deref();
    let setup = Setup { environment, project, native_ask: false, defers: false, sandbox: false };
    let status =
        target.change_each(&target.agents(environment, project)?, environment, |agent| {
            let Change { file, is_changed: changed, notes } = agent.uninstall(setup)?;
            let summary =
                if changed { "Removed askgate from" } else { "askgate is not installed in" };
            Ok(Report {
                agent: agent.word(),
                summary,
                file,
                changed,
                steps_left: Vec::new(),
                notes,
            })
        })?;
    if target.agent.is_none() && !target.json.wanted && status == ExitCode::SUCCESS {
        writeln!(io::stdout(), "\nYour policy, grants and logs are kept.")?;
    }
    Ok(status)
}

impl Target {
    fn project(&self, environment: &Environment) -> io::Result<Option<String>> {
        self.project.as_deref().map(|path| environment.existing_folder(path)).transpose()
    }

    fn agents(
        &self,
        environment: &Environment,
        project: Option<&str>,
    ) -> anyhow::Result<Vec<&'static dyn Agent>> {
        if let Some(agent) = self.agent {
            return Ok(vec![agent.definition()]);
        }
        let mut agents: Vec<_> = CodingAgent::ALL.iter().map(|it| it.definition()).collect();
        let words: Vec<_> = agents.iter().map(|agent| agent.word()).collect();
        // Only hooks can be put in a project's settings.
        agents.retain(|agent| project.is_none() || agent.hook().is_some());
        agents.retain(|it| is_present(*it, environment, project.unwrap_or(environment.cwd())));
        if agents.is_empty() {
            bail!("no coding agent is on PATH or has settings: name one of {}", words.join(", "));
        }
        Ok(agents)
    }

    /// One agent's broken settings do not keep askgate out of the others.
    fn change_each(
        &self,
        agents: &[&'static dyn Agent],
        environment: &Environment,
        change: impl Fn(&dyn Agent) -> anyhow::Result<Report>,
    ) -> Outcome {
        let (mut out, mut reports, mut status) = (io::stdout(), Vec::new(), ExitCode::SUCCESS);
        let style = Style::of(&out, environment);
        for agent in agents {
            if self.agent.is_none() && !self.json.wanted {
                writeln!(out, "{}", style.paint(Tone::Strong, agent.name()))?;
            }
            match change(*agent) {
                Ok(report) if self.json.wanted => reports.push(report),
                Ok(report) => report.write(&mut out, style, self.agent.is_none())?,
                Err(error) if self.agent.is_some() => return Err(error),
                Err(error) => {
                    let error = format!("{}: {error:#}", agent.word());
                    writeln!(io::stderr(), "askgate: {}", escape_controls(&error))?;
                    status = ExitCode::FAILURE;
                }
            }
        }
        match (self.json.wanted, self.agent, reports.as_slice()) {
            (false, ..) => {}
            (true, Some(_), [report]) => render::json_line(&mut out, report)?,
            (true, ..) => render::json_line(&mut out, &json!({"agents": reports}))?,
        }
        Ok(status)
    }
}

impl Report {
    fn write(&self, out: &mut impl Write, style: Style, is_indented: bool) -> io::Result<()> {
        let indent = if is_indented { "  " } else { "" };
        writeln!(out, "{indent}{} {}", self.summary, escape_controls(&self.file))?;
        for note in &self.notes {
            writeln!(out, "{indent}{note}")?;
        }
        for step in &self.steps_left {
            let label = style.paint(Tone::Caution, "Step left:");
            writeln!(out, "{indent}{label} {}", escape_controls(step))?;
        }
        Ok(())
    }
}

fn offer_import(agent: &dyn Agent, environment: &Environment) -> anyhow::Result<()> {
    let mut out = io::stdout();
    for file in agent.rule_files(environment) {
        let Some(importable) = Importable::find(agent.word(), &file, environment) else { continue };
        let (rules, shown) = (render::counted(importable.count(), "rule"), escape_controls(&file));
        writeln!(out, "\n{} has {rules} in {shown} that your policy lacks.", agent.name())?;
        if !io::stdin().is_terminal() {
            let file = shlex::try_quote(&shown)?;
            writeln!(
                out,
                "To use them in every agent: askgate import {} {file} --apply",
                agent.word()
            )?;
            continue;
        }
        if confirm("Import them, so that they hold in every agent?")? {
            importable.apply(environment)?;
        }
    }
    Ok(())
}

/// Says what will happen from now on.
fn write_outlook(
    agents: &[&'static dyn Agent],
    defers: bool,
    environment: &Environment,
) -> anyhow::Result<()> {
    let config = ProjectOption::default().open(environment)?.config().current();
    let mut out = io::stdout().lock();
    writeln!(out, "\n{}", Style::of(&out, environment).paint(Tone::Strong, "From now on"))?;
    if config.settings.extends.as_deref() != Some(Preset::Standard.name()) {
        writeln!(
            out,
            "  Your own policy decides each call. `askgate config show` lists its rules."
        )?;
        return Ok(());
    }
    writeln!(out, "  Secrets such as .env and SSH keys are denied.")?;
    writeln!(out, "  Reading the repository passes without a prompt.")?;
    writeln!(out, "  What is hard to undo asks first, such as `git reset --hard` or a release.")?;
    let mut confined = agents
        .iter()
        .filter(|it| it.obstacle_to_confining(environment, environment.cwd()).is_none())
        .peekable();
    if config.settings.sandbox != SandboxMode::Off
        && confined.peek().is_some()
        && obstacle_in_kernel(environment, None).is_none()
    {
        let names = Vec::from_iter(confined.map(|agent| agent.name())).join(", ");
        writeln!(
            out,
            "  In {names}, builds, tests and scripts run confined, and askgate does not ask."
        )?;
    }
    let names = |has_permissions: bool| {
        let chosen = agents.iter().filter(|agent| {
            agent.hook().is_some_and(|it| it.habits().takes_deferred_asks) == has_permissions
        });
        Some(chosen.map(|it| it.name()).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
    };
    match names(true) {
        Some(names) if defers => {
            writeln!(out, "  In {names}, all else is left to the agent's own permissions.")?;
        }
        Some(names) => {
            writeln!(out, "  In {names}, edits are left to the agent, and the rest asks.")?;
        }
        None => {}
    }
    if let Some(names) = names(false) {
        writeln!(out, "  In {names}, edits in the repository pass, and the rest asks.")?;
    }
    writeln!(out, "  `askgate allow`, `ask` and `deny` add your own rules to that.")?;
    Ok(())
}
