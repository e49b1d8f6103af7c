//! Carries an ask to someone who can answer it.

mod approval;

#[cfg(any(test, feature = "mock"))]
pub use approval::MockApprovalRequester;
pub use approval::{Answer, ApprovalRequest, ApprovalRequester, RequestSource, Requester};
