//! The original's requests, which name a tool and a value but neither the accesses nor the rule
//! that asked.

use askgate_core::{
    Access, AccessKind, Action, Answer, ApprovalRequest, Cause, Coverage, Decision, FileTool,
    Finding, Grant, GrantScope, McpCall, McpOperation, Operation, Pattern, RequestSource,
    Requester, Ruling, ToolCall,
};
use serde::{Deserialize, Serialize};

use super::request::Request;
use crate::Approver;

pub(super) const UNNAMED_AGENT: &str = "unknown";

/// What the original remembers when it is approved for the session.
#[derive(Serialize, Deserialize)]
pub(super) struct SessionApproval {
    surface: String,
    patterns: Vec<String>,
}

impl SessionApproval {
    /// Only where `grants` fit its shape: one surface, and no text of the call that would become a
    /// wildcard.
    pub(super) fn of(grants: &[Grant]) -> Option<Self> {
        let surface = grants.first()?.surface.clone();
        let pattern = |grant: &Grant| match &grant.coverage {
            _ if grant.surface != surface => None,
            Coverage::Exactly(text) | Coverage::Folder(text) if text.contains(['*', '?']) => None,
            coverage => Some(coverage.to_string()),
        };
        let patterns = grants.iter().map(pattern).collect::<Option<_>>()?;
        Some(Self { surface, patterns })
    }
}

/// Since the request does not say which part of the call asks, every part does.
pub(super) fn ask_of(request: Request, approver: &dyn Approver) -> ApprovalRequest {
    let tool = request.surface.unwrap_or_else(|| "tool".to_owned());
    let call = request.value.as_deref().map(|value| call_of(&tool, value));
    let mut accesses = call.as_ref().map(|call| approver.accesses(call)).unwrap_or_default();
    if accesses.is_empty() {
        accesses.push(Access::from(AccessKind::Tool { name: tool.clone(), value: request.value }));
    }
    let (surface, patterns) =
        request.session_approval.map_or((tool.clone(), Vec::new()), |it| (it.surface, it.patterns));
    let finding = Finding::new(surface, Action::Ask, Cause::Requested);
    let rulings =
        accesses.into_iter().map(|access| Ruling::new(access, vec![finding.clone()])).collect();
    let grant =
        |pattern: String| Grant::answering(&finding, Coverage::Pattern(Pattern::new(pattern)));

    let mut ask =
        ApprovalRequest::new(request.id, tool, "an unnamed project", Decision::new(rulings));
    ask.source = request.source.map_or(RequestSource::ToolCall, Into::into);
    ask.agent = Some(request.requester_agent_name).filter(|name| name != UNNAMED_AGENT);
    ask.command = call.as_ref().and_then(ToolCall::command).map(str::to_owned);
    ask.preview = Some(request.message);
    ask.grants = patterns.into_iter().filter_map(grant).collect();
    ask.requester = Some(Requester::new(request.requester_session_id, ask.agent.clone()));
    ask
}

fn call_of(tool: &str, value: &str) -> ToolCall {
    let operation = match (tool, FileTool::named(tool), McpCall::native(tool)) {
        ("bash", ..) => return ToolCall::bash(value),
        (_, Some(file_tool), _) => return ToolCall::file(file_tool, value),
        (.., Some(native)) => Operation::Mcp(native),
        ("path" | "external_directory", ..) => Operation::Path { path: value.to_owned() },
        ("skill", ..) => Operation::Skill { name: value.to_owned() },
        ("mcp", ..) => {
            let (server, name) =
                value.split_once(':').map_or((None, value), |(server, name)| (Some(server), name));
            Operation::Mcp(McpCall::new(McpOperation::Call, server, Some(name)))
        }
        _ => Operation::Tool { name: tool.to_owned(), value: Some(value.to_owned()) },
    };
    ToolCall::new(tool, [operation])
}

/// The original can only remember the patterns that it `offered`, and only for its session. Any
/// other grant is a yes for this once.
pub(crate) fn for_original(answer: Answer, offered: &[Grant]) -> Answer {
    match answer {
        Answer::Granted { grants, .. } | Answer::GrantedToRequester { grants }
            if grants == offered =>
        {
            Answer::Granted { scope: GrantScope::Session, grants }
        }
        Answer::Granted { .. } | Answer::GrantedToRequester { .. } => Answer::Once,
        answer => answer,
    }
}
