//! What the agents that call askgate as a hook have in common.

pub(crate) mod command;
pub(crate) mod doctor;
pub(crate) mod events;
pub(crate) mod exec_line;
pub(crate) mod install;
mod native_prompt;
pub(crate) mod output;
pub(crate) mod trial;
