use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use askgate_core::{ApprovalRequester, ConfigIssue, LinkFinder, LogEvent, Settings};

/// How a [`PermissionSession`](crate::PermissionSession) is set up.
#[derive(Clone)]
#[non_exhaustive]
pub struct SessionOptions {
    /// Processes that share it share their session grants. Without one, only saved grants can be
    /// made.
    pub id: Option<String>,
    /// The agent's own prompt. Without one, an ask goes to the parent session, or else to
    /// `askgate watch`.
    pub requester: Option<Arc<dyn ApprovalRequester>>,
    /// Finds the links of `authorizerChain` that are not among `authorizers`.
    pub links: Option<Arc<LinkFinder>>,
    /// The session that started this one.
    pub parent_id: Option<String>,
    /// How long a forwarded ask may wait, where the agent allows less than the settings do.
    pub longest_wait: Option<Duration>,
    /// Whether the logs go where pi-permission-system put them, and not in the state folder.
    pub logs_in_agent_dir: bool,
    /// Whether the agent has permissions of its own, which a deferred ask is left to.
    pub defers: bool,
    /// Who is told what happens.
    pub observer: Arc<dyn SessionObserver>,
    /// Whether the host has read the policy for this session's first call, once that had arrived.
    pub(crate) is_policy_fresh: bool,
}

impl SessionOptions {
    /// For the session `id`, with no prompt of its own, no parent and no observer.
    pub fn new(id: Option<&str>) -> Self {
        Self {
            id: id.map(str::to_owned),
            requester: None,
            links: None,
            parent_id: None,
            longest_wait: None,
            logs_in_agent_dir: false,
            defers: false,
            observer: Arc::new(Unobserved),
            is_policy_fresh: false,
        }
    }
}

/// Hears what a session has to tell its user. No verdict depends on it.
pub trait SessionObserver: Send + Sync {
    /// The policy's files have been read. `problems` are those not yet reported.
    fn config_loaded(&self, _settings: &Settings, _problems: &[ConfigIssue]) {}

    /// A fault that changes no verdict, such as a log that cannot be written.
    fn warning(&self, _message: &str) {}

    /// What a call would change is about to be saved, which can take seconds.
    fn saving(&self) {}

    /// What the gate did, whether or not the review log is on.
    fn event(&self, _event: &LogEvent<'_>) {}
}

struct Unobserved;

impl SessionObserver for Unobserved {}

impl fmt::Debug for SessionOptions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SessionOptions")
            .field("id", &self.id)
            .field("parent_id", &self.parent_id)
            .field("longest_wait", &self.longest_wait)
            .field("logs_in_agent_dir", &self.logs_in_agent_dir)
            .finish_non_exhaustive()
    }
}
