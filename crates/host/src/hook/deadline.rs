//! Most agents let a call through when its hook times out, so the hook must answer first, whatever
//! it is stuck on.
//!
//! A timer signal does that for two system calls. A watching thread would slow every tool call.

#![allow(unsafe_code, reason = "the standard library has no signals")]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use signal_hook::consts::SIGALRM;
use signal_hook::low_level;

/// A time limit on this process. It lets either the process's own answer out, or the one for
/// running late.
pub(super) struct Deadline {
    started: Instant,
    is_answered: Arc<AtomicBool>,
}

impl Deadline {
    /// After `limit`, writes `late_answer` to standard output and ends the process.
    pub(super) fn start(limit: Duration, late_answer: String) -> io::Result<Self> {
        let deadline = Self { started: Instant::now(), is_answered: Arc::default() };
        let is_answered = deadline.is_answered.clone();
        let on_alarm = move || {
            if !is_answered.swap(true, Ordering::SeqCst) {
                // SAFETY: the pointer and the length are those of a live string.
                let written = unsafe {
                    libc::write(libc::STDOUT_FILENO, late_answer.as_ptr().cast(), late_answer.len())
                };
                low_level::exit(if written < 0 { super::BLOCKING_STATUS.into() } else { 0 });
            }
        };
        // SAFETY: the handler only swaps an atomic and calls `write` and `_exit`, which are
        // async-signal-safe.
        unsafe { low_level::register(SIGALRM, on_alarm) }?;
        deadline.move_to(limit).map(|()| deadline)
    }

    /// Sets another limit, counted from the start.
    pub(super) fn move_to(&self, limit: Duration) -> io::Result<()> {
        // No time at all would switch the timer off.
        let left = limit.saturating_sub(self.started.elapsed()).max(Duration::from_millis(1));
        let timer = libc::itimerval {
            it_value: libc::timeval {
                tv_sec: left.as_secs() as _,
                tv_usec: left.subsec_micros() as _,
            },
            it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        };
        // SAFETY: `timer` outlives the call, and the old value may be null.
        match unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Claims the right to answer. If time has just run out on another thread, this never returns.
    pub(super) fn meet(self) {
        while self.is_answered.swap(true, Ordering::SeqCst) {
            thread::park();
        }
    }
}
