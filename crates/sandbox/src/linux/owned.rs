//! What a command has of its own: the streams that it was handed, and what it has made.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Statx, StatxFlags};
use rustix::io::Errno;

use super::sys::listener::terminal_number;

/// Tells a file from every other. The time of birth is there since inode numbers are used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    device: (u32, u32),
    inode: u64,
    birth: (i64, u32),
}

/// What the broker needs to know of a file.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub identity: Identity,
    pub kind: FileType,
    pub is_deleted: bool,
    pub has_other_names: bool,
    /// When it, or its name, last changed.
    pub changed: (i64, u32),
    pub mount: u64,
    /// The device that it stands for, as major and minor.
    pub stands_for: (u32, u32),
    mode: Mode,
}

impl Facts {
    pub(super) fn of(fd: impl AsFd) -> Result<Self, Errno> {
        Self::find(fd, b"", AtFlags::EMPTY_PATH)
    }

    /// Those of the entry `name` in `folder`, which is not followed.
    pub(super) fn of_entry(folder: impl AsFd, name: &[u8]) -> Result<Self, Errno> {
        Self::find(folder, name, AtFlags::SYMLINK_NOFOLLOW)
    }

    fn find(folder: impl AsFd, name: &[u8], flags: AtFlags) -> Result<Self, Errno> {
        let wanted = StatxFlags::TYPE | StatxFlags::MODE | StatxFlags::INO | StatxFlags::NLINK;
        let wanted = wanted | StatxFlags::BTIME | StatxFlags::CTIME | StatxFlags::MNT_ID;
        let found: Statx = fs::statx(folder, name, flags, wanted)?;
        Ok(Self {
            identity: Identity {
                device: (found.stx_dev_major, found.stx_dev_minor),
                inode: found.stx_ino,
                birth: (found.stx_btime.tv_sec, found.stx_btime.tv_nsec),
            },
            kind: FileType::from_raw_mode(found.stx_mode.into()),
            is_deleted: found.stx_nlink == 0,
            has_other_names: found.stx_nlink > 1,
            changed: (found.stx_ctime.tv_sec, found.stx_ctime.tv_nsec),
            mount: found.stx_mnt_id,
            stands_for: (found.stx_rdev_major, found.stx_rdev_minor),
            mode: Mode::from_raw_mode(found.stx_mode.into()),
        })
    }
}

pub(super) struct Owned {
    /// The files that the command was started with, each with how it is open.
    streams: Vec<(Identity, Mode)>,
    made: Mutex<HashSet<Identity>>,
    /// The pseudo-terminals that it has made. Holding them shows when a number is free again.
    terminals: Mutex<Vec<OwnedFd>>,
}

impl Owned {
    /// It also gives the numbers of this process's descriptors.
    pub(super) fn inherited() -> std::io::Result<(Self, Vec<i32>)> {
        let (mut streams, mut numbers) = (Vec::new(), Vec::new());
        for entry in std::fs::read_dir("/proc/self/fd")? {
            let path = entry?.path();
            let Some(number) = path.file_name().and_then(|it| it.to_str()?.parse().ok()) else {
                continue;
            };
            numbers.push(number);
            // The link's own mode says whether the descriptor reads and writes.
            let path = path.as_os_str().as_encoded_bytes();
            if number <= 2
                && let Ok(link) = Facts::of_entry(fs::CWD, path)
                && let Ok(file) = Facts::find(fs::CWD, path, AtFlags::empty())
            {
                streams.push((file.identity, link.mode));
            }
        }
        Ok((Self { streams, made: Mutex::default(), terminals: Mutex::default() }, numbers))
    }

    pub(super) fn add(&self, file: &OwnedFd) {
        let facts = Facts::of(file);
        locked(&self.made).extend(facts.map(|file| file.identity));
    }

    /// Adds what has just been made under `name`. A regular file is only known by its descriptor,
    /// since one with a secret could have been moved here by now.
    pub(super) fn add_entry(&self, folder: BorrowedFd<'_>, name: &[u8], kind: FileType) {
        if let Ok(file) = Facts::of_entry(folder, name)
            && file.kind == kind
            && kind != FileType::RegularFile
        {
            locked(&self.made).insert(file.identity);
        }
    }

    pub(super) fn forget(&self, file: &Facts) {
        locked(&self.made).remove(&file.identity);
    }

    pub(super) fn has_made(&self, file: &Facts) -> bool {
        locked(&self.made).contains(&file.identity)
    }

    pub(super) fn add_terminal(&self, master: BorrowedFd<'_>) -> Result<(), Errno> {
        let path = format!("/dev/pts/{}", terminal_number(master)?);
        let terminal = fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let mut terminals = locked(&self.terminals);
        terminals.retain(|it| Facts::of(it).is_ok_and(|it| !it.is_deleted));
        terminals.push(terminal);
        Ok(())
    }

    /// Whether opening `file` in this `way` gives the command nothing that it does not have.
    pub(super) fn holds(&self, file: &Facts, way: Mode) -> bool {
        let is_terminal = |terminal: &OwnedFd| {
            Facts::of(terminal).is_ok_and(|it| it.identity == file.identity && !it.is_deleted)
        };
        self.streams.iter().any(|(stream, open)| *stream == file.identity && open.contains(way))
            || locked(&self.terminals).iter().any(is_terminal)
    }
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
