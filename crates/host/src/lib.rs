//! askgate's composition root: it wires the policy files, the disk and the state folder to the
//! engine.
//!
//! ```
//! use askgate::{CodingAgent, Environment, Host};
//! use askgate::askgate_core::{Action, ToolCall};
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
//!
//! The default feature `cli` is the `askgate` command. Switch it off to build no terminal crates.

mod agents;
#[cfg(feature = "cli")]
mod approvers;
#[cfg(feature = "cli")]
mod cli;
mod compose;
#[cfg(feature = "cli")]
mod history;
#[cfg(feature = "cli")]
mod process;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod transports;

pub use agents::{CodingAgent, ToolRegistry};
pub use askgate_core;
#[cfg(feature = "cli")]
pub use cli::run_command_line;
pub use compose::environment::{Environment, EnvironmentError};
pub use compose::host::Host;
pub use compose::session::{PermissionSession, SessionObserver, SessionOptions};
