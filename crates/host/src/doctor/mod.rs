//! Finds out whether the gate will really run in an agent. Each has states in which it skips a hook
//! without a word.

mod claude;
mod codex;
mod gemini;
mod hooks;
pub(crate) mod pi;

use std::path::Path;

use crate::hook::HookAgent;
use crate::install::hook_settings;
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

/// What keeps the gate from running in `agent`, or from failing closed, when it is started in
/// `project`. Each says how to mend it.
pub(crate) fn problems(
    agent: CodingAgent,
    environment: &Environment,
    project: &str,
) -> Vec<String> {
    match agent.as_hook() {
        Some(HookAgent::Claude) => claude::problems(environment, project),
        Some(HookAgent::Codex) => codex::problems(environment, project),
        Some(HookAgent::Gemini) => gemini::problems(environment, project),
        None => pi::problems(environment, project),
    }
}
