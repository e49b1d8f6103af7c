//! Pi. It loads askgate as an extension, which talks to `askgate serve`.

mod doctor;
mod folders;
mod package;
mod respelling;
mod tools;

use std::path::Path;

use anyhow::ensure;
use askgate_adapters_fs::DiskProbe;
use askgate_core::Workspace;
use askgate_core::{PathProbe, Shell};
use package::Package;

use super::agent::{Agent, HookProtocol};
use super::setup::{Change, Diagnosis, Setup};
use super::stand_in::StandIn;
use super::tools::fields::Fields;
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

pub(super) struct Pi;

impl Agent for Pi {
    fn word(&self) -> &'static str {
        "pi"
    }

    fn name(&self) -> &'static str {
        "Pi"
    }

    fn loading_settings(&self, environment: &Environment, project: &str) -> Vec<String> {
        folders::loading_settings(environment, project)
    }

    fn add_own_folders(&self, environment: &Environment, workspace: &mut Workspace) {
        folders::add_own(environment, workspace);
    }

    /// Bash, unless its setting `shellPath` names another.
    fn shell(&self, environment: &Environment, project: &str) -> Shell {
        shell_path(environment, project).map_or(Shell::Bash, |path| Shell::at(&path))
    }

    fn keeps_logs_in_agent_dir(&self) -> bool {
        true
    }

    fn operations(
        &self,
        tool: &str,
        input: &Fields<'_>,
        _: &Fields<'_>,
        site: Site<'_>,
    ) -> Operations {
        tools::operations(tool, input, site)
    }

    fn main_field(&self, tool: &str) -> Option<&'static str> {
        tools::main_field(tool)
    }

    fn hook(&self) -> Option<&dyn HookProtocol> {
        None
    }

    fn stand_in(&self) -> Option<&dyn StandIn> {
        None
    }

    fn obstacle_to_confining(&self, environment: &Environment, project: &str) -> Option<String> {
        let shell = shell_path(environment, project)?;
        let is_known = ["bash", "zsh"].iter().any(|name| shell.ends_with(name));
        (!is_known).then(|| format!("its \"shellPath\" is {shell}, and not bash or zsh"))
    }

    fn can_replace_output(&self) -> bool {
        true
    }

    fn has_settings(&self, environment: &Environment, _: &str) -> bool {
        // The folder alone is no sign, since a policy may be all that is in it.
        Path::new(&environment.agent_dir()).join("settings.json").exists()
    }

    fn rule_files(&self, _: &Environment) -> Vec<String> {
        Vec::new()
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let package = package(setup)?;
        Ok(Change { is_changed: package.install()?, file: package.settings, notes: Vec::new() })
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let (package, environment) = (package(setup)?, setup.environment);
        let change =
            Change { is_changed: package.uninstall()?, file: package.settings, notes: Vec::new() };
        if doctor::original_removals(environment, environment.cwd()).is_empty() {
            return Ok(change);
        }
        Ok(change.noting(
            "pi-permission-system is still installed, and now gates Pi alone. It knows nothing of \
             askgate's own policy files.",
        ))
    }

    fn diagnose(&self, environment: &Environment, project: &str) -> Diagnosis {
        Diagnosis { problems: doctor::problems(environment, project), notes: Vec::new() }
    }
}

fn shell_path(environment: &Environment, project: &str) -> Option<String> {
    let named_in = |file: String| {
        let text = DiskProbe.text(&file, 1 << 20)?;
        let settings: serde_json::Value = serde_json::from_str(&text).ok()?;
        Some(settings.get("shellPath")?.as_str()?.to_owned())
    };
    let files = [
        format!("{project}/.pi/settings.json"),
        format!("{}/settings.json", environment.agent_dir()),
    ];
    files.into_iter().find_map(named_in)
}

fn package(setup: Setup<'_>) -> anyhow::Result<Package<'_>> {
    ensure!(
        setup.project.is_none(),
        "--project is not for pi, which skips a project's packages until it trusts the project"
    );
    Ok(Package::of(setup.environment))
}
