//! What the two ends of forwarding share.

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use askgate_core::{DecisionLog, LogEvent, Route, Settings};

use crate::{Address, Clock, Mailbox, MailboxError, MessageId, MessageKind, Role};

/// Sends a session's asks to an approver in another process, and takes in the asks of others.
///
/// Making one touches neither port, so a process that has nothing to ask pays nothing for it.
pub struct PermissionForwarder {
    pub(crate) mailbox: Arc<dyn Mailbox>,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) log: Arc<dyn DecisionLog>,
    pub(crate) address: Address,
    pub(crate) role: Role,
    pub(crate) parent: Option<String>,
    pub(crate) timeout: Box<dyn Fn() -> Duration + Send + Sync>,
    pub(crate) has_inbox: AtomicBool,
    /// The ids of the asks that it has sent and waits for, to detect a cycle of parents.
    pub(crate) awaited: Mutex<HashSet<String>>,
}

impl PermissionForwarder {
    /// The forwarder of the session `session_id`.
    pub fn new(
        mailbox: Arc<dyn Mailbox>,
        clock: Arc<dyn Clock>,
        log: Arc<dyn DecisionLog>,
        session_id: impl Into<String>,
    ) -> Self {
        let mut forwarder = Self::watcher(mailbox, clock, log, Address::Session(session_id.into()));
        forwarder.role = Role::Session;
        forwarder
    }

    /// The forwarder of a watcher, whose inbox gets the asks that no session takes: those of one
    /// session and its subagents, or at [`Address::Shared`] those of any.
    pub fn watcher(
        mailbox: Arc<dyn Mailbox>,
        clock: Arc<dyn Clock>,
        log: Arc<dyn DecisionLog>,
        of: Address,
    ) -> Self {
        Self {
            mailbox,
            clock,
            log,
            address: of,
            role: Role::Watcher,
            parent: None,
            timeout: Box::new(|| Duration::from_millis(Settings::default().forwarding_timeout_ms)),
            has_inbox: AtomicBool::new(false),
            awaited: Mutex::default(),
        }
    }

    /// The same forwarder, whose asks go first to the session `parent`.
    #[must_use]
    pub fn with_parent(mut self, parent: Option<String>) -> Self {
        self.parent = parent;
        self
    }

    /// The same forwarder, which calls `timeout` at each ask to learn how long to wait. The default
    /// is ten minutes.
    #[must_use]
    pub fn with_timeout(mut self, timeout: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        self.timeout = Box::new(timeout);
        self
    }

    /// Empty for a watcher of every session.
    pub(crate) fn session_id(&self) -> &str {
        self.address.session_id().unwrap_or_default()
    }

    pub(crate) fn route(&self, at: &Address, id: &MessageId) -> Route {
        let place = |kind| self.mailbox.locate(at, kind, id);
        Route::new(
            at.session_id().map(str::to_owned),
            place(MessageKind::Request),
            place(MessageKind::Response),
        )
    }

    /// Removes a request and its response. The request goes first, or it would seem to be waiting
    /// again.
    pub(crate) fn clear(&self, at: &Address, id: &MessageId) {
        for kind in [MessageKind::Request, MessageKind::Response] {
            self.warn_of(self.mailbox.remove(at, kind, id));
        }
    }

    pub(crate) fn warn_of(&self, result: Result<(), MailboxError>) {
        if let Err(error) = result {
            self.warn(&error.to_string());
        }
    }

    pub(crate) fn warn(&self, message: &str) {
        self.log.record(&LogEvent::ForwardingWarning(message));
    }
}

impl fmt::Debug for PermissionForwarder {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PermissionForwarder")
            .field("address", &self.address)
            .field("role", &self.role)
            .field("parent", &self.parent)
            .finish_non_exhaustive()
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
