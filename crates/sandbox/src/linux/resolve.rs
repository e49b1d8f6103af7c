//! Follows a path as the kernel would for the caller, to a descriptor that pins its file.
//!
//! The kernel does it in one call where there is no symlink. A symlink is followed by hand, since
//! `/proc/self`, and so `/dev/stdin` and `/dev/fd/3`, would lead to the broker's own files.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{self, AtFlags, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::caller::Caller;

/// Linux gives up after as many.
pub(super) const MOST_LINKS: usize = 40;
const PINNING: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// A path, and the folder that it starts from.
pub(super) struct Located {
    /// An absolute path has none.
    pub start: Option<OwnedFd>,
    pub path: Vec<u8>,
}

/// A file that a path leads to.
pub(super) struct Pinned {
    pub fd: OwnedFd,
    pub is_through_link: bool,
}

/// A name in a folder. It need not exist.
pub(super) struct Entry {
    pub folder: Pinned,
    /// With any slashes after it, which the kernel gives a meaning.
    pub spelling: Vec<u8>,
}

impl Entry {
    pub(super) fn name(&self) -> &[u8] {
        self.spelling.split(|byte| *byte == b'/').next().unwrap_or_default()
    }

    /// Whether it is `.` or `..`, which nothing can make, move or remove.
    pub(super) fn is_dots(&self) -> bool {
        matches!(self.name(), b"." | b"..")
    }
}

impl Located {
    /// The path at `address`, from the caller's descriptor `folder`.
    pub(super) fn read(caller: Caller<'_>, folder: i32, address: u64) -> Result<Self, Errno> {
        Self::new(caller, folder, caller.text(address)?)
    }

    pub(super) fn new(caller: Caller<'_>, folder: i32, path: Vec<u8>) -> Result<Self, Errno> {
        match path.first() {
            None => Err(Errno::NOENT),
            Some(b'/') => Ok(Self { start: None, path }),
            Some(_) => Ok(Self { start: Some(caller.file(folder)?), path }),
        }
    }

    /// The file. `follows` says whether a symlink at the very end is followed.
    pub(super) fn pin(&self, caller: Caller<'_>, follows: bool) -> Result<Pinned, Errno> {
        Walk { caller, links: 0 }.pin(self.start(), &self.path, follows)
    }

    /// The last name, and the folder that holds it.
    pub(super) fn entry(&self, caller: Caller<'_>) -> Result<Entry, Errno> {
        let end = self.path.iter().rposition(|byte| *byte != b'/').unwrap_or(0);
        let slash = self.path.iter().take(end + 1).rposition(|byte| *byte == b'/');
        let (folder, name) = self.path.split_at(slash.map_or(0, |slash| slash + 1));
        let spelling = if name.first().is_none_or(|it| *it == b'/') { b"." } else { name }.to_vec();
        // The dot has the kernel check that the folder may be entered.
        let folder = &[folder, b"."].concat();
        Ok(Entry { folder: Walk { caller, links: 0 }.pin(self.start(), folder, true)?, spelling })
    }

    /// The path made absolute, with no symlink followed.
    pub(super) fn written(&self, caller: Caller<'_>) -> Result<String, Errno> {
        let start = self.start.as_ref().map(|start| caller.processes.name_of(start.as_fd()));
        let start = start.transpose()?.unwrap_or_default();
        Ok(askgate_core::normalize_path(&start, &String::from_utf8_lossy(&self.path)))
    }

    fn start(&self) -> BorrowedFd<'_> {
        self.start.as_ref().map_or(fs::CWD, AsFd::as_fd)
    }
}

struct Walk<'a> {
    caller: Caller<'a>,
    links: usize,
}

