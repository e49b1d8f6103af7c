//! Gemini CLI.

pub(crate) mod folders;
