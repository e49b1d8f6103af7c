use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LayerKind, Pattern};
use crate::{Action, escape_controls};

/// One line of a policy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// The key that it stands under: a tool's name, `path`, `external_directory` and so on.
    pub surface: Arc<str>,
    /// What it matches.
    pub pattern: Pattern,
    /// What it says.
    pub action: Action,
    /// What the agent is told when it denies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Box<str>>,
    /// Where it was written.
    pub origin: Origin,
}

impl Rule {
    /// Whether this is the top-level `"*"`, which applies only when no other rule matches.
    pub fn is_fallback(&self) -> bool {
        &*self.surface == "*" && self.is_catch_all()
    }

    pub(crate) fn is_catch_all(&self) -> bool {
        self.pattern.is_catch_all()
    }
}

impl fmt::Display for Rule {
    /// As in `the bash rule "rm *" (config.json:7)`.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_fallback() {
            return write!(out, "the fallback ({})", self.origin);
        }
        let (surface, pattern) =
            (escape_controls(&self.surface), escape_controls(self.pattern.as_str()));
        write!(out, "the {surface} rule \"{pattern}\" ({})", self.origin)
    }
}

/// Where a rule was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The kind of layer.
    pub layer: LayerKind,
    /// The file's path, or a name for a layer that has no file.
    pub file: Arc<str>,
    /// The line, counted from 1. It is 0 for a rule that was made in code.
    pub line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&escape_controls(&self.file))?;
        if self.line > 0 { write!(out, ":{}", self.line) } else { Ok(()) }
    }
}
