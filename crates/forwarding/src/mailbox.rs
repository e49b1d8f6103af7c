//! The port that carries requests and responses.

use std::fmt;
use std::future::pending;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};

use crate::{MailboxError, Wait};

/// Carries opaque messages between agents and approvers, and knows which of them are alive.
///
/// No method may wait for the other side. Many processes may use one address at once.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait Mailbox: Send + Sync {
    /// Makes `at` attended in `role` until [`leave`](Self::leave) or the end of this process. It is
    /// called again each time the inbox is scanned, so that a presence that was lost can be
    /// restored.
    fn attend(&self, at: &Address, role: Role) -> Result<(), MailboxError>;

    /// Undoes [`attend`](Self::attend).
    fn leave(&self, at: &Address, role: Role);

    /// Whether a live approver attends `at` in `role`. It is false where that cannot be told.
    fn is_attended(&self, at: &Address, role: Role) -> bool;

    /// Leaves a request, whole or not at all. It is held until [`remove`](Self::remove) or the end
    /// of this process.
    fn post(&self, at: &Address, id: &MessageId, request: &[u8]) -> Result<(), MailboxError>;

    /// The requests that are at `at`, in any order.
    fn list(&self, at: &Address) -> Result<Vec<MessageId>, MailboxError>;

    /// How a request stands.
    fn status(&self, at: &Address, id: &MessageId) -> Status;

    /// A request, or `None` if it has been removed.
    fn request(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError>;

    /// Leaves a response, whole or not at all. It does nothing if the request is gone or has one
    /// already, so of several approvers the first decides.
    fn respond(&self, at: &Address, id: &MessageId, response: &[u8]) -> Result<(), MailboxError>;

    /// The response, or `None` while there is none. It is an error if the request has gone without
    /// one.
    fn response(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError>;

    /// Removes a message, if it is there.
    fn remove(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Result<(), MailboxError>;

    /// Completes once a request has come or gone since this call. It may complete early, or never:
    /// both ends also look at intervals.
    fn requests_changed(&self, at: &Address) -> Wait {
        let _ = at;
        Box::pin(pending())
    }

    /// Completes once a request that this process has posted gets its response, on the same terms.
    fn responded(&self, at: &Address, id: &MessageId) -> Wait {
        let _ = (at, id);
        Box::pin(pending())
    }

    /// Where a message is kept, for the log.
    fn locate(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Option<String> {
        let _ = (at, kind, id);
        None
    }
}

/// Where requests are left.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Address {
    /// With the session of this id.
    Session(String),
    /// With whoever watches every session.
    Shared,
}

impl Address {
    /// The session that it belongs to.
    pub fn session_id(&self) -> Option<&str> {
        match self {
            Self::Session(id) => Some(id),
            Self::Shared => None,
        }
    }
}

/// What an approver is. A request is for one role, so a watcher never answers ahead of a session's
/// own rules.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A session, which has a policy and grants of its own.
    #[default]
    Session,
    /// A screen or a script, which only answers.
    Watcher,
}

/// Which way a message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MessageKind {
    /// To the approver.
    Request,
    /// Back to the agent.
    Response,
}

/// How a request stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Status {
    /// Whether the process that posted it is alive and still holds it.
    pub is_held: bool,
    /// Whether it has a response.
    pub is_answered: bool,
}

impl Status {
    /// The status with these two facts.
    pub fn new(is_held: bool, is_answered: bool) -> Self {
        Self { is_held, is_answered }
    }
}

/// Names a request and its response. It is safe in a file name, a URL or a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MessageId(String);

impl MessageId {
    /// `None` unless `text` is 1 to 128 ASCII letters, digits, `-`, `_` and `.`, and does not start
    /// with `.`.
    pub fn parse(text: &str) -> Option<Self> {
        let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        let is_valid =
            (1..=128).contains(&text.len()) && !text.starts_with('.') && text.bytes().all(is_safe);
        if is_valid { Some(Self(text.to_owned())) } else { None }
    }

    /// A new id, which sorts by age.
    pub(crate) fn fresh(now_ms: u64) -> Self {
        Self(format!("{now_ms:013}-{:016x}", RandomState::new().hash_one(now_ms)))
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_cannot_leave_its_folder_or_redraw_a_terminal() {
        for text in
            ["", ".", "..", "../x", "a/b", ".hidden", "a b", "a\u{1b}", "é", &"a".repeat(129)]
        {
            assert_eq!(MessageId::parse(text), None, "{text:?}");
        }
        assert!(MessageId::parse("1766000000000-k3j2h1g0-4242").is_some());
    }

    #[test]
    fn ids_made_in_one_millisecond_are_valid_and_differ() {
        let id = MessageId::fresh(7);
        assert_ne!(id, MessageId::fresh(7));
        assert_eq!(MessageId::parse(id.as_str()), Some(id));
    }
}
