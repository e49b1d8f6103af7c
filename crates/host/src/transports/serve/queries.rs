//! Queries in the terms of pi-permission-system's service: a surface and a value.

use askgate_core::{
    Decision, Direction, FileTool, Operation, PermissionResolver, Subject, Surface, ToolCall,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::CodingAgent;
use crate::agents::Calls;

#[derive(Deserialize)]
pub(super) struct SurfaceQuery {
    surface: String,
    value: Option<String>,
    agent: Option<String>,
}

pub(super) fn check_surface(
    resolver: &PermissionResolver,
    host: CodingAgent,
    SurfaceQuery { surface, value, agent }: SurfaceQuery,
) -> Value {
    let calls =
        Calls { agent: host, workspace: resolver.workspace(), settings: resolver.settings() };
    let value = value.filter(|value| !value.is_empty());
    let asked = Surface::named(&surface);
    let file_tool = asked.direction().map(|direction| match direction {
        Direction::Read => FileTool::Read,
        Direction::Write => FileTool::Write,
        Direction::Both => FileTool::Edit,
    });
    let mut call = match (file_tool, &value) {
        // With no value, the root folder stands for a path that only a catch-all names.
        (Some(tool), _) => calls.call_on(tool.as_str(), Some(value.as_deref().unwrap_or("/"))),
        (None, Some(value)) => calls.call_on(&surface, Some(value)),
        (None, None) if surface.starts_with("mcp") => calls.call_on(&surface, None),
        (None, None) => {
            ToolCall::new(&surface, [Operation::Tool { name: surface.clone(), value: None }])
        }
    };
    call.agent = agent;
    let mut decision = resolver.judge(&call);
    // The tool only stood in for the path, so the other surfaces that it is judged on have no say.
    if file_tool.is_some() {
        decision = decision.without(|finding| {
            let found_on = Surface::named(&finding.surface);
            found_on.takes_paths() && found_on != asked.undirected()
        });
    }
    let subject = Subject::of(&decision, &surface, call.command());
    json!({
        "action": decision.action(), "source": source(&subject), "ruleReason": rule_reason(&decision),
        "surface": subject.surface, "value": subject.value,
        "origin": subject.origin, "matchedPattern": subject.matched_pattern,
    })
}

/// The kind of rule that decided.
fn source<'a>(subject: &Subject<'a>) -> &'a str {
    match subject.surface {
        _ if subject.origin == "session" => "session",
        "bash" | "mcp" | "skill" => subject.surface,
        surface if Surface::named(surface).direction().is_some() => "special",
        _ if subject.matched_pattern.is_none() => "default",
        _ => "tool",
    }
}

fn rule_reason(decision: &Decision) -> Option<&str> {
    decision.principal()?.1.rule.as_ref()?.reason.as_deref()
}
