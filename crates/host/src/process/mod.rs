//! What a process of askgate needs for its own input and signals.

pub(crate) mod interruption;
pub(crate) mod lines;
