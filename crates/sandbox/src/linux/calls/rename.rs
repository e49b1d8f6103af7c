//! Moves files and folders. A folder's move renames all that is below it, so each of those files is
//! judged too.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use askgate_core::{Attempt, File};
use rustix::fs::{self, Dir, FileType, FlockOperation, Mode, OFlags, RenameFlags};
use rustix::io::Errno;

use super::judging::kind_of;
use super::{Call, DONE, Pending, Served};
use crate::platform::owned::{Facts, Identity};
use crate::platform::pool::while_held;
use crate::platform::resolve::{Entry, Located};

const LISTING: OFlags =
    OFlags::RDONLY.union(OFlags::DIRECTORY).union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

type End<'a> = (&'a Located, &'a Entry);

/// The folder of one end, and its file with the time of its last change.
type Standing = (String, Option<(Identity, (i64, u32))>);

/// Decides one attempt of a move.
type Judge<'a> = &'a dyn Fn(&Attempt<'_>) -> Result<(), Errno>;

impl Call<'_> {
    pub(super) fn rename(self, from: &Located, to: Pending, flags: u32) -> Served {
        let flags = RenameFlags::from_bits_retain(flags);
        if !(RenameFlags::EXCHANGE | RenameFlags::NOREPLACE).contains(flags) {
            return Err(Errno::INVAL);
        }
        let (old, to) = (from.entry(self.caller)?, &to?);
        let new = to.entry(self.caller)?;
        let (from, to) = ((from, &old), (to, &new));
        // Under the lock, no other move can swap a judged file for a folder. A person is never
        // waited for there, so a move that needs one is judged again, and then checked to be the
        // same.
        let mut lock = self.lock_moves()?;
        let quick = |attempt: &Attempt<'_>| {
            if self.broker.warden.allows(attempt) { Ok(()) } else { Err(Errno::AGAIN) }
        };
        if !old.is_dots() && !new.is_dots() {
            match self.judge_rename(from, to, flags, &quick) {
                Err(Errno::AGAIN) => {
                    let judged = self.ends(from, to)?;
                    drop(lock);
                    self.judge_rename(from, to, flags, &|attempt| self.require(attempt))?;
                    lock = self.lock_moves()?;
                    if self.ends(from, to)? != judged {
                        return Err(Errno::ACCESS);
                    }
                }
                judged => judged?,
            }
        }
        self.check_alive()?;
        fs::renameat_with(&old.folder.fd, &*old.spelling, &new.folder.fd, &*new.spelling, flags)?;
        drop(lock);
        Ok(DONE)
    }

    /// Takes a lock that all brokers on this machine share, since two commands could work together.
    fn lock_moves(self) -> Result<OwnedFd, Errno> {
        let shared = fs::openat(self.broker.processes.folder(), ".", LISTING, Mode::empty())?;
        if fs::flock(&shared, FlockOperation::NonBlockingLockExclusive).is_err() {
            while_held(self.broker, || fs::flock(&shared, FlockOperation::LockExclusive))?;
        }
        Ok(shared)
    }

    /// What each end of a move is, and where. Any move of either changes its time.
    fn ends(self, from: End<'_>, to: End<'_>) -> Result<[Standing; 2], Errno> {
        let end = |(_, entry): End<'_>| {
            let facts = Facts::of_entry(&entry.folder.fd, entry.name()).ok();
            let folder = self.broker.processes.name_of(entry.folder.fd.as_fd())?;
            Ok::<_, Errno>((folder, facts.map(|facts| (facts.identity, facts.changed))))
        };
        Ok([end(from)?, end(to)?])
    }

    fn judge_rename(
        self,
        from: End<'_>,
        to: End<'_>,
        flags: RenameFlags,
        judge: Judge<'_>,
    ) -> Result<(), Errno> {
        let facts = |(_, entry): End<'_>| Facts::of_entry(&entry.folder.fd, entry.name());
        let folders = [from, to].map(|(_, entry)| Facts::of(&entry.folder.fd).map(|it| it.mount));
        // Programs then copy and delete, and each of those steps is judged.
        if folders.first() != folders.last() {
            return Err(Errno::XDEV);
        }
        let moved = facts(from)?;
        let replaced = match facts(to) {
            Ok(_) if flags == RenameFlags::NOREPLACE => return Err(Errno::EXIST),
            Err(Errno::NOENT) if flags != RenameFlags::EXCHANGE => None,
            found => Some(found?),
        };
        self.judge_move((from, &moved), (to, replaced.as_ref()), judge)?;
        match replaced {
            Some(replaced) if flags.contains(RenameFlags::EXCHANGE) => {
                self.judge_move((to, &replaced), (from, Some(&moved)), judge)
            }
            _ => Ok(()),
        }
    }

    fn judge_move(
        self,
        (from, moved): (End<'_>, &Facts),
        (to, replaced): (End<'_>, Option<&Facts>),
        judge: Judge<'_>,
    ) -> Result<(), Errno> {
        let (old, new) = (
            self.name_entry(from, moved.kind, Some(moved))?,
            self.name_entry(to, moved.kind, Some(moved))?,
        );
        judge(&Attempt::Move(old.file()))?;
        if let Some(replaced) = replaced {
            judge(&Attempt::Remove(self.name_entry(to, replaced.kind, Some(replaced))?.file()))?;
        }
        judge(&Attempt::Place(new.file()))?;
        if moved.kind == FileType::Directory {
            let (folder, name) = (from.1.folder.fd.as_fd(), from.1.name());
            self.judge_below(folder, name, (&old.path, &new.path), judge)?;
        }
        Ok(())
    }

    fn judge_below(
        self,
        parent: BorrowedFd<'_>,
        name: &[u8],
        (from, to): (&str, &str),
        judge: Judge<'_>,
    ) -> Result<(), Errno> {
        // No file deeper down could be named, and so judged.
        if from.len() > libc::PATH_MAX as usize {
            return Err(Errno::NAMETOOLONG);
        }
        let folder = fs::openat(parent, name, LISTING, Mode::empty())?;
        let entries: Result<Vec<_>, _> =
            Dir::new(rustix::io::fcntl_dupfd_cloexec(&folder, 0)?)?.collect();
        for entry in entries? {
            let name = entry.file_name().to_bytes();
            let (kind, is_own) = match Facts::of_entry(&folder, name) {
                _ if matches!(name, b"." | b"..") => continue,
                Ok(facts) => (facts.kind, self.broker.owned.has_made(&facts)),
                Err(Errno::NOENT) => continue,
                Err(Errno::ACCESS) if entry.file_type() != FileType::Unknown => {
                    (entry.file_type(), false)
                }
                Err(errno) => return Err(errno),
            };
            let text = String::from_utf8_lossy(name);
            let (from, to) = (format!("{from}/{text}"), format!("{to}/{text}"));
            let mut file = File::new(&from, kind_of(kind));
            file.is_own = is_own;
            judge(&Attempt::Carry { from: file, to: &to })?;
            if kind == FileType::Directory {
                self.judge_below(folder.as_fd(), name, (&from, &to), judge)?;
            }
        }
        Ok(())
    }
}
