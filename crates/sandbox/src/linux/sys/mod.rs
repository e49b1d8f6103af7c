//! The system calls that have no safe wrapper. This is all of the crate's `unsafe` code.

#![allow(unsafe_code, reason = "neither std nor rustix has seccomp, fork or signal masks")]

pub(super) mod child;
pub(super) mod listener;
pub(super) mod process;

use rustix::io::Errno;

/// What a C library call returned, or its `errno`.
fn checked<T: PartialOrd + Default>(result: T) -> Result<T, Errno> {
    if result >= T::default() {
        return Ok(result);
    }
    Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO))
}