impl Walk<'_> {
    fn pin(&mut self, start: BorrowedFd<'_>, path: &[u8], follows: bool) -> Result<Pinned, Errno> {
        match pin_without_links(start, path, follows) {
            Err(Errno::LOOP) => {}
            found => return found.map(|fd| Pinned { fd, is_through_link: self.links > 0 }),
        }
        // The first symlink is the end of the shortest start of the path that has one.
        let is_end = |at: &usize| {
            path.get(*at).is_none_or(|byte| *byte == b'/') && path.get(at - 1) != Some(&b'/')
        };
        let mut folder = None;
        let mut done = 0;
        for end in (1..=path.len()).filter(is_end) {
            let (step, rest) = (path.get(done..end), path.get(end..).unwrap_or_default());
            let step = step.unwrap_or_default();
            let step = if done == 0 { step } else { without_leading_slashes(step) };
            let here = folder.as_ref().map_or(start, OwnedFd::as_fd);
            match pin_without_links(here, step, true) {
                Err(Errno::LOOP) => return self.follow(here, step, rest, follows),
                found => (folder, done) = (Some(found?), end),
            }
        }
        // The symlink has been replaced meanwhile.
        self.count_link()?;
        self.pin(start, path, follows)
    }

    /// Goes through the symlink `name` in `folder`, and on along `rest`.
    fn follow(
        &mut self,
        folder: BorrowedFd<'_>,
        name: &[u8],
        rest: &[u8],
        follows: bool,
    ) -> Result<Pinned, Errno> {
        self.count_link()?;
        let is_in_proc =
            !name.starts_with(b"/") && fs::fstatfs(folder)?.f_type == fs::PROC_SUPER_MAGIC;
        let text = match name {
            b"self" if is_in_proc => self.caller.process()?.to_string().into_bytes(),
            b"thread-self" if is_in_proc => {
                format!("{}/task/{}", self.caller.process()?, self.caller.thread).into_bytes()
            }
            _ if is_in_proc && fs::fstat(folder)?.st_ino != PROC_ROOT => {
                return self.jump(folder, name, rest, follows);
            }
            _ => text_of_link(folder, name)?,
        };
        // The first step of an absolute path starts from the root, and so does a symlink there.
        let root: &[u8] =
            if name.starts_with(b"/") && !text.starts_with(b"/") { b"/" } else { b"" };
        self.pin(folder, &[root, &text, rest].concat(), follows)
    }

    /// A link such as `/proc/7/cwd` leads to a file and not to a name, so the kernel follows it.
    fn jump(
        &mut self,
        folder: BorrowedFd<'_>,
        name: &[u8],
        rest: &[u8],
        follows: bool,
    ) -> Result<Pinned, Errno> {
        let processes = self.caller.processes;
        let place = processes.name_of(folder)?;
        if !place.starts_with("/proc/") || processes.leads_into_broker(&place) {
            return Err(Errno::ACCESS);
        }
        let fd = fs::openat(folder, name, PINNING, Mode::empty())?;
        if rest.is_empty() {
            return Ok(Pinned { fd, is_through_link: true });
        }
        self.pin(fd.as_fd(), &[b".", rest].concat(), follows)
    }

    fn count_link(&mut self) -> Result<(), Errno> {
        self.links += 1;
        if self.links > MOST_LINKS { Err(Errno::LOOP) } else { Ok(()) }
    }
}

const PROC_ROOT: u64 = 1;

/// Where the symlink `name` leads, if the kernel would follow it. It does not follow another user's
/// in a folder such as `/tmp`.
pub(super) fn text_of_link(folder: BorrowedFd<'_>, name: &[u8]) -> Result<Vec<u8>, Errno> {
    let text = fs::readlinkat(folder, name, Vec::new())?.into_bytes();
    match fs::statat(folder, name, AtFlags::empty()) {
        Err(Errno::ACCESS) => Err(Errno::ACCESS),
        _ => Ok(text),
    }
}

fn pin_without_links(start: BorrowedFd<'_>, path: &[u8], follows: bool) -> Result<OwnedFd, Errno> {
    let flags = if follows { PINNING } else { PINNING | OFlags::NOFOLLOW };
    fs::openat2(start, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

fn without_leading_slashes(mut path: &[u8]) -> &[u8] {
    while let Some(rest) = path.strip_prefix(b"/") {
        path = rest;
    }
    path
}
