use std::sync::Arc;

use super::queue::{Place, PromptQueue};
use crate::{Answer, ApprovalRequest, ApprovalRequester, DecisionLog, Grant, LogEvent, Route};

/// Puts a session's asks to its requester, one at a time.
pub struct PermissionPrompter {
    requester: Arc<dyn ApprovalRequester>,
    log: Arc<dyn DecisionLog>,
    id_prefix: String,
    queue: PromptQueue,
}

/// A place in the prompter's queue.
pub(super) struct Turn<'a> {
    prompter: &'a PermissionPrompter,
    place: Place<'a>,
}

impl PermissionPrompter {
    /// Request ids are `id_prefix` and a count, so give each process of a session its own prefix.
    pub fn new(
        requester: Arc<dyn ApprovalRequester>,
        log: Arc<dyn DecisionLog>,
        id_prefix: impl Into<String>,
    ) -> Self {
        Self { requester, log, id_prefix: id_prefix.into(), queue: PromptQueue::default() }
    }

    /// Waits for the front of the queue. The next ask waits until the turn is dropped.
    pub(super) async fn turn(&self) -> Turn<'_> {
        let place = self.queue.join();
        place.reach_front().await;
        Turn { prompter: self, place }
    }
}

impl Turn<'_> {
    pub(super) fn request_id(&self) -> String {
        format!("{}-{}", self.prompter.id_prefix, self.place.ticket)
    }

    pub(super) async fn prompt(&self, request: &ApprovalRequest, route: Option<&Route>) -> Answer {
        self.prompter.log.record(&LogEvent::Prompted { request, route });
        let mut answer = self.prompter.requester.request(request).await;
        match &mut answer {
            // A person may edit what a grant covers, but not which ask it answers.
            Answer::Granted { grants, .. } | Answer::GrantedToRequester { grants } => grants
                .retain(|given| {
                    let is_alike = |offered: &Grant| {
                        offered.surface == given.surface && offered.asked_by == given.asked_by
                    };
                    request.grants.iter().any(is_alike)
                }),
            Answer::Refused { reason } => drop(reason.take_if(|reason| reason.trim().is_empty())),
            _ => {}
        }
        answer
    }
}
