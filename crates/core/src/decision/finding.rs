use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::action::Strictness;
use crate::{Action, Direction, LayerKind, Rule, Surface};

/// What one surface says about one access.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// The surface: a tool's name, `path` or `external_directory`.
    pub surface: Cow<'static, str>,
    /// The direction that it holds for, on `path` and `external_directory`.
    pub direction: Option<Direction>,
    /// What it says, after grants and yolo mode.
    pub action: Action,
    /// Why the policy said what it did.
    pub cause: Cause,
    /// The rule behind the cause, if there is one.
    pub rule: Option<Arc<Rule>>,
    /// Whether it is an ask that neither a grant nor yolo mode can answer.
    pub needs_person: bool,
    /// Whether it leaves the call to an agent that has permissions of its own.
    #[serde(default, rename = "defer", skip_serializing_if = "std::ops::Not::not")]
    pub defers: bool,
    /// Whether the project's policy would be looser here, if it were trusted as it now stands.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub awaits_trust: bool,
    /// What turned an ask into this allow.
    pub lifted_by: Option<Lift>,
    /// For an access to a whole folder, the first few of the files in it that this holds for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reached: Vec<String>,
}

/// Why a [`Finding`] says what it does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// The rule matched.
    Rule,
    /// No rule matched. The rule, if any, is the fallback.
    Fallback,
    /// A wrapper, an assignment or a harmless builtin, where only a catch-all or the fallback asks.
    NeedsNoAllow,
    /// A read-only tool in one of the agent's own folders.
    FreeRead,
    /// Looking at MCP servers, which any allow on `mcp` permits.
    McpDiscovery,
    /// `sudo` or its kin, which no specific rule allows.
    Privileged,
    /// Something unknown, which could turn out to be what the rule restricts.
    Unknown,
    /// A link that cannot be followed.
    UnfollowableLink,
    /// A change to the gate itself.
    SelfProtection,
    /// A policy file is broken, as this text says.
    BrokenPolicy(String),
    /// Another program asks for a person's approval, and gives no rule.
    Requested,
    /// What the sandbox opens or closes by itself, where no rule says.
    Confinement,
    /// The call's input holds a known secret.
    KnownSecret,
    /// What the call changes cannot be saved for undo, for this reason.
    Unsaved(String),
    /// The call is malformed or past a limit.
    Invalid,
}

/// What answered an ask without a prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lift {
    /// An earlier approval, with what it covers.
    Grant(String),
    /// The `yoloMode` setting.
    Yolo,
    /// The line runs confined.
    Confinement,
    /// The link of this name, which allowed this command and left others to be asked about.
    Link(String),
}

impl Finding {
    /// A finding that no rule is behind.
    pub fn new(surface: impl Into<Cow<'static, str>>, action: Action, cause: Cause) -> Self {
        Self {
            surface: surface.into(),
            direction: None,
            action,
            cause,
            rule: None,
            needs_person: false,
            defers: false,
            awaits_trust: false,
            lifted_by: None,
            reached: Vec::new(),
        }
    }

    /// Why, as a clause: `denied by the bash rule "rm *" (config.json:7)`. It is safe to show.
    pub fn explain(&self, access: &crate::Access) -> String {
        let mut clause = String::new();
        super::wording::explain(&mut clause, access, self);
        clause
    }

    /// What `rule` says, since it matched.
    pub fn by_rule(surface: impl Into<Cow<'static, str>>, rule: &Arc<Rule>) -> Self {
        let found = Self::new(surface, rule.action, Cause::Rule);
        Self { rule: Some(rule.clone()), defers: rule.defers, ..found }
    }

    /// Makes it an allow, if there is something to lift it `by`.
    pub(crate) fn lift(&mut self, by: Option<Lift>) {
        if by.is_some() {
            (self.action, self.defers, self.needs_person) = (Action::Allow, false, false);
            self.lifted_by = by;
        }
    }

    pub(crate) fn for_person(surface: impl Into<Cow<'static, str>>, cause: Cause) -> Self {
        Self { needs_person: true, ..Self::new(surface, Action::Ask, cause) }
    }

    /// An ask because something unknown could be what `restriction` found.
    pub(crate) fn could_be(restriction: Self) -> Self {
        let needs_person = restriction.action == Action::Deny;
        Self { action: Action::Ask, cause: Cause::Unknown, needs_person, ..restriction }
    }

    /// Whether it is a restriction of `external_directory` that a free read is exempt from. A
    /// specific deny holds for those too.
    pub fn yields_to_free_read(&self) -> bool {
        let is_insisted_on = self.action == Action::Deny && self.is_specific();
        Surface::named(&self.surface) == Surface::EXTERNAL
            && self.action.restricts()
            && !is_insisted_on
            && !self.needs_person
    }

    /// Whether a specific rule is behind it, and not a catch-all or the fallback.
    pub fn is_specific(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| !rule.is_catch_all())
    }

    pub(crate) fn is_by_guard(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.origin.layer == LayerKind::Guard)
    }

    /// Orders findings by how hard they are to get past.
    pub(crate) fn strictness(&self) -> Strictness {
        if self.action == Action::Ask && self.needs_person {
            Strictness::NeedsPerson
        } else {
            Strictness::of(self.action, self.defers)
        }
    }

    /// Whether it is an ask that a grant or yolo mode can answer.
    pub(crate) fn is_answerable(&self) -> bool {
        self.action == Action::Ask && !self.needs_person
    }

    /// Orders findings of one action by how much they tell a reader.
    pub(super) fn weight(&self) -> impl Ord + use<> {
        let is_matched = self.cause == Cause::Rule && self.is_specific();
        let is_on_tool = self.direction.is_none();
        let is_broken = matches!(self.cause, Cause::BrokenPolicy(_));
        (
            is_broken,
            self.strictness(),
            self.lifted_by.is_some(),
            is_matched,
            self.cause != Cause::NeedsNoAllow,
            is_on_tool,
        )
    }
}
