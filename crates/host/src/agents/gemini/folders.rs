//! Where Gemini CLI keeps its files.

use askgate_core::{Workspace, normalize_path};

use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli"
} else {
    "/etc/gemini-cli"
};

/// Credentials, transcripts and logs.
const PRIVATE: &[&str] = &[
    ".env",
    "a2a-oauth-tokens.json",
    "gemini-credentials.json",
    "google_accounts.json",
    "history",
    "mcp-oauth-tokens.json",
    "oauth_creds.json",
    "tmp",
];

pub(super) fn user_dir(environment: &Environment) -> String {
    normalize_path(
        environment.folder("GEMINI_CLI_HOME").as_deref().unwrap_or(environment.home()),
        ".gemini",
    )
}

pub(super) fn managed_settings(environment: &Environment) -> String {
    environment
        .folder("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| normalize_path(MANAGED_DIR, "settings.json"))
}

pub(super) fn system_defaults(environment: &Environment) -> String {
    let default = || normalize_path(&managed_settings(environment), "../system-defaults.json");
    environment.folder("GEMINI_CLI_SYSTEM_DEFAULTS_PATH").unwrap_or_else(default)
}

/// The list of the folders in which it runs hooks.
pub(super) fn trusted_folders(environment: &Environment) -> String {
    let default = || normalize_path(&user_dir(environment), "trustedFolders.json");
    environment.folder("GEMINI_CLI_TRUSTED_FOLDERS_PATH").unwrap_or_else(default)
}

/// The file that holds the hooks of `project`, or else the user's.
pub(super) fn settings_file(environment: &Environment, project: Option<&str>) -> String {
    match project {
        Some(project) => normalize_path(project, ".gemini/settings.json"),
        None => normalize_path(&user_dir(environment), "settings.json"),
    }
}

pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    vec![
        normalize_path(&user_dir(environment), "settings.json"),
        normalize_path(project, ".gemini/settings.json"),
        // The variables that these give the hook say where the policy is.
        normalize_path(&user_dir(environment), ".env"),
        normalize_path(project, ".gemini/.env"),
        trusted_folders(environment),
        managed_settings(environment),
        system_defaults(environment),
        MANAGED_DIR.to_owned(),
    ]
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let own = user_dir(environment);
    workspace.private.extend(each_in(&own, PRIVATE));
    workspace.free_reads.push(own.clone());
    workspace.notes.extend(each_in(&own, &["tmp/*/memory", "tmp/*/plans", "tmp/*/*/plans"]));
    workspace
        .skill_roots
        .extend([normalize_path(&own, "skills"), environment.in_home(".agents/skills")]);
    workspace
        .skill_roots
        .extend(each_in(&workspace.project, &[".gemini/skills", ".agents/skills"]));
}

/// What Gemini CLI keeps beside its `chats` for the model to read back: output too long to show,
/// and plans.
pub(super) fn read_back(transcript: &str, session: &str) -> Vec<String> {
    each_in(
        transcript,
        &["../../tool-outputs", "../../memory", "../../plans", &format!("../../{session}/plans")],
    )
    .collect()
}
