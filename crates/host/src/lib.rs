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
mod cli;
mod doctor;
mod environment;
mod history;
mod hook;
mod host;
mod install;
mod interruption;
mod lines;
mod preview;
mod serve;
mod session;
mod tool_registry;
mod workspace;

pub use agents::CodingAgent;
pub use cli::run_command_line;
pub use environment::{Environment, EnvironmentError};
pub use host::Host;
pub use session::{PermissionSession, SessionObserver, SessionOptions};
pub use tool_registry::ToolRegistry;
