//! askgate's composition root: it wires the policy files, the disk and the state folder to the
//! engine.
//!
//! ```
//! use askgate::{CodingAgent, Environment, Host};
//! use askgate_core::{Action, ToolCall};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let home = scratch.path().to_str().unwrap();
//! let environment = Environment::new(home, [("HOME", home)])?;
//! let host = Host::open(&environment, CodingAgent::Pi, home);
//!
//! // With no policy file, the built-in preset applies.
//! assert_ne!(host.gate().judge(&ToolCall::bash("cat .env")).action(), Action::Allow);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agents;
mod approvers;
mod cli;
mod compose;
mod doctor;
mod history;
mod install;
mod process;
mod render;
mod transports;

pub use agents::CodingAgent;
pub use agents::tool_registry::ToolRegistry;
pub use cli::run_command_line;
pub use compose::environment::{Environment, EnvironmentError};
pub use compose::host::Host;
pub use compose::session::{PermissionSession, SessionObserver, SessionOptions};
