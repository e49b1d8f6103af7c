use serde::{Deserialize, Serialize};

use crate::path::{Disk, Resolved, is_within, join};
use crate::place::{holds_autorun, is_autorun};
use crate::{Entry, FileTool, normalize_path};

/// Which way a path is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// It is read.
    Read,
    /// It is written.
    Write,
    /// It is read and written, or it is not known which.
    Both,
}

impl Direction {
    /// Whether every use in the `other` direction is a use in this one.
    pub fn includes(self, other: Self) -> bool {
        self == other || self == Self::Both
    }
}

/// A path that a call would touch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "super::serialized::Path", into = "super::serialized::Path")]
pub struct PathAccess {
    /// The file that would be opened. For an [`Certainty::Unnamed`] path, the text that stands for
    /// it.
    pub(crate) target: String,
    /// The path as written, made absolute, where a link makes it differ from the target.
    pub(crate) written: Option<String>,
    pub(crate) direction: Direction,
    pub(crate) user: PathUser,
    pub(crate) purpose: Purpose,
    pub(crate) certainty: Certainty,
    pub(crate) extent: Extent,
    pub(crate) is_folder: bool,
    pub(crate) is_outside: bool,
    pub(crate) is_unfollowable: bool,
    /// Whether a command is known to change it, and does not only name it.
    pub(crate) is_edited_by_command: bool,
    /// Whether the write takes the place of a file that is there.
    pub(crate) overwrites: bool,
    /// Whether it is written, and is a file that runs code later.
    pub(crate) is_autorun: bool,
    /// The top of the repository around it, if it is outside the project.
    pub(crate) checkout: Option<String>,
    /// Whether it is no secret whatever its name, as when the confined command has made it.
    pub(crate) holds_no_secret: bool,
    /// Whether it is in a repository that a confined command has made in a temporary folder.
    pub(crate) is_in_scratch_repository: bool,
}

/// What uses a path, which decides whether it is judged on a tool's surface too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PathUser {
    Tool(FileTool),
    /// A redirect, or an option that makes a reading command write.
    HiddenWrite,
    Other,
}

/// What a file is read for, which decides what the secrets guard says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Purpose {
    /// It is shown or copied, or nothing is known.
    Contents,
    /// A program uses it or changes it, and shows nothing of it.
    Use,
    /// Only its name matters.
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Certainty {
    Certain,
    /// A word that may or may not name a file.
    Possible,
    /// A word that could reach a file operand whose value is unknown.
    Indirect,
    /// A file whose name is only known at run time.
    Unnamed,
}

/// How much of what lies below a folder a write changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Itself,
    /// It is deleted or moved away, with all that it holds.
    Removed,
    /// A whole folder may be put in its place.
    Replaced,
}

impl PathAccess {
    /// The file that would be opened: absolute, with its links followed.
    pub fn path(&self) -> &str {
        &self.target
    }

    /// Which way it is used.
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// Whether it is a folder now.
    pub fn is_folder(&self) -> bool {
        self.is_folder
    }

    /// Whether the call is known to touch this very path, and not only a word that might be one.
    pub fn is_certain(&self) -> bool {
        self.certainty == Certainty::Certain
    }

    /// The access to `path` as seen from `base`, and whether anything is there. `None` if it is a
    /// stream, not a file.
    pub(crate) fn locate(
        disk: &Disk,
        base: &str,
        path: &str,
        direction: Direction,
    ) -> Option<(Self, bool)> {
        let joined = join(base, path);
        if is_stream(&joined) {
            return None;
        }
        let Resolved { mut target, entry, through_link, .. } = disk.resolve(&joined);
        if target == "/dev/null" {
            // A link to it holds nothing, but is itself a file that can be replaced.
            target = through_link.then(|| normalize_path("/", &joined))?;
        }
        let access = Self {
            written: through_link
                .then(|| normalize_path("/", &joined))
                .filter(|written| *written != target),
            is_folder: entry == Entry::Folder,
            is_outside: !is_within(disk.project(), &target),
            is_unfollowable: entry == Entry::Unreadable,
            certainty: Certainty::Certain,
            ..Self::unnamed(target, direction)
        };
        Some((access, through_link || entry != Entry::Missing))
    }

    /// Adds what a prompt and a grant must know of the disk, which they cannot look at.
    pub(crate) fn describe(&mut self, disk: &Disk) {
        if !self.is_certain() {
            return;
        }
        if self.direction != Direction::Read {
            let is_replaced = self.extent == Extent::Replaced;
            self.is_autorun = [&self.target]
                .into_iter()
                .chain(&self.written)
                .any(|name| is_autorun(disk, name) || is_replaced && holds_autorun(disk, name));
        }
        self.overwrites = self.user == PathUser::Tool(FileTool::Write)
            && disk.resolve(&self.target).entry == Entry::File;
        if self.is_outside {
            let top = disk.checkout_around(&self.target);
            self.checkout = top.filter(|top| !is_within(top, &disk.home().target));
        }
    }

    /// The access to a file whose `path` is absolute and resolved.
    pub(crate) fn at(path: String, direction: Direction) -> Self {
        Self { certainty: Certainty::Certain, ..Self::unnamed(path, direction) }
    }

    pub(crate) fn unnamed(text: String, direction: Direction) -> Self {
        Self {
            target: text,
            written: None,
            direction,
            user: PathUser::Other,
            purpose: Purpose::Contents,
            certainty: Certainty::Unnamed,
            extent: Extent::Itself,
            is_folder: false,
            is_outside: false,
            is_unfollowable: false,
            is_edited_by_command: false,
            overwrites: false,
            is_autorun: false,
            checkout: None,
            holds_no_secret: false,
            is_in_scratch_repository: false,
        }
    }

    pub(crate) fn verb(&self) -> &'static str {
        match (self.certainty, self.direction) {
            (Certainty::Possible | Certainty::Indirect, _) => "maybe use",
            (_, Direction::Read) if self.purpose == Purpose::Use => "use",
            (_, Direction::Read) => "read",
            (_, Direction::Write) => "write",
            (_, Direction::Both) => "read and write",
        }
    }
}

fn is_stream(path: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    path.strip_prefix("/dev/").is_some_and(|name| {
        matches!(name, "null" | "stdin" | "stdout" | "stderr")
            || name.strip_prefix("fd/").is_some_and(is_number)
    })
}
