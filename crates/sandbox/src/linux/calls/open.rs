//! Opens and creates files.

use std::os::fd::{AsFd, OwnedFd};

use askgate_core::{Attempt, File, FileKind};
use rustix::fs::{self, FileType, Mode, OFlags};
use rustix::io::Errno;
use rustix::path::DecInt;

use super::judging::{READ, READ_WRITE, Verb, WRITE};
use super::{Call, Served};
use crate::platform::owned::Facts;
use crate::platform::pool::while_held;
use crate::platform::resolve::{Located, MOST_LINKS, Pinned, text_of_link};
use crate::platform::sys::listener::Reply;

const CONTROLLING_TERMINAL: (u32, u32) = (5, 0);
const TERMINAL_MAKER: (u32, u32) = (5, 2);
const PSEUDO_TERMINALS: u32 = 136;

impl Call<'_> {
    pub(super) fn open(self, located: Located, flags: i32, mode: u64) -> Served {
        let flags = OFlags::from_bits_retain(flags.cast_unsigned());
        // A terminal must never become the broker's own.
        let own_flags = flags | OFlags::CLOEXEC | OFlags::NOCTTY;
        let mode = Mode::from_bits_retain(mode as u32 & 0o7777);
        let fd = if flags.intersects(OFlags::TMPFILE.difference(OFlags::DIRECTORY)) {
            self.open_nameless(&located, own_flags, mode)?
        } else if flags.contains(OFlags::CREATE) {
            self.open_or_create(located, own_flags, mode)?
        } else {
            let pinned = located.pin(self.caller, !flags.contains(OFlags::NOFOLLOW))?;
            self.reopen(&located, &pinned, own_flags)?
        };
        Ok(Reply::Descriptor { fd, closes_on_exec: flags.contains(OFlags::CLOEXEC) })
    }

    fn reopen(self, located: &Located, pinned: &Pinned, flags: OFlags) -> Result<OwnedFd, Errno> {
        let facts = Facts::of(&pinned.fd)?;
        let (verb, way) = verb_of(flags);
        match facts.kind {
            FileType::Symlink => return Err(Errno::LOOP),
            FileType::Directory if flags.contains(OFlags::CREATE) => return Err(Errno::ISDIR),
            // A folder gives only names, and the kernel refuses to write one.
            FileType::Directory => {}
            _ => self.require_on((Some(located), pinned, &facts), verb, way)?,
        }
        if way.contains(Mode::WUSR) {
            self.check_alive()?;
        }
        let flags = flags.difference(OFlags::CREATE | OFlags::EXCL | OFlags::NOFOLLOW);
        let descriptors = self.broker.processes.own_descriptors();
        let open = || fs::openat(descriptors, DecInt::from_fd(&pinned.fd), flags, Mode::empty());
        match (facts.kind, facts.stands_for) {
            (FileType::Fifo, _) if !flags.contains(OFlags::NONBLOCK) => {
                while_held(self.broker, open)
            }
            (FileType::CharacterDevice, CONTROLLING_TERMINAL) => self.open_terminal(flags, open),
            (FileType::CharacterDevice, TERMINAL_MAKER) => {
                let master = open()?;
                self.broker.owned.add_terminal(master.as_fd())?;
                Ok(master)
            }
            _ => open(),
        }
    }

    /// `/dev/tty` is another terminal for a caller that has started a session of its own.
    fn open_terminal(
        self,
        flags: OFlags,
        open_own: impl FnOnce() -> Result<OwnedFd, Errno>,
    ) -> Result<OwnedFd, Errno> {
        let processes = &self.broker.processes;
        let device = processes.stat(self.caller.thread)?.terminal;
        if device != 0 && device == processes.own_stat()?.terminal {
            open_own()
        } else if fs::major(device) == PSEUDO_TERMINALS {
            fs::open(format!("/dev/pts/{}", fs::minor(device)), flags, Mode::empty())
        } else {
            Err(Errno::NXIO)
        }
    }

    fn open_or_create(self, first: Located, flags: OFlags, mode: Mode) -> Result<OwnedFd, Errno> {
        let is_exclusive = flags.contains(OFlags::EXCL);
        let follows = !is_exclusive && !flags.contains(OFlags::NOFOLLOW);
        let mut located = first;
        // Each round follows a symlink that leads nowhere, or has lost a race to make the file.
        for _ in 0..MOST_LINKS {
            let ends_in_slash = located.path.ends_with(b"/");
            match located.pin(self.caller, follows) {
                _ if ends_in_slash => {}
                Ok(_) if is_exclusive => return Err(Errno::EXIST),
                Ok(pinned) => return self.reopen(&located, &pinned, flags),
                Err(Errno::NOENT | Errno::NOTDIR) => {}
                Err(errno) => return Err(errno),
            }
            let entry = located.entry(self.caller)?;
            let folder = entry.folder.fd.as_fd();
            if ends_in_slash {
                return Err(if is_exclusive && entry.is_dots() {
                    Errno::EXIST
                } else {
                    Errno::ISDIR
                });
            }
            if let Ok(path) = text_of_link(folder, entry.name()) {
                if follows {
                    let start = (!path.starts_with(b"/")).then_some(entry.folder.fd);
                    located = Located { start, path };
                }
                continue;
            }
            let named = self.name_entry((&located, &entry), FileType::RegularFile, None)?;
            self.require(&Attempt::Create(named.file()))?;
            match self.make(|| fs::openat(folder, entry.name(), flags | OFlags::EXCL, mode)) {
                Err(Errno::EXIST) if !is_exclusive => {}
                created => {
                    return created.inspect(|fd| self.broker.owned.add(fd));
                }
            }
        }
        Err(Errno::LOOP)
    }

    /// `O_TMPFILE`, whose path is a folder.
    fn open_nameless(self, located: &Located, flags: OFlags, mode: Mode) -> Result<OwnedFd, Errno> {
        let folder = located.pin(self.caller, !flags.contains(OFlags::NOFOLLOW))?.fd;
        if Facts::of(&folder)?.kind != FileType::Directory {
            return Err(Errno::NOTDIR);
        }
        let name = self.broker.processes.name_of(folder.as_fd())?;
        let path = format!("{}/#nameless", name.trim_end_matches('/'));
        self.require(&Attempt::Create(File::new(&path, FileKind::Regular)))?;
        let fd = self.make(|| fs::openat(&folder, ".", flags, mode))?;
        self.broker.owned.add(&fd);
        Ok(fd)
    }
}

fn verb_of(flags: OFlags) -> (Verb, Mode) {
    let access = flags & OFlags::ACCMODE;
    if access == OFlags::WRONLY {
        (WRITE, Mode::WUSR)
    } else if access == OFlags::RDONLY && !flags.contains(OFlags::TRUNC) {
        (READ, Mode::RUSR)
    } else {
        (READ_WRITE, Mode::RUSR | Mode::WUSR)
    }
}
