//! Carries a permission ask from one process to an approver in another.
//!
//! One [`PermissionForwarder`] is both ends: the
//! [`ApprovalRequester`](askgate_core::ApprovalRequester) of a session that has no screen, and the
//! [`InboxProcessor`] of a session or a watcher that answers for others. This crate does no IO and
//! names no async runtime: messages go through a [`Mailbox`], and time comes from a [`Clock`].
//!
//! ```
//! use std::sync::Arc;
//! use askgate_core::{Answer, ApprovalRequest, ApprovalRequester, ApproverChain, Decision, NoLog};
//! use askgate_forwarding::{Clock, InboxProcessor, MemoryMailbox, PermissionForwarder, Wait};
//! use futures_lite::future::{block_on, or};
//!
//! struct SaysYes;
//!
//! #[async_trait::async_trait]
//! impl ApprovalRequester for SaysYes {
//!     async fn request(&self, _ask: &ApprovalRequest) -> Answer {
//!         Answer::Once
//!     }
//! }
//! # struct Stopped;
//! # impl Clock for Stopped {
//! #     fn now_ms(&self) -> u64 { 0 }
//! #     fn sleep(&self, _: std::time::Duration) -> Wait { Box::pin(std::future::pending()) }
//! # }
//! # let clock = Arc::new(Stopped);
//!
//! let mailbox = Arc::new(MemoryMailbox::default());
//! let session =
//!     |id| PermissionForwarder::new(mailbox.clone(), clock.clone(), Arc::new(NoLog), id);
//! let parent = session("parent");
//! let child = session("child").with_parent(Some("parent".into()));
//! parent.open_inbox()?;
//!
//! let approvers = Arc::new(ApproverChain::default().then(Arc::new(SaysYes)));
//! let serve = async { match parent.process_inbox(approvers).await {} };
//! let ask = ApprovalRequest::new("1", "bash", "/project", Decision::new(Vec::new()));
//! let answer = block_on(or(child.request(&ask), serve));
//! assert_eq!(answer, Answer::Once);
//! # Ok::<(), askgate_forwarding::MailboxError>(())
//! ```

#![warn(missing_debug_implementations)]

mod approver;
mod clock;
mod error;
mod forwarder;
mod inbox;
mod mailbox;
mod memory;
mod outbox;
#[cfg(test)]
mod tests;
mod wire;

pub use approver::Approver;
pub use clock::{Clock, Wait};
pub use error::{MailboxError, MailboxErrorKind};
pub use forwarder::PermissionForwarder;
pub use inbox::InboxProcessor;
pub use mailbox::{Address, Mailbox, MessageId, MessageKind, Role, Status};
pub use memory::MemoryMailbox;

/// Mocks of this crate's ports.
#[cfg(any(test, feature = "mock"))]
pub mod mock {
    pub use crate::approver::MockApprover;
    pub use crate::clock::MockClock;
    pub use crate::inbox::MockInboxProcessor;
    pub use crate::mailbox::MockMailbox;
}
