//! Maps Qwen Code's tools onto the policy's surfaces.

use askgate_core::{FileTool, McpCall, Operation};

use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::{self, Operations, Site, patch};

/// Tools that touch nothing but the session itself.
const BOOKKEEPING: &[&str] = &[
    "ask_user_question",
    "cron_delete",
    "cron_list",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_goal",
    "list_agents",
    "loop_wakeup",
    "propose_goal",
    "report_findings",
    "request_shutdown",
    "structured_output",
    "task_create",
    "task_list",
    "task_stop",
    "task_update",
    "todo_write",
    "tool_search",
    "update_goal",
];
/// It drops a backslash before any of these in a path.
const ESCAPED: &str = " \t()[]{};|*?$`'\"#&<>!~,";

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "run_shell_command" | "monitor" => Some("command"),
        "read_file" | "write_file" | "edit" | "zoom_image" | "display_image" => Some("file_path"),
        "notebook_edit" => Some("notebook_path"),
        "list_directory" | "grep_search" => Some("path"),
        "glob" => Some("pattern"),
        "web_fetch" => Some("url"),
        "web_search" => Some("query"),
        "skill" => Some("skill"),
        "agent" => Some("subagent_type"),
        _ => None,
    }
}

/// What a call of `tool` does, beyond using the tool.
pub(super) fn operations(tool: &str, input: &Fields<'_>, site: Site<'_>) -> Operations {
    let each = |tool, paths: Vec<String>| {
        Ok(paths.into_iter().map(|path| Operation::File { tool, path }).collect::<Vec<_>>())
    };
    let file = |tool, key| each(tool, readings(&input.required(key)?, site)?);
    let folders = || readings(&input.optional("path")?.unwrap_or_default(), site);
    match tool {
        "run_shell_command" | "monitor" => {
            let folder = input.filled("directory")?;
            let workdir = folder.map(|folder| askgate_core::normalize_path(site.cwd, &folder));
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir }])
        }
        "read_file" | "zoom_image" | "display_image" => file(FileTool::Read, "file_path"),
        "write_file" => file(FileTool::Write, "file_path"),
        // With nothing to replace, it makes a new file.
        "edit" if input.optional("old_string")?.is_some_and(|old| old.is_empty()) => {
            Ok([file(FileTool::Edit, "file_path")?, file(FileTool::Write, "file_path")?].concat())
        }
        "edit" => file(FileTool::Edit, "file_path"),
        "notebook_edit" => file(FileTool::Edit, "notebook_path"),
        "list_directory" => each(FileTool::Ls, folders()?),
        "glob" => {
            let glob = input.required("pattern")?;
            folders()?.iter().map(|folder| tools::find(folder, &glob)).collect()
        }
        "grep_search" => {
            let searches = folders()?.into_iter().map(|it| tools::ripgrep(it, input, "glob"));
            Ok(searches.collect::<Result<Vec<_>, _>>()?.concat())
        }
        "web_fetch" => Ok(tools::fetch(&input.required("url")?)),
        "web_search" => Ok(vec![tools::on_surface(tool, input.optional("query")?)]),
        "skill" => Ok(vec![Operation::Skill { name: input.required("skill")?.into() }]),
        "agent" => {
            let kind = input.filled("subagent_type")?.or(Some("general-purpose".into()));
            Ok(vec![tools::on_surface("task", kind)])
        }
        "read_mcp_resource" => tools::read_resource(tool, input),
        _ if BOOKKEEPING.contains(&tool) => Ok(Vec::new()),
        _ => site.other_tool(tool, McpCall::native(without_hash(tool)), input),
    }
}

/// It adds a hash to a name that it had to change or cut: 32 bits in seven digits of base 36.
fn without_hash(tool: &str) -> &str {
    let is_hash = |end: &str| end.len() == 7 && end.starts_with(['0', '1']);
    tool.rsplit_once('_').filter(|(_, end)| is_hash(end)).map_or(tool, |(name, _)| name)
}

/// Where it could take `written` to be: as it is, or trimmed and without its escapes.
fn readings(written: &str, site: Site<'_>) -> Result<Vec<String>, Malformed> {
    let unescape = |path: String, it: char| path.replace(&format!("\\{it}"), &it.to_string());
    let plain = ESCAPED.chars().fold(written.trim().to_owned(), unescape);
    let mut paths = patch::readings(&plain, site)?;
    if plain != written {
        paths.push(askgate_core::normalize_path(site.cwd, written));
    }
    Ok(paths)
}
