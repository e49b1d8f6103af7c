//! Claude Code.

pub(crate) mod folders;
