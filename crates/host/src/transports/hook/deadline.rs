//! Most agents let a call through when its hook times out, so the hook must answer first, whatever
//! it is stuck on.
//!
//! A timer signal does that for three system calls. A watching thread would slow every tool call.
//! A signal handler may not allocate or take a lock, so it cannot log the deny. It writes the
//! answer, and then replaces the process with a fresh askgate that writes the record.

#![allow(unsafe_code, reason = "the standard library has no signals")]

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use signal_hook::consts::SIGALRM;
use signal_hook::low_level;

/// Every agent blocks a call when its hook ends with this status and a message.
pub(super) const BLOCKING_STATUS: u8 = 2;
const MOST_WORDS: usize = 7;

/// What the process does when its time runs out.
#[derive(Default)]
pub(super) struct LastWords {
    answer: String,
    command: Vec<CString>,
}

impl LastWords {
    /// Writes `answer` to standard output, and then becomes `command`, unless that is empty.
    pub(super) fn new(answer: String, command: &[&str]) -> Self {
        let command: Result<_, _> = command.iter().map(|word| CString::new(*word)).collect();
        Self { answer, command: command.unwrap_or_default() }
    }

    /// This is async-signal-safe: it allocates nothing, and calls `write`, `execv` and `_exit`.
    fn say(&self) -> ! {
        let answer = self.answer.as_bytes();
        // SAFETY: the pointer and the length are those of a live string.
        if unsafe { libc::write(libc::STDOUT_FILENO, answer.as_ptr().cast(), answer.len()) } < 0 {
            low_level::exit(BLOCKING_STATUS.into());
        }
        if let Some(program) = self.command.first() {
            let mut words = [ptr::null::<c_char>(); MOST_WORDS + 1];
            for (place, word) in words.iter_mut().zip(&self.command).take(MOST_WORDS) {
                *place = word.as_ptr();
            }
            // SAFETY: each pointer is that of a live C string, and a null one ends the list.
            unsafe { libc::execv(program.as_ptr(), words.as_ptr()) };
        }
        low_level::exit(0)
    }
}

/// A time limit on this process. It lets either the process's own answer out, or the one for
/// running late.
#[derive(Clone)]
pub(super) struct Deadline {
    started: Instant,
    is_answered: Arc<AtomicBool>,
    revised: Arc<OnceLock<LastWords>>,
}

impl Deadline {
    /// Ends the process with `last_words` after `limit`.
    pub(super) fn start(limit: Duration, last_words: LastWords) -> io::Result<Self> {
        let deadline =
            Self { started: Instant::now(), is_answered: Arc::default(), revised: Arc::default() };
        let (is_answered, revised) = (deadline.is_answered.clone(), deadline.revised.clone());
        let on_alarm = move || {
            if !is_answered.swap(true, Ordering::SeqCst) {
                revised.get().unwrap_or(&last_words).say();
            }
        };
        // SAFETY: besides `say`, the handler only uses atomics.
        unsafe { low_level::register(SIGALRM, on_alarm) }?;
        unblock_alarm();
        deadline.move_to(limit)?;
        Ok(deadline)
    }

    /// Sets other last words, once it is known what the hook was called for.
    pub(super) fn revise(&self, last_words: LastWords) {
        self.revised.get_or_init(|| last_words);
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

/// A process inherits its blocked signals, and the handler blocks this one while it runs.
fn unblock_alarm() {
    let mut signals = MaybeUninit::<libc::sigset_t>::uninit();
    // SAFETY: `sigemptyset` initialises the set, and the old mask may be null.
    unsafe {
        libc::sigemptyset(signals.as_mut_ptr());
        libc::sigaddset(signals.as_mut_ptr(), SIGALRM);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, signals.as_ptr(), ptr::null_mut());
    }
}
