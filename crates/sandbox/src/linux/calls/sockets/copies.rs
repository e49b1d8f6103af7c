//! How the broker gets at a command's socket, to connect or bind it.
//!
//! It borrows the socket with `pidfd_getfd`. Docker refuses that call, so there the broker makes
//! each socket and keeps a copy. It must drop that copy once the socket is bound or connected, or
//! the command's own `close` would free no port and end no connection.

use std::collections::VecDeque;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Mutex, OnceLock};

use foldhash::HashSet;
use rustix::fs::FileType;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

use crate::platform::caller::Caller;
use crate::platform::owned::{Facts, Identity, locked};

/// The broker cannot tell that a socket was closed unused, so the oldest copies go.
const MOST_COPIES: usize = 512;

#[derive(Default)]
pub(in crate::platform) struct Sockets {
    can_borrow: OnceLock<bool>,
    copies: Mutex<VecDeque<(Identity, OwnedFd)>>,
    /// The abstract names that the command has bound.
    pub(super) abstract_names: Mutex<HashSet<Vec<u8>>>,
}

impl Sockets {
    pub(super) fn can_borrow(&self) -> bool {
        *self.can_borrow.get_or_init(|| {
            pidfd_open(getpid(), PidfdFlags::empty())
                .and_then(|own| pidfd_getfd(&own, own.as_raw_fd(), PidfdGetfdFlags::empty()))
                .is_ok()
        })
    }

    pub(super) fn keep(&self, socket: &OwnedFd) -> Result<(), Errno> {
        let copy = (Facts::of(socket)?.identity, rustix::io::fcntl_dupfd_cloexec(socket, 0)?);
        let mut copies = locked(&self.copies);
        if copies.len() == MOST_COPIES {
            copies.pop_front();
        }
        copies.push_back(copy);
        Ok(())
    }

    pub(super) fn release(&self, socket: &OwnedFd) {
        if !self.can_borrow()
            && let Ok(facts) = Facts::of(socket)
        {
            locked(&self.copies).retain(|(identity, _)| *identity != facts.identity);
        }
    }

    /// The caller's socket `fd`, unless its copy has been released.
    pub(super) fn get(&self, caller: Caller<'_>, fd: i32) -> Result<Option<OwnedFd>, Errno> {
        if self.can_borrow() {
            let process = Pid::from_raw(caller.process()?).ok_or(Errno::SRCH)?;
            let process = pidfd_open(process, PidfdFlags::empty())?;
            return pidfd_getfd(process, fd, PidfdGetfdFlags::empty()).map(Some);
        }
        let facts = Facts::of(caller.file(fd.max(-1))?)?;
        if facts.kind != FileType::Socket {
            return Err(Errno::NOTSOCK);
        }
        let copies = locked(&self.copies);
        let copy = copies.iter().find(|(identity, _)| *identity == facts.identity);
        copy.map(|(_, copy)| rustix::io::fcntl_dupfd_cloexec(copy, 0)).transpose()
    }
}
