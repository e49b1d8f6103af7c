//! What installing, uninstalling and `doctor` have in common for every agent.

pub(crate) mod settings_file;

use anyhow::Context;

use crate::compose::environment::Environment;

/// Where and how askgate is to be loaded into an agent.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub environment: &'a Environment,
    /// The project whose settings change, if they are not the user's.
    pub project: Option<&'a str>,
    /// Whether asks are left to the agent's optional prompt.
    pub native_ask: bool,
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
