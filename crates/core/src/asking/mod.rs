//! Carries an ask to someone who can answer it.
//!
//! [`GateRunner`] judges a call, and on an ask queues an [`ApprovalRequest`] in the
//! [`PermissionPrompter`]. The session's one [`ApprovalRequester`], which can be an
//! [`ApproverChain`], offers the request's [`Choice`]s and returns an [`Answer`]. The runner keeps
//! any grant, and ends the call with an [`Outcome`]: the verdict, the [`Resolution`] that settled
//! it, and who answered.
//!
//! Grants and the policy can change while an ask waits. So a call is judged again when it reaches
//! the front of the queue, and once more after a yes.

mod answer;
mod approval;
mod auto_approval;
mod chain;
mod forwarded;
mod links;
mod log;
mod menu;
mod outcome;
mod past;
mod pending;
mod prompter;
mod queue;
mod request_text;
mod runner;
mod subject;
#[cfg(test)]
mod tests;

pub use answer::{Answer, AnsweredBy, Reply};
#[cfg(any(test, feature = "mock"))]
pub use approval::MockApprovalRequester;
pub use approval::{ApprovalRequest, ApprovalRequester, Nobody, RequestSource, Requester};
pub use auto_approval::AutoApproval;
pub use chain::ApproverChain;
pub use links::LinkFinder;
#[cfg(any(test, feature = "mock"))]
pub use log::MockDecisionLog;
pub use log::{DecisionLog, DecisionRecord, ForwardingStep, LogEvent, NoLog, Route};
pub use menu::{Choice, InvalidSelection, Selection};
pub use outcome::{Outcome, Resolution};
pub use past::{Ending, Omission, PastCall};
pub use prompter::PermissionPrompter;
pub use request_text::RequestText;
pub use runner::{CallDetails, GateRunner};
pub use subject::Subject;
