//! Loads askgate into the agents' settings, and takes it out again.

pub(crate) mod hook_settings;
pub(crate) mod pi;
pub(crate) mod settings_file;

use anyhow::Context;

use crate::Environment;
use crate::transports::hook::HookAgent;

/// Adds askgate's hooks to `file`, and says whether it changed.
pub(crate) fn add_hooks(
    agent: HookAgent,
    environment: &Environment,
    file: &str,
    native_ask: bool,
) -> anyhow::Result<bool> {
    let is_shared = file != hook_settings::file(agent, environment, None);
    settings_file::edit(file, |root| {
        hook_settings::add(root, agent, environment, is_shared, native_ask)
    })
}

/// Takes askgate's hooks out of `file`, and says whether it changed.
pub(crate) fn remove_hooks(
    agent: HookAgent,
    environment: &Environment,
    file: &str,
) -> anyhow::Result<bool> {
    settings_file::edit(file, |root| {
        hook_settings::remove(root, agent, environment.executable());
        Ok(())
    })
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
