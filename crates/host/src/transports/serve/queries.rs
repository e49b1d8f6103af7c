//! Queries in the terms of pi-permission-system's service: a surface and a value.

use askgate_core::{Decision, FileTool, Operation, Subject, ToolCall};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::PermissionSession;
use crate::agents::pi;

const PATH_SURFACES: [&str; 2] = ["path", "external_directory"];

#[derive(Deserialize)]
pub(super) struct SurfaceQuery {
    surface: String,
    value: Option<String>,
    agent: Option<String>,
}

pub(super) fn check_surface(
    session: &PermissionSession,
    SurfaceQuery { surface, value, agent }: SurfaceQuery,
) -> Value {
    let resolver = session.gate().resolver();
    let tools = pi::Tools { workspace: session.host().workspace(), settings: resolver.settings() };
    let value = value.filter(|value| !value.is_empty());
    let on_paths = path_surface(&surface);
    let mut call = match (on_paths, &value) {
        // With no value, the root folder stands for a path that only a catch-all names.
        (Some((_, tool)), _) => tools.call_on(tool.as_str(), Some(value.as_deref().unwrap_or("/"))),
        (None, Some(value)) => tools.call_on(&surface, Some(value)),
        (None, None) if surface.starts_with("mcp") => tools.call_on(&surface, None),
        (None, None) => {
            ToolCall::new(&surface, [Operation::Tool { name: surface.clone(), value: None }])
        }
    };
    call.agent = agent;
    let mut decision = resolver.judge(&call);
    if let Some((plain, tool)) = on_paths {
        for ruling in &mut decision.rulings {
            let is_elsewhere = |name: &str| {
                name != plain && (name == tool.as_str() || PATH_SURFACES.contains(&name))
            };
            ruling
                .findings
                .retain(|finding| finding.needs_person || !is_elsewhere(&finding.surface));
        }
    }
    let subject = Subject::of(&decision, &surface, call.command());
    json!({
        "action": decision.action(), "source": source(&subject), "ruleReason": rule_reason(&decision),
        "surface": subject.surface, "value": subject.value,
        "origin": subject.origin, "matchedPattern": subject.matched_pattern,
    })
}

/// The plain surface that `surface` is or narrows, and a tool that uses a path in its direction.
fn path_surface(surface: &str) -> Option<(&'static str, FileTool)> {
    PATH_SURFACES.into_iter().find_map(|plain| match surface.strip_prefix(plain)? {
        "" => Some((plain, FileTool::Edit)),
        "_read" => Some((plain, FileTool::Read)),
        "_write" => Some((plain, FileTool::Write)),
        _ => None,
    })
}

/// The kind of rule that decided.
fn source<'a>(subject: &Subject<'a>) -> &'a str {
    match subject.surface {
        _ if subject.origin == "session" => "session",
        "bash" | "mcp" | "skill" => subject.surface,
        surface if path_surface(surface).is_some() => "special",
        _ if subject.matched_pattern.is_none() => "default",
        _ => "tool",
    }
}

fn rule_reason(decision: &Decision) -> Option<&str> {
    decision.principal()?.1.rule.as_ref()?.reason.as_deref()
}
