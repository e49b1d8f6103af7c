//! Codex CLI.

pub(crate) mod folders;
mod patch;
pub(crate) mod tools;
