//! A decision as JSON. Programs rely on these fields, so they are spelled out apart from the
//! engine's types.

use std::borrow::Cow;

use askgate_core::{
    Access, AccessKind, Action, Decision, Direction, Finding, Kinds, Resolution, Rule, Ruling, Span,
};
use serde::Serialize;

/// The verdict, and the one finding that best explains it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Verdict<'a> {
    action: Action,
    reason: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    needs_person: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    defer: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    confined: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    surface: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<RuleView<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accesses: Option<Vec<AccessView<'a>>>,
}

impl<'a> Verdict<'a> {
    pub(crate) fn of(decision: &'a Decision) -> Self {
        let principal = decision.principal().map(|(_, finding)| finding);
        Self {
            action: decision.action(),
            reason: decision.reason(),
            needs_person: decision.needs_person(),
            defer: decision.defers(),
            confined: decision.is_confined,
            surface: principal.map(|finding| &*finding.surface),
            rule: principal.and_then(|finding| finding.rule.as_deref()).map(RuleView::of),
            accesses: None,
        }
    }

    /// With every access and every finding.
    pub(crate) fn in_full(decision: &'a Decision) -> Self {
        Self {
            accesses: Some(decision.rulings.iter().map(AccessView::of).collect()),
            ..Self::of(decision)
        }
    }
}

#[derive(Serialize)]
struct RuleView<'a> {
    surface: &'a str,
    pattern: &'a str,
    action: Action,
    layer: &'static str,
    file: &'a str,
    line: usize,
}

impl<'a> RuleView<'a> {
    fn of(rule: &'a Rule) -> Self {
        Self {
            surface: &rule.surface,
            pattern: rule.pattern.as_str(),
            action: rule.action,
            layer: rule.origin.layer.as_str(),
            file: &rule.origin.file,
            line: rule.origin.line,
        }
    }
}

#[derive(Serialize)]
struct AccessView<'a> {
    kind: &'static str,
    subject: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kinds: Option<Kinds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    span: Option<Span>,
    action: Action,
    findings: Vec<FindingView<'a>>,
}

impl<'a> AccessView<'a> {
    fn of(ruling: &'a Ruling) -> Self {
        let access = &ruling.access;
        Self {
            kind: match access.kind {
                AccessKind::Command(_) => "command",
                AccessKind::Unknown { .. } => "unknown",
                AccessKind::Path(_) => "path",
                AccessKind::Tree(_) => "tree",
                AccessKind::SearchFilter { .. } => "filter",
                AccessKind::Mcp(_) => "mcp",
                AccessKind::Skill { .. } => "skill",
                AccessKind::Opening(_) => "opening",
                AccessKind::Secret { .. } => "secret",
                AccessKind::Invalid { .. } => "invalid",
                _ => "tool",
            },
            subject: access.subject(),
            kinds: access.kinds(),
            span: access.span,
            action: ruling.action(),
            findings: ruling
                .findings
                .iter()
                .map(|finding| FindingView::of(access, finding))
                .collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FindingView<'a> {
    surface: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<Direction>,
    action: Action,
    reason: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    needs_person: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    defer: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<RuleView<'a>>,
}

impl<'a> FindingView<'a> {
    fn of(access: &Access, finding: &'a Finding) -> Self {
        Self {
            surface: &finding.surface,
            direction: finding.direction,
            action: finding.action,
            reason: finding.explain(access),
            needs_person: finding.needs_person,
            defer: finding.defers,
            rule: finding.rule.as_deref().map(RuleView::of),
        }
    }
}

/// An outcome as JSON.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Authorized<'a> {
    action: Action,
    reason: String,
    resolution: &'a str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    defer: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    denial_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    answered_by: Option<String>,
}

impl<'a> Authorized<'a> {
    pub(crate) fn of(outcome: &'a askgate_core::Outcome) -> Self {
        let denial_reason = match &outcome.resolution {
            Resolution::Refused { reason } => reason.as_deref(),
            _ => None,
        };
        Self {
            action: outcome.action(),
            reason: outcome.reason(),
            resolution: outcome.resolution.name_when(outcome.answered_by.as_ref()),
            defer: outcome.decision.defers(),
            denial_reason,
            answered_by: outcome.answered_by.as_ref().map(ToString::to_string),
        }
    }
}
