//! Finds out whether the gate will really run in an agent. Each has states in which it skips a hook
//! without a word.

pub(crate) mod claude;
mod codex;
mod gemini;
mod hooks;
pub(crate) mod pi;

use std::path::Path;

use crate::install::hook_settings;
use crate::transports::hook::HookAgent;
use crate::{CodingAgent, Environment};

/// Whether `agent` is on `PATH`, or has settings here.
pub(crate) fn is_found(agent: CodingAgent, environment: &Environment, project: &str) -> bool {
    let has_settings = match agent.as_hook() {
        Some(agent) => {
            let [user, project] =
                [None, Some(project)].map(|place| hook_settings::file(agent, environment, place));
            Path::new(&user).parent().is_some_and(Path::is_dir) || Path::new(&project).exists()
        }
        // The folder alone is no sign, since a policy may be all that is in it.
        None => Path::new(&environment.agent_dir()).join("settings.json").exists(),
    };
    has_settings || environment.find_program(agent.as_str()).is_some()
}

/// What was found in one agent's settings.
#[derive(Default)]
pub(crate) struct Diagnosis {
    /// What keeps the gate from running, or from failing closed. Each says how to mend it.
    pub problems: Vec<String>,
    /// What could get round a gate that runs, and may well be harmless.
    pub notes: Vec<String>,
}

/// Examines `agent` as if it were started in `project`.
pub(crate) fn diagnose(agent: CodingAgent, environment: &Environment, project: &str) -> Diagnosis {
    match agent.as_hook() {
        Some(HookAgent::Claude) => claude::diagnose(environment, project),
        Some(HookAgent::Codex) => codex::diagnose(environment, project),
        Some(HookAgent::Gemini) => gemini::diagnose(environment, project),
        None => Diagnosis { problems: pi::problems(environment, project), notes: Vec::new() },
    }
}
