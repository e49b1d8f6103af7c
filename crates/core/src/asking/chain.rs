//! Approvers that are asked in turn.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Answer, AnsweredBy, ApprovalRequest, ApprovalRequester, Reply};

/// Puts an ask to each of its links in turn, until one answers.
///
/// A link passes by answering [`Answer::Unavailable`]. If all do, the last one's reason is given.
/// Any other answer counts as a person's would, so chain only links that may speak for the user.
///
/// ```
/// use std::sync::Arc;
/// use askgate_core::{
///     Answer, AnsweredBy, ApprovalRequest, ApprovalRequester, ApproverChain, Decision, Nobody,
/// };
///
/// struct NoFridayDeploys;
///
/// #[async_trait::async_trait]
/// impl ApprovalRequester for NoFridayDeploys {
///     async fn request(&self, request: &ApprovalRequest) -> Answer {
///         if request.tool == "deploy" {
///             Answer::Refused { reason: Some("not on a Friday".to_owned()) }
///         } else {
///             Answer::Unavailable { why: "it is no deploy".to_owned() }
///         }
///     }
/// }
///
/// let chain = ApproverChain::default()
///     .then_named("friday", Arc::new(NoFridayDeploys))
///     .then(Arc::new(Nobody::new("no one is at the screen")));
/// let ask = ApprovalRequest::new("1", "deploy", "/project", Decision::new(Vec::new()));
/// let reply = pollster::block_on(chain.reply(&ask));
/// assert_eq!(reply.answered_by, Some(AnsweredBy::Link("friday".to_owned())));
/// ```
#[derive(Clone, Default)]
pub struct ApproverChain {
    links: Vec<(Option<String>, Arc<dyn ApprovalRequester>)>,
}

impl ApproverChain {
    /// The same chain, with `link` at its end. The link itself says who answered.
    #[must_use]
    pub fn then(mut self, link: Arc<dyn ApprovalRequester>) -> Self {
        self.links.push((None, link));
        self
    }

    /// The same chain, with `link` at its end. Its answers are recorded under `name`.
    #[must_use]
    pub fn then_named(mut self, name: impl Into<String>, link: Arc<dyn ApprovalRequester>) -> Self {
        self.links.push((Some(name.into()), link));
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
        for (name, link) in &self.links {
            last = link.reply(request).await;
            if let Some(name) = name {
                last = Reply::new(last.answer, AnsweredBy::Link(name.clone()));
            }
            if !matches!(last.answer, Answer::Unavailable { .. }) {
                break;
            }
        }
        last
    }
}

impl fmt::Debug for ApproverChain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.links.iter().map(|(name, _)| name).collect();
        out.debug_struct("ApproverChain").field("links", &names).finish()
    }
}
