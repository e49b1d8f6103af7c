//! All that is particular to a coding agent.
//!
//! Each agent is one folder that implements [`Agent`], and one line in [`list`]. Nothing outside
//! them names an agent. The traits have no default methods, so an agent cannot compile until it has
//! answered every question for itself. What several agents do alike is a function that each of them
//! calls, in [`tools`], [`hooks`] or [`setup`].

// Only the command line installs askgate or answers a hook.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod agent;
mod calls;
mod claude;
mod codex;
mod copilot;
mod gemini;
pub(crate) mod hooks;
mod list;
mod open;
mod opencode;
mod pi;
mod qwen;
pub(crate) mod setup;
pub(crate) mod stand_in;
mod tool_registry;
pub(crate) mod tools;

pub(crate) use agent::{Agent, HookProtocol};
pub(crate) use calls::Calls;
pub use list::CodingAgent;
pub use tool_registry::ToolRegistry;
