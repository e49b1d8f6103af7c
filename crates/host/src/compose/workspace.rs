//! Tells the engine which folders are special on this machine.

use std::sync::Arc;

use askgate_adapters_fs::DiskProbe;
use askgate_config_store::ConfigPaths;
use askgate_core::{MOVABLE_CACHES, Repository, Workspace, is_within, normalize_path};

use super::environment::Environment;

/// The variables that move a toolchain or a package cache, each with the parts of that folder
/// which hold no login.
const TOOLCHAIN_VARIABLES: [(&str, &[&str]); 12] = [
    ("CARGO_HOME", &["bin", "git", "registry"]),
    ("RUSTUP_HOME", &["."]),
    ("GOROOT", &["."]),
    ("GOPATH", &["bin", "pkg"]),
    ("GOMODCACHE", &["."]),
    ("JAVA_HOME", &["."]),
    ("GRADLE_USER_HOME", &["caches", "wrapper"]),
    ("NVM_DIR", &["."]),
    ("PNPM_HOME", &["."]),
    ("PYENV_ROOT", &["."]),
    ("VIRTUAL_ENV", &["."]),
    ("CONDA_PREFIX", &["."]),
];

/// What holds in `project` for every agent.
pub(crate) fn describe(environment: &Environment, project: &str) -> Workspace {
    let mut workspace = Workspace::new(project, environment.home());
    // A name says how the disk around it compares, so `.git` speaks for a project that is a mount.
    let samples = [project, &normalize_path(project, ".git"), environment.home()];
    workspace.ignores_case = samples.iter().any(|path| DiskProbe.ignores_case_at(path));
    // A `TMPDIR` that holds the home folder would make all of that temporary.
    workspace.temporary = environment
        .absolute("TMPDIR")
        .filter(|it| !is_within(it, environment.home()) || it == "/tmp");
    workspace.repository = Repository::find(Arc::new(DiskProbe), &workspace);
    workspace.protected = own_files(environment, &workspace);
    workspace.search_path = environment.search_path().map(|it| normalize_path("/", it)).collect();
    workspace.sealed.push(environment.undo_dir());
    workspace.private.push(environment.state_dir());
    for (variable, parts) in TOOLCHAIN_VARIABLES {
        if let Some(folder) = environment.absolute(variable) {
            workspace.toolchains.extend(each_in(&folder, parts));
        }
    }
    workspace
}

/// Adds what only a running command needs.
pub(crate) fn add_tool_folders(environment: &Environment, workspace: &mut Workspace) {
    for (variable, _, parts) in MOVABLE_CACHES {
        if let Some(folder) = environment.absolute(variable) {
            workspace.caches.extend(each_in(&folder, parts));
        }
    }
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
