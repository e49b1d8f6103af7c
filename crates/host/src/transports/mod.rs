//! The ways in which a running agent reaches askgate.

pub(crate) mod hook;
pub(crate) mod mask;
pub(crate) mod run;
pub(crate) mod serve;
