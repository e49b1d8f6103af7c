//! Those who answer asks from outside the agent.

pub(crate) mod watch;
