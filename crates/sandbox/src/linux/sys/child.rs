//! What the command's process does between `fork` and `exec`.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::io::Errno;
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use super::checked;
use super::process::{Signals, is_confined};

/// The step at which confining failed. Only an `errno` gets from the child to its parent, so this
/// travels in its upper bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::platform) enum Step {
    Floor = 1,
    Filter,
    Greeting,
}

const STEP_SHIFT: u32 = 16;

impl Step {
    /// The step and the cause in an error of `spawn`, unless it is the program that did not start.
    pub(in crate::platform) fn of(error: &io::Error) -> Option<(Self, Errno)> {
        let code = error.raw_os_error()?;
        let steps = [Self::Floor, Self::Filter, Self::Greeting];
        let step = steps.into_iter().find(|step| *step as i32 == code >> STEP_SHIFT)?;
        Some((step, Errno::from_raw_os_error(code & ((1 << STEP_SHIFT) - 1))))
    }

    fn failed(self, errno: Errno) -> io::Error {
        io::Error::from_raw_os_error((self as i32) << STEP_SHIFT | errno.raw_os_error())
    }
}

pub(in crate::platform) struct Restraints {
    /// A Landlock ruleset.
    pub floor: OwnedFd,
    pub filter: Vec<libc::sock_filter>,
    /// Where the filter's listener is sent.
    pub channel: OwnedFd,
    /// The signals that the command is to start with blocked.
    pub blocked: Signals,
}

impl Restraints {
    /// Has `command` start under these, or not at all. `no_new_privs` must be set already.
    pub(in crate::platform) fn put_on(self, command: &mut Command) {
        // SAFETY: `enter` only makes system calls. It allocates nothing and takes no lock.
        unsafe { command.pre_exec(move || self.enter()) };
    }

    fn enter(&self) -> io::Result<()> {
        let floor = self.floor.as_raw_fd();
        // SAFETY: it takes two numbers.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, floor, 0) })
            .map_err(|errno| Step::Floor.failed(errno))?;
        let listener = self.install_filter().map_err(|errno| Step::Filter.failed(errno))?;
        self.hand_over(listener).map_err(|errno| Step::Greeting.failed(errno))?;
        if !is_confined() {
            return Err(Step::Greeting.failed(Errno::PERM));
        }
        self.blocked.restore();
        Ok(())
    }

    fn install_filter(&self) -> Result<OwnedFd, Errno> {
        let len = self.filter.len().try_into().map_err(|_| Errno::TOOBIG)?;
        let program = libc::sock_fprog { len, filter: self.filter.as_ptr().cast_mut() };
        // Once the broker has a call, only a fatal signal interrupts it, so none is done twice.
        let flags =
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the kernel only reads the program, and returns a descriptor that nothing owns.
        unsafe {
            let mode = libc::SECCOMP_SET_MODE_FILTER;
            let fd = checked(libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program))?;
            Ok(OwnedFd::from_raw_fd(fd as i32))
        }
    }

    /// The command must not keep the listener, or it could answer its own calls.
    fn hand_over(&self, listener: OwnedFd) -> Result<(), Errno> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let (mut control, fds) = (SendAncillaryBuffer::new(&mut space), [listener.as_fd()]);
        control.push(SendAncillaryMessage::ScmRights(&fds));
        sendmsg(&self.channel, &[IoSlice::new(&[0])], &mut control, SendFlags::empty()).map(drop)
    }
}
