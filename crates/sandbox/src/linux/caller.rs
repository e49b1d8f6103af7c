//! The thread that has made a call: its memory, its descriptors and its settings.

use std::os::fd::OwnedFd;

use rustix::fs::{self, Mode, OFlags};
use rustix::io::Errno;

use super::processes::Processes;
use super::sys::listener::read_memory;

/// Most paths are shorter, and a read that runs into an unmapped page fails whole.
const FIRST_READ: u64 = 256;
const PAGE: u64 = 4096;

#[derive(Clone, Copy)]
pub(super) struct Caller<'a> {
    pub processes: &'a Processes,
    pub thread: i32,
}

impl Caller<'_> {
    /// The C string at `address`, which is at most as long as a path.
    pub(super) fn text(self, address: u64) -> Result<Vec<u8>, Errno> {
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            let (start, from) = (text.len(), address.wrapping_add(text.len() as u64));
            let most = if start == 0 { FIRST_READ } else { libc::PATH_MAX as u64 - start as u64 };
            text.resize(start + most.min(PAGE - from % PAGE) as usize, 0);
            let added = text.get_mut(start..).unwrap_or_default();
            self.fill(from, added)?;
            if let Some(end) = added.iter().position(|byte| *byte == 0) {
                text.truncate(start + end);
                return Ok(text);
            }
        }
        Err(Errno::NAMETOOLONG)
    }

    pub(super) fn fill(self, address: u64, into: &mut [u8]) -> Result<(), Errno> {
        if into.is_empty() || read_memory(self.thread, address, into)? == into.len() {
            Ok(())
        } else {
            Err(Errno::FAULT)
        }
    }

    /// The file of its descriptor `fd`, or its working folder for `AT_FDCWD`.
    pub(super) fn file(self, fd: i32) -> Result<OwnedFd, Errno> {
        self.follow(match fd {
            libc::AT_FDCWD => format!("{}/cwd", self.thread),
            _ => format!("{}/fd/{fd}", self.thread),
        })
    }

    pub(super) fn executable(self) -> Result<OwnedFd, Errno> {
        self.follow(format!("{}/exe", self.thread))
    }

    fn follow(self, link: String) -> Result<OwnedFd, Errno> {
        fs::openat(self.processes.folder(), link, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            .map_err(|errno| if errno == Errno::NOENT { Errno::BADF } else { errno })
    }

    /// The process that the thread belongs to.
    pub(super) fn process(self) -> Result<i32, Errno> {
        self.status("\nTgid:\t", 10).map(u32::cast_signed)
    }

    pub(super) fn umask(self) -> Result<Mode, Errno> {
        self.status("\nUmask:\t", 8).map(Mode::from_bits_retain)
    }

    /// The name of its program.
    pub(super) fn program(self) -> String {
        let name = self.process().and_then(|process| self.processes.read(process, "comm"));
        name.unwrap_or_default().trim_end().to_owned()
    }

    fn status(self, key: &str, radix: u32) -> Result<u32, Errno> {
        let status = self.processes.read(self.thread, "status")?;
        let value = status.split_once(key).and_then(|(_, rest)| rest.lines().next());
        value.and_then(|value| u32::from_str_radix(value, radix).ok()).ok_or(Errno::SRCH)
    }
}
