//! Says yes in the person's place, for one session and in memory.

use serde::Deserialize;

/// The asks that a session approves once its links have deferred. It never approves one that needs a
/// person.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AutoApproval {
    /// Its own.
    pub own: bool,
    /// Those of every subagent.
    pub forwarded: bool,
    /// Those of the subagents of these names.
    pub agents: Vec<String>,
}

impl AutoApproval {
    pub(super) fn covers_subagent(&self, name: Option<&str>) -> bool {
        self.forwarded || self.agents.iter().any(|it| Some(it.as_str()) == name)
    }
}
