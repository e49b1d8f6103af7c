//! Tells the engine which folders are special on this machine.

use askgate_core::{Workspace, normalize_path};

use crate::{CodingAgent, Environment};

/// Where `agent` runs when it is started in `project`.
pub(crate) fn describe(environment: &Environment, agent: CodingAgent, project: &str) -> Workspace {
    let mut workspace = Workspace::new(project, environment.home());
    workspace.ignores_case = cfg!(target_os = "macos");
    workspace.protected = own_files(environment, project);
    // Any agent could switch the gate off in another, and then start that one.
    workspace.protected.extend(CodingAgent::ALL.into_iter().flat_map(|any| any.loading_settings(environment, project)));
    agent.add_own_folders(environment, &mut workspace);
    workspace.private.push(environment.state_dir());
    workspace
}

/// `names`, each taken from `folder`.
pub(crate) fn each_in<'a>(folder: &'a str, names: &'a [&str]) -> impl Iterator<Item = String> {
    names.iter().map(|name| normalize_path(folder, name))
}

fn own_files(environment: &Environment, project: &str) -> Vec<String> {
    let agent_dir = environment.agent_dir();
    let policy_folders = [
        environment.config_dir(),
        environment.managed_dir().to_owned(),
        normalize_path(&agent_dir, "extensions/pi-permission-system"),
        normalize_path(project, ".pi/extensions/pi-permission-system"),
        normalize_path(project, ".askgate"),
    ];
    // The file is named beside its folder because it is often a link into a repository of dotfiles.
    let mut files: Vec<_> = policy_folders.iter().map(|folder| normalize_path(folder, "config.json")).collect();
    files.extend(policy_folders);
    files.extend(each_in(&agent_dir, &["agents", "sessions/permission-forwarding"]));
    files.extend([normalize_path(project, ".pi/agents"), environment.state_dir()]);
    files.extend(environment.executable().map(str::to_owned));
    files
}
