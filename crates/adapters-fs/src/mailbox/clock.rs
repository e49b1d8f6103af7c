//! The time of the machine.

use std::time::{Duration, SystemTime};

use askgate_forwarding::{Clock, Wait};
use futures_timer::Delay;

/// A [`Clock`] that works under any executor. The first wait starts one thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

/// A longer wait could overflow the machine's clock.
const LONGEST_WAIT: Duration = Duration::from_secs(u32::MAX as u64);

impl Clock for SystemClock {
    fn now_ms(&self) -> u64 {
        let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        since_1970.as_millis().try_into().unwrap_or(u64::MAX)
    }

    fn sleep(&self, duration: Duration) -> Wait {
        Box::pin(Delay::new(duration.min(LONGEST_WAIT)))
    }
}
