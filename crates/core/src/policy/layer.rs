use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Origin, Pattern, Rule, Surface, wildcard_match};
use crate::{Action, ConfigIssue};

const PATH_SURFACES: [&str; 6] = [
    "path",
    "path_read",
    "path_write",
    "external_directory",
    "external_directory_read",
    "external_directory_write",
];

/// Whose rules a layer holds, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LayerKind {
    /// Built in. It applies only where no other layer does, the managed one aside.
    Preset,
    /// The user's, for every project.
    User,
    /// The project's.
    Project,
    /// The user's, for one agent.
    UserAgent,
    /// The project's, for one agent.
    ProjectAgent,
    /// An administrator's. It only tightens, and nothing lifts it.
    Managed,
}

impl LayerKind {
    /// The name that is shown and stored.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Preset => "preset",
            Self::User => "user",
            Self::Project => "project",
            Self::UserAgent => "user_agent",
            Self::ProjectAgent => "project_agent",
            Self::Managed => "managed",
        }
    }
}

/// The rules of one file, in file order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// Whose rules these are.
    pub kind: LayerKind,
    /// The file's path, or a name for a layer that has no file.
    pub file: Arc<str>,
    /// The one agent that the layer applies to, if it is not for all.
    pub agent: Option<String>,
    /// An untrusted layer can only tighten.
    pub trusted: bool,
    /// What broke the file. A broken layer can only tighten, and turns every allow into an ask for
    /// a person.
    pub broken: Option<ConfigIssue>,
    fallback: Option<Arc<Rule>>,
    groups: Vec<Group>,
}

/// Neighbouring rules under one key.
#[derive(Clone, Debug)]
struct Group {
    surface: Arc<str>,
    is_for_paths: bool,
    /// Whether the key stands for no surface but its own.
    is_literal: bool,
    rules: Vec<Arc<Rule>>,
}

impl Layer {
    /// An empty, trusted layer for all agents.
    pub fn new(kind: LayerKind, file: impl Into<Arc<str>>) -> Self {
        Self {
            kind,
            file: file.into(),
            agent: None,
            trusted: true,
            broken: None,
            fallback: None,
            groups: Vec::new(),
        }
    }

    /// Adds a rule after the others. The surface `*` with the pattern `*` is the fallback.
    #[must_use]
    pub fn with_rule(mut self, surface: &str, pattern: &str, action: Action) -> Self {
        self.push(surface, pattern, action, None, 0);
        self
    }

    /// Adds a rule after the others, with the reason that it gives the agent and the line that it
    /// stands on.
    pub fn push(
        &mut self,
        surface: &str,
        pattern: &str,
        action: Action,
        reason: Option<&str>,
        line: usize,
    ) {
        let group = self.groups.last_mut().filter(|group| &*group.surface == surface);
        let rule = Arc::new(Rule {
            surface: group.as_ref().map_or_else(|| surface.into(), |group| group.surface.clone()),
            pattern: Pattern::new(pattern),
            action,
            reason: reason.map(Into::into),
            origin: Origin { layer: self.kind, file: self.file.clone(), line },
        });
        match group {
            _ if rule.is_fallback() => self.fallback = Some(rule),
            Some(group) => group.rules.push(rule),
            None => self.groups.push(Group {
                surface: rule.surface.clone(),
                is_for_paths: PATH_SURFACES.contains(&surface),
                is_literal: !surface.contains(['*', '?']) && !surface.starts_with("mcp__"),
                rules: vec![rule],
            }),
        }
    }

    /// The fallback, if the layer has one, then the other rules in order.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.fallback
            .iter()
            .chain(self.groups.iter().flat_map(|group| &group.rules))
            .map(Arc::as_ref)
    }

    pub(crate) fn applies_to(&self, agent: Option<&str>) -> bool {
        self.agent.is_none() || self.agent.as_deref() == agent
    }

    /// Whether it is one of the user's or the project's files, which are read one after another.
    pub(super) fn is_stacked(&self) -> bool {
        !matches!(self.kind, LayerKind::Preset | LayerKind::Managed)
    }

    pub(super) fn has_directed_rules(&self) -> bool {
        self.groups.iter().any(|group| {
            group.is_for_paths && !matches!(&*group.surface, "path" | "external_directory")
        })
    }

    pub(super) fn fallback(&self) -> Option<&Arc<Rule>> {
        self.fallback.as_ref()
    }

    /// The rules under each key that stands for `surface`, last first. `directed` picks `path_read`
    /// over `path`.
    pub(super) fn rules_on<'a>(
        &'a self,
        surface: Surface<'_>,
        directed: bool,
    ) -> impl Iterator<Item = &'a Arc<Rule>> {
        let name = if directed { surface.directed_name() } else { Some(surface.name()) };
        let is_tool = matches!(surface, Surface::Tool(_));
        let groups = self.groups.iter().rev().filter(move |group| {
            group.is_for_paths != is_tool
                && name.is_some_and(|name| {
                    if group.is_literal {
                        *group.surface == *name
                    } else {
                        names_surface(&group.surface, name)
                    }
                })
        });
        groups.flat_map(|group| group.rules.iter().rev())
    }
}

/// Agents differ on whether a `-` survives in a native MCP tool's name.
fn names_surface(key: &str, surface: &str) -> bool {
    wildcard_match(key, surface)
        || surface.starts_with("mcp__")
            && wildcard_match(&key.replace('-', "_"), &surface.replace('-', "_"))
}
