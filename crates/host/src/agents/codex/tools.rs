//! Maps Codex's tools onto the policy's surfaces. It reads and searches through the shell.

use askgate_core::{FileTool, McpCall, Operation, is_interpreter};

use super::shell_patch;
use crate::agents::tools::fields::Fields;
use crate::agents::tools::patch;
use crate::agents::tools::{self, Operations, Site};

/// Tools that touch nothing but the session and the subagents that it already has.
const BOOKKEEPING: &[&str] = &[
    "close_agent",
    "curr_time",
    "current_time",
    "followup_task",
    "get_context_remaining",
    "get_goal",
    "interrupt_agent",
    "list_agent_models",
    "list_agents",
    "new_context",
    "request_user_input",
    "request_user_input_async",
    "resume_agent",
    "send_input",
    "send_message",
    "send_message_to_user_async",
    "send_user_message_async",
    "sleep",
    "tool_search",
    "update_goal",
    "update_plan",
    "wait",
    "wait_agent",
];

/// Codex joins these to a tool's name with nothing between.
const NAMESPACES: [&str; 3] = ["clock", "collaboration", "multi_agent_v1"];

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "Bash" | "apply_patch" => Some("command"),
        "view_image" => Some("path"),
        "spawn_agent" => Some("agent_type"),
        _ => None,
    }
}

/// What a call of `tool` does, beyond using the tool.
pub(super) fn operations(tool: &str, input: &Fields<'_>, site: Site<'_>) -> Operations {
    match NAMESPACES.iter().find_map(|namespace| tool.strip_prefix(namespace)).unwrap_or(tool) {
        "Bash" => {
            let command = input.required("command")?;
            let files = shell_patch::in_command(&command, site)?;
            let prompt = open_prompt(&command);
            Ok([Operation::Shell { command: command.into(), workdir: None }]
                .into_iter()
                .chain(files)
                .chain(prompt)
                .collect())
        }
        "apply_patch" => patch::operations(&input.required("command")?, site),
        "view_image" => {
            let paths = patch::readings(&input.required("path")?, site)?;
            Ok(paths
                .into_iter()
                .map(|path| Operation::File { tool: FileTool::Read, path })
                .collect())
        }
        "spawn_agent" => Ok(vec![tools::on_surface(
            "task",
            input.filled("agent_type")?.or(Some("default".into())),
        )]),
        "read_mcp_resource" => tools::read_resource(tool, input),
        "list_mcp_resources" | "list_mcp_resource_templates" => {
            tools::list_resources(tool, input.filled("server")?)
        }
        name if BOOKKEEPING.contains(&name) => Ok(Vec::new()),
        _ => site.other_tool(tool, McpCall::native(tool), input),
    }
}

/// An interpreter that the command ends on with nothing to run. The model can type into it, and no
/// hook sees that.
fn open_prompt(command: &str) -> Option<Operation> {
    let last = command.rsplit([';', '&', '\n']).map(str::trim).find(|part| !part.is_empty())?;
    let mut words = last.split_whitespace();
    let is_bare = is_interpreter(words.next()?)
        && words.all(|word| ["-", "-i", "-q", "-u", "--interactive"].contains(&word));
    let why = "Codex can type into it unseen".to_owned();
    is_bare.then(|| Operation::Unseen { text: last.to_owned(), why })
}
