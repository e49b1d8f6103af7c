//! Where Copilot CLI keeps its files.

use askgate_core::{Workspace, normalize_path};

use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

pub(super) const HOOKS_FILE: &str = "askgate.json";
pub(super) const MCP_FILE: &str = "mcp-config.json";
pub(super) const MANAGED_DIR: &str = "/etc/github-copilot";

/// Credentials, transcripts and logs.
const PRIVATE: &[&str] = &[
    "command-history-state.json",
    "config.json",
    "logs",
    MCP_FILE,
    "mcp-oauth-config",
    "session-state",
    "session-store.db",
    "session-store.db-wal",
];

pub(super) fn user_dir(environment: &Environment) -> String {
    environment.folder("COPILOT_HOME").unwrap_or_else(|| environment.in_home(".copilot"))
}

/// askgate's file in `project`, or else the user's.
pub(super) fn hooks_file(environment: &Environment, project: Option<&str>) -> String {
    match project {
        Some(project) => format!("{project}/.github/hooks/{HOOKS_FILE}"),
        None => format!("{}/hooks/{HOOKS_FILE}", user_dir(environment)),
    }
}

/// Each of these can switch every hook off.
pub(super) fn settings_files(environment: &Environment, project: &str) -> Vec<String> {
    let (own, names) = (user_dir(environment), ["settings.json", "settings.local.json"]);
    let shared = [".claude", ".github/copilot"].map(|it| normalize_path(project, it));
    let in_project = shared.iter().flat_map(|folder| each_in(folder, &names));
    each_in(&own, &["config.json", "settings.json"]).chain(in_project).collect()
}

pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let mut files = settings_files(environment, project);
    files.extend([None, Some(project)].map(|it| hooks_file(environment, it)));
    files.push(MANAGED_DIR.to_owned());
    files
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let own = user_dir(environment);
    workspace.private.extend(each_in(&own, PRIVATE));
    workspace.notes.extend(each_in(&own, &["session-state/*/plan.md", "session-state/*/files"]));
    let skills = [normalize_path(&own, "skills"), environment.in_home(".agents/skills")];
    workspace.skill_roots.extend(skills);
    let in_project = [".github/skills", ".agents/skills", ".claude/skills"];
    workspace.skill_roots.extend(each_in(&workspace.project, &in_project));
    workspace.free_reads.push(own);
}
