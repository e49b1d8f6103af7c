//! The composition root.

use std::sync::Arc;

use askgate_adapters_fs::{DiskProbe, FileGrantStore, FsConfigSource, FsTrustPins};
use askgate_config_store::{ConfigPaths, ConfigSource, ConfigStore, TrustPins};
use askgate_core::{Config, ConfigIssue, Gate, SessionRules, Workspace};

use super::workspace;
use crate::{CodingAgent, Environment};

/// One coding agent in one project, wired to the real policy files and disk. Two hosts share
/// nothing.
pub struct Host {
    agent: CodingAgent,
    config: Arc<ConfigStore>,
    workspace: Workspace,
    state_dir: String,
}

impl Host {
    /// Loads the policy for `agent`, started in the folder `project`. A file that is broken is no
    /// error here: it tightens every verdict.
    pub fn open(environment: &Environment, agent: CodingAgent, project: &str) -> Self {
        Self::with_store(environment, agent, project, ConfigStore::load)
    }

    /// As [`open`](Self::open), for the calls of one `subagent` or of none, so that no other's file
    /// is read.
    pub(crate) fn open_for(
        environment: &Environment,
        agent: CodingAgent,
        project: &str,
        subagent: Option<&str>,
    ) -> Self {
        Self::with_store(environment, agent, project, |source, pins, paths| {
            ConfigStore::load_for(source, pins, paths, subagent)
        })
    }

    fn with_store(
        environment: &Environment,
        agent: CodingAgent,
        project: &str,
        load: impl FnOnce(Arc<dyn ConfigSource>, Arc<dyn TrustPins>, ConfigPaths) -> ConfigStore,
    ) -> Self {
        let workspace = workspace::describe(environment, agent, &environment.resolve(project));
        let state_dir = environment.state_dir();
        let paths = workspace::config_paths(environment, &workspace);
        let config = load(Arc::new(FsConfigSource), Arc::new(FsTrustPins::new(&state_dir)), paths);
        Self { agent, config: Arc::new(config), workspace, state_dir }
    }

    /// The same host, where read-only tools may also read these absolute `folders` freely.
    #[must_use]
    pub fn with_free_reads(mut self, folders: impl IntoIterator<Item = String>) -> Self {
        self.workspace.free_reads.extend(folders);
        self
    }

    /// Reloads the files that have changed, and returns each problem that was not returned before.
    pub fn refresh(&self) -> Vec<ConfigIssue> {
        self.config.refresh()
    }

    /// The owner of the policy and the settings.
    pub fn config(&self) -> &Arc<ConfigStore> {
        &self.config
    }

    /// A gate outside any session. The saved grants apply.
    pub fn gate(&self) -> Gate {
        self.gate_in(None)
    }

    /// A gate that applies the saved grants and those of the session `session_id`.
    pub fn gate_in(&self, session_id: Option<&str>) -> Gate {
        self.gate_with(Arc::new(SessionRules::new(Arc::new(self.grant_store(session_id)))))
    }

    pub(crate) fn grant_store(&self, session_id: Option<&str>) -> FileGrantStore {
        let store = FileGrantStore::new(&self.state_dir, &self.workspace.project, session_id);
        match &self.workspace.repository {
            Some(repository) => store.in_repository(&repository.main),
            None => store,
        }
    }

    /// A gate that applies `grants`.
    pub(crate) fn gate_with(&self, grants: Arc<SessionRules>) -> Gate {
        Gate::new(self.config.clone(), grants, Arc::new(DiskProbe), self.workspace.clone())
    }

    /// A gate under another policy than the one in effect, with no grants.
    pub(crate) fn gate_under(&self, config: Arc<Config>) -> Gate {
        Gate::new(
            Arc::new(config),
            Arc::new(SessionRules::in_memory()),
            Arc::new(DiskProbe),
            self.workspace.clone(),
        )
    }

    pub(crate) fn coding_agent(&self) -> CodingAgent {
        self.agent
    }

    /// Where the agent runs.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }
}
