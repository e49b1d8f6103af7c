use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{Coverage, Direction, PathAccess};

/// Something that a confined command is to be let at. Either the command has just tried it, or the
/// agent asks for it beforehand, as in `askgate run --allow-read .env`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Opening {
    /// What it is to be let at.
    pub target: Target,
    /// The commands that it is for. A grant must be there for each, and with none no grant counts.
    pub commands: Vec<Coverage>,
    /// Whether the agent asks beforehand. That always needs a person, whose yes is remembered.
    pub is_retry: bool,
    /// Why its file cannot be saved for undo.
    #[serde(skip)]
    pub(crate) unsaved: Option<String>,
}

/// What an [`Opening`] is to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// A file or a folder.
    Path(PathAccess),
    /// A Unix socket.
    Socket(PathAccess),
    /// A host's name or address, in lower case, and perhaps a `:` and a port.
    Host(String),
    /// A variable of the environment.
    Variable(String),
    /// All that the user could do, as with `askgate unconfined`.
    Everything,
}

impl Opening {
    /// An opening to `target` that a running command needs, and that no grant is for.
    pub fn new(target: Target) -> Self {
        Self { target, commands: Vec::new(), is_retry: false, unsaved: None }
    }
}

impl Target {
    /// Its file, if it is one.
    pub fn path(&self) -> Option<&PathAccess> {
        match self {
            Self::Path(path) | Self::Socket(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn verb(&self) -> &'static str {
        match self {
            Self::Path(path) if path.direction == Direction::Read => "read",
            Self::Path(path) => path.verb(),
            Self::Socket(_) | Self::Host(_) => "connect to",
            Self::Variable(_) => "use the variable",
            Self::Everything => "leave",
        }
    }

    pub(crate) fn subject(&self) -> Cow<'_, str> {
        match self {
            Self::Path(path) | Self::Socket(path) => path.path().into(),
            Self::Host(name) | Self::Variable(name) => name.into(),
            Self::Everything => "the sandbox".into(),
        }
    }
}
