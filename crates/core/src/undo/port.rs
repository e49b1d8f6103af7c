//! The port through which files are saved.

use serde::{Deserialize, Serialize};

use crate::{Settings, ToolCall};

/// Keeps what calls overwrite or delete.
pub trait UndoStore: Send + Sync {
    /// Starts the snapshot of one call. It costs nothing until something is saved.
    fn snapshot(&self, owner: SnapshotOwner<'_>) -> Box<dyn Snapshot>;
}

/// The call that a [`Snapshot`] is of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SnapshotOwner<'a> {
    /// The call.
    pub call: &'a ToolCall,
    /// Its command, or its tool and file, without any known secret. It is the agent's text: escape it
    /// before showing it.
    pub summary: &'a str,
    /// The top of the checkout that it works in, or else its project.
    pub top: &'a str,
    /// They say how much is kept, and for how long.
    pub settings: &'a Settings,
}

/// The files of one call, as they were before it.
pub trait Snapshot: Send {
    /// Saves each of `changes` that it has not saved yet, leaving out the folders that it `skips`.
    /// The error says why a [required](Need::Required) one was not saved. The others still are.
    fn save(&mut self, changes: &[Change], skips: &dyn Fn(&str) -> bool) -> Result<(), String>;

    /// What a person calls it, once it holds something.
    fn id(&self) -> Option<String>;

    /// Notes what the files are like now that the call has ended, to tell later changes from its own.
    fn end(&mut self);

    /// Drops it, since the call will not run.
    fn discard(self: Box<Self>);
}

/// Something that a call may overwrite, delete or create.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Absolute, with no symlink before its last name. Bytes that are not UTF-8 are U+FFFD.
    pub path: String,
    /// How much of what is there.
    pub extent: Extent,
    /// How much it matters.
    pub need: Need,
}

impl Change {
    /// A change to `path`.
    pub fn new(path: impl Into<String>, extent: Extent, need: Need) -> Self {
        Self { path: path.into(), extent, need }
    }
}

/// How much a [`Change`] takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// The file, the symlink or the folder's own name and mode.
    Itself,
    /// That and all below it, but for any `.git`.
    Contents,
    /// That and all below it.
    Everything,
    /// The branches, tags and stashes of the repository whose git directory this is.
    Refs,
}

/// How much a [`Change`] matters, most first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Need {
    /// Work may be lost without it.
    Required,
    /// It is saved if that is cheap.
    Wanted,
    /// The same, where the call only names the file and may well leave it alone.
    Guessed,
}

/// Whether a call can be undone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Undo {
    /// Its files are in the snapshot of this id.
    Saved(String),
    /// Something was not saved, for this reason.
    Unsaved(String),
}
