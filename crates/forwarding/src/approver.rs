//! The port through which a forwarded ask gets its answer.

use askgate_core::{
    Access, Answer, AnsweredBy, ApprovalRequest, ApprovalRequester, ApproverChain, GateRunner,
    Reply, Route, ToolCall,
};
use async_trait::async_trait;

/// What an inbox hands its asks to: a session's [`GateRunner`], which applies its own policy before
/// it asks anyone, or an [`ApproverChain`], which only asks.
///
/// To add a way of asking, implement [`ApprovalRequester`], which fits in both.
#[async_trait]
pub trait Approver: Send + Sync {
    /// Waits for the answer. It is called for each ask as it comes, oldest first, and the future is
    /// dropped when the ask is withdrawn. The requester keeps any grant that is in the answer.
    async fn answer(&self, ask: &ApprovalRequest, route: &Route) -> Answer;

    /// As [`answer`](Self::answer), and says who answered. The requester is told if it was a link.
    async fn reply(&self, ask: &ApprovalRequest, route: &Route) -> Reply {
        Reply::new(self.answer(ask, route).await, AnsweredBy::Prompt)
    }

    /// All that `call` would do, for a request that names only a tool and a value. An approver with
    /// no rules to apply needs none.
    fn accesses(&self, call: &ToolCall) -> Vec<Access> {
        let _ = call;
        Vec::new()
    }
}

#[cfg(any(test, feature = "mock"))]
mockall::mock! {
    /// A mock of [`Approver`], for which `reply` needs no expectation.
    pub Approver {}

    #[async_trait]
    impl Approver for Approver {
        async fn answer(&self, ask: &ApprovalRequest, route: &Route) -> Answer;
        fn accesses(&self, call: &ToolCall) -> Vec<Access>;
    }
}

#[async_trait]
impl Approver for GateRunner {
    async fn answer(&self, ask: &ApprovalRequest, route: &Route) -> Answer {
        self.serve_forwarded(ask, route).await
    }

    async fn reply(&self, ask: &ApprovalRequest, route: &Route) -> Reply {
        self.reply_to_forwarded(ask, route).await
    }

    fn accesses(&self, call: &ToolCall) -> Vec<Access> {
        Self::accesses(self, call)
    }
}

#[async_trait]
impl Approver for ApproverChain {
    async fn answer(&self, ask: &ApprovalRequest, _route: &Route) -> Answer {
        self.request(ask).await
    }
}
