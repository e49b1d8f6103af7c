//! Where the policy files are.

use askgate_core::{LayerKind, Repository, normalize_path};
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
    /// The repository around it. Project files are looked for from its root down to `project`.
    pub repository: Option<Repository>,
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
            repository: None,
            managed: "/etc/askgate/config.json".into(),
        }
    }

    /// The user's files, lowest first: the one under Pi, then askgate's own.
    pub fn user_files(&self) -> [String; 2] {
        [join(&self.agent_dir, PI_CONFIG), join(&self.config_dir, "config.json")]
    }

    /// The files of the folder that the agent was started in, lowest first: the one under Pi, then
    /// askgate's own.
    pub fn project_files(&self) -> [String; 2] {
        files_in(&self.project)
    }

    /// The files of every folder of the repository that is looked in, outermost first.
    pub fn repository_files(&self) -> Vec<String> {
        self.project_folders().iter().flat_map(|folder| files_in(&folder.path)).collect()
    }

    /// What trust belongs to: the repository, or else the project's folder.
    pub fn trust_owner(&self) -> &str {
        self.repository.as_ref().map_or(&self.project, |repository| &repository.main)
    }

    /// Every policy file, its folder, and the folders of agent files, whether or not they exist. A
    /// file is named beside its folder because it is often a link into a repository of dotfiles.
    pub fn protected(&self) -> Vec<String> {
        let mut protected = Vec::new();
        for file in
            [&self.user_files()[..], &self.repository_files(), std::slice::from_ref(&self.managed)]
                .concat()
        {
            protected.extend([normalize_path(&file, ".."), file]);
        }
        for (_, folder) in self.agent_folders() {
            protected.extend([join(&folder, "*"), folder]);
        }
        // Without its `.git`, the folders above the start would no longer be looked in.
        if let Some(repository) = self.repository.as_ref().filter(|it| it.outermost != it.start) {
            protected
                .extend([&repository.root, &repository.outermost].map(|it| join(it, ".git/HEAD")));
        }
        protected
    }

    pub(crate) fn user_agents(&self) -> String {
        join(&self.agent_dir, "agents")
    }

    pub(crate) fn agent_folders(&self) -> Vec<(LayerKind, String)> {
        let projects = self.project_folders().into_iter();
        let projects = projects.map(|folder| (LayerKind::ProjectAgent, folder.agents()));
        [(LayerKind::UserAgent, self.user_agents())].into_iter().chain(projects).collect()
    }

    /// Where project files are looked for, outermost first.
    pub(crate) fn project_folders(&self) -> Vec<ProjectFolder> {
        let Some(Repository { start, root, main, outermost, .. }) = &self.repository else {
            let (path, role) = (self.project.clone(), Role::Own);
            return vec![ProjectFolder { path, base: None, prefix: String::new(), role }];
        };
        let mut folders = Vec::new();
        for base in from_top_down(outermost, start) {
            let mut add = |path: &str, prefix: &str, role| {
                let (path, prefix) = (path.to_owned(), prefix.to_owned());
                folders.push(ProjectFolder { path, base: Some(base.to_owned()), prefix, role });
            };
            let Some(inside) = base.strip_prefix(root.as_str()) else {
                // A worktree may lie inside its main checkout, which is then read in that role.
                if base != main {
                    add(base, "", Role::Enclosing);
                }
                continue;
            };
            let prefix = format!("{inside}/");
            let prefix = prefix.trim_start_matches('/');
            if main != root {
                add(&format!("{main}{inside}"), prefix, Role::MainCheckout);
            }
            add(if base == start { &self.project } else { base }, prefix, Role::Own);
        }
        folders
    }

    /// Each file that looks like a policy and is not read, and the file that is read in its place.
    pub(crate) fn unread_files(&self) -> Vec<(String, String)> {
        let ([user, _], [project, _]) = (self.user_files(), self.project_files());
        let old_format = [
            (join(&self.agent_dir, "pi-permissions.jsonc"), user),
            (join(&self.project, ".pi/agent/pi-permissions.jsonc"), project),
        ];
        let files = self.user_files().into_iter().chain(self.repository_files());
        let misnamed = files.chain([self.managed.clone()]).map(|file| (format!("{file}c"), file));
        old_format.into_iter().chain(misnamed).collect()
    }
}

/// A folder in which project files are looked for.
pub(crate) struct ProjectFolder {
    pub path: String,
    /// Where its files' relative patterns start, unless that is simply the project.
    pub base: Option<String>,
    /// Its path from the top of its checkout, with a `/` after each name. A file is pinned under
    /// this and its own path from the folder.
    pub prefix: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The start folder, or one above it in the same checkout.
    Own,
    /// The same folder in the main checkout, for an agent in a linked worktree. A file there stands
    /// in for one that the worktree lacks, and can otherwise only tighten.
    MainCheckout,
    /// A folder of a repository that holds this one. Its files can only tighten, and they are read
    /// so that `git init` in a sub-folder does not end them.
    Enclosing,
}

impl ProjectFolder {
    pub(crate) fn files(&self) -> [String; 2] {
        files_in(&self.path)
    }

    pub(crate) fn agents(&self) -> String {
        join(&self.path, ".pi/agents")
    }

    /// The name that its file at `path` is pinned under.
    pub(crate) fn pin_name(&self, path: &str) -> String {
        let inside = path.strip_prefix(&self.path).unwrap_or(path).trim_start_matches('/');
        [&self.prefix, inside].concat()
    }

    /// The path from this folder of the file that is pinned as `name`, if it is one of its files.
    pub(crate) fn file_pinned_as<'a>(&self, name: &'a str) -> Option<&'a str> {
        let inside = name.strip_prefix(&self.prefix)?;
        let is_own = inside.starts_with(".pi/") || inside.starts_with(".askgate/");
        (is_own && self.role == Role::Own).then_some(inside)
    }
}

fn files_in(folder: &str) -> [String; 2] {
    [join(&join(folder, ".pi"), PI_CONFIG), join(folder, ".askgate/config.json")]
}

/// `top`, and each folder on the way from it down to `bottom`.
fn from_top_down<'a>(top: &str, bottom: &'a str) -> impl Iterator<Item = &'a str> {
    let ends = bottom.match_indices('/').map(|(end, _)| end).chain([bottom.len()]);
    let shortest = top.len();
    ends.filter(move |end| *end >= shortest).filter_map(|end| bottom.get(..end))
}

/// Whether `file` is where pi-permission-system keeps a policy.
pub(crate) fn is_under_pi(file: &str) -> bool {
    file.ends_with(PI_CONFIG)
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
