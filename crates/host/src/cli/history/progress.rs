//! A bar on standard error, for work that takes long enough to wonder about.

use std::cell::Cell;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const QUIET_FOR: Duration = Duration::from_millis(300);
const BYTES_PER_STEP: u64 = 256 << 10;

/// It is drawn only on a terminal, and erased when dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    started: Instant,
    done: Cell<u64>,
}

impl Progress {
    pub(super) fn new(total_bytes: u64) -> Self {
        let bar = ProgressBar::new(total_bytes).with_finish(ProgressFinish::AndClear);
        if let Ok(style) =
            ProgressStyle::with_template("Reading the log {bar:30} {percent:>3}%, {eta} left")
        {
            bar.set_style(style);
        }
        Self { bar, started: Instant::now(), done: Cell::new(0) }
    }

    pub(super) fn advance(&self, bytes: u64) {
        let before = self.done.replace(self.done.get() + bytes);
        if before / BYTES_PER_STEP != self.done.get() / BYTES_PER_STEP
            && self.started.elapsed() > QUIET_FOR
        {
            self.bar.set_position(self.done.get());
        }
    }
}
