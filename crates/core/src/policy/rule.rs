use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LayerKind, Pattern, Surface};
use crate::action::Strictness;
use crate::place::Place;
use crate::{Action, Workspace, escape_controls, guard, normalize_path};

/// What stands for a file's path in the origin of the guard's rules.
pub(super) const GUARD_NAME: &str = "secrets guard";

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
    /// Whether, as a restriction on paths, it matches in any letter case.
    #[serde(default, rename = "ignoreCase", skip_serializing_if = "std::ops::Not::not")]
    pub ignores_case: bool,
    /// Whether, as an ask or an allow, it leaves the call to an agent's own permissions.
    #[serde(default, rename = "defer", skip_serializing_if = "std::ops::Not::not")]
    pub defers: bool,
    /// The [folder](super::Layer::folder) of its layer.
    #[serde(skip)]
    pub(crate) folder: Option<Arc<str>>,
}

impl Rule {
    /// A rule that stands in no layer, as when one is read back from a message.
    pub fn new(
        surface: impl Into<Arc<str>>,
        pattern: Pattern,
        action: Action,
        origin: Origin,
    ) -> Self {
        Self {
            surface: surface.into(),
            pattern,
            action,
            reason: None,
            origin,
            ignores_case: false,
            defers: false,
            folder: None,
        }
    }

    /// Whether this is the top-level `"*"`, which applies only when no other rule matches.
    pub fn is_fallback(&self) -> bool {
        &*self.surface == "*" && self.is_catch_all()
    }

    /// Whether it decides, in the place of the secrets guard, about the secrets that it matches. It
    /// does if it is a `path`, `path_read` or `path_write` rule, and has no wildcard or is one of
    /// the guard's patterns or narrower.
    pub fn names_secret(&self, workspace: &Workspace) -> bool {
        let folder = self.folder.as_deref().unwrap_or(&workspace.project);
        matches!(Surface::named(&self.surface), Surface::Path(_))
            && self.place().is_none()
            && guard::is_named_by(&self.pattern, folder, &workspace.home)
    }

    /// Its pattern, made absolute if it is a path from its layer's folder or else from `project`.
    pub fn absolute_pattern(&self, project: &str) -> Pattern {
        let text = self.pattern.as_str();
        if Surface::named(&self.surface).takes_paths() && !text.starts_with(['*', '/', '~', '$']) {
            Pattern::new(normalize_path(self.folder.as_deref().unwrap_or(project), text))
        } else {
            self.pattern.clone()
        }
    }

    /// The secrets guard's deny of what falls under one of its patterns.
    pub(crate) fn of_guard(pattern: &str) -> Self {
        Self::new(
            "path",
            Pattern::new(pattern),
            Action::Deny,
            Origin::new(LayerKind::Guard, GUARD_NAME, 0),
        )
    }

    pub(crate) fn strictness(&self) -> Strictness {
        Strictness::of(self.action, self.defers)
    }

    pub(crate) fn is_presets(&self) -> bool {
        self.origin.layer == LayerKind::Preset
    }

    /// The place that its pattern names, if it is a rule on paths.
    pub(crate) fn place(&self) -> Option<Place> {
        Place::named(self.pattern.as_str())
    }

    pub(crate) fn is_on_kinds(&self) -> bool {
        *self.surface == *Surface::COMMAND_KIND.as_str()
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
        if self.origin.layer == LayerKind::Guard {
            return write!(
                out,
                "the secrets guard (\"{}\")",
                escape_controls(self.pattern.as_str())
            );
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

impl Origin {
    /// The place `line` in `file`, which holds a layer of this kind.
    pub fn new(layer: LayerKind, file: impl Into<Arc<str>>, line: usize) -> Self {
        Self { layer, file: file.into(), line }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&escape_controls(&self.file))?;
        // A preset is no file that anyone could open at that line.
        if self.line > 0 && self.layer != LayerKind::Preset {
            write!(out, ":{}", self.line)
        } else {
            Ok(())
        }
    }
}
