use std::fmt;
use std::sync::Arc;

use crate::{
    Config, ConfigReader, Decision, PathProbe, PermissionResolver, ResolverFactory,
    ScopedPermissionResolver, SecretSources, SessionRules, ToolCall, UndoStore, Workspace,
};

/// Judges calls under the policy, the grants and the disk as they stand at each call. It asks
/// nobody.
pub struct Gate {
    config: Arc<dyn ConfigReader>,
    grants: Arc<SessionRules>,
    probe: Arc<dyn PathProbe>,
    workspace: Arc<Workspace>,
    ports: OptionalPorts,
}

/// What a gate can do without.
#[derive(Clone, Default)]
pub(crate) struct OptionalPorts {
    pub resolver: Option<Arc<ResolverFactory>>,
    pub secrets: Option<Arc<dyn SecretSources>>,
    pub undo: Option<Arc<dyn UndoStore>>,
}

/// A [`Gate`] in the making. [`Gate::builder`] starts one.
#[derive(Debug)]
#[must_use]
pub struct GateBuilder(Gate);

impl Gate {
    /// Starts a gate for `workspace` that sees the disk through `probe`. Until it is told more, it
    /// has no rules, so every call asks, and it keeps grants in memory.
    pub fn builder(workspace: Workspace, probe: impl PathProbe + 'static) -> GateBuilder {
        let (config, grants) = (Arc::new(Config::default()), SessionRules::in_memory());
        GateBuilder(Self::new(Arc::new(config), Arc::new(grants), Arc::new(probe), workspace))
    }

    /// A gate over ports that are shared already.
    pub fn new(
        config: Arc<dyn ConfigReader>,
        grants: Arc<SessionRules>,
        probe: Arc<dyn PathProbe>,
        workspace: Workspace,
    ) -> Self {
        Self {
            config,
            grants,
            probe,
            workspace: Arc::new(workspace),
            ports: OptionalPorts::default(),
        }
    }

    /// The verdict on `call`, with grants and yolo mode applied.
    pub fn judge(&self, call: &ToolCall) -> Decision {
        self.resolver().judge(call)
    }

    /// A resolver over one snapshot of the config. It remembers what it sees of the disk and the
    /// grants, so use it only for calls that had arrived before it was made.
    pub fn resolver(&self) -> PermissionResolver {
        PermissionResolver::new(
            self.config.current(),
            self.grants.clone(),
            self.probe.clone(),
            self.workspace.clone(),
            self.ports.clone(),
        )
    }

    /// Where the agent runs.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub(crate) fn config(&self) -> Arc<Config> {
        self.config.current()
    }

    pub(crate) fn session_rules(&self) -> &SessionRules {
        &self.grants
    }
}

impl GateBuilder {
    /// Judges under `config`, which never changes.
    pub fn config(self, config: impl Into<Arc<Config>>) -> Self {
        self.config_reader(Arc::new(config.into()))
    }

    /// Judges each call under what `config` gives at that moment.
    pub fn config_reader(self, config: Arc<dyn ConfigReader>) -> Self {
        Self(Gate { config, ..self.0 })
    }

    /// Applies and keeps `grants`.
    pub fn grants(self, grants: Arc<SessionRules>) -> Self {
        Self(Gate { grants, ..self.0 })
    }

    /// Has each ruling made by the resolver that `make` returns. It is given the gate's own, to
    /// wrap or to ignore.
    ///
    /// On the gate's own calls that resolver has the last word. On a forwarded ask, and on another
    /// program's question, it can only be stricter.
    pub fn resolver(
        mut self,
        make: impl for<'a> Fn(
            &'a dyn ScopedPermissionResolver,
        ) -> Box<dyn ScopedPermissionResolver + 'a>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.0.ports.resolver = Some(Arc::new(make));
        self
    }

    /// Knows the secrets that `sources` lead to. It can then [filter](Gate::output_filter) a tool's
    /// output, and holds a call that has one in its input.
    pub fn secret_sources(mut self, sources: Arc<dyn SecretSources>) -> Self {
        self.0.ports.secrets = Some(sources);
        self
    }

    /// Has a [`GateRunner`](crate::GateRunner) and a [`ConfinedRun`](crate::ConfinedRun) save what a call
    /// changes in `store`, while the setting `undo` is on.
    pub fn undo_store(mut self, store: Arc<dyn UndoStore>) -> Self {
        self.0.ports.undo = Some(store);
        self
    }

    /// The gate.
    pub fn build(self) -> Gate {
        self.0
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Gate").field("workspace", &self.workspace).finish_non_exhaustive()
    }
}
