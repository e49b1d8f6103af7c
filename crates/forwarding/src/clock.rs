//! The port that tells the time.

use std::pin::Pin;
use std::time::Duration;

/// Tells the time and lets it pass.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait Clock: Send + Sync {
    /// Milliseconds since 1970. It only dates messages, so it may jump.
    fn now_ms(&self) -> u64;

    /// Completes once `duration` has passed since this call.
    fn sleep(&self, duration: Duration) -> Wait;
}

/// Something to wait for.
pub type Wait = Pin<Box<dyn Future<Output = ()> + Send>>;
