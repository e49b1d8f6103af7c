//! The parts of a call that a policy rules on.

mod command;
mod opening;
mod path;
mod serialized;

use std::borrow::Cow;

pub use command::CommandAccess;
pub(crate) use command::{
    CommandWord, RuleScope, Spelling, Synonym, Treatment, UnknownPart, Usage,
};
pub use opening::{Opening, Target};
pub(crate) use path::{Certainty, Extent, PathUser, Purpose};
pub use path::{Direction, PathAccess};
use serde::{Deserialize, Serialize};

use crate::kind::sets::RUN;
use crate::{Kinds, McpCall, McpOperation, Span, TreeAccess};

/// One thing that a call would do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Access {
    /// What it would do.
    pub kind: AccessKind,
    /// Where it stands in the call's shell command.
    pub span: Option<Span>,
}

impl From<AccessKind> for Access {
    fn from(kind: AccessKind) -> Self {
        Self { kind, span: None }
    }
}

/// What an [`Access`] would do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum AccessKind {
    /// Use a tool that is judged on the surface of its name.
    Tool {
        /// The surface.
        name: String,
        /// What that surface's patterns match.
        value: Option<String>,
    },
    /// Use a tool that passes unless a rule names it.
    Incidental {
        /// The tool's name.
        name: String,
    },
    /// Run a command.
    Command(CommandAccess),
    /// Run something that cannot be read off the command line.
    Unknown {
        /// The text that would run it.
        text: String,
        /// Why it is not known.
        why: String,
    },
    /// Read or write a path.
    Path(PathAccess),
    /// Show, copy or change files below a folder, without naming each.
    Tree(Box<TreeAccess>),
    /// Search the files of a folder that match a glob.
    SearchFilter {
        /// The folder, resolved.
        folder: String,
        /// The glob.
        glob: String,
    },
    /// Call an MCP server.
    Mcp(McpCall),
    /// Load a skill, or read one of its files.
    Skill {
        /// The skill's name.
        name: String,
    },
    /// Be let at something while confined.
    Opening(Box<Opening>),
    /// Hand a known secret to a tool.
    Secret {
        /// Where it is from, as in `API_KEY from .env`.
        source: String,
    },
    /// Something malformed or past a limit, which is always denied.
    Invalid {
        /// What is wrong.
        why: String,
    },
}

impl From<Opening> for AccessKind {
    fn from(opening: Opening) -> Self {
        Self::Opening(Box::new(opening))
    }
}

impl Access {
    /// The file that it is an opening to.
    pub(crate) fn opened_path(&self) -> Option<&PathAccess> {
        match &self.kind {
            AccessKind::Opening(opening) => opening.target.path(),
            _ => None,
        }
    }

    /// What would be done to the [`subject`](Self::subject), as in `run` or `read`.
    pub fn verb(&self) -> &'static str {
        match &self.kind {
            AccessKind::Tool { .. } | AccessKind::Incidental { .. } => "use",
            AccessKind::Command(_) | AccessKind::Unknown { .. } => "run",
            AccessKind::Path(path) => path.verb(),
            AccessKind::Tree(tree) => tree.verb(),
            AccessKind::SearchFilter { .. } => "search",
            AccessKind::Mcp(call) => match call.operation {
                McpOperation::Call => "call",
                McpOperation::Connect => "connect to",
                McpOperation::Describe => "describe",
                McpOperation::Search => "search",
                McpOperation::List => "list",
                McpOperation::Status => "use",
            },
            AccessKind::Skill { .. } => "load skill",
            AccessKind::Opening(opening) => opening.target.verb(),
            AccessKind::Secret { .. } => "pass on",
            AccessKind::Invalid { .. } => "refuse",
        }
    }

    /// What it does, if it is a command. Text that cannot be followed runs code.
    pub fn kinds(&self) -> Option<Kinds> {
        match &self.kind {
            AccessKind::Command(command) => Some(command.kinds),
            AccessKind::Unknown { .. } => Some(RUN),
            _ => None,
        }
    }

    /// The command, path or name in question. It is the agent's text: escape it before showing it.
    pub fn subject(&self) -> Cow<'_, str> {
        match &self.kind {
            AccessKind::Tool { name, value: Some(value) } => format!("{name} {value}").into(),
            AccessKind::Tool { name, .. }
            | AccessKind::Incidental { name }
            | AccessKind::Skill { name } => name.into(),
            AccessKind::Command(command) => command.resolved().into(),
            AccessKind::Unknown { text, .. } => text.into(),
            AccessKind::Path(path) => path.path().into(),
            AccessKind::Tree(tree) => tree.folder().into(),
            AccessKind::SearchFilter { glob, .. } => glob.into(),
            AccessKind::Mcp(McpCall { server: Some(server), tool: Some(tool), .. }) => {
                format!("{server}:{tool}").into()
            }
            AccessKind::Mcp(call) => call
                .server
                .as_deref()
                .or(call.tool.as_deref())
                .unwrap_or(call.operation.as_str())
                .into(),
            AccessKind::Opening(opening) => opening.target.subject(),
            AccessKind::Secret { source } => format!("[askgate: {source}]").into(),
            AccessKind::Invalid { why } => why.into(),
        }
    }
}
