//! What `/proc` says of other processes, and of the broker's own descriptors.

use std::ffi::CString;
use std::hash::BuildHasher;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::fs::{self, AtFlags, Mode, OFlags};
use rustix::io::Errno;
use rustix::path::DecInt;

/// No real chain of parents is longer.
const MOST_ANCESTORS: usize = 4096;
/// What a command may read of the broker, which is its parent.
const PUBLIC_ENTRIES: [&str; 6] = ["cgroup", "cmdline", "comm", "stat", "statm", "status"];

pub(super) struct Processes {
    proc: OwnedFd,
    own_descriptors: OwnedFd,
    own_number: i32,
    /// The name that each broker of this family has.
    family: Option<String>,
}

/// Part of a process's `stat`.
pub(super) struct Stat {
    pub name: String,
    pub parent: i32,
    pub group: i32,
    /// Its controlling terminal's device, or 0.
    pub terminal: u64,
}

/// How a process is related to this broker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kinship {
    /// It is one of this command's.
    Own,
    /// Another broker of the same family confines it.
    Family,
    Stranger,
}

impl Processes {
    /// It also names this process, so that the other brokers of its `family` know it.
    pub(super) fn new(family: &str) -> Result<Self, Errno> {
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let proc = fs::open("/proc", flags, Mode::empty())?;
        let own_number = rustix::process::getpid().as_raw_pid();
        // In a namespace with another's `/proc`, every number would mean another process.
        if fs::readlinkat(&proc, "self", Vec::new())?.as_bytes()
            != DecInt::new(own_number).as_bytes()
        {
            return Err(Errno::SRCH);
        }
        let own_descriptors = fs::openat(&proc, "self/fd", flags, Mode::empty())?;
        let hash = foldhash::quality::FixedState::default().hash_one(family);
        let name = format!("askgate:{:07x}", hash & 0xfff_ffff);
        rustix::thread::set_name(&CString::new(name.clone()).map_err(|_| Errno::INVAL)?)?;
        Ok(Self { proc, own_descriptors, own_number, family: (!family.is_empty()).then_some(name) })
    }

    pub(super) fn folder(&self) -> BorrowedFd<'_> {
        self.proc.as_fd()
    }

    /// The folder in which each of the broker's descriptors is a link to its file.
    pub(super) fn own_descriptors(&self) -> BorrowedFd<'_> {
        self.own_descriptors.as_fd()
    }

    /// The name that the kernel gives the file of `fd`.
    pub(super) fn name_of(&self, fd: BorrowedFd<'_>) -> Result<String, Errno> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); libc::PATH_MAX as usize];
        let (name, _) =
            fs::readlinkat_raw(&self.own_descriptors, DecInt::from_fd(fd), &mut buffer)?;
        Ok(String::from_utf8_lossy(name).into_owned())
    }

    /// The text of the file `entry` of a process or a thread.
    pub(super) fn read(&self, process: i32, entry: &str) -> Result<String, Errno> {
        let flags = OFlags::RDONLY | OFlags::CLOEXEC;
        let file = fs::openat(&self.proc, format!("{process}/{entry}"), flags, Mode::empty())
            .map_err(|errno| if errno == Errno::NOENT { Errno::SRCH } else { errno })?;
        // All that is wanted is near the start.
        let mut text = [0; 512];
        let length = rustix::io::read(file, &mut text)?;
        Ok(String::from_utf8_lossy(text.get(..length).unwrap_or_default()).into_owned())
    }

    pub(super) fn stat(&self, process: i32) -> Result<Stat, Errno> {
        let parse = |text: &str| {
            let (name, rest) = text.split_once('(')?.1.rsplit_once(") ")?;
            let mut numbers = rest.split(' ').skip(1).map(|it| it.parse::<i32>().ok());
            let (parent, group) = (numbers.next()??, numbers.next()??);
            let terminal = numbers.nth(1)??.cast_unsigned().into();
            Some(Stat { name: name.to_owned(), parent, group, terminal })
        };
        parse(&self.read(process, "stat")?).ok_or(Errno::SRCH)
    }

    pub(super) fn own_stat(&self) -> Result<Stat, Errno> {
        self.stat(self.own_number)
    }

    /// A broker adopts every orphan, so it is an ancestor of each process that it confines.
    pub(super) fn kinship(&self, process: i32) -> Result<Kinship, Errno> {
        let mut parent = self.stat(process)?.parent;
        for _ in 0..MOST_ANCESTORS {
            if parent == self.own_number {
                return Ok(Kinship::Own);
            }
            let Ok(stat) = self.stat(parent) else { break };
            if self.family.as_ref() == Some(&stat.name) {
                return Ok(Kinship::Family);
            }
            parent = stat.parent;
        }
        Ok(Kinship::Stranger)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = i32> + use<> {
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    /// Whether `path` lets a command into the broker. The kernel lets a process into itself, so it
    /// is the broker that must refuse.
    pub(super) fn leads_into_broker(&self, path: &str) -> bool {
        let Some((process, entry)) = process_of(path) else { return false };
        let own_thread = format!("{}/task/{process}", self.own_number);
        !PUBLIC_ENTRIES.contains(&entry)
            && fs::statat(&self.proc, own_thread, AtFlags::empty()).err() != Some(Errno::NOENT)
    }
}

/// The process that a path in `/proc` is about, and the rest of the path.
pub(super) fn process_of(path: &str) -> Option<(i32, &str)> {
    let rest = path.strip_prefix("/proc/")?;
    let (number, entry) = rest.split_once('/').unwrap_or((rest, ""));
    Some((number.parse().ok()?, entry))
}

/// A path by which the broker reaches the very file of its descriptor `fd`.
pub(super) fn handle_of(fd: BorrowedFd<'_>) -> String {
    format!("/proc/self/fd/{}", fd.as_raw_fd())
}
