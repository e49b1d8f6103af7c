//! What the requester's policy said of an access.

use std::sync::Arc;

use askgate_core::{self as core, Action, Direction, Pattern};
use serde::{Deserialize, Serialize};

use super::{Encoded, unnamed};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Finding {
    surface: String,
    direction: Option<Direction>,
    action: Action,
    cause: Cause,
    rule: Option<Rule>,
    needs_person: bool,
    lifted_by: Option<Lift>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reached: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    defer: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    awaits_trust: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cause {
    Rule,
    Fallback,
    NeedsNoAllow,
    FreeRead,
    McpDiscovery,
    Privileged,
    Unknown,
    UnfollowableLink,
    SelfProtection,
    BrokenPolicy(String),
    Requested,
    Confinement,
    KnownSecret,
    Unsaved(String),
    Invalid,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Lift {
    Grant(String),
    Yolo,
    Confinement,
    Link(String),
}

#[derive(Serialize, Deserialize)]
struct Rule {
    surface: String,
    pattern: String,
    action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<Box<str>>,
    origin: Origin,
}

#[derive(Serialize, Deserialize)]
struct Origin {
    layer: LayerKind,
    file: String,
    line: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LayerKind {
    Preset,
    User,
    Project,
    UserAgent,
    ProjectAgent,
    Managed,
}

impl Finding {
    pub(super) fn of(finding: &core::Finding) -> Encoded<Self> {
        Ok(Self {
            surface: finding.surface.to_string(),
            direction: finding.direction,
            action: finding.action,
            cause: Cause::of(finding.cause.clone())?,
            rule: finding.rule.as_deref().map(Rule::of).transpose()?,
            needs_person: finding.needs_person,
            lifted_by: finding.lifted_by.clone().map(Lift::of).transpose()?,
            reached: finding.reached.clone(),
            defer: finding.defers,
            awaits_trust: finding.awaits_trust,
        })
    }
}

impl From<Finding> for core::Finding {
    fn from(sent: Finding) -> Self {
        let mut finding = Self::new(sent.surface, sent.action, sent.cause.into());
        finding.direction = sent.direction;
        finding.rule = sent.rule.map(|rule| Arc::new(rule.into()));
        finding.needs_person = sent.needs_person;
        finding.lifted_by = sent.lifted_by.map(Into::into);
        finding.reached = sent.reached;
        finding.defers = sent.defer;
        finding.awaits_trust = sent.awaits_trust;
        finding
    }
}

impl Rule {
    fn of(rule: &core::Rule) -> Encoded<Self> {
        let core::Origin { layer, file, line, .. } = &rule.origin;
        Ok(Self {
            surface: rule.surface.to_string(),
            pattern: rule.pattern.as_str().to_owned(),
            action: rule.action,
            reason: rule.reason.clone(),
            origin: Origin { layer: LayerKind::of(*layer)?, file: file.to_string(), line: *line },
        })
    }
}

impl From<Rule> for core::Rule {
    fn from(sent: Rule) -> Self {
        let guard = core::Layer::secrets_guard();
        let layer = match sent.origin.layer {
            LayerKind::Preset if sent.origin.file == *guard.file => guard.kind,
            layer => layer.into(),
        };
        let origin = core::Origin::new(layer, sent.origin.file, sent.origin.line);
        let mut rule = Self::new(sent.surface, Pattern::new(sent.pattern), sent.action, origin);
        rule.reason = sent.reason;
        rule
    }
}

impl Cause {
    fn of(cause: core::Cause) -> Encoded<Self> {
        Ok(match cause {
            core::Cause::Rule => Self::Rule,
            core::Cause::Fallback => Self::Fallback,
            core::Cause::NeedsNoAllow => Self::NeedsNoAllow,
            core::Cause::FreeRead => Self::FreeRead,
            core::Cause::McpDiscovery => Self::McpDiscovery,
            core::Cause::Privileged => Self::Privileged,
            core::Cause::Unknown => Self::Unknown,
            core::Cause::UnfollowableLink => Self::UnfollowableLink,
            core::Cause::SelfProtection => Self::SelfProtection,
            core::Cause::BrokenPolicy(problem) => Self::BrokenPolicy(problem),
            core::Cause::Requested => Self::Requested,
            core::Cause::Confinement => Self::Confinement,
            core::Cause::KnownSecret => Self::KnownSecret,
            core::Cause::Unsaved(why) => Self::Unsaved(why),
            core::Cause::Invalid => Self::Invalid,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<Cause> for core::Cause {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Rule => Self::Rule,
            Cause::Fallback => Self::Fallback,
            Cause::NeedsNoAllow => Self::NeedsNoAllow,
            Cause::FreeRead => Self::FreeRead,
            Cause::McpDiscovery => Self::McpDiscovery,
            Cause::Privileged => Self::Privileged,
            Cause::Unknown => Self::Unknown,
            Cause::UnfollowableLink => Self::UnfollowableLink,
            Cause::SelfProtection => Self::SelfProtection,
            Cause::BrokenPolicy(problem) => Self::BrokenPolicy(problem),
            Cause::Requested => Self::Requested,
            Cause::Confinement => Self::Confinement,
            Cause::KnownSecret => Self::KnownSecret,
            Cause::Unsaved(why) => Self::Unsaved(why),
            Cause::Invalid => Self::Invalid,
        }
    }
}

impl Lift {
    fn of(lift: core::Lift) -> Encoded<Self> {
        Ok(match lift {
            core::Lift::Grant(covered) => Self::Grant(covered),
            core::Lift::Confinement => Self::Confinement,
            core::Lift::Link(name) => Self::Link(name),
            core::Lift::Yolo => Self::Yolo,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<Lift> for core::Lift {
    fn from(lift: Lift) -> Self {
        match lift {
            Lift::Grant(covered) => Self::Grant(covered),
            Lift::Confinement => Self::Confinement,
            Lift::Link(name) => Self::Link(name),
            Lift::Yolo => Self::Yolo,
        }
    }
}

impl LayerKind {
    fn of(kind: core::LayerKind) -> Encoded<Self> {
        Ok(match kind {
            // Version 1 has no word for the guard, whose rules were the preset's then.
            core::LayerKind::Guard | core::LayerKind::Preset => Self::Preset,
            core::LayerKind::User => Self::User,
            core::LayerKind::Project => Self::Project,
            core::LayerKind::UserAgent => Self::UserAgent,
            core::LayerKind::ProjectAgent => Self::ProjectAgent,
            core::LayerKind::Managed => Self::Managed,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<LayerKind> for core::LayerKind {
    fn from(kind: LayerKind) -> Self {
        match kind {
            LayerKind::Preset => Self::Preset,
            LayerKind::User => Self::User,
            LayerKind::Project => Self::Project,
            LayerKind::UserAgent => Self::UserAgent,
            LayerKind::ProjectAgent => Self::ProjectAgent,
            LayerKind::Managed => Self::Managed,
        }
    }
}
