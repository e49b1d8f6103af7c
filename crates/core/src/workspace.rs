use std::path::Path;

use crate::{Repository, normalize_path};

/// Where an agent runs. Every path is absolute; none needs to exist.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Workspace {
    /// The folder that the agent was started in.
    pub project: String,
    /// The repository around `project`, from [`Repository::find`]. With it, a relative restriction
    /// also holds from the repository's root and in its worktrees.
    pub repository: Option<Repository>,
    /// The user's home folder.
    pub home: String,
    /// The agent's `$TMPDIR`. `/tmp` counts as a temporary folder in any case.
    pub temporary: Option<String>,
    /// The shell that runs the agent's commands.
    pub shell: Shell,
    /// Whether the file system ignores letter case, so that restrictions must too.
    pub ignores_case: bool,
    /// Files and folders that only a person may let an agent change: policies, state, and what
    /// loads the gate. `folder/*.toml` protects each such file in the folder, and its target if it
    /// is a symlink.
    pub protected: Vec<String>,
    /// Folders that no agent may read or change, whatever the policy says, such as the undo store.
    pub sealed: Vec<String>,
    /// The agent's own folders, which read-only tools may read without `external_directory`.
    pub free_reads: Vec<String>,
    /// Files and folders that are no free read, such as credentials and transcripts, but for any of
    /// `free_reads` that lies inside one.
    pub private: Vec<String>,
    /// Where the agent keeps its plans and memory. A `*` stands for any folder's name.
    pub notes: Vec<String>,
    /// Toolchains and package caches that are not in their usual places.
    pub toolchains: Vec<String>,
    /// The folders of `PATH`, whose toolchains a confined command may read, and where a link's
    /// program is found.
    pub search_path: Vec<String>,
    /// The [caches](crate::MOVABLE_CACHES) that variables have moved, which it may write.
    pub caches: Vec<String>,
    /// Folders that hold skills. A folder below one is a skill if it has a `SKILL.md`.
    pub skill_roots: Vec<String>,
}

impl Workspace {
    /// A workspace with no protected, free, private or skill folders.
    ///
    /// Core cannot know the working folder. So if `project` or `home` is relative, a gate over this
    /// workspace denies every call and says why. [`try_new`](Self::try_new) tells you at once.
    pub fn new(project: impl Into<String>, home: impl Into<String>) -> Self {
        let tidy =
            |path: String| if is_absolute(&path) { normalize_path("/", &path) } else { path };
        Self {
            project: tidy(project.into()),
            home: tidy(home.into()),
            repository: None,
            temporary: None,
            shell: Shell::Bash,
            ignores_case: false,
            protected: Vec::new(),
            sealed: Vec::new(),
            free_reads: Vec::new(),
            private: Vec::new(),
            notes: Vec::new(),
            toolchains: Vec::new(),
            search_path: Vec::new(),
            caches: Vec::new(),
            skill_roots: Vec::new(),
        }
    }

    /// As [`new`](Self::new), for two paths that must be absolute and valid UTF-8.
    pub fn try_new(
        project: impl AsRef<Path>,
        home: impl AsRef<Path>,
    ) -> Result<Self, WorkspaceError> {
        let text = |path: &Path| match path.to_str() {
            Some(text) => Ok(text.to_owned()),
            None => Err(WorkspaceError::NotText(path.to_string_lossy().into_owned())),
        };
        let workspace = Self::new(text(project.as_ref())?, text(home.as_ref())?);
        workspace.check()?;
        Ok(workspace)
    }

    pub(crate) fn check(&self) -> Result<(), WorkspaceError> {
        if !is_absolute(&self.project) {
            return Err(WorkspaceError::RelativeProject(self.project.clone()));
        }
        if !is_absolute(&self.home) {
            return Err(WorkspaceError::RelativeHome(self.home.clone()));
        }
        Ok(())
    }
}

/// A shell whose lines askgate can follow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shell {
    /// Bash.
    #[default]
    Bash,
    /// Zsh.
    Zsh,
}

impl Shell {
    /// The one that reads a line as the program at `path` does. That is bash for all but zsh.
    pub fn at(path: &str) -> Self {
        if crate::path::file_name(path).starts_with("zsh") { Self::Zsh } else { Self::Bash }
    }
}

/// Why no call can be judged in a workspace.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorkspaceError {
    /// The project's path is not absolute.
    #[error("the workspace's project {0:?} is not an absolute path")]
    RelativeProject(String),
    /// The home folder's path is not absolute.
    #[error("the workspace's home folder {0:?} is not an absolute path")]
    RelativeHome(String),
    /// A path is not valid UTF-8, so no rule could be matched against it.
    #[error("the path {0:?} is not valid UTF-8")]
    NotText(String),
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/')
}
