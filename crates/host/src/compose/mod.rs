//! The composition root: the environment, a host in one project, and a session of that host.

// Some of it is wired for the command line alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

pub(crate) mod environment;
pub(crate) mod host;
pub(crate) mod request_line;
pub(crate) mod script;
pub(crate) mod session;
#[cfg(feature = "cli")]
pub(crate) mod trust;
#[cfg(feature = "cli")]
pub(crate) mod undoing;
pub(crate) mod workspace;
