//! Most agents let a call through when its hook times out, so the hook must answer first, whatever it is stuck on.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, process, thread};

const WATCHER_STACK_BYTES: usize = 64 << 10;

/// A time limit on this process. It lets either the process's own answer out, or the one for running late.
pub(super) struct Deadline {
    /// Counted from the start. `None` once an answer is out.
    limit: Arc<Mutex<Option<Duration>>>,
}

impl Deadline {
    /// After `limit`, runs `on_expiry` and ends the process with the status that it returns.
    pub(super) fn start(limit: Duration, on_expiry: impl FnOnce() -> u8 + Send + 'static) -> io::Result<Self> {
        let (started, limit) = (Instant::now(), Arc::new(Mutex::new(Some(limit))));
        let watched = Self { limit: limit.clone() };
        thread::Builder::new().stack_size(WATCHER_STACK_BYTES).spawn(move || {
            loop {
                let limit = watched.lock();
                let Some(left) = limit.map(|limit| limit.saturating_sub(started.elapsed())) else { return };
                if left.is_zero() {
                    process::exit(on_expiry().into());
                }
                drop(limit);
                thread::sleep(left);
            }
        })?;
        Ok(Self { limit })
    }

    /// Moves the limit to a later one, counted from the start.
    pub(super) fn extend_to(&self, limit: Duration) {
        *self.lock() = Some(limit);
    }

    /// Runs `answer` and lifts the limit. If time has already run out, this never returns.
    pub(super) fn meet<T>(self, answer: impl FnOnce() -> T) -> T {
        self.lock().take();
        answer()
    }

    fn lock(&self) -> MutexGuard<'_, Option<Duration>> {
        self.limit.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
