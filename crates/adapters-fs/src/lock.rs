//! Waits for a file lock, but never for ever: its holder may be a stopped process.

use std::fs::{File, TryLockError};
use std::io;
use std::thread::sleep;
use std::time::Duration;

const LONGEST_PAUSE: Duration = Duration::from_millis(4);

/// Locks `file` until it is closed or its process ends.
pub(crate) fn lock_within(file: &File, patience: Duration) -> io::Result<()> {
    retry(|| file.try_lock(), patience)
}

/// The same, beside others that share it.
#[cfg(feature = "undo")]
pub(crate) fn share_within(file: &File, patience: Duration) -> io::Result<()> {
    retry(|| file.try_lock_shared(), patience)
}

fn retry(lock: impl Fn() -> Result<(), TryLockError>, patience: Duration) -> io::Result<()> {
    let (mut pause, mut waited) = (Duration::from_micros(50), Duration::ZERO);
    loop {
        match lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if waited >= patience => {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    "another process keeps it locked",
                ));
            }
            Err(TryLockError::WouldBlock) => sleep(pause),
        }
        waited += pause;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}
