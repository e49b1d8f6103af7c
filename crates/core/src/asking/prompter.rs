use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::queue::{Place, PromptQueue};
use crate::{
    Answer, ApprovalRequest, ApprovalRequester, DecisionLog, Grant, LogEvent, Reply, Route,
};

/// Puts a session's asks to its requester, one at a time.
pub struct PermissionPrompter {
    requester: Arc<dyn ApprovalRequester>,
    log: Arc<dyn DecisionLog>,
    id_prefix: String,
    asks: AtomicU64,
    queue: PromptQueue,
}

/// A place in the prompter's queue.
pub(super) struct Turn<'a> {
    prompter: &'a PermissionPrompter,
    _place: Place<'a>,
}

impl PermissionPrompter {
    /// Request ids are `id_prefix` and a count, so give each process of a session its own prefix.
    pub fn new(
        requester: Arc<dyn ApprovalRequester>,
        log: Arc<dyn DecisionLog>,
        id_prefix: impl Into<String>,
    ) -> Self {
        Self {
            requester,
            log,
            id_prefix: id_prefix.into(),
            asks: AtomicU64::new(0),
            queue: PromptQueue::default(),
        }
    }

    pub(super) fn next_request_id(&self) -> String {
        format!("{}-{}", self.id_prefix, self.asks.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// Waits for the front of the queue. The next ask waits until the turn is dropped.
    pub(super) async fn turn(&self) -> Turn<'_> {
        let place = self.queue.join();
        place.reach_front().await;
        Turn { prompter: self, _place: place }
    }
}

impl fmt::Debug for PermissionPrompter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PermissionPrompter")
            .field("id_prefix", &self.id_prefix)
            .finish_non_exhaustive()
    }
}

impl Turn<'_> {
    pub(super) async fn prompt(&self, request: &ApprovalRequest, route: Option<&Route>) -> Reply {
        self.prompter.log.record(&LogEvent::Prompted { request, route });
        let mut reply = self.prompter.requester.reply(request).await;
        match &mut reply.answer {
            Answer::Granted { grants, .. } | Answer::GrantedToRequester { grants } => {
                grants.retain(|grant| is_offered(grant, request));
            }
            Answer::Refused { reason }
                if reason.as_deref().is_some_and(|it| it.trim().is_empty()) =>
            {
                *reason = None;
            }
            _ => {}
        }
        reply
    }
}

/// A person may edit what a grant covers, but not which ask it answers.
fn is_offered(grant: &Grant, request: &ApprovalRequest) -> bool {
    request.grants.iter().any(|it| it.surface == grant.surface && it.asked_by == grant.asked_by)
}
