//! Carries an ask to someone who can answer it.

mod approval;
mod forwarded;
mod log;
mod outcome;
mod prompter;
mod queue;
mod request_text;
mod runner;
mod subject;
#[cfg(test)]
mod tests;

#[cfg(any(test, feature = "mock"))]
pub use approval::MockApprovalRequester;
pub use approval::{Answer, ApprovalRequest, ApprovalRequester, Nobody, RequestSource, Requester};
#[cfg(any(test, feature = "mock"))]
pub use log::MockDecisionLog;
pub use log::{DecisionLog, DecisionRecord, ForwardingStep, LogEvent, NoLog, Route};
pub use outcome::{Outcome, Resolution};
pub use prompter::PermissionPrompter;
pub use request_text::RequestText;
pub use runner::{CallDetails, GateRunner};
pub use subject::Subject;
