//! Approvers that are asked in turn.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Answer, ApprovalRequest, ApprovalRequester, Reply};

/// Puts an ask to each of its approvers in turn, until one answers.
///
/// One passes by answering [`Answer::Unavailable`]. If all do, the last one's reason is given. Any
/// other answer counts as a person's would. For an approver that is no person, use
/// [`GateRunner::with_links`](crate::GateRunner::with_links).
#[derive(Clone, Default)]
pub struct ApproverChain {
    approvers: Vec<Arc<dyn ApprovalRequester>>,
}

impl ApproverChain {
    /// The same chain, with `approver` at its end.
    #[must_use]
    pub fn then(mut self, approver: Arc<dyn ApprovalRequester>) -> Self {
        self.approvers.push(approver);
        self
    }
}

#[async_trait]
impl ApprovalRequester for ApproverChain {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        self.reply(request).await.answer
    }

    async fn reply(&self, request: &ApprovalRequest) -> Reply {
        let mut last = Reply::unavailable("no approver is set up");
        for approver in &self.approvers {
            last = approver.reply(request).await;
            if !matches!(last.answer, Answer::Unavailable { .. }) {
                break;
            }
        }
        last
    }
}

impl fmt::Debug for ApproverChain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ApproverChain").field("length", &self.approvers.len()).finish()
    }
}
