//! Brings the records of the review log to the gates of their projects, and counts them.

mod projects;
mod stats;

pub(crate) use projects::Projects;
pub(crate) use stats::{Kind, Stats};
