//! `askgate install` and `askgate uninstall`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use askgate_core::escape_controls;
use serde::Serialize;

use super::exit::Outcome;
use super::options::JsonOption;
use crate::agents::setup::{Change, Setup};
use crate::render;
use crate::render::style::{Style, Tone};
use crate::{CodingAgent, Environment};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// Leave asks to the agent's own prompt, where that is optional, and not to `askgate watch`. A
    /// headless agent then hangs on them
    #[arg(long)]
    native_ask: bool,
}

#[derive(clap::Args)]
pub(super) struct Target {
    /// The coding agent
    #[arg(value_parser = super::options::coding_agent())]
    agent: CodingAgent,
    /// Change this project's settings instead of the user's
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    file: String,
    changed: bool,
    /// What still keeps the gate from running.
    steps_left: Vec<String>,
    notes: Vec<&'static str>,
}

pub(super) fn install(Args { target, native_ask }: &Args, environment: &Environment) -> Outcome {
    let agent = target.agent.definition();
    if *native_ask && !agent.hook().is_some_and(|hook| hook.has_optional_prompt()) {
        bail!("--native-ask is not for {}, which has no optional prompt", agent.word());
    }
    let project = target.project(environment)?;
    let project = project.as_deref();
    let Change { file, is_changed: changed, mut notes } =
        agent.install(Setup { environment, project, native_ask: *native_ask })?;
    if changed {
        notes.insert(0, "It takes effect in sessions that start from now on.");
    }
    if project.is_some() {
        notes
            .push("Everyone who uses this file needs askgate on PATH, or their calls are blocked.");
    }
    let steps_left = agent.diagnose(environment, project.unwrap_or(environment.cwd())).problems;
    let summary = if changed { "Installed askgate in" } else { "askgate is already installed in" };
    target.show(environment, summary, &Report { file, changed, steps_left, notes })
}

pub(super) fn uninstall(target: &Target, environment: &Environment) -> Outcome {
    let project = target.project(environment)?;
    let setup = Setup { environment, project: project.as_deref(), native_ask: false };
    let Change { file, is_changed: changed, notes } = target.agent.definition().uninstall(setup)?;
    let summary = if changed { "Removed askgate from" } else { "askgate is not installed in" };
    target.show(environment, summary, &Report { file, changed, steps_left: Vec::new(), notes })
}

impl Target {
    fn project(&self, environment: &Environment) -> io::Result<Option<String>> {
        self.project.as_deref().map(|path| environment.existing_folder(path)).transpose()
    }

    fn show(&self, environment: &Environment, summary: &str, report: &Report) -> Outcome {
        let mut out = io::stdout().lock();
        if self.json.wanted {
            render::json_line(&mut out, report)?;
            return Ok(ExitCode::SUCCESS);
        }
        let step_left = Style::of(&out, environment).paint(Tone::Caution, "Step left:");
        writeln!(out, "{summary} {}", escape_controls(&report.file))?;
        report.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
        report
            .steps_left
            .iter()
            .try_for_each(|step| writeln!(out, "{step_left} {}", escape_controls(step)))?;
        Ok(ExitCode::SUCCESS)
    }
}
