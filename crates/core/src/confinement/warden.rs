//! The port through which a sandbox asks about what a running command tries to do.

use std::net::IpAddr;

/// Rules on what a confined command tries. A sandbox calls it from several threads.
pub trait Warden: Send + Sync {
    /// Does what would slow down its first answer, while the command is being started.
    fn prepare(&self) {}

    /// Whether `attempt` may go ahead. It is asked at every file operation, and must not wait.
    fn allows(&self, attempt: &Attempt<'_>) -> bool;

    /// The last word on an attempt that was not allowed. It may wait for a person, which holds only
    /// the process of `program`.
    fn appeal(&self, attempt: &Attempt<'_>, program: &str) -> bool {
        let _ = (attempt, program);
        false
    }

    /// Hears of something that no confined command can do, and that one has tried.
    fn note(&self, limit: Limit) {
        let _ = limit;
    }

    /// What to add to the output of the command, which has just ended. Its background processes may
    /// go on.
    fn conclude(&self, has_succeeded: bool) -> String {
        let _ = has_succeeded;
        String::new()
    }
}

/// One thing that a confined command tries to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attempt<'a> {
    /// Open a file to read it.
    Read(File<'a>),
    /// Open a file to write it, or cut it short.
    Write(File<'a>),
    /// Open a file for both, or give it a second name, through which both could be done.
    ReadWrite(File<'a>),
    /// Change its mode, owner, times or attributes.
    SetAttributes(File<'a>),
    /// Make something new.
    Create(File<'a>),
    /// Move something here. Whatever has the name now is asked about first, as a removal.
    Place(File<'a>),
    /// Delete it.
    Remove(File<'a>),
    /// Move it away, so that it could be read elsewhere.
    Move(File<'a>),
    /// Move a folder above it, so that it comes to lie at `to`.
    Carry {
        /// Where it is now.
        from: File<'a>,
        /// Its new path.
        to: &'a str,
    },
    /// Connect to the Unix socket at this path.
    UseSocket(File<'a>),
    /// Connect to a host.
    Connect {
        /// A name in lower case, or an address.
        host: &'a str,
        /// The TCP port.
        port: u16,
        /// An address that the name has. A name is first asked about without one, since looking it
        /// up already tells a server something.
        address: Option<IpAddr>,
    },
}

/// A file, as the kernel knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct File<'a> {
    /// Absolute, with no symlink on the way. Bytes that are not UTF-8 are U+FFFD.
    pub path: &'a str,
    /// What it is, or would be.
    pub kind: FileKind,
    /// The path as the command wrote it, made absolute, if it leads through a symlink.
    pub written: Option<&'a str>,
    /// A path that leads to this very file for as long as the question lasts, even if a folder
    /// above it is moved meanwhile.
    pub handle: Option<&'a str>,
    /// Whether the command has made it.
    pub is_own: bool,
}

impl<'a> File<'a> {
    /// The file at `path`, which the command has named directly and has not made.
    pub const fn new(path: &'a str, kind: FileKind) -> Self {
        Self { path, kind, written: None, handle: None, is_own: false }
    }
}

/// What a [`File`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    Regular,
    /// A folder.
    Folder,
    /// A symlink.
    Symlink,
    /// A device, a pipe or a socket.
    Special,
}

/// Something that no confined command can do, whatever the policy says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Limit {
    /// Use a socket that is neither TCP nor a Unix stream. That includes looking up a name.
    Datagram,
    /// Connect to an abstract Unix socket that it has not made.
    AbstractSocket,
    /// Signal a process that is not confined.
    Signal,
    /// Mount something, enter a namespace, or start a sandbox of its own.
    Namespace,
}
