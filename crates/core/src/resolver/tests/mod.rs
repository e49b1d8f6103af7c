//! Verdicts through the gate, from a policy, a disk and a call.

mod commands;
mod grants;
mod kinds;
mod laws;
mod layers;
mod links;
mod mcp;
mod paths;
mod ports;
mod reasons;
mod secrets;
mod skills;
mod tools;

use crate::testing::Setup;
use crate::{Action, Decision, FileTool, McpCall, McpOperation, Operation, ToolCall};

/// A verdict, in which an ask that needs a person stands between any other ask and a deny.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    Allow,
    Ask,
    Person,
    Deny,
}

impl Verdict {
    pub(crate) fn of(decision: &Decision) -> Self {
        match decision.action() {
            Action::Allow => Self::Allow,
            Action::Ask if decision.needs_person() => Self::Person,
            Action::Ask => Self::Ask,
            Action::Deny => Self::Deny,
        }
    }
}

/// Reads `[@agent] tool [value]`.
///
/// Besides real tools there are `touch PATH` for a use of unknown direction, `filter FOLDER GLOB`,
/// `incidental NAME`, and the proxy's `mcp_call SERVER TOOL` and its kin, in which `-` leaves a
/// name out.
fn call(text: &str) -> ToolCall {
    let (tool, value) = text.split_once(' ').unwrap_or((text, ""));
    if let Some(agent) = tool.strip_prefix('@') {
        return call(value).by(agent);
    }
    let (first, second) = value.split_once(' ').unwrap_or((value, ""));
    let proxy = |operation| {
        let [server, tool] =
            [first, second].map(|name| Some(name).filter(|name| !matches!(*name, "" | "-")));
        Operation::Mcp(McpCall::new(operation, server, tool))
    };
    let operation = match (tool, FileTool::named(tool), McpCall::native(tool)) {
        (_, Some(tool), _) => Operation::File { tool, path: value.into() },
        (_, _, Some(native)) => Operation::Mcp(native),
        ("bash", ..) => Operation::Shell { command: value.into(), workdir: None },
        ("powershell", ..) => Operation::PowerShell { command: value.into() },
        ("skill", ..) => Operation::Skill { name: value.into() },
        ("touch", ..) => Operation::Path { path: value.into() },
        ("filter", ..) => Operation::SearchFilter { folder: first.into(), glob: second.into() },
        ("incidental", ..) => Operation::Incidental { name: value.into() },
        ("mcp_call", ..) => proxy(McpOperation::Call),
        ("mcp_list", ..) => proxy(McpOperation::List),
        ("mcp_search", ..) => proxy(McpOperation::Search),
        ("mcp_status", ..) => proxy(McpOperation::Status),
        _ => {
            Operation::Tool { name: tool.into(), value: (!value.is_empty()).then(|| value.into()) }
        }
    };
    ToolCall::new(tool, [operation])
}

fn judge(setup: &Setup, text: &str) -> Decision {
    setup.gate().judge(&call(text))
}

/// Each row is a verdict, and calls that must get it.
#[track_caller]
fn check(setup: &Setup, rows: &[(Verdict, &[&str])]) {
    let mut faults = Vec::new();
    for (expected, texts) in rows {
        for text in *texts {
            let decision = judge(setup, text);
            if Verdict::of(&decision) != *expected {
                faults.push(format!("{text:?} should be {expected:?}, but: {}", decision.reason()));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
