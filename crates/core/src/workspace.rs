use crate::Repository;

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
    /// Whether the file system ignores letter case, so that restrictions must too.
    pub ignores_case: bool,
    /// Files and folders that only a person may let an agent change: policies, state, and what
    /// loads the gate. A last name of the form `*.toml` stands for each name with that ending, and
    /// for what it links to.
    pub protected: Vec<String>,
    /// The agent's own folders, which read-only tools may read without `external_directory`.
    pub free_reads: Vec<String>,
    /// Files and folders that are no free read, such as credentials and transcripts, but for any of
    /// `free_reads` that lies inside one.
    pub private: Vec<String>,
    /// Folders that hold skills. A folder below one is a skill if it has a `SKILL.md`.
    pub skill_roots: Vec<String>,
}

impl Workspace {
    /// A workspace with no protected, free, private or skill folders.
    pub fn new(project: impl Into<String>, home: impl Into<String>) -> Self {
        Self {
            project: crate::normalize_path("/", &project.into()),
            home: crate::normalize_path("/", &home.into()),
            repository: None,
            ignores_case: false,
            protected: Vec::new(),
            free_reads: Vec::new(),
            private: Vec::new(),
            skill_roots: Vec::new(),
        }
    }
}
