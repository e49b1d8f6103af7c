//! What a command does, in the terms of the `command_kind` surface.

use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// One thing that a command can do. They are in the order of the harm that they can cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CommandKind {
    /// Only reads.
    Read,
    /// Reads from a server or a daemon that the user's own settings name.
    RemoteRead,
    /// Reads from a cloud, a cluster or a database.
    CloudRead,
    /// Changes files, or the repository.
    Edit,
    /// Runs code that askgate cannot see into.
    Run,
    /// Installs packages for the project.
    Install,
    /// Talks to a host that the line names, or gives a daemon work.
    Network,
    /// Changes something that other people see.
    Publish,
    /// Releases, merges or deploys. Each such command publishes too.
    Release,
    /// Loses work on this machine.
    Discard,
    /// Deletes or overwrites something on a server.
    Destroy,
    /// Changes the machine.
    System,
    /// Shows a credential, or the environment.
    Reveal,
    /// Runs code that the line has just downloaded.
    DownloadRun,
}

impl CommandKind {
    /// Every kind, in order.
    pub const ALL: &[Self] = &[
        Self::Read,
        Self::RemoteRead,
        Self::CloudRead,
        Self::Edit,
        Self::Run,
        Self::Install,
        Self::Network,
        Self::Publish,
        Self::Release,
        Self::Discard,
        Self::Destroy,
        Self::System,
        Self::Reveal,
        Self::DownloadRun,
    ];

    /// Its name in a policy.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::RemoteRead => "remote-read",
            Self::CloudRead => "cloud-read",
            Self::Edit => "edit",
            Self::Run => "run",
            Self::Install => "install",
            Self::Network => "network",
            Self::Publish => "publish",
            Self::Release => "release",
            Self::Discard => "discard",
            Self::Destroy => "destroy",
            Self::System => "system",
            Self::Reveal => "reveal",
            Self::DownloadRun => "download-run",
        }
    }

    /// The kind that a policy calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.as_str() == name)
    }

    /// What a command of this kind does, to follow "it".
    pub const fn description(self) -> &'static str {
        match self {
            Self::Read => "only reads",
            Self::RemoteRead => "reads from a server or daemon that is already set up",
            Self::CloudRead => "reads from a cloud, cluster or database",
            Self::Edit => "changes files",
            Self::Run => "runs code",
            Self::Install => "installs packages",
            Self::Network => "talks to another host or a daemon",
            Self::Publish => "publishes changes",
            Self::Release => "releases or deploys",
            Self::Discard => "discards uncommitted changes or other local work",
            Self::Destroy => "deletes or overwrites remote data",
            Self::System => "changes the system",
            Self::Reveal => "shows secrets or the environment",
            Self::DownloadRun => "runs downloaded code",
        }
    }
}

impl fmt::Display for CommandKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

/// A set of [`CommandKind`]s.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<CommandKind>", into = "Vec<CommandKind>")]
pub struct Kinds(u16);

pub(crate) mod sets {
    //! The sets that the table of programs is written with.

    use super::{CommandKind, Kinds};

    pub(crate) const NONE: Kinds = Kinds(0);
    pub(crate) const READ: Kinds = Kinds::of(CommandKind::Read);
    pub(crate) const REMOTE_READ: Kinds = Kinds::of(CommandKind::RemoteRead);
    pub(crate) const CLOUD_READ: Kinds = Kinds::of(CommandKind::CloudRead);
    pub(crate) const EDIT: Kinds = Kinds::of(CommandKind::Edit);
    pub(crate) const RUN: Kinds = Kinds::of(CommandKind::Run);
    pub(crate) const INSTALL: Kinds = Kinds::of(CommandKind::Install);
    pub(crate) const NETWORK: Kinds = Kinds::of(CommandKind::Network);
    pub(crate) const PUBLISH: Kinds = Kinds::of(CommandKind::Publish);
    pub(crate) const RELEASE: Kinds = Kinds::of(CommandKind::Release);
    pub(crate) const DISCARD: Kinds = Kinds::of(CommandKind::Discard);
    pub(crate) const DESTROY: Kinds = Kinds::of(CommandKind::Destroy);
    pub(crate) const SYSTEM: Kinds = Kinds::of(CommandKind::System);
    pub(crate) const REVEAL: Kinds = Kinds::of(CommandKind::Reveal);
    pub(crate) const DOWNLOAD_RUN: Kinds = Kinds::of(CommandKind::DownloadRun);

    /// The kinds that change nothing.
    pub(crate) const READING: Kinds = READ.and(REMOTE_READ).and(CLOUD_READ);
    /// The kinds that a rule's wildcard does not reach unless its own words have them.
    pub(crate) const RISKY: Kinds =
        RELEASE.and(DISCARD).and(DESTROY).and(SYSTEM).and(REVEAL).and(DOWNLOAD_RUN);
    /// The same for a grant's wildcard.
    pub(crate) const GRAVE: Kinds = RISKY.without(PUBLISH);
}

impl Kinds {
    /// Just `kind`, and with a release what that always includes.
    pub const fn of(kind: CommandKind) -> Self {
        match kind {
            CommandKind::Release => Self(1 << kind as u16 | 1 << CommandKind::Publish as u16),
            _ => Self(1 << kind as u16),
        }
    }

    /// Whether `kind` is among them.
    pub const fn contains(self, kind: CommandKind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    /// Whether there is none.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Each of them, in order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = CommandKind> {
        CommandKind::ALL.iter().copied().filter(move |kind| self.contains(*kind))
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) const fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) const fn overlaps(self, other: Self) -> bool {
        !self.among(other).is_empty()
    }

    /// These and `more`. A command that does anything else no longer only reads.
    pub(crate) const fn with(self, more: Self) -> Self {
        let more = more.without(sets::READ);
        if more.is_empty() { self } else { self.without(sets::READ).and(more) }
    }

    /// These if `condition` holds, and otherwise none.
    pub(crate) const fn when(self, condition: bool) -> Self {
        if condition { self } else { sets::NONE }
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}

impl BitOrAssign for Kinds {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.and(other);
    }
}

impl From<Vec<CommandKind>> for Kinds {
    fn from(kinds: Vec<CommandKind>) -> Self {
        kinds.into_iter().map(Self::of).fold(sets::NONE, Self::and)
    }
}

impl From<Kinds> for Vec<CommandKind> {
    fn from(kinds: Kinds) -> Self {
        kinds.iter().collect()
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set().entries(self.iter()).finish()
    }
}

impl fmt::Display for Kinds {
    /// As in `publish, destroy`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.iter().map(CommandKind::as_str).collect::<Vec<_>>().join(", "))
    }
}
