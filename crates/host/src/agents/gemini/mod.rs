//! Gemini CLI.

pub(crate) mod folders;
mod paths;
pub(crate) mod tools;
mod wrapper;
