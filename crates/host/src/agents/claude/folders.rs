//! Where Claude Code keeps its files.

use std::path::Path;

use askgate_core::{Workspace, normalize_path};

use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

pub(super) const MANAGED_DIR: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else {
    "/etc/claude-code"
};

/// Credentials, transcripts and logs.
const PRIVATE: &[&str] = &[
    ".claude.json",
    ".credentials.json",
    "backups",
    "debug",
    "file-history",
    "history.jsonl",
    "ide",
    "logs",
    "paste-cache",
    "projects",
    "session-env",
    "sessions",
    "shell-snapshots",
    "telemetry",
];

pub(super) fn user_dir(environment: &Environment) -> String {
    environment.folder("CLAUDE_CONFIG_DIR").unwrap_or_else(|| environment.in_home(".claude"))
}

/// The root of the checkout that holds `project`.
/// Claude Code reads the `settings.local.json` there from any folder below.
pub(super) fn checkout_roots(project: &str) -> Vec<String> {
    let root = Path::new(project).ancestors().find(|folder| folder.join(".git").exists());
    let Some(root) = root.and_then(Path::to_str) else { return Vec::new() };
    vec![root.to_owned()]
}

/// The file that holds the hooks of `project`, or else the user's.
pub(super) fn settings_file(environment: &Environment, project: Option<&str>) -> String {
    match project {
        Some(project) => normalize_path(project, ".claude/settings.json"),
        None => normalize_path(&user_dir(environment), "settings.json"),
    }
}

pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let folders = [user_dir(environment), normalize_path(project, ".claude")];
    let files = folders
        .iter()
        .flat_map(|folder| each_in(folder, &["settings.json", "settings.local.json"]));
    files.chain([MANAGED_DIR.to_owned()]).collect()
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let own = user_dir(environment);
    workspace.private.extend(each_in(&own, PRIVATE));
    workspace.free_reads.push(own.clone());
    workspace.notes.extend(each_in(&own, &["plans", "todos", "tasks", "projects/*/memory"]));
    workspace.skill_roots.extend([
        normalize_path(&own, "skills"),
        normalize_path(&workspace.project, ".claude/skills"),
    ]);
}

/// What Claude Code keeps beside a transcript for the model to read back: its memory, and output
/// too long to show.
pub(super) fn read_back(transcript: &str) -> Vec<String> {
    let results = normalize_path(transcript.trim_end_matches(".jsonl"), "tool-results");
    vec![normalize_path(transcript, "../memory"), results]
}
