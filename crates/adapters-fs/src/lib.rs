//! File-system adapters for askgate's ports.

pub mod atomic;
#[cfg(feature = "probe")]
pub mod probe;
