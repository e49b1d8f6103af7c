//! File-system adapters for askgate's ports.

pub mod atomic;
#[cfg(feature = "grants")]
pub mod grants;
#[cfg(any(feature = "debug-log", feature = "grants", feature = "review-log"))]
mod lock;
#[cfg(any(feature = "debug-log", feature = "review-log"))]
pub mod logs;
#[cfg(feature = "probe")]
pub mod probe;
