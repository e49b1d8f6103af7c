//! Who a session's asks go to.

use std::sync::Arc;
use std::time::Duration;

use askgate_adapters_fs::SystemClock;
use askgate_core::{
    Answer, ApprovalRequest, ApprovalRequester, ApproverChain, ConfigReader, Reply,
};
use askgate_forwarding::{Clock, PermissionForwarder};
use async_trait::async_trait;
use futures_lite::future::or;

use super::config_watch::ConfigWatch;

/// The approvers of a session, in the order in which they are asked.
///
/// The last is the person: at the agent's own `prompt` if it has one, and else in another process.
/// It is one or the other, so that a prompt which times out denies the call.
pub(super) fn approvers(
    prompt: Option<Arc<dyn ApprovalRequester>>,
    forwarder: Arc<PermissionForwarder>,
    config: Arc<ConfigWatch>,
) -> Arc<dyn ApprovalRequester> {
    let person: Arc<dyn ApprovalRequester> = match prompt {
        Some(prompt) => Arc::new(TimedPrompt { prompt, config }),
        None => forwarder,
    };
    Arc::new(ApproverChain::default().then(person))
}

/// Withdraws an ask after `promptTimeoutMs`.
struct TimedPrompt {
    prompt: Arc<dyn ApprovalRequester>,
    config: Arc<ConfigWatch>,
}

#[async_trait]
impl ApprovalRequester for TimedPrompt {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        self.reply(request).await.answer
    }

    async fn reply(&self, request: &ApprovalRequest) -> Reply {
        let timeout = self.config.current().settings.prompt_timeout_ms;
        let Some(timeout) = timeout.map(Duration::from_millis) else {
            return self.prompt.reply(request).await;
        };
        let timed_out = async {
            SystemClock.sleep(timeout).await;
            Reply::unavailable(format!("the prompt got no answer in {timeout:?}"))
        };
        or(self.prompt.reply(request), timed_out).await
    }
}
