use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::command::runs_its_input;
use crate::access::Certainty;
use crate::kind::sets::GRAVE;
use crate::path::is_within;
use crate::shell::kinds_of_pattern;
use crate::{Access, AccessKind, CommandAccess, Kinds, McpOperation, Pattern};

/// What a grant covers. Only [`Coverage::Pattern`] has wildcards, so text from a call never becomes
/// one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Coverage {
    /// This very command, path, value or name.
    Exactly(String),
    /// Commands that start with these words.
    Words(String),
    /// This folder and all below it.
    Folder(String),
    /// Every tool of this MCP server.
    Server(String),
    /// What a pattern that a person typed matches.
    Pattern(Pattern),
    /// Every use of the tool.
    Tool,
}

impl Coverage {
    /// The coverage of `access` and nothing else.
    pub fn exactly(access: &Access) -> Self {
        Self::Exactly(match &access.kind {
            AccessKind::Command(command) => command.exact(),
            AccessKind::Tool { value: Some(value), .. } => value.clone(),
            // A yes to looking at a tool is no yes to calling it.
            AccessKind::Mcp(call) if call.operation != McpOperation::Call => {
                format!("{} {}", access.verb(), access.subject())
            }
            _ => access.subject().into_owned(),
        })
    }

    /// Whether `access` lies within this.
    pub fn covers(&self, access: &Access, home: &str) -> bool {
        match (self, &access.kind) {
            (Self::Exactly(_) | Self::Words(_), AccessKind::Command(command))
                if runs_its_input(command) =>
            {
                false
            }
            (Self::Words(_) | Self::Pattern(_), AccessKind::Command(command))
                if !self.reaches_kinds_of(command) =>
            {
                false
            }
            (Self::Exactly(name), AccessKind::Mcp(_)) if *name == access.subject() => true,
            (Self::Exactly(_), _) => *self == Self::exactly(access),
            (Self::Words(words), AccessKind::Command(command)) => {
                command.known_starts().any(|(start, is_whole)| {
                    start
                        .strip_prefix(words.as_str())
                        .is_some_and(|rest| rest.starts_with(' ') || rest.is_empty() && is_whole)
                })
            }
            (Self::Pattern(pattern), AccessKind::Command(command)) => {
                command.known_starts().any(|(start, is_whole)| {
                    if is_whole {
                        pattern.matches(start, home)
                    } else {
                        pattern.matches_all_after(start, home)
                    }
                })
            }
            (_, AccessKind::Path(path)) if path.certainty == Certainty::Unnamed => false,
            (Self::Folder(_), AccessKind::Path(path)) if path.is_autorun => false,
            (Self::Pattern(pattern), AccessKind::Path(path))
                if path.is_autorun && pattern.as_str().ends_with('*') =>
            {
                false
            }
            (Self::Folder(folder), AccessKind::Path(path)) => is_within(folder, path.path()),
            (Self::Folder(_) | Self::Pattern(_), AccessKind::Tree(_)) => false,
            (Self::Pattern(pattern), AccessKind::Path(path)) => {
                pattern.matches(path.path(), home)
                    || pattern.matches(&format!("{}/", path.path()), home)
            }
            (Self::Server(server), AccessKind::Mcp(call)) => call
                .server
                .as_ref()
                .is_some_and(|called| called.replace('-', "_") == server.replace('-', "_")),
            (Self::Pattern(pattern), AccessKind::Tool { name, value: Some(value) }) => {
                pattern.matches(value, home)
                    || name == "webfetch" && pattern.matches(&format!("{value}/"), home)
            }
            (Self::Pattern(_), AccessKind::Unknown { .. }) => false,
            (Self::Pattern(pattern), _) => pattern.matches(&access.subject(), home),
            (Self::Tool, kind) => {
                matches!(kind, AccessKind::Tool { .. } | AccessKind::Incidental { .. })
            }
            _ => false,
        }
    }

    /// A wildcard reaches a grave kind only if the words before it have that kind.
    fn reaches_kinds_of(&self, command: &CommandAccess) -> bool {
        let needed = (command.kinds | command.possible_kinds).among(GRAVE);
        needed.is_empty() || needed.without(self.grave_kinds()).is_empty()
    }

    pub(super) fn grave_kinds(&self) -> Kinds {
        kinds_of_pattern(&self.to_string(), &BTreeMap::new()).among(GRAVE)
    }
}

impl fmt::Display for Coverage {
    /// As a rule's pattern would spell it. This is the agent's text: escape it before showing it.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(text) => out.write_str(text),
            Self::Words(words) => write!(out, "{words} *"),
            Self::Folder(folder) => write!(out, "{}/*", folder.trim_end_matches('/')),
            Self::Server(server) => write!(out, "{server}:*"),
            Self::Pattern(pattern) => pattern.fmt(out),
            Self::Tool => out.write_str("*"),
        }
    }
}
