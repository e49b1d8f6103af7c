//! Tells the engine which folders are special on this machine.

use askgate_config_store::ConfigPaths;
use askgate_core::{Workspace, normalize_path};

use crate::{CodingAgent, Environment};

/// Where `agent` runs when it is started in `project`.
pub(crate) fn describe(environment: &Environment, agent: CodingAgent, project: &str) -> Workspace {
    let mut workspace = Workspace::new(project, environment.home());
    workspace.ignores_case = cfg!(target_os = "macos");
    workspace.protected = own_files(environment, project);
    // Any agent could switch the gate off in another, and then start that one.
    workspace.protected.extend(
        CodingAgent::ALL.into_iter().flat_map(|any| any.loading_settings(environment, project)),
    );
    agent.add_own_folders(environment, &mut workspace);
    workspace.private.push(environment.state_dir());
    workspace
}

/// Where the policy files of `project` are.
pub(crate) fn config_paths(environment: &Environment, project: &str) -> ConfigPaths {
    let mut paths = ConfigPaths::new(environment.agent_dir(), environment.config_dir(), project);
    paths.managed = normalize_path(environment.managed_dir(), "config.json");
    paths
}

/// `names`, each taken from `folder`.
pub(crate) fn each_in<'a>(folder: &'a str, names: &'a [&str]) -> impl Iterator<Item = String> {
    names.iter().map(|name| normalize_path(folder, name))
}

fn own_files(environment: &Environment, project: &str) -> Vec<String> {
    let mut files = config_paths(environment, project).protected();
    files.extend([
        normalize_path(&environment.agent_dir(), "sessions/permission-forwarding"),
        environment.state_dir(),
    ]);
    files.extend(environment.executable().map(str::to_owned));
    files
}
