use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A verdict. The order is strictness, so `max` combines two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(description = "A verdict."))]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Go ahead.
    Allow,
    /// Go ahead only if someone approves.
    Ask,
    /// Do not go ahead.
    Deny,
}

impl Action {
    /// The word that a policy uses.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Deny => "deny",
        }
    }

    /// Whether it is an ask or a deny.
    pub fn restricts(self) -> bool {
        self != Self::Allow
    }
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

/// A word that is none of `allow`, `ask` and `deny`.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an action: use \"allow\", \"ask\" or \"deny\"")]
pub struct InvalidAction(String);

impl FromStr for Action {
    type Err = InvalidAction;

    /// Ignores letter case and surrounding space.
    fn from_str(word: &str) -> Result<Self, InvalidAction> {
        [Self::Allow, Self::Ask, Self::Deny]
            .into_iter()
            .find(|action| action.as_str().eq_ignore_ascii_case(word.trim()))
            .ok_or_else(|| InvalidAction(word.to_owned()))
    }
}

/// How hard a rule or a finding is to get past, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    Allow,
    DeferredAllow,
    DeferredAsk,
    Ask,
    NeedsPerson,
    Deny,
}

impl Strictness {
    pub(crate) fn of(action: Action, defers: bool) -> Self {
        match (action, defers) {
            (Action::Allow, false) => Self::Allow,
            (Action::Allow, true) => Self::DeferredAllow,
            (Action::Ask, true) => Self::DeferredAsk,
            (Action::Ask, false) => Self::Ask,
            (Action::Deny, _) => Self::Deny,
        }
    }
}
