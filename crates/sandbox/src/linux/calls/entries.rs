//! Adds names to folders, and removes them.

use std::os::fd::{AsFd, BorrowedFd};

use askgate_core::Attempt;
use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;
use rustix::path::DecInt;

use super::attributes::Subject;
use super::judging::READ_WRITE;
use super::{Call, DONE, Pending, Served};
use crate::platform::owned::Facts;
use crate::platform::resolve::{Entry, Located};

impl Call<'_> {
    pub(super) fn make_folder(self, located: &Located, mode: u64) -> Served {
        let mode = Mode::from_bits_retain(mode as u32 & 0o7777);
        self.add(located, FileType::Directory, |folder, name| fs::mkdirat(folder, name, mode))
    }

    pub(super) fn make_node(self, located: &Located, mode: u64) -> Served {
        let kind = match mode as u32 & libc::S_IFMT {
            0 | libc::S_IFREG => FileType::RegularFile,
            libc::S_IFIFO => FileType::Fifo,
            libc::S_IFSOCK => FileType::Socket,
            libc::S_IFCHR | libc::S_IFBLK | libc::S_IFDIR => return Err(Errno::PERM),
            _ => return Err(Errno::INVAL),
        };
        let mode = Mode::from_bits_retain(mode as u32 & 0o7777);
        self.add(located, kind, |folder, name| fs::mknodat(folder, name, kind, mode, 0))
    }

    /// Where it leads is judged when it is followed.
    pub(super) fn make_symlink(self, text: u64, located: Pending) -> Served {
        let text = self.caller.text(text)?;
        if text.is_empty() {
            return Err(Errno::NOENT);
        }
        self.add(&located?, FileType::Symlink, |folder, name| fs::symlinkat(&*text, folder, name))
    }

    pub(super) fn link(self, folder: i32, path: u64, to: Pending, flags: i32) -> Served {
        if flags & !(libc::AT_SYMLINK_FOLLOW | libc::AT_EMPTY_PATH) != 0 {
            return Err(Errno::INVAL);
        }
        let stays =
            if flags & libc::AT_SYMLINK_FOLLOW == 0 { libc::AT_SYMLINK_NOFOLLOW } else { 0 };
        let flags = flags & libc::AT_EMPTY_PATH | stays;
        let (from, pinned) = self.pin(Subject::At { folder, path, flags })?;
        let to = &to?;
        let (facts, entry) = (Facts::of(&pinned.fd)?, self.free_entry(to)?);
        if facts.kind != FileType::Directory {
            // No stream is exempt: through the new name, the file could be used in any way.
            self.require_on((from.as_ref(), &pinned, &facts), READ_WRITE, Mode::all())?;
            let named = self.name_entry((to, &entry), facts.kind, Some(&facts))?;
            self.require(&Attempt::Create(named.file()))?;
        }
        self.check_alive()?;
        let (descriptors, from) =
            (self.broker.processes.own_descriptors(), DecInt::from_fd(&pinned.fd));
        fs::linkat(descriptors, from, &entry.folder.fd, &*entry.spelling, AtFlags::SYMLINK_FOLLOW)?;
        Ok(DONE)
    }

    pub(super) fn remove(self, located: &Located, flags: i32) -> Served {
        if flags & !libc::AT_REMOVEDIR != 0 {
            return Err(Errno::INVAL);
        }
        let entry = located.entry(self.caller)?;
        let facts = Facts::of_entry(&entry.folder.fd, entry.name())?;
        let is_folder = facts.kind == FileType::Directory;
        let named = self.name_entry((located, &entry), facts.kind, Some(&facts))?;
        let attempt = Attempt::Remove(named.file());
        if !entry.is_dots() && !self.broker.warden.allows(&attempt) {
            // Nobody is asked about what would fail anyway. Git tries each folder above a file.
            match (flags == libc::AT_REMOVEDIR, is_folder) {
                (false, true) => return Err(Errno::ISDIR),
                (true, false) => return Err(Errno::NOTDIR),
                (true, true) if has_entries(&entry) => return Err(Errno::NOTEMPTY),
                _ => self.appeal(&attempt)?,
            }
        }
        self.check_alive()?;
        let flags = AtFlags::from_bits_retain(flags.cast_unsigned());
        fs::unlinkat(&entry.folder.fd, &*entry.spelling, flags)?;
        if is_folder || !facts.has_other_names {
            self.broker.owned.forget(&facts);
        }
        Ok(DONE)
    }

    /// The entry that `located` names, if nothing has that name. Programs such as `mkdir -p` count
    /// on hearing that it is taken, even where they could not have made it.
    pub(super) fn free_entry(self, located: &Located) -> Result<Entry, Errno> {
        let entry = located.entry(self.caller)?;
        match Facts::of_entry(&entry.folder.fd, entry.name()) {
            Ok(_) => Err(Errno::EXIST),
            Err(Errno::NOENT) => Ok(entry),
            Err(errno) => Err(errno),
        }
    }

    fn add(
        self,
        located: &Located,
        kind: FileType,
        make: impl FnOnce(BorrowedFd<'_>, &[u8]) -> Result<(), Errno>,
    ) -> Served {
        let entry = self.free_entry(located)?;
        self.require(&Attempt::Create(self.name_entry((located, &entry), kind, None)?.file()))?;
        self.make(|| make(entry.folder.fd.as_fd(), &entry.spelling))?;
        self.broker.owned.add_entry(entry.folder.fd.as_fd(), entry.name(), kind);
        Ok(DONE)
    }
}

fn has_entries(entry: &Entry) -> bool {
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let listing =
        fs::openat(&entry.folder.fd, entry.name(), flags, Mode::empty()).and_then(Dir::new);
    // The first two are `.` and `..`.
    listing.is_ok_and(|listing| listing.flatten().nth(2).is_some())
}
