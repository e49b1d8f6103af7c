use serde::Serialize;

use crate::{AccessKind, Decision, LayerKind, Lift};

/// What a verdict turned on, in the terms of a decision event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Subject<'a> {
    /// The surface that decided.
    pub surface: &'a str,
    /// The whole command, or the path or name in question. It is the agent's text: escape it before
    /// showing it.
    pub value: String,
    /// `global`, `project`, `agent`, `project-agent`, `managed`, `builtin`, `session` for a grant,
    /// or `yolo`.
    pub origin: &'static str,
    /// The pattern of the rule or the grant.
    pub matched_pattern: Option<&'a str>,
}

impl<'a> Subject<'a> {
    /// The subject of `decision`, on a call of `tool` that runs `command` if it has one.
    pub fn of(decision: &'a Decision, tool: &'a str, command: Option<&str>) -> Self {
        let Some((access, finding)) = decision.principal() else {
            let value = command.unwrap_or(tool).to_owned();
            return Self { surface: tool, value, origin: "builtin", matched_pattern: None };
        };
        let value = match (&access.kind, command) {
            (AccessKind::Command(_) | AccessKind::Unknown { .. }, Some(command)) => {
                command.to_owned()
            }
            (AccessKind::Tool { value: Some(value), .. }, _) => value.clone(),
            _ => access.subject().into_owned(),
        };
        let rule = finding.rule.as_deref();
        let origin = match (&finding.lifted_by, rule.map(|rule| rule.origin.layer)) {
            (Some(Lift::Grant(_)), _) => "session",
            (Some(Lift::Yolo), _) => "yolo",
            (Some(Lift::Confinement | Lift::Link(_)), _)
            | (None, None | Some(LayerKind::Guard | LayerKind::Preset)) => "builtin",
            (None, Some(LayerKind::User)) => "global",
            (None, Some(LayerKind::Project)) => "project",
            (None, Some(LayerKind::UserAgent)) => "agent",
            (None, Some(LayerKind::ProjectAgent)) => "project-agent",
            (None, Some(LayerKind::Managed)) => "managed",
        };
        let matched_pattern = match &finding.lifted_by {
            Some(Lift::Grant(covered)) => Some(covered.as_str()),
            _ => rule.filter(|rule| !rule.is_fallback()).map(|rule| rule.pattern.as_str()),
        };
        Self { surface: &finding.surface, value, origin, matched_pattern }
    }
}
