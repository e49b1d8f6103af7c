//! Time passes around an ask, so the policy is read again wherever the runner is about to judge
//! one.

use std::sync::Arc;
use std::time::Duration;

use askgate_adapters_fs::SystemClock;
use askgate_core::{
    Access, Answer, ApprovalRequest, ApprovalRequester, ConfigReader, GateRunner, Route, ToolCall,
};
use askgate_forwarding::{Approver, Clock};
use async_trait::async_trait;
use futures_lite::future::or;

use super::config_watch::ConfigWatch;

/// Refreshes the policy once an answer has come.
pub(super) struct FreshRequester {
    inner: Arc<dyn ApprovalRequester>,
    config: Arc<ConfigWatch>,
    is_timed: bool,
}

impl FreshRequester {
    pub(super) fn new(inner: Arc<dyn ApprovalRequester>, config: Arc<ConfigWatch>) -> Self {
        Self { inner, config, is_timed: false }
    }

    /// It also withdraws an ask after `promptTimeoutMs`.
    pub(super) fn with_prompt_timeout(
        inner: Arc<dyn ApprovalRequester>,
        config: Arc<ConfigWatch>,
    ) -> Self {
        Self { inner, config, is_timed: true }
    }
}

#[async_trait]
impl ApprovalRequester for FreshRequester {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        let timeout = self.config.current().settings.prompt_timeout_ms.filter(|_| self.is_timed);
        let timed_out = async {
            let Some(timeout) = timeout.map(Duration::from_millis) else {
                return std::future::pending().await;
            };
            SystemClock.sleep(timeout).await;
            Answer::Unavailable { why: format!("the prompt got no answer in {timeout:?}") }
        };
        let answer = or(self.inner.request(request), timed_out).await;
        self.config.refresh();
        answer
    }
}

/// Refreshes the policy when a subagent's ask arrives.
pub(super) struct FreshApprover {
    pub runner: Arc<GateRunner>,
    pub config: Arc<ConfigWatch>,
}

#[async_trait]
impl Approver for FreshApprover {
    async fn answer(&self, ask: &ApprovalRequest, route: &Route) -> Answer {
        self.config.refresh();
        self.runner.answer(ask, route).await
    }

    fn accesses(&self, call: &ToolCall) -> Vec<Access> {
        self.runner.accesses(call)
    }
}
