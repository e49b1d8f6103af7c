//! Forking, signals, and the call by which a process greets its broker.

use std::mem::MaybeUninit;
use std::os::fd::RawFd;
use std::ptr;

use rustix::io::Errno;

use super::checked;

/// An option of `prctl` that Linux does not have. A broker returns it.
pub(in crate::platform) const GREETING: u32 = u32::from_be_bytes(*b"askg");

/// Whether a broker answers. It reads the text first, so a yes also shows that it is able to.
pub(crate) fn is_confined() -> bool {
    // SAFETY: without a broker the option is unknown, and a broker only reads the C string.
    let answer = unsafe { libc::syscall(libc::SYS_prctl, GREETING, c"askgate".as_ptr(), 0, 0, 0) };
    answer == i64::from(GREETING)
}

/// Gives the child's number in the parent, and `None` in the child. It refuses to fork a process
/// that has several threads.
pub(in crate::platform) fn fork() -> Result<Option<i32>, Errno> {
    // A folder's links are its two names and one for each folder in it.
    if rustix::fs::stat("/proc/self/task")?.st_nlink != 3 {
        return Err(Errno::BUSY);
    }
    // SAFETY: there is one thread, so the child inherits no lock that is held.
    let child = checked(unsafe { libc::fork() })?;
    Ok((child != 0).then_some(child))
}

/// Ends a fork without running what its parent has registered for its own exit.
pub(in crate::platform) fn leave() -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(0) }
}

/// Closes a descriptor that this process inherited, in a fork that never returns to its caller.
pub(in crate::platform) fn close_inherited(fd: RawFd) {
    // SAFETY: Rust opens all with close-on-exec, which this one lacks, so nothing here owns it.
    unsafe {
        if libc::fcntl(fd, libc::F_GETFD) == 0 {
            libc::close(fd);
        }
    }
}

/// `kill`, with any number for the signal.
pub(in crate::platform) fn send_signal(process: i32, signal: i32) -> Result<(), Errno> {
    // SAFETY: it takes two numbers.
    checked(unsafe { libc::kill(process, signal) }).map(drop)
}

/// Ends this process by `signal`, without a core file.
pub(crate) fn die_of(signal: i32) {
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    Signals::of(&[signal]).apply(libc::SIG_UNBLOCK);
    reset(signal);
    let _ = send_signal(std::process::id().cast_signed(), signal);
}

/// Gives `signal` its default effect.
pub(in crate::platform) fn reset(signal: i32) {
    // SAFETY: no handler is installed.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

#[derive(Clone, Copy)]
pub(in crate::platform) struct Signals(libc::sigset_t);

/// A signal that has arrived.
pub(in crate::platform) struct Arrival {
    pub signal: i32,
    /// Whether a terminal sent it, and so to the whole process group.
    pub is_from_terminal: bool,
}

impl Signals {
    pub(in crate::platform) fn of(signals: &[i32]) -> Self {
        let mut set = MaybeUninit::uninit();
        // SAFETY: `sigemptyset` initialises the set.
        unsafe {
            libc::sigemptyset(set.as_mut_ptr());
            for signal in signals {
                libc::sigaddset(set.as_mut_ptr(), *signal);
            }
            Self(set.assume_init())
        }
    }

    /// Blocks them, and gives those that were blocked before.
    pub(in crate::platform) fn block(&self) -> Self {
        self.apply(libc::SIG_BLOCK)
    }

    /// Makes them the only ones that are blocked.
    pub(in crate::platform) fn restore(&self) {
        self.apply(libc::SIG_SETMASK);
    }

    /// Waits for one of them, which must be blocked.
    pub(in crate::platform) fn wait(&self) -> Arrival {
        loop {
            let mut details = MaybeUninit::<libc::siginfo_t>::zeroed();
            // SAFETY: the set is initialised, and the details may be all zeroes.
            let (signal, code) = unsafe {
                let signal = libc::sigtimedwait(&self.0, details.as_mut_ptr(), ptr::null());
                (signal, details.assume_init().si_code)
            };
            if signal > 0 {
                return Arrival { signal, is_from_terminal: code == libc::SI_KERNEL };
            }
        }
    }

    fn apply(&self, how: i32) -> Self {
        let mut before = Self::of(&[]);
        // SAFETY: both sets are initialised.
        unsafe { libc::pthread_sigmask(how, &self.0, &mut before.0) };
        before
    }
}
