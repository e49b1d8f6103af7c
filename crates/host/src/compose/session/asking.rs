//! Who a session's asks go to.

use std::sync::Arc;
use std::time::Duration;

use askgate_adapters_fs::SystemClock;
use askgate_core::{Answer, ApprovalRequest, ApprovalRequester, ConfigReader, LinkFinder, Reply};
use askgate_forwarding::{Clock, PermissionForwarder};
use async_trait::async_trait;
use futures_lite::future::or;

use super::SessionOptions;
use super::config_watch::ConfigWatch;
use super::program_link::ProgramLink;
use crate::compose::environment::Environment;

/// The person: at the agent's own `prompt` if it has one, and else in another process. It is one or
/// the other, so that a prompt which times out denies the call.
pub(super) fn person(
    prompt: Option<Arc<dyn ApprovalRequester>>,
    forwarder: Arc<PermissionForwarder>,
    config: Arc<ConfigWatch>,
) -> Arc<dyn ApprovalRequester> {
    let timeout_ms = Box::new(move || config.current().settings.prompt_timeout_ms);
    match prompt {
        Some(approver) => Arc::new(Timed { approver, timeout_ms, opening: "the prompt got" }),
        None => forwarder,
    }
}

/// The programs of `authorizers`, and then the session's own links.
pub(super) fn links(
    environment: &Environment,
    options: &SessionOptions,
    config: Arc<ConfigWatch>,
) -> Arc<LinkFinder> {
    let (environment, session, own) =
        (Arc::new(environment.clone()), options.id.clone(), options.links.clone());
    Arc::new(move |name| {
        let config = config.current();
        let (approver, timeout_ms): (Arc<dyn ApprovalRequester>, _) =
            match config.settings.authorizers.get(name).cloned() {
                Some(link) => {
                    let (timeout_ms, name) = (link.timeout_ms, name.to_owned());
                    let (environment, session) = (environment.clone(), session.clone());
                    (Arc::new(ProgramLink { name, link, config, environment, session }), timeout_ms)
                }
                // It may be a bridge to a person elsewhere.
                None => (own.as_ref()?(name)?, config.settings.forwarding_timeout_ms),
            };
        Some(Arc::new(Timed {
            approver,
            timeout_ms: Box::new(move || Some(timeout_ms)),
            opening: "it gave",
        }))
    })
}

/// Withdraws an ask that is not answered in time.
struct Timed {
    approver: Arc<dyn ApprovalRequester>,
    timeout_ms: Box<dyn Fn() -> Option<u64> + Send + Sync>,
    /// How the reason starts.
    opening: &'static str,
}

#[async_trait]
impl ApprovalRequester for Timed {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        self.reply(request).await.answer
    }

    async fn reply(&self, request: &ApprovalRequest) -> Reply {
        let Some(timeout) = (self.timeout_ms)().map(Duration::from_millis) else {
            return self.approver.reply(request).await;
        };
        let timed_out = async {
            SystemClock.sleep(timeout).await;
            Reply::unavailable(format!("{} no answer in {timeout:?}", self.opening))
        };
        or(self.approver.reply(request), timed_out).await
    }
}
