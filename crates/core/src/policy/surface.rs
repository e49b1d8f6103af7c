//! The keys that rules stand under.

use std::fmt;

use super::Pattern;
use crate::{Direction, FileTool};

/// What an access is judged on, and so the key that a rule stands under.
///
/// ```
/// use askgate_core::{Direction, Surface};
///
/// let surface = Surface::named("path_read");
/// assert_eq!(surface, Surface::Path(Direction::Read));
/// assert_eq!(surface.undirected().as_str(), "path");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Surface<'a> {
    /// A tool's name, such as `bash`, `read` or `mcp`. As a rule's key it may hold wildcards.
    Tool(&'a str),
    /// Any path that a call touches. [`Direction::Both`] is the plain key `path`.
    Path(Direction),
    /// A path outside the project. [`Direction::Both`] is the plain key `external_directory`.
    External(Direction),
}

impl<'a> Surface<'a> {
    /// Each command of a shell line.
    pub const BASH: Self = Self::Tool("bash");
    /// What each command of a shell line does. Its patterns are [kinds](crate::CommandKind).
    pub const COMMAND_KIND: Self = Self::Tool("command_kind");
    /// The hosts that a command connects to.
    pub const NETWORK: Self = Self::Tool("network");
    /// `path`.
    pub const PATH: Self = Self::Path(Direction::Both);
    /// `external_directory`.
    pub const EXTERNAL: Self = Self::External(Direction::Both);
    /// The tools that change a file.
    pub(crate) const FOR_EDITING: [Self; 2] = [Self::Tool("write"), Self::Tool("edit")];
    /// Every surface that is no tool's.
    pub const FOR_PATHS: [Self; 6] = [
        Self::PATH,
        Self::Path(Direction::Read),
        Self::Path(Direction::Write),
        Self::EXTERNAL,
        Self::External(Direction::Read),
        Self::External(Direction::Write),
    ];

    /// The surface of the rules under `key`.
    pub fn named(key: &'a str) -> Self {
        Self::FOR_PATHS.into_iter().find(|it| it.as_str() == key).unwrap_or(Self::Tool(key))
    }

    /// Its key in a policy.
    pub const fn as_str(self) -> &'a str {
        match self {
            Self::Tool(name) => name,
            Self::Path(Direction::Both) => "path",
            Self::Path(Direction::Read) => "path_read",
            Self::Path(Direction::Write) => "path_write",
            Self::External(Direction::Both) => "external_directory",
            Self::External(Direction::Read) => "external_directory_read",
            Self::External(Direction::Write) => "external_directory_write",
        }
    }

    /// The direction that it is for, unless it is a tool's.
    pub const fn direction(self) -> Option<Direction> {
        match self {
            Self::Tool(_) => None,
            Self::Path(direction) | Self::External(direction) => Some(direction),
        }
    }

    /// The same for another direction. A tool's surface has none, and stays as it is.
    #[must_use]
    pub const fn towards(self, direction: Direction) -> Self {
        match self {
            Self::Tool(_) => self,
            Self::Path(_) => Self::Path(direction),
            Self::External(_) => Self::External(direction),
        }
    }

    /// `path` for `path_read`, and so on.
    #[must_use]
    pub const fn undirected(self) -> Self {
        self.towards(Direction::Both)
    }

    /// Whether its patterns match paths.
    pub fn takes_paths(self) -> bool {
        self.direction().is_some() || FileTool::named(self.as_str()).is_some()
    }

    /// Whether it is a path's key with an ending other than `_read` or `_write`. Its rules would
    /// match nothing, so it breaks their layer.
    pub fn has_unknown_direction(self) -> bool {
        let Self::Tool(key) = self else { return false };
        let ending = |plain: Self| key.strip_prefix(plain.as_str());
        ending(Self::PATH).or(ending(Self::EXTERNAL)).is_some_and(|it| it.starts_with('_'))
    }

    /// Whether its rules are tried together with those of `other`, so that the last match among
    /// them all wins. That holds for the same key, and for a tool's name that a wildcard fits.
    pub fn stands_for(self, other: Surface<'_>) -> bool {
        match (self, other) {
            (Self::Tool(key), Surface::Tool(name))
                if key.contains(['*', '?']) && other != Surface::COMMAND_KIND =>
            {
                Pattern::new(key).contains(&Pattern::new(name), "")
            }
            _ => self.as_str() == other.as_str(),
        }
    }

    /// Whether its rules apply to all that those of `other` do.
    pub fn contains(self, other: Surface<'_>) -> bool {
        self.stands_for(other) || self.as_str() == other.undirected().as_str()
    }

    /// Whether some access is judged on both it and `other`.
    pub fn overlaps(self, other: Surface<'_>) -> bool {
        self.contains(other) || other.contains(self)
    }
}

impl fmt::Display for Surface<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}
