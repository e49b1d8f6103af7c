//! Reaches a path without following any symlink on the way.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{self, AtFlags, Dir, Mode, OFlags, Stat};
use rustix::io::Errno;

#[cfg(target_os = "linux")]
const PASSING: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASSING: OFlags = OFlags::RDONLY;
const UNFOLLOWED: OFlags = OFlags::NOFOLLOW.union(OFlags::CLOEXEC);

/// Opens the directories of paths. It keeps the last one, since most paths share theirs.
#[derive(Default)]
pub(super) struct Places {
    last: Option<(PathBuf, Arc<OwnedFd>)>,
}

/// A name in an open directory.
pub(super) struct Place<'a> {
    pub directory: Arc<OwnedFd>,
    pub name: &'a OsStr,
}

impl Places {
    /// `None` if something on the way is missing, or is no real directory.
    pub(super) fn find<'a>(&mut self, path: &'a Path) -> io::Result<Option<Place<'a>>> {
        match self.reach(path, false) {
            Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) => Ok(None),
            reached => Ok(Some(reached?)),
        }
    }

    /// Makes any directory on the way that is missing.
    pub(super) fn make<'a>(&mut self, path: &'a Path) -> io::Result<Place<'a>> {
        self.reach(path, true).map_err(|error| match error {
            Errno::NOTDIR | Errno::LOOP => io::Error::other("a symlink or a file is in the way"),
            other => other.into(),
        })
    }

    fn reach<'a>(&mut self, path: &'a Path, makes: bool) -> Result<Place<'a>, Errno> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        if let Some((_, directory)) = self.last.as_ref().filter(|(last, _)| last == parent) {
            return Ok(Place { directory: directory.clone(), name });
        }
        let flags = PASSING | OFlags::DIRECTORY | UNFOLLOWED;
        let mut directory = fs::open("/", flags, Mode::empty())?;
        for step in parent.iter().skip(1) {
            directory = match fs::openat(&directory, step, flags, Mode::empty()) {
                Err(Errno::NOENT) if makes => {
                    fs::mkdirat(&directory, step, Mode::from_raw_mode(0o777))?;
                    fs::openat(&directory, step, flags, Mode::empty())?
                }
                opened => opened?,
            };
        }
        let directory = Arc::new(directory);
        self.last = Some((parent.to_owned(), directory.clone()));
        Ok(Place { directory, name })
    }
}

impl Place<'_> {
    pub(super) fn stat(&self) -> io::Result<Option<Stat>> {
        match fs::statat(&self.directory, self.name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    /// Opens it to read. A pipe that has just taken its place does not hold this up.
    pub(super) fn open(&self) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::NONBLOCK | UNFOLLOWED;
        Ok(fs::openat(&self.directory, self.name, flags, Mode::empty())?.into())
    }

    /// The paths in it, if it is the directory at `path`.
    pub(super) fn children(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        let mut children = Vec::new();
        for entry in Dir::new(self.open()?)? {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name != "." && name != ".." {
                children.push(path.join(name));
            }
        }
        Ok(children)
    }
}

/// The real paths that `lossy` could stand for, where U+FFFD stands for bytes that are not UTF-8.
pub(super) fn real_paths(lossy: &str) -> Vec<PathBuf> {
    if !lossy.contains(char::REPLACEMENT_CHARACTER) {
        return vec![lossy.into()];
    }
    let (parent, name) = lossy.rsplit_once('/').unwrap_or_default();
    let mut paths = Vec::new();
    for parent in real_paths(&format!("/{}", parent.trim_start_matches('/'))) {
        let entries = std::fs::read_dir(&parent).into_iter().flatten().flatten();
        let found = Vec::from_iter(
            entries.filter(|it| it.file_name().to_string_lossy() == name).map(|it| it.path()),
        );
        paths.extend(if found.is_empty() { vec![parent.join(name)] } else { found });
    }
    paths
}
