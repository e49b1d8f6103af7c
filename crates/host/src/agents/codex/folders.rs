//! Where Codex CLI keeps its files.

use std::path::Path;

use askgate_core::{Workspace, normalize_path};

use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

pub(super) const MANAGED_DIR: &str = "/etc/codex";

/// Credentials, transcripts and logs.
const PRIVATE: &[&str] = &[
    ".credentials.json",
    ".env",
    "archived_sessions",
    "auth.json",
    "config.toml",
    "history.jsonl",
    "log",
    "secrets",
    "sessions",
    "shell_snapshots",
];

pub(super) fn user_dir(environment: &Environment) -> String {
    environment.folder("CODEX_HOME").unwrap_or_else(|| environment.in_home(".codex"))
}

/// The folders whose `.codex` is read: each from the root of the checkout down to `project`.
pub(super) fn project_folders(project: &str) -> Vec<&str> {
    let mut folders = Vec::new();
    for folder in Path::new(project).ancestors() {
        folders.extend(folder.to_str());
        if folder.join(".git").exists() {
            folders.reverse();
            return folders;
        }
    }
    vec![project]
}

/// The file that holds the hooks of `project`, or else the user's.
pub(super) fn hooks_file(environment: &Environment, project: Option<&str>) -> String {
    match project {
        Some(project) => normalize_path(project, ".codex/hooks.json"),
        None => normalize_path(&user_dir(environment), "hooks.json"),
    }
}

/// A `.env` counts, since the variables that it gives the hook say where the policy is.
pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let folders = [user_dir(environment), normalize_path(project, ".codex")];
    let files =
        folders.iter().flat_map(|folder| each_in(folder, &["hooks.json", "config.toml", ".env"]));
    files
        .chain([normalize_path(&user_dir(environment), "*.config.toml"), MANAGED_DIR.to_owned()])
        .collect()
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let own = user_dir(environment);
    workspace.private.extend(each_in(&own, PRIVATE));
    workspace.free_reads.push(own.clone());
    workspace.notes.push(normalize_path(&own, "memories"));
    workspace
        .skill_roots
        .extend([normalize_path(&own, "skills"), environment.in_home(".agents/skills")]);
    workspace.skill_roots.extend(each_in(&workspace.project, &[".codex/skills", ".agents/skills"]));
}
