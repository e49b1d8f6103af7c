//! File-system adapters for askgate's ports.

pub mod atomic;
#[cfg(feature = "config-source")]
mod config_source;
#[cfg(feature = "grants")]
pub mod grants;
#[cfg(any(feature = "debug-log", feature = "grants", feature = "review-log"))]
mod lock;
#[cfg(any(feature = "debug-log", feature = "review-log"))]
pub mod logs;
#[cfg(feature = "mailbox")]
pub mod mailbox;
#[cfg(feature = "probe")]
pub mod probe;
#[cfg(feature = "trust-pins")]
mod trust_pins;

#[cfg(feature = "config-source")]
pub use config_source::FsConfigSource;
#[cfg(feature = "trust-pins")]
pub use trust_pins::FsTrustPins;
