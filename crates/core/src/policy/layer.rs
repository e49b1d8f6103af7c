use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::rule::GUARD_NAME;
use super::{Origin, Pattern, Rule, Surface, wildcard_match};
use crate::{Action, ConfigIssue, Direction, Severity};

/// Whose rules a layer holds, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LayerKind {
    /// The [secrets guard](Layer::secrets_guard).
    Guard,
    /// Built in, and beneath the files. A stricter fallback in one of them tightens all its rules.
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
            Self::Guard => "guard",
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
    /// The preset that a layer which can only tighten asks for. Calls are judged with it in the
    /// place of the preset in force, too, and the stricter verdict counts.
    pub proposed_preset: Option<Arc<Layer>>,
    folder: Option<Arc<str>>,
    fallback: Option<Arc<Rule>>,
    groups: Vec<Group>,
    floors: Vec<Layer>,
    has_relative_restrictions: bool,
    has_kind_rules: bool,
}

/// Neighbouring rules under one key.
#[derive(Clone, Debug)]
struct Group {
    surface: Arc<str>,
    /// The direction of its surface, unless that is a tool's.
    direction: Option<Direction>,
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
            proposed_preset: None,
            folder: None,
            fallback: None,
            groups: Vec::new(),
            floors: Vec::new(),
            has_relative_restrictions: false,
            has_kind_rules: false,
        }
    }

    /// The layer that denies secrets, such as `.env` and SSH keys, beneath all others.
    ///
    /// Only a rule that [names a secret](Rule::names_secret) decides otherwise. The layer's own
    /// [`rules`](Self::rules) are none; [`guard_rules`](Self::guard_rules) lists what it denies.
    pub fn secrets_guard() -> Self {
        Self::new(LayerKind::Guard, GUARD_NAME)
    }

    /// A deny for each pattern of the secrets guard. It makes exceptions that no pattern can show,
    /// as for a `.pem` that holds only certificates.
    pub fn guard_rules() -> impl Iterator<Item = Rule> {
        crate::guard::patterns().map(Rule::of_guard)
    }

    /// The same layer, where the relative path patterns that are added from now on start from the
    /// absolute `folder` and not from the project.
    #[must_use]
    pub fn relative_to(mut self, folder: &str) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Where its relative path patterns start, unless that is the project.
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref()
    }

    /// Adds rules that can only tighten this layer: where the last of them to match is a specific
    /// restriction, no looser rule of this layer counts.
    pub fn add_floor(&mut self, floor: Self) {
        self.has_relative_restrictions |= floor.has_relative_restrictions;
        self.floors.push(floor);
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
        let rule = self.rule(surface, pattern, action, line);
        self.add(Rule { reason: reason.map(Into::into), ..rule });
    }

    /// A rule that stands on `line` of this layer, to fill in and then [`add`](Self::add).
    pub fn rule(&self, surface: &str, pattern: &str, action: Action, line: usize) -> Rule {
        let group = self.groups.last().filter(|group| &*group.surface == surface);
        let surface = group.map_or_else(|| surface.into(), |group| group.surface.clone());
        let origin = Origin::new(self.kind, self.file.clone(), line);
        let rule = Rule::new(surface, Pattern::new(pattern), action, origin);
        Rule { folder: self.folder.clone(), ..rule }
    }

    /// Adds a [`rule`](Self::rule) after the others.
    pub fn add(&mut self, rule: Rule) {
        let rule = Arc::new(rule);
        let surface = &*rule.surface;
        if Surface::named(surface).has_unknown_direction() {
            let message = format!("{surface:?} is not a surface");
            self.broken.get_or_insert(ConfigIssue::new(Severity::Error, &*self.file, message));
        }
        let is_on_kinds = Surface::named(surface) == Surface::COMMAND_KIND;
        self.has_kind_rules |= is_on_kinds;
        self.has_relative_restrictions |= rule.action.restricts()
            && surface != "bash"
            && !is_on_kinds
            && rule.pattern.is_relative_path();
        match self.groups.last_mut().filter(|group| &*group.surface == surface) {
            _ if rule.is_fallback() => self.fallback = Some(rule),
            Some(group) => group.rules.push(rule),
            None => self.groups.push(Group {
                surface: rule.surface.clone(),
                direction: Surface::named(surface).direction(),
                is_literal: !surface.contains(['*', '?']) && !surface.starts_with("mcp__"),
                rules: vec![rule],
            }),
        }
    }

    /// The fallback, if the layer has one, then the other rules in order, then the restrictions of
    /// its [floors](Self::add_floor) that are not among those.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        let on_floors = self.floors.iter().flat_map(Self::own_rules).filter(|rule| {
            rule.action.restricts()
                && !rule.is_catch_all()
                && !self.own_rules().any(|it| it == *rule)
        });
        self.own_rules().chain(on_floors)
    }

    fn own_rules(&self) -> impl Iterator<Item = &Rule> {
        let grouped = self.groups.iter().flat_map(|group| &group.rules);
        self.fallback.iter().chain(grouped).map(Arc::as_ref)
    }

    /// Whether it can only make a verdict stricter: it is untrusted, broken, or the managed file.
    pub fn only_tightens(&self) -> bool {
        !self.trusted || self.broken.is_some() || self.kind == LayerKind::Managed
    }

    pub(crate) fn applies_to(&self, agent: Option<&str>) -> bool {
        self.agent.is_none() || self.agent.as_deref() == agent
    }

    /// Whether it is one of the user's or the project's files, which are read one after another.
    pub(super) fn is_stacked(&self) -> bool {
        !matches!(self.kind, LayerKind::Guard | LayerKind::Preset | LayerKind::Managed)
    }

    pub(super) fn floors(&self) -> &[Self] {
        &self.floors
    }

    pub(super) fn has_relative_restrictions(&self) -> bool {
        self.has_relative_restrictions
    }

    pub(super) fn has_kind_rules(&self) -> bool {
        self.has_kind_rules || self.floors.iter().any(Self::has_kind_rules)
    }

    pub(super) fn has_directed_rules(&self) -> bool {
        let is_directed = |group: &Group| group.direction.is_some_and(|it| it != Direction::Both);
        self.groups.iter().any(is_directed) || self.floors.iter().any(Self::has_directed_rules)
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
        let name = match (directed, surface.direction()) {
            (false, _) => Some(surface.undirected().as_str()),
            (true, Some(Direction::Read | Direction::Write)) => Some(surface.as_str()),
            (true, _) => None,
        };
        let is_tool = matches!(surface, Surface::Tool(_));
        let (name, groups) = name.map_or(("", &[][..]), |name| (name, &self.groups));
        let groups = groups.iter().rev().filter(move |group| {
            group.direction.is_none() == is_tool
                && if group.is_literal {
                    *group.surface == *name
                } else {
                    names_surface(&group.surface, name)
                }
        });
        groups.flat_map(|group| group.rules.iter().rev())
    }
}

/// Agents differ on whether a `-` survives in a native MCP tool's name.
fn names_surface(key: &str, surface: &str) -> bool {
    surface != Surface::COMMAND_KIND.as_str() && wildcard_match(key, surface)
        || surface.starts_with("mcp__")
            && wildcard_match(&key.replace('-', "_"), &surface.replace('-', "_"))
}
