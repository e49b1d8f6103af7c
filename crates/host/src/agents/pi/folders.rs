//! Where Pi keeps its files.

use std::path::{Path, PathBuf};

use askgate_core::{Workspace, normalize_path};

use crate::compose::environment::Environment;
use crate::compose::workspace::each_in;

/// Where `askgate install pi` puts the extension, in the agent dir.
pub(super) const EXTENSION_FOLDER: &str = "askgate";

/// Where `pi install npm:askgate` puts it.
const NPM_FOLDER: &str = "npm/node_modules/askgate";

/// Credentials, transcripts and logs.
const PRIVATE: &[&str] = &[
    "auth.json",
    "oauth.json",
    "oauth.json.migrated",
    "models.json",
    "mcp.json",
    "mcp-auth.json",
    "sessions",
    "subagent-sessions",
    "logs",
    "pi-debug.log",
    "mcp.log",
    "extensions/pi-permission-system/logs",
];

pub(super) fn loading_settings(environment: &Environment, project: &str) -> Vec<String> {
    let agent_dir = environment.agent_dir();
    each_in(&agent_dir, &["settings.json", EXTENSION_FOLDER, NPM_FOLDER])
        .chain(each_in(project, &[".pi/settings.json"]))
        .collect()
}

pub(super) fn add_own(environment: &Environment, workspace: &mut Workspace) {
    let agent_dir = environment.agent_dir();
    workspace.private.extend(each_in(&agent_dir, PRIVATE));
    workspace
        .skill_roots
        .extend([normalize_path(&agent_dir, "skills"), environment.in_home(".agents/skills")]);
    workspace.skill_roots.extend(each_in(&workspace.project, &[".pi/skills", ".agents/skills"]));
    workspace.free_reads.push(agent_dir);
    workspace.free_reads.extend(environment.folder("PI_PACKAGE_DIR"));
    workspace
        .free_reads
        .extend(package_folders(environment).filter_map(|path| path.to_str().map(str::to_owned)));
}

/// The `node_modules` that Pi is installed in, and the global one. They are worked out as npm
/// would, since asking it takes longer than thousands of verdicts.
fn package_folders(environment: &Environment) -> impl Iterator<Item = PathBuf> {
    let installed = |program| environment.find_program(program)?.canonicalize().ok();
    let around_pi = installed("pi").and_then(|pi| {
        pi.ancestors().filter(|folder| folder.ends_with("node_modules")).last().map(Path::to_owned)
    });
    let configured =
        environment.folder("NPM_CONFIG_PREFIX").or_else(|| environment.folder("npm_config_prefix"));
    let prefix = configured
        .map(PathBuf::from)
        .or_else(|| Some(installed("node")?.parent()?.parent()?.to_owned()));
    around_pi.into_iter().chain(prefix.map(|prefix| prefix.join("lib/node_modules")))
}
