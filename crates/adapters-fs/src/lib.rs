//! File-system adapters for askgate's ports.

pub mod atomic;
