//! How an ask ended, and who ended it.

use std::fmt;

use crate::{Grant, GrantScope};

/// How an ask ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Yes, this once.
    Once,
    /// From a link alone: yes to these of the [commands that ask](crate::Decision::asking_units).
    /// The rest goes on to the next link.
    OnceFor {
        /// Their texts.
        units: Vec<String>,
    },
    /// Yes, and remember it. For a forwarded ask, [`GrantScope::Session`] is the whole serving
    /// session.
    Granted {
        /// For how long.
        scope: GrantScope,
        /// The request's grants, as the person left or edited them.
        grants: Vec<Grant>,
    },
    /// Yes, and remember it for the session that forwarded the ask, and no other.
    GrantedToRequester {
        /// The request's grants, as the person left or edited them.
        grants: Vec<Grant>,
    },
    /// A person said no.
    Refused {
        /// What they want the agent to know.
        reason: Option<String>,
    },
    /// A rule of the session that the ask was forwarded to denies it.
    Denied {
        /// That rule's reason.
        reason: String,
    },
    /// Nobody could be asked, or nobody answered in time.
    Unavailable {
        /// Why, and how to make someone available.
        why: String,
    },
}

impl Answer {
    /// Whether it is a yes.
    pub fn is_approval(&self) -> bool {
        matches!(self, Self::Once | Self::Granted { .. } | Self::GrantedToRequester { .. })
    }
}

/// Who answered an ask, as far as the session that asked can tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnsweredBy {
    /// The session's own prompt.
    Prompt,
    /// The session of this id, which the ask was forwarded to. Its own log says who answered there.
    Session(String),
    /// `askgate watch`.
    Watcher,
    /// The link of this name in `authorizerChain`.
    Link(String),
    /// A person, in the prompt of an agent that asked by its own means.
    Agent,
}

impl fmt::Display for AnsweredBy {
    /// As the log has it: `prompt`, `session:ID`, `watcher`, `agent` or `link:NAME`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prompt => out.write_str("prompt"),
            Self::Session(id) => write!(out, "session:{id}"),
            Self::Agent => out.write_str("agent"),
            Self::Watcher => out.write_str("watcher"),
            Self::Link(name) => write!(out, "link:{name}"),
        }
    }
}

/// An answer, and who gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// How the ask ended.
    pub answer: Answer,
    /// `None` if the answer is [`Answer::Unavailable`].
    pub answered_by: Option<AnsweredBy>,
}

impl Reply {
    /// What came of asking `approver`.
    pub fn new(answer: Answer, approver: AnsweredBy) -> Self {
        match answer {
            Answer::Unavailable { why } => Self::unavailable(why),
            answer => Self { answer, answered_by: Some(approver) },
        }
    }

    /// Nobody answered, for this reason.
    pub fn unavailable(why: impl Into<String>) -> Self {
        Self { answer: Answer::Unavailable { why: why.into() }, answered_by: None }
    }
}
