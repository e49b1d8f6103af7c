//! Changes a file's length, mode, owner, times or extended attributes. Landlock covers only the
//! first, and a descriptor that is open for reading is enough for the rest.

use std::os::fd::AsFd;

use askgate_core::Attempt;
use rustix::fs::{
    self, AtFlags, FileType, Gid, Mode, OFlags, Timespec, Timestamps, Uid, XattrFlags,
};
use rustix::io::Errno;

use super::judging::Verb;
use super::{Call, DONE, Served};
use crate::platform::owned::Facts;
use crate::platform::processes::handle_of;
use crate::platform::resolve::{Located, Pinned};

const LONGEST_ATTRIBUTE: u64 = 1 << 16;

/// How a call names its file.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Descriptor(i32),
    /// By the address of a path, with the `AT_` flags.
    At {
        folder: i32,
        path: u64,
        flags: i32,
    },
}

/// Each holds the call's own arguments.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Length(i64),
    Mode(u64),
    Owner(u64, u64),
    Times(u64, TimeUnit),
    SetAttribute { name: u64, value: u64, size: u64, flags: u64 },
    RemoveAttribute(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "only old calls have these"))]
pub(super) enum TimeUnit {
    Whole,
    Micro,
    Nano,
}

impl Call<'_> {
    pub(super) fn pin(self, subject: Subject) -> Result<(Option<Located>, Pinned), Errno> {
        let by_descriptor =
            |fd| Ok((None, Pinned { fd: self.caller.file(fd)?, is_through_link: false }));
        let (folder, path, flags) = match subject {
            Subject::Descriptor(fd) if fd < 0 => return Err(Errno::BADF),
            Subject::Descriptor(fd) => return by_descriptor(fd),
            Subject::At { folder, path, flags } => (folder, path, flags),
        };
        if flags & !(libc::AT_SYMLINK_NOFOLLOW | libc::AT_EMPTY_PATH) != 0 {
            return Err(Errno::INVAL);
        }
        let path = self.caller.text(path)?;
        if path.is_empty() && flags & libc::AT_EMPTY_PATH != 0 {
            return by_descriptor(folder);
        }
        let located = Located::new(self.caller, folder, path)?;
        let pinned = located.pin(self.caller, flags & libc::AT_SYMLINK_NOFOLLOW == 0)?;
        Ok((Some(located), pinned))
    }

    pub(super) fn change(self, subject: Subject, change: Change) -> Served {
        let (located, pinned) = self.pin(subject)?;
        let facts = Facts::of(&pinned.fd)?;
        let verb: Verb = match (change, facts.kind) {
            (Change::Length(..0), _) => return Err(Errno::INVAL),
            (Change::Length(_), FileType::RegularFile) => |file| Attempt::Write(file),
            (Change::Length(_), FileType::Directory) => return Err(Errno::ISDIR),
            (Change::Length(_), _) => return Err(Errno::INVAL),
            _ => |file| Attempt::SetAttributes(file),
        };
        self.require_on((located.as_ref(), &pinned, &facts), verb, Mode::WUSR)?;
        self.check_alive()?;
        // This leads to the pinned file itself, even if that is a symlink.
        let file = handle_of(pinned.fd.as_fd());
        match change {
            Change::Length(length) => {
                let opened = fs::open(file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
                fs::ftruncate(opened, length.cast_unsigned())
            }
            Change::Mode(_) if facts.kind == FileType::Symlink => Err(Errno::OPNOTSUPP),
            Change::Mode(mode) => fs::chmod(file, Mode::from_bits_retain(mode as u32 & 0o7777)),
            Change::Owner(user, group) => {
                let unless_kept = |id: u64| Some(id as u32).filter(|id| *id != u32::MAX);
                let (user, group) = (unless_kept(user), unless_kept(group));
                fs::chown(file, user.map(Uid::from_raw), group.map(Gid::from_raw))
            }
            Change::Times(address, unit) => {
                fs::utimensat(fs::CWD, file, &self.times(address, unit)?, AtFlags::empty())
            }
            Change::SetAttribute { size, .. } if size > LONGEST_ATTRIBUTE => Err(Errno::TOOBIG),
            Change::SetAttribute { name, value: address, size, flags } => {
                let mut value = vec![0; size as usize];
                self.caller.fill(address, &mut value)?;
                let flags = XattrFlags::from_bits_retain(flags as u32);
                fs::setxattr(file, self.caller.text(name)?, &value, flags)
            }
            Change::RemoveAttribute(name) => fs::removexattr(file, self.caller.text(name)?),
        }?;
        Ok(DONE)
    }

    /// The two times at `address`. None means now.
    fn times(self, address: u64, unit: TimeUnit) -> Result<Timestamps, Errno> {
        let time = |index: u64| {
            let number = |index: u64| {
                let mut bytes = [0; 8];
                self.caller.fill(address.wrapping_add(8 * index), &mut bytes)?;
                Ok::<_, Errno>(i64::from_ne_bytes(bytes))
            };
            let (tv_sec, tv_nsec) = match unit {
                _ if address == 0 => (0, fs::UTIME_NOW),
                TimeUnit::Whole => (number(index)?, 0),
                TimeUnit::Micro => match number(2 * index + 1)? {
                    micros @ 0..1_000_000 => (number(2 * index)?, micros * 1000),
                    _ => return Err(Errno::INVAL),
                },
                TimeUnit::Nano => (number(2 * index)?, number(2 * index + 1)?),
            };
            Ok(Timespec { tv_sec, tv_nsec })
        };
        Ok(Timestamps { last_access: time(0)?, last_modification: time(1)? })
    }
}
