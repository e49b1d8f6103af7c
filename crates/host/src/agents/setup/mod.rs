//! What installing, uninstalling and `doctor` have in common for every agent.

pub(crate) mod settings_file;

use anyhow::Context;
use askgate_adapters_fs::DiskProbe;
use askgate_core::{PathProbe, normalize_path};

use super::agent::Agent;
use crate::compose::environment::Environment;

/// Where and how askgate is to be loaded into an agent.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub environment: &'a Environment,
    /// The project whose settings change, if they are not the user's.
    pub project: Option<&'a str>,
    /// Whether asks are left to the agent's optional prompt.
    pub native_ask: bool,
    /// Whether a deferred ask is left to the agent's own permissions.
    pub defers: bool,
    /// Whether askgate's sandbox takes the place of the agent's own, where that is optional.
    pub sandbox: bool,
}

impl Setup<'_> {
    /// The options of the hook that judges a call, each after a space.
    pub(crate) fn hook_options(self) -> String {
        let options = [
            (self.native_ask, " --native-ask"),
            (self.defers, " --defer"),
            (self.sandbox, " --sandbox"),
        ];
        options.iter().filter(|(is_on, _)| *is_on).map(|(_, option)| *option).collect()
    }
}

/// What became of an agent's settings.
pub(crate) struct Change {
    pub file: String,
    pub is_changed: bool,
    /// What its user should know.
    pub notes: Vec<&'static str>,
}

/// What was found in one agent's settings. Each agent has states in which it skips askgate without
/// a word.
#[derive(Default)]
pub(crate) struct Diagnosis {
    /// What keeps the gate from running, or from failing closed. Each says how to mend it.
    pub problems: Vec<String>,
    /// What could get round a gate that runs, and may well be harmless.
    pub notes: Vec<String>,
}

impl Change {
    #[must_use]
    pub(crate) fn noting(mut self, note: &'static str) -> Self {
        self.notes.push(note);
        self
    }
}

/// The path by which an agent is to run askgate. A link to it on `PATH` outlasts an upgrade, so
/// that comes first.
pub(crate) fn program(environment: &Environment) -> anyhow::Result<String> {
    let running = environment.executable().context("askgate cannot find its own path")?;
    let on_path = environment
        .find_program("askgate")
        .filter(|path| path.canonicalize().is_ok_and(|real| real == *running));
    Ok(on_path.as_deref().and_then(|path| path.to_str()).unwrap_or(running).to_owned())
}

/// Whether `agent` seems to be in use.
pub(crate) fn is_present(agent: &dyn Agent, environment: &Environment, project: &str) -> bool {
    agent.has_settings(environment, project) || environment.find_program(agent.word()).is_some()
}

/// The files in the folder `name` of `parent` that have this `ending`, in order.
pub(crate) fn files_ending(parent: &str, name: &str, ending: &str) -> Vec<String> {
    let folder = normalize_path(parent, name);
    let mut names = DiskProbe.list(&folder);
    names.retain(|name| name.ends_with(ending));
    names.sort();
    names.iter().map(|name| normalize_path(&folder, name)).collect()
}
