//! The broker's end of the seccomp filter, and the memory of those who call it.

use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::Mutex;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::checked;
use crate::platform::affinity::{Callers, KeptTogether};
use crate::platform::owned::locked;

/// Has the caller and the broker run in turn on one processor, which halves a call's cost.
const SYNC_WAKE_UP: u64 = 1;

/// A system call that waits for its answer.
#[derive(Clone, Copy)]
pub(in crate::platform) struct Request {
    id: u64,
    pub thread: i32,
    pub number: i64,
    pub arguments: [u64; 6],
    takes_turns: bool,
}

/// How a system call ends, unless it fails.
pub(in crate::platform) enum Reply {
    Value(i64),
    /// It returns a copy of this descriptor.
    Descriptor {
        fd: OwnedFd,
        closes_on_exec: bool,
    },
    /// The kernel carries it out. This is only for a call that was judged by its registers.
    Continue,
}

pub(in crate::platform) struct Listener {
    fd: OwnedFd,
    /// None where the kernel cannot have a caller and the broker take turns.
    callers: Option<Mutex<Callers>>,
}

impl Listener {
    pub(in crate::platform) fn new(fd: OwnedFd) -> Self {
        let callers = set_flags(&fd, SYNC_WAKE_UP).is_ok().then(Mutex::default);
        Self { fd, callers }
    }

    /// Waits for a call. `None` once no process is left to make one.
    pub(in crate::platform) fn receive(&self) -> Option<Request> {
        loop {
            let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
            let mut call = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
            match self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) {
                Ok(_) => {
                    let (thread, number) = (call.pid.cast_signed(), call.data.nr.into());
                    return Some(Request {
                        id: call.id,
                        thread,
                        number,
                        arguments: call.data.args,
                        takes_turns: self.takes_turns_with(thread),
                    });
                }
                // A signal has interrupted the caller.
                Err(Errno::NOENT | Errno::INTR) if !self.events().contains(PollFlags::HUP) => {}
                Err(_) => return None,
            }
        }
    }

    fn takes_turns_with(&self, thread: i32) -> bool {
        let Some(mut callers) = self.callers.as_ref().map(locked) else { return false };
        let was_one = callers.is_one();
        callers.note(thread);
        if callers.is_one() != was_one {
            let _ = set_flags(&self.fd, if was_one { 0 } else { SYNC_WAKE_UP });
        }
        callers.is_one()
    }

    pub(in crate::platform) fn has_waiting(&self) -> bool {
        self.events().contains(PollFlags::IN)
    }

    /// Fails if the caller has died, since what was read about its number may then be another's.
    pub(in crate::platform) fn check_alive(&self, request: &Request) -> Result<(), Errno> {
        self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &mut { request.id }).map(drop)
    }

    pub(in crate::platform) fn answer(&self, request: &Request, reply: Result<Reply, Errno>) {
        let mut response = libc::seccomp_notif_resp { id: request.id, val: 0, error: 0, flags: 0 };
        match reply {
            Ok(Reply::Value(value)) => response.val = value,
            Ok(Reply::Continue) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Reply::Descriptor { fd, closes_on_exec }) => {
                let kept =
                    if request.takes_turns { KeptTogether::new(request.thread) } else { None };
                let answers_too = if kept.is_some() { 0 } else { libc::SECCOMP_ADDFD_FLAG_SEND };
                let mut addition = libc::seccomp_notif_addfd {
                    id: request.id,
                    flags: answers_too as u32,
                    srcfd: fd.as_raw_fd().cast_unsigned(),
                    newfd: 0,
                    newfd_flags: if closes_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
                };
                match self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &mut addition) {
                    Ok(_) if kept.is_none() => return,
                    Ok(number) => response.val = number.into(),
                    Err(errno) => response.error = -errno.raw_os_error(),
                }
            }
            Err(errno) => response.error = -errno.raw_os_error(),
        }
        // It only fails if the caller has died.
        let _ = self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
    }

    fn control<T>(&self, request: libc::Ioctl, argument: &mut T) -> Result<i32, Errno> {
        // SAFETY: each caller in this file passes the structure that its request is defined with.
        checked(unsafe { libc::ioctl(self.fd.as_raw_fd(), request, std::ptr::from_mut(argument)) })
    }

    fn events(&self) -> PollFlags {
        let mut watched = [PollFd::new(&self.fd, PollFlags::IN)];
        let _ = poll(&mut watched, Some(&Timespec::default()));
        let [watched] = watched;
        watched.revents()
    }
}

/// A kernel before 6.6 refuses it, and is only slower.
fn set_flags(listener: &OwnedFd, flags: u64) -> Result<i32, Errno> {
    // SAFETY: this request takes a number.
    checked(unsafe {
        libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, flags)
    })
}

/// Copies from `address` in the memory of `thread`, and says how much there was.
pub(in crate::platform) fn read_memory(
    thread: i32,
    address: u64,
    into: &mut [u8],
) -> Result<usize, Errno> {
    let local = libc::iovec { iov_base: into.as_mut_ptr().cast(), iov_len: into.len() };
    let remote = libc::iovec { iov_base: address as *mut _, iov_len: into.len() };
    // SAFETY: `local` is a live buffer of that length, and the kernel checks the remote address.
    checked(unsafe { libc::process_vm_readv(thread, &local, 1, &remote, 1, 0) })
        .map(isize::unsigned_abs)
}

/// Lets only connections from this machine reach `socket`, whatever address it is bound to.
pub(in crate::platform) fn keep_on_loopback(socket: BorrowedFd<'_>) -> Result<(), Errno> {
    let (fd, name) = (socket.as_raw_fd(), c"lo".as_ptr().cast());
    // SAFETY: the name is a live C string of three bytes.
    match checked(unsafe { libc::setsockopt(fd, libc::SOL_SOCKET, libc::SO_BINDTODEVICE, name, 3) })
    {
        // It has a device already. A command cannot choose one, so it is this one.
        Ok(_) | Err(Errno::PERM) => Ok(()),
        Err(errno) => Err(errno),
    }
}

/// The number of the pseudo-terminal that `master` controls.
pub(in crate::platform) fn terminal_number(master: BorrowedFd<'_>) -> Result<u32, Errno> {
    let mut number: libc::c_uint = 0;
    // SAFETY: this request writes one unsigned integer.
    checked(unsafe { libc::ioctl(master.as_raw_fd(), libc::TIOCGPTN, &raw mut number) })?;
    Ok(number)
}
