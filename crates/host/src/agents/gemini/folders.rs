//! Where Gemini CLI keeps its files.

use askgate_core::{Workspace, normalize_path};

use crate::Environment;
use crate::workspace::each_in;

pub(crate) const MANAGED_DIR: &str =
    if cfg!(target_os = "macos") { "/Library/Application Support/GeminiCli" } else { "/etc/gemini-cli" };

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

pub(crate) fn user_dir(environment: &Environment) -> String {
    normalize_path(environment.folder("GEMINI_CLI_HOME").as_deref().unwrap_or(environment.home()), ".gemini")
}

pub(crate) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let mut files: Vec<_> = each_in(&user_dir(environment), &["settings.json", "trustedFolders.json"]).collect();
    files.extend([normalize_path(project, ".gemini/settings.json"), MANAGED_DIR.to_owned()]);
    files
}

pub(crate) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let own = user_dir(environment);
    workspace.private.extend(each_in(&own, PRIVATE));
    workspace.free_reads.push(own.clone());
    workspace.skill_roots.extend([normalize_path(&own, "skills"), environment.in_home(".agents/skills")]);
    workspace.skill_roots.extend(each_in(&workspace.project, &[".gemini/skills", ".agents/skills"]));
}
