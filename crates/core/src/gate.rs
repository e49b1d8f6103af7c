use std::sync::Arc;

use crate::{
    Access, ConfigReader, Decision, PathProbe, PermissionResolver, ScopedPermissionResolver,
    SessionRules, ToolCall, Workspace,
};

/// Judges calls under the policy, the grants and the disk as they stand at each call. It asks
/// nobody.
pub struct Gate {
    config: Arc<dyn ConfigReader>,
    grants: Arc<SessionRules>,
    probe: Arc<dyn PathProbe>,
    workspace: Arc<Workspace>,
}

impl Gate {
    /// A gate for one workspace.
    pub fn new(
        config: Arc<dyn ConfigReader>,
        grants: Arc<SessionRules>,
        probe: Arc<dyn PathProbe>,
        workspace: Workspace,
    ) -> Self {
        Self { config, grants, probe, workspace: Arc::new(workspace) }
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
        )
    }

    /// Where the agent runs.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub(crate) fn session_rules(&self) -> &SessionRules {
        &self.grants
    }
}

/// The gate pipeline: rules on every access before anyone is asked, so a call prompts at most once,
/// and never when part of it is denied.
pub fn decide(
    resolver: &dyn ScopedPermissionResolver,
    accesses: Vec<Access>,
    agent: Option<&str>,
) -> Decision {
    Decision::new(accesses.into_iter().map(|access| resolver.resolve(access, agent)).collect())
}
