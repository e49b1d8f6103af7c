//! Where OpenCode keeps its files.

use askgate_core::{Workspace, normalize_path};

use super::plugins::{DIALOG, GATE};
use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

/// Credentials, transcripts and logs.
const PRIVATE: &[&str] =
    &["auth.json", "log", "mcp-auth.json", "opencode.db", "opencode.db-wal", "storage"];
/// Any of these can load a plugin that takes askgate's place.
const SETTINGS: &[&str] = &["opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"];

fn own_dir(environment: &Environment, variable: &str, default: &str) -> String {
    let base = environment.absolute(variable).unwrap_or_else(|| environment.in_home(default));
    normalize_path(&base, "opencode")
}

/// The folder with the plugins of `project`, or else the user's.
pub(super) fn settings_dir(environment: &Environment, project: Option<&str>) -> String {
    match project {
        Some(project) => normalize_path(project, ".opencode"),
        None => own_dir(environment, "XDG_CONFIG_HOME", ".config"),
    }
}

pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let folders = [None, Some(project)].map(|it| settings_dir(environment, it));
    let own = folders.iter().flat_map(|folder| each_in(folder, &[GATE.name, DIALOG.name]));
    let places = folders.iter().map(String::as_str).chain([project]);
    own.chain(places.flat_map(|folder| each_in(folder, SETTINGS))).collect()
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let data = own_dir(environment, "XDG_DATA_HOME", ".local/share");
    let skills = Vec::from_iter(each_in(&settings_dir(environment, None), &["skill", "skills"]));
    workspace.private.extend(each_in(&data, PRIVATE));
    workspace.free_reads.push(normalize_path(&data, "tool-output"));
    workspace.free_reads.extend(skills.clone());
    workspace.notes.push(normalize_path(&data, "plans"));
    workspace.skill_roots.extend(skills);
    let shared = [".agents/skills", ".claude/skills"];
    workspace.skill_roots.extend(each_in(environment.home(), &shared));
    workspace.skill_roots.extend(each_in(&workspace.project, &shared));
    workspace
        .skill_roots
        .extend(each_in(&workspace.project, &[".opencode/skill", ".opencode/skills"]));
}
