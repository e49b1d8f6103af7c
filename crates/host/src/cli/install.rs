//! `askgate install` and `askgate uninstall`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use askgate_core::escape_controls;
use serde::Serialize;

use super::exit::Outcome;
use super::options::{JsonOption, existing_folder};
use crate::install::pi::Package;
use crate::install::{self, hook_settings};
use crate::render;
use crate::render::style::{Style, Tone};
use crate::{CodingAgent, Environment, doctor};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    target: Target,
    /// For gemini: leave asks to its own prompt, not to `askgate watch`. A headless Gemini then
    /// hangs on them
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
    if *native_ask && target.agent != CodingAgent::Gemini {
        bail!("--native-ask is for gemini only");
    }
    let project = target.project(environment)?;
    let (file, changed) = match target.agent.as_hook() {
        Some(agent) => {
            let file = hook_settings::file(agent, environment, project.as_deref());
            (file.clone(), install::add_hooks(agent, environment, &file, *native_ask)?)
        }
        None => {
            let package = target.pi_package(environment)?;
            (package.settings.clone(), package.install()?)
        }
    };
    let diagnosis = doctor::diagnose(
        target.agent,
        environment,
        project.as_deref().unwrap_or(environment.cwd()),
    );
    let mut notes =
        Vec::from_iter(changed.then_some("It takes effect in sessions that start from now on."));
    notes.extend(match target.agent {
        CodingAgent::Pi => None,
        CodingAgent::Claude => Some(
            "With `claude -p`, asks go to `askgate watch`, and are denied when it is not running.",
        ),
        CodingAgent::Gemini if *native_ask => {
            Some("Gemini now prompts by itself. With `gemini -p`, an ask will hang.")
        }
        _ => Some(
            "Asks go to `askgate watch`: keep it running in another terminal, or they are denied.",
        ),
    });
    if project.is_some() {
        notes
            .push("Everyone who uses this file needs askgate on PATH, or their calls are blocked.");
    }
    let steps_left = diagnosis.problems;
    let summary = if changed { "Installed askgate in" } else { "askgate is already installed in" };
    target.show(environment, summary, &Report { file, changed, steps_left, notes })
}

pub(super) fn uninstall(target: &Target, environment: &Environment) -> Outcome {
    let project = target.project(environment)?;
    let (file, changed) = match target.agent.as_hook() {
        Some(agent) => {
            let file = hook_settings::file(agent, environment, project.as_deref());
            (file.clone(), install::remove_hooks(agent, environment, &file)?)
        }
        None => {
            let package = target.pi_package(environment)?;
            (package.settings.clone(), package.uninstall()?)
        }
    };
    let moves_hooks = changed && target.agent == CodingAgent::Codex;
    let mut notes = Vec::from_iter(
        moves_hooks.then_some("Codex will ask you to review again any hook that came after it."),
    );
    if target.agent == CodingAgent::Pi
        && !doctor::pi::original_removals(environment, environment.cwd()).is_empty()
    {
        notes.push("pi-permission-system is still installed, and now gates Pi alone. It knows nothing of askgate's own policy files.");
    }
    let summary = if changed { "Removed askgate from" } else { "askgate is not installed in" };
    target.show(environment, summary, &Report { file, changed, steps_left: Vec::new(), notes })
}

impl Target {
    fn project(&self, environment: &Environment) -> anyhow::Result<Option<String>> {
        self.project.as_deref().map(|path| existing_folder(environment, path)).transpose()
    }

    fn pi_package<'a>(&self, environment: &'a Environment) -> anyhow::Result<Package<'a>> {
        if self.project.is_some() {
            bail!(
                "--project is not for pi, which skips a project's packages until it trusts the project"
            );
        }
        Ok(Package::of(environment))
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
