//! Where Qwen Code keeps its files.

use std::path::Path;

use askgate_core::{Workspace, normalize_path};

use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/QwenCode"
} else {
    "/etc/qwen-code"
};

/// Credentials, transcripts and logs. Its settings can hold the model's key.
const PRIVATE: &[&str] = &[
    ".env",
    "debug",
    "mcp-oauth-tokens-v2.json",
    "mcp-oauth-tokens.json",
    "oauth_creds.json",
    "projects",
    "settings.json",
];

pub(super) fn user_dir(environment: &Environment) -> String {
    environment.folder("QWEN_HOME").unwrap_or_else(|| environment.in_home(".qwen"))
}

pub(super) fn managed_settings(environment: &Environment) -> String {
    let default = || normalize_path(MANAGED_DIR, "settings.json");
    environment.folder("QWEN_CODE_SYSTEM_SETTINGS_PATH").unwrap_or_else(default)
}

pub(super) fn system_defaults(environment: &Environment) -> String {
    let default = || normalize_path(&managed_settings(environment), "../system-defaults.json");
    environment.folder("QWEN_CODE_SYSTEM_DEFAULTS_PATH").unwrap_or_else(default)
}

/// The file that holds the hooks of `project`, or else the user's.
pub(super) fn settings_file(environment: &Environment, project: Option<&str>) -> String {
    match project {
        Some(project) => normalize_path(project, ".qwen/settings.json"),
        None => normalize_path(&user_dir(environment), "settings.json"),
    }
}

/// A `.env` counts, since its variables can switch hooks off.
pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let folders = [user_dir(environment), normalize_path(project, ".qwen")];
    let files = folders.iter().flat_map(|folder| each_in(folder, &["settings.json", ".env"]));
    files.chain([managed_settings(environment), system_defaults(environment)]).collect()
}

/// The files whose variables it may take on, if it is started in `project`.
pub(super) fn variable_files(environment: &Environment, project: &str) -> Vec<String> {
    let above = Path::new(project).ancestors().filter_map(Path::to_str).chain([environment.home()]);
    let mut files = Vec::from_iter(above.flat_map(|it| each_in(it, &[".env", ".qwen/.env"])));
    files.push(normalize_path(&user_dir(environment), ".env"));
    files.sort();
    files.dedup();
    files
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    // In any other agent, making a project's `.env` is everyday work.
    workspace.protected.extend(variable_files(environment, &workspace.project));
    let own = user_dir(environment);
    workspace.private.extend(each_in(&own, PRIVATE));
    workspace.notes.extend(each_in(&own, &["memories", "plans", "projects/*/memory"]));
    let skills = [normalize_path(&own, "skills"), environment.in_home(".agents/skills")];
    workspace.skill_roots.extend(skills);
    workspace.skill_roots.extend(each_in(&workspace.project, &[".qwen/skills", ".agents/skills"]));
    workspace.free_reads.push(own);
}
