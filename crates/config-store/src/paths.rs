//! Where the policy files are.

use askgate_core::{LayerKind, normalize_path};
use serde::Serialize;

const PI_CONFIG: &str = "extensions/pi-permission-system/config.json";
/// How many levels an agent's name may have, as in `team/reviewer`.
const MAX_AGENT_DEPTH: usize = 3;

/// The folders that policy files are looked for in. Every path is absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConfigPaths {
    /// Pi's agent dir, usually `~/.pi/agent`.
    pub agent_dir: String,
    /// askgate's own folder, usually `~/.config/askgate`.
    pub config_dir: String,
    /// The folder that the agent was started in.
    pub project: String,
    /// The administrator's file.
    pub managed: String,
}

impl ConfigPaths {
    /// These folders, with the managed file at `/etc/askgate/config.json`.
    pub fn new(
        agent_dir: impl Into<String>,
        config_dir: impl Into<String>,
        project: impl Into<String>,
    ) -> Self {
        Self {
            agent_dir: agent_dir.into(),
            config_dir: config_dir.into(),
            project: project.into(),
            managed: "/etc/askgate/config.json".into(),
        }
    }

    /// The user's files, lowest first: the one under Pi, then askgate's own.
    pub fn user_files(&self) -> [String; 2] {
        [join(&self.agent_dir, PI_CONFIG), join(&self.config_dir, "config.json")]
    }

    /// The project's files, lowest first: the one under Pi, then askgate's own.
    pub fn project_files(&self) -> [String; 2] {
        [join(&join(&self.project, ".pi"), PI_CONFIG), join(&self.project, ".askgate/config.json")]
    }

    /// Every policy file, its folder, and the folders of agent files, whether or not they exist. A
    /// file is named beside its folder because it is often a link into a repository of dotfiles.
    pub fn protected(&self) -> Vec<String> {
        let files =
            self.user_files().into_iter().chain(self.project_files()).chain([self.managed.clone()]);
        let with_folders = files.flat_map(|file| [normalize_path(&file, ".."), file]);
        with_folders
            .chain(
                self.agent_folders()
                    .into_iter()
                    .flat_map(|(_, folder)| [join(&folder, "*"), folder]),
            )
            .collect()
    }

    pub(crate) fn agent_folders(&self) -> [(LayerKind, String); 2] {
        [
            (LayerKind::UserAgent, join(&self.agent_dir, "agents")),
            (LayerKind::ProjectAgent, join(&self.project, ".pi/agents")),
        ]
    }

    /// Each file of the old format, and the file that took its place.
    pub(crate) fn retired_files(&self) -> [(String, String); 2] {
        let ([user, _], [project, _]) = (self.user_files(), self.project_files());
        [
            (join(&self.agent_dir, "pi-permissions.jsonc"), user),
            (join(&self.project, ".pi/agent/pi-permissions.jsonc"), project),
        ]
    }

    /// The name that a project's file is pinned under.
    pub(crate) fn in_project<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.project).unwrap_or(path).trim_start_matches('/')
    }
}

/// A place where a policy was looked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ResolvedPath {
    /// The layer that it feeds.
    pub layer: LayerKind,
    /// A file, or a folder of agent files.
    pub path: String,
    /// Whether something is there.
    pub exists: bool,
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    [folder.trim_end_matches('/'), "/", name].concat()
}

/// The file of `agent` in `folder`. The name comes from outside, so one that could lead elsewhere
/// has no file.
pub(crate) fn agent_file(folder: &str, agent: &str) -> Option<String> {
    const LONGEST_FILE_NAME: usize = 255;
    let path = format!("{agent}.md");
    let parts: Vec<_> = path.split('/').collect();
    let is_plain =
        |part: &&str| (1..=LONGEST_FILE_NAME).contains(&part.len()) && !part.contains('\0');
    // That rules out `..`, and keeps a search of the folder out of `.git`.
    let has_hidden_folder = parts.iter().rev().skip(1).any(|part| part.starts_with('.'));
    (!agent.is_empty()
        && parts.len() <= MAX_AGENT_DEPTH
        && parts.iter().all(is_plain)
        && !has_hidden_folder)
        .then(|| join(folder, &path))
}
