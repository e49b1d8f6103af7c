//! File-system adapters for askgate's ports. Each has a feature of its own, and all are on by
//! default.
//!
//! | Feature | Adapter | Port |
//! |---|---|---|
//! | `config-source` | `FsConfigSource` | `ConfigSource` |
//! | `trust-pins` | `FsTrustPins` | `TrustPins` |
//! | `probe` | `DiskProbe` | `PathProbe` |
//! | `secrets` | `DiskSecrets` | `SecretSources` |
//! | `grants` | `FileGrantStore` | `GrantStore` |
//! | `prompt-marks` | `PromptMarks` | |
//! | `tickets` | `Tickets` | |
//! | `undo` | `FileUndoStore` | `UndoStore` |
//! | `review-log` | `ReviewLog`, and `LogReader` to read it back | `DecisionLog` |
//! | `debug-log` | `DebugLog` | `tracing::Subscriber` |
//! | `mailbox` | `FileMailbox`, `SystemClock` | `Mailbox`, `Clock` |
//!
//! With the real disk, a gate follows links:
//!
//! ```
//! # #[cfg(feature = "probe")] {
//! use askgate_adapters_fs::DiskProbe;
//! use askgate_core::{Action, Config, Gate, Layer, LayerKind, ToolCall, Workspace};
//!
//! let project = tempfile::tempdir()?;
//! std::os::unix::fs::symlink(".env", project.path().join("notes.txt"))?;
//!
//! let policy = Layer::new(LayerKind::User, "example")
//!     .with_rule("bash", "cat *", Action::Allow)
//!     .with_rule("path", "*.env", Action::Deny);
//! let gate = Gate::builder(Workspace::try_new(&project, "/home/me")?, DiskProbe)
//!     .config(Config::from_layers([policy]))
//!     .build();
//! assert_eq!(gate.judge(&ToolCall::bash("cat notes.txt")).action(), Action::Deny);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod atomic;
#[cfg(feature = "config-source")]
mod config_source;
#[cfg(feature = "grants")]
mod grants;
#[cfg(any(
    feature = "config-source",
    feature = "debug-log",
    feature = "grants",
    feature = "review-log",
    feature = "undo"
))]
mod lock;
#[cfg(any(feature = "debug-log", feature = "review-log"))]
mod logs;
#[cfg(feature = "mailbox")]
mod mailbox;
#[cfg(feature = "probe")]
mod probe;
#[cfg(feature = "prompt-marks")]
mod prompt_marks;
#[cfg(feature = "secrets")]
mod secret_sources;
#[cfg(feature = "tickets")]
mod tickets;
#[cfg(feature = "trust-pins")]
mod trust_pins;
#[cfg(feature = "undo")]
mod undo;

#[cfg(feature = "config-source")]
pub use config_source::FsConfigSource;
#[cfg(feature = "grants")]
pub use grants::{FileGrantStore, GrantListing, StoredGrant};
#[cfg(feature = "debug-log")]
pub use logs::DebugLog;
#[cfg(any(feature = "debug-log", feature = "review-log"))]
pub use logs::LogFile;
#[cfg(feature = "review-log")]
pub use logs::{
    LogEntry, LogFilter, LogReadError, LogReader, LogSnapshot, LogSource, RecordField, ReviewLog,
    ReviewRecord, UnreadLines, mask_request,
};
#[cfg(feature = "mailbox")]
pub use mailbox::{FileMailbox, SystemClock};
#[cfg(feature = "probe")]
pub use probe::DiskProbe;
#[cfg(feature = "prompt-marks")]
pub use prompt_marks::PromptMarks;
#[cfg(feature = "secrets")]
pub use secret_sources::DiskSecrets;
#[cfg(feature = "tickets")]
pub use tickets::{Ticket, Tickets, WaitingTicket};
#[cfg(feature = "trust-pins")]
pub use trust_pins::FsTrustPins;
#[cfg(feature = "undo")]
pub use undo::{FileUndoStore, PathState, Restored, SavedCall, Step, UndoHistory, UndoPlan};
