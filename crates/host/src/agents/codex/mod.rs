//! Codex CLI.

pub(crate) mod folders;
