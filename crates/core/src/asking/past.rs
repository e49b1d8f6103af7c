//! A call as a log remembers it.

use std::fmt;

use serde::Serialize;

use crate::{Action, ToolCall};

/// How a call ended, in the words that `askgate log` shows. The stricter endings come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// The policy allowed it.
    Allowed,
    /// An earlier approval answered its ask.
    Granted,
    /// Yolo mode answered its ask.
    Yolo,
    /// Its ask was left to the agent's own permissions, which may have asked nobody.
    Deferred,
    /// The approver said yes.
    Approved,
    /// The agent asked by its own means, so the answer is not known.
    Delegated,
    /// Nobody could be asked, nobody answered, or the call was cancelled.
    Unanswered,
    /// The approver said no.
    Refused,
    /// The policy denied it.
    Blocked,
}

impl Ending {
    /// Every one, in order.
    pub const ALL: &[Self] = &[
        Self::Allowed,
        Self::Granted,
        Self::Yolo,
        Self::Deferred,
        Self::Approved,
        Self::Delegated,
        Self::Unanswered,
        Self::Refused,
        Self::Blocked,
    ];

    /// The verdict before anyone was asked, with grants and yolo mode applied.
    pub const fn verdict(self) -> Action {
        match self {
            Self::Allowed | Self::Granted | Self::Yolo => Action::Allow,
            Self::Deferred
            | Self::Approved
            | Self::Delegated
            | Self::Unanswered
            | Self::Refused => Action::Ask,
            Self::Blocked => Action::Deny,
        }
    }

    /// The word that is shown.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Granted => "granted",
            Self::Yolo => "yolo",
            Self::Deferred => "deferred",
            Self::Approved => "approved",
            Self::Delegated => "delegated",
            Self::Unanswered => "unanswered",
            Self::Refused => "refused",
            Self::Blocked => "blocked",
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

/// Why a log does not hold a call as it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Omission {
    /// It was too long.
    Cut,
    /// It held a secret.
    Masked,
    /// The record does not have what it takes to judge the call.
    Incomplete,
}

/// A call that has ended, to judge again.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PastCall {
    /// The call, as far as it was logged. If it is [`Omission::Incomplete`], only its tool's name
    /// is known.
    pub call: ToolCall,
    /// What is missing from `call`.
    pub omission: Option<Omission>,
    /// How it ended.
    pub ending: Ending,
    /// The verdict before anyone was asked.
    pub verdict: Action,
    /// Whether it was allowed as a read of the agent's own folders.
    pub was_free_read: bool,
    /// Whether it was approved in the agent's own prompt, which a deferred allow can lead to.
    pub was_asked_by_agent: bool,
    /// What the log shows of a call with an omission: its command line and the part that asked, or
    /// its MCP tool.
    pub excerpts: Vec<String>,
}

impl PastCall {
    /// A `call` that is known whole.
    pub fn new(call: ToolCall, ending: Ending) -> Self {
        let verdict = ending.verdict();
        Self {
            call,
            omission: None,
            ending,
            verdict,
            was_free_read: false,
            was_asked_by_agent: false,
            excerpts: Vec::new(),
        }
    }
}
