//! The composition root: the environment, a host in one project, and a session of that host.

pub(crate) mod environment;
pub(crate) mod host;
pub(crate) mod session;
pub(crate) mod workspace;
