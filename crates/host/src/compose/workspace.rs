//! Tells the engine which folders are special on this machine.

use std::sync::Arc;

use askgate_adapters_fs::DiskProbe;
use askgate_config_store::ConfigPaths;
use askgate_core::{Repository, Workspace, normalize_path};

use crate::{CodingAgent, Environment};

/// Where `agent` runs when it is started in `project`.
pub(crate) fn describe(environment: &Environment, agent: CodingAgent, project: &str) -> Workspace {
    let mut workspace = Workspace::new(project, environment.home());
    workspace.ignores_case = cfg!(target_os = "macos");
    workspace.repository = Repository::find(Arc::new(DiskProbe), &workspace);
    workspace.protected = own_files(environment, &workspace);
    // An agent that starts in a sub-folder reads the settings at the repository's root too.
    let root =
        workspace.repository.as_ref().filter(|it| it.root != it.start).map(|it| it.root.clone());
    // Any agent could switch the gate off in another, and then start that one.
    for folder in [project].into_iter().chain(root.as_deref()) {
        for any in CodingAgent::ALL {
            workspace.protected.extend(any.loading_settings(environment, folder));
        }
    }
    agent.add_own_folders(environment, &mut workspace);
    workspace.private.push(environment.state_dir());
    workspace
}

/// Where the policy files of `workspace` are.
pub(crate) fn config_paths(environment: &Environment, workspace: &Workspace) -> ConfigPaths {
    let project = &workspace.project;
    let mut paths = ConfigPaths::new(environment.agent_dir(), environment.config_dir(), project);
    paths.repository.clone_from(&workspace.repository);
    paths.managed = normalize_path(environment.managed_dir(), "config.json");
    paths
}

/// `names`, each taken from `folder`.
pub(crate) fn each_in<'a>(folder: &'a str, names: &'a [&str]) -> impl Iterator<Item = String> {
    names.iter().map(|name| normalize_path(folder, name))
}

fn own_files(environment: &Environment, workspace: &Workspace) -> Vec<String> {
    let mut files = config_paths(environment, workspace).protected();
    files.extend([
        normalize_path(&environment.agent_dir(), "sessions/permission-forwarding"),
        environment.state_dir(),
    ]);
    files.extend(environment.executable().map(str::to_owned));
    files
}
