//! Claude Code.

pub(crate) mod folders;
pub(crate) mod tools;
