//! Calls from the other agents that run Claude Code's hooks, such as Copilot CLI and Cursor.
//!
//! They send their own names for some tools and fields. The known ones are mapped here. Any other
//! tool could do anything, so it is judged as an unknown program.

use askgate_core::{FileTool, McpCall, McpOperation, Operation};

use super::tools::{self as own, resolve};
use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::{self, Operations, Site};
use crate::agents::tools::{mcp, patch};

/// Fields that Claude Code never sends.
const CURSOR_FIELDS: [&str; 3] = ["conversation_id", "cursor_version", "workspace_roots"];
const FILE_FIELDS: [&str; 5] =
    ["file_path", "path", "target_file", "notebook_path", "target_notebook"];
const FOLDER_FIELDS: [&str; 4] = ["path", "paths", "target_directory", "file_path"];
/// Tools that touch nothing but the session itself.
const BOOKKEEPING: &[&str] = &[
    "AskQuestion",
    "ask_user",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "read_agent",
    "read_bash",
    "report_intent",
    "stop_bash",
    "task_complete",
    "update_todo",
];

/// Whether another agent sent `payload`. The environment cannot tell, since each agent hands it on
/// to any other that it starts.
pub(super) fn is_foreign(payload: &Fields<'_>) -> bool {
    let is =
        |key, value: &str| payload.filled(key).is_ok_and(|text| text.as_deref() == Some(value));
    is_cursor(payload)
        || payload.raw("timestamp").is_some() && payload.raw("transcript_path").is_none()
        || is("hook_event_name", "preToolUse")
        || is("tool_name", "Shell")
}

fn is_cursor(payload: &Fields<'_>) -> bool {
    CURSOR_FIELDS.iter().any(|key| payload.raw(key).is_some())
}

/// What another agent's call of `tool` does.
pub(super) fn operations(tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations {
    if let Ok(Some(text)) = payload.optional("tool_input")
        && text.contains(patch::START)
    {
        return patch::operations(&text, site);
    }
    let input = &Fields::of_input(payload.raw("tool_input"))?;
    match tool.to_ascii_lowercase().as_str() {
        "bash" | "shell" | "exec" => {
            let folder = input.filled("working_directory")?.or(input.filled("cwd")?);
            let workdir = folder.map(|folder| resolve(&folder, site));
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir }])
        }
        "powershell" => {
            Ok(vec![Operation::PowerShell { command: input.required("command")?.into() }])
        }
        "read" | "view" => on_files(&[FileTool::Read], input, site),
        // Cursor reports an edit as a `Write` too.
        "write" if is_cursor(payload) => on_files(&[FileTool::Write, FileTool::Edit], input, site),
        "write" | "create" | "delete" => on_files(&[FileTool::Write], input, site),
        "edit" | "multiedit" | "strreplace" | "notebookedit" | "editnotebook" => {
            on_files(&[FileTool::Edit], input, site)
        }
        "grep" | "rg" => {
            let mut operations = Vec::new();
            let globs = input.optional("glob")?.unwrap_or_default();
            for folder in folders(input, site)? {
                operations.extend(tools::search(&folder, own::each_glob(&globs))?);
                tools::check_count(&operations)?;
            }
            Ok(operations)
        }
        "glob" => {
            let glob = input.filled("pattern")?.or(input.filled("glob_pattern")?);
            let glob = glob.unwrap_or_default();
            folders(input, site)?.iter().map(|folder| tools::find(folder, &glob)).collect()
        }
        "ls" => {
            let list = |path| Operation::File { tool: FileTool::Ls, path };
            Ok(folders(input, site)?.into_iter().map(list).collect())
        }
        "webfetch" | "web_fetch" => Ok(tools::fetch(&input.required("url")?)),
        "websearch" | "web_search" => {
            let query = input.optional("query")?.or(input.optional("search_term")?);
            Ok(vec![tools::on_surface("WebSearch", query)])
        }
        "skill" => own::skill(input),
        "agent" | "task" => {
            let kind = input.filled("subagent_type")?.or(input.filled("agent_type")?);
            Ok(vec![tools::on_surface("task", kind)])
        }
        _ if BOOKKEEPING.contains(&tool) || own::BOOKKEEPING.contains(&tool) => Ok(Vec::new()),
        _ => other_tool(tool, input, payload, site),
    }
}

fn on_files(tools: &[FileTool], input: &Fields<'_>, site: Site<'_>) -> Operations {
    let mut operations = Vec::new();
    for key in FILE_FIELDS {
        if let Some(path) = input.filled(key)? {
            let path = resolve(&path, site);
            operations
                .extend(tools.iter().map(|&tool| Operation::File { tool, path: path.clone() }));
        }
    }
    if operations.is_empty() {
        return Err(Malformed("the call names no file".to_owned()));
    }
    Ok(operations)
}

/// Where a search or a listing starts.
fn folders(input: &Fields<'_>, site: Site<'_>) -> Result<Vec<String>, Malformed> {
    let mut folders = Vec::new();
    for key in FOLDER_FIELDS {
        folders.extend(input.strings(key)?.iter().map(|folder| resolve(folder, site)));
    }
    tools::check_count(&folders)?;
    if folders.is_empty() {
        folders.push(site.cwd.to_owned());
    }
    Ok(folders)
}

fn other_tool(tool: &str, input: &Fields<'_>, payload: &Fields<'_>, site: Site<'_>) -> Operations {
    if site.settings.shell_tools.contains_key(tool) {
        return site.other_tool(tool, None, input);
    }
    if let Some(call) = McpCall::native(tool) {
        return site.other_tool(tool, Some(call), input);
    }
    let on_server = |server: Option<&str>, name| {
        Operation::Mcp(McpCall::new(McpOperation::Call, server, Some(name)))
    };
    let unknown = Operation::Unseen {
        text: tool.to_owned(),
        why: "it is a tool of another agent than Claude Code".to_owned(),
    };
    let mut operations = Vec::new();
    if let Some(name) = tool.strip_prefix("MCP:") {
        let server = payload.filled("mcp_server_name")?;
        operations.push(on_server(server.as_deref(), name));
        if server.is_none() {
            operations.push(unknown);
        }
    } else if tool.contains('-') {
        // Copilot joins a server and its tool with a dash, and either name may hold more.
        operations = mcp::on_any_server(tool, '-')?;
    } else {
        operations.extend([tools::on_surface(tool, None), unknown]);
        operations.extend(own::command_in(input));
    }
    operations.extend(site.named_files(input)?);
    Ok(operations)
}
