//! Brings the records of the review log to the gates of their projects, and counts them.

mod late_approvals;
mod projects;
mod stats;

pub(crate) use late_approvals::LateApprovals;
pub(crate) use projects::Projects;
pub(crate) use stats::{Kind, Stats};
