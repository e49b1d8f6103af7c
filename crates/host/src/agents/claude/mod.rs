//! Claude Code.

pub(crate) mod consent;
pub(crate) mod folders;
pub(crate) mod foreign;
pub(crate) mod tools;
