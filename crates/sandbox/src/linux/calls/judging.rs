//! Names a file for the warden, and asks it.

use std::os::fd::AsFd;

use askgate_core::{Attempt, File, FileKind};
use rustix::fs::{FileType, Mode};
use rustix::io::Errno;

use super::Call;
use crate::platform::owned::Facts;
use crate::platform::pool::while_held;
use crate::platform::processes::{Kinship, handle_of, process_of};
use crate::platform::resolve::{Entry, Located, Pinned};

/// What the kernel adds to the name of a file that has lost it.
const DELETED: &str = " (deleted)";

/// Turns a file into what is tried with it, as each of [`Attempt`]'s variants does.
pub(super) type Verb = for<'a> fn(File<'a>) -> Attempt<'a>;

pub(super) const READ: Verb = |file| Attempt::Read(file);
pub(super) const WRITE: Verb = |file| Attempt::Write(file);
pub(super) const READ_WRITE: Verb = |file| Attempt::ReadWrite(file);
pub(super) const USE_SOCKET: Verb = |file| Attempt::UseSocket(file);

/// A file's names, which a [`File`] borrows.
pub(super) struct Named {
    pub path: String,
    written: Option<String>,
    handle: Option<String>,
    kind: FileType,
    is_own: bool,
}

impl Named {
    pub(super) fn file(&self) -> File<'_> {
        let mut file = File::new(&self.path, kind_of(self.kind));
        (file.written, file.handle) = (self.written.as_deref(), self.handle.as_deref());
        file.is_own = self.is_own;
        file
    }
}

pub(super) fn kind_of(kind: FileType) -> FileKind {
    match kind {
        FileType::RegularFile => FileKind::Regular,
        FileType::Directory => FileKind::Folder,
        FileType::Symlink => FileKind::Symlink,
        _ => FileKind::Special,
    }
}

impl Call<'_> {
    pub(super) fn require(self, attempt: &Attempt<'_>) -> Result<(), Errno> {
        if self.broker.warden.allows(attempt) { Ok(()) } else { self.appeal(attempt) }
    }

    pub(super) fn appeal(self, attempt: &Attempt<'_>) -> Result<(), Errno> {
        let program = self.caller.program();
        if while_held(self.broker, || self.broker.warden.appeal(attempt, &program)) {
            Ok(())
        } else {
            Err(Errno::ACCESS)
        }
    }

    /// Judges `verb` on a file that is there. `way` says whether that reads or writes it.
    pub(super) fn require_on(
        self,
        (located, pinned, facts): (Option<&Located>, &Pinned, &Facts),
        verb: Verb,
        way: Mode,
    ) -> Result<(), Errno> {
        let processes = &self.broker.processes;
        // On a disk that ignores letter case, only the kernel knows how the name is spelt.
        let mut path = processes.name_of(pinned.fd.as_fd())?;
        // A pipe, a socket or a file in memory has no path, and can only be the command's own.
        if !path.starts_with('/') || facts.is_deleted && path.starts_with("/memfd:") {
            return Ok(());
        }
        if processes.leads_into_broker(&path) {
            return Err(Errno::ACCESS);
        }
        let former = path.strip_suffix(DELETED).map(str::to_owned);
        if let Some(former) = &former
            && facts.is_deleted
        {
            path.clone_from(former);
        }
        let mut named = Named {
            written: self.written(located.filter(|_| pinned.is_through_link), &path)?,
            path,
            handle: Some(handle_of(pinned.fd.as_fd())),
            kind: facts.kind,
            is_own: self.broker.owned.has_made(facts),
        };
        let judge = |named: &Named| {
            let attempt = verb(named.file());
            if self.broker.warden.allows(&attempt) || self.has_already(&named.path, facts, way) {
                Ok(())
            } else {
                self.appeal(&attempt)
            }
        };
        judge(&named)?;
        // With another link left, the ending may be the kernel's or part of the name.
        if let Some(former) = former.filter(|_| !facts.is_deleted) {
            named.path = former;
            judge(&named)?;
        }
        Ok(())
    }

    /// The names of `entry`, which is or would be of this `kind`. `facts` are those of the file
    /// that has the name, or is to get it.
    pub(super) fn name_entry(
        self,
        (located, entry): (&Located, &Entry),
        kind: FileType,
        facts: Option<&Facts>,
    ) -> Result<Named, Errno> {
        let folder = self.broker.processes.name_of(entry.folder.fd.as_fd())?;
        let path =
            format!("{}/{}", folder.trim_end_matches('/'), String::from_utf8_lossy(entry.name()));
        Ok(Named {
            written: self.written(Some(located).filter(|_| entry.folder.is_through_link), &path)?,
            path,
            handle: None,
            kind,
            is_own: facts.is_some_and(|facts| self.broker.owned.has_made(facts)),
        })
    }

    fn written(self, located: Option<&Located>, path: &str) -> Result<Option<String>, Errno> {
        let written = located.map(|located| located.written(self.caller)).transpose()?;
        Ok(written.filter(|written| written != path))
    }

    /// Whether the file is one of the command's streams or terminals, or tells of its own processes,
    /// or is the program that the caller runs.
    fn has_already(self, path: &str, facts: &Facts, way: Mode) -> bool {
        let processes = &self.broker.processes;
        let is_own = |(process, _)| processes.kinship(process) == Ok(Kinship::Own);
        let is_program = || {
            let program = self.caller.executable().and_then(Facts::of);
            way == Mode::RUSR && program.is_ok_and(|it| it.identity == facts.identity)
        };
        self.broker.owned.holds(facts, way) || process_of(path).is_some_and(is_own) || is_program()
    }
}
