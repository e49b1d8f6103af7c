//! Codex CLI.

pub(crate) mod folders;
mod shell_patch;
pub(crate) mod tools;
