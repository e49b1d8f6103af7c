//! The composition root.

use std::fmt;
use std::sync::Arc;

use askgate_adapters_fs::{DiskProbe, DiskSecrets, FileGrantStore, FsConfigSource, FsTrustPins};
use askgate_config_store::{ConfigPaths, ConfigSource, ConfigStore, TrustPins};
use askgate_core::{
    ConfigIssue, Gate, GateBuilder, ResolverFactory, ScopedPermissionResolver, SessionRules, Shell,
    Workspace,
};

use super::environment::Environment;
use super::workspace;

/// One coding agent in one project, wired to the real policy files and disk. Two hosts share
/// nothing. [`Host::open`] makes one.
pub struct Host {
    agent: AgentName,
    config: Arc<ConfigStore>,
    workspace: Workspace,
    state_dir: String,
    secrets: Arc<DiskSecrets>,
    resolver: Option<Arc<ResolverFactory>>,
}

/// What a coding agent is called.
#[derive(Clone, Copy)]
pub(crate) struct AgentName {
    /// In the logs.
    pub word: &'static str,
    /// In a prompt.
    pub for_people: &'static str,
}

impl Host {
    /// Reads the policy of `workspace` with `load`.
    pub(crate) fn load(
        environment: &Environment,
        agent: AgentName,
        workspace: Workspace,
        load: impl FnOnce(Arc<dyn ConfigSource>, Arc<dyn TrustPins>, ConfigPaths) -> ConfigStore,
    ) -> Self {
        let state_dir = environment.state_dir();
        let paths = workspace::config_paths(environment, &workspace);
        let config = load(Arc::new(FsConfigSource), Arc::new(FsTrustPins::new(&state_dir)), paths);
        let variables = environment
            .variables()
            .filter_map(|(name, value)| Some((name.to_str()?.into(), value.to_str()?.into())));
        let secrets = Arc::new(DiskSecrets::new(&state_dir, variables.collect()));
        Self { agent, config: Arc::new(config), workspace, state_dir, secrets, resolver: None }
    }

    /// The same host, whose gates and sessions have each ruling made as by
    /// [`GateBuilder::resolver`].
    #[must_use]
    pub fn with_resolver(
        self,
        make: impl for<'a> Fn(
            &'a dyn ScopedPermissionResolver,
        ) -> Box<dyn ScopedPermissionResolver + 'a>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self { resolver: Some(Arc::new(make)), ..self }
    }

    /// The same host, where read-only tools may also read these absolute `folders` freely.
    #[must_use]
    pub fn with_free_reads(mut self, folders: impl IntoIterator<Item = String>) -> Self {
        self.workspace.free_reads.extend(folders);
        self
    }

    /// The same host, where commands are read as `shell` reads them.
    #[must_use]
    pub fn with_shell(mut self, shell: Shell) -> Self {
        self.workspace.shell = shell;
        self
    }

    /// The same host, for ruling on what a confined command does. It then knows the
    /// caches that variables have moved.
    #[must_use]
    pub fn for_confined_runs(mut self, environment: &Environment) -> Self {
        workspace::add_tool_folders(environment, &mut self.workspace);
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
        let grants = SessionRules::new(Arc::new(self.grant_store(session_id)));
        self.gate_builder().grants(Arc::new(grants)).build()
    }

    pub(crate) fn grant_store(&self, session_id: Option<&str>) -> FileGrantStore {
        let store = FileGrantStore::new(&self.state_dir, &self.workspace.project, session_id);
        match &self.workspace.repository {
            Some(repository) => store.in_repository(&repository.main),
            None => store,
        }
    }

    /// A gate under the policy in effect, with no grants, unless it is told otherwise.
    pub(crate) fn gate_builder(&self) -> GateBuilder {
        let gate = Gate::builder(self.workspace.clone(), DiskProbe)
            .config_reader(self.config.clone())
            .secret_sources(self.secrets.clone());
        match self.resolver.clone() {
            Some(make) => gate.resolver(move |own| make(own)),
            None => gate,
        }
    }

    pub(crate) fn agent(&self) -> AgentName {
        self.agent
    }

    #[cfg(feature = "cli")]
    pub(crate) fn state_dir(&self) -> &str {
        &self.state_dir
    }

    /// Where the agent runs.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Host")
            .field("agent", &self.agent.word)
            .field("workspace", &self.workspace)
            .finish_non_exhaustive()
    }
}
