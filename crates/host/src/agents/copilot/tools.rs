//! Maps Copilot CLI's tools onto the policy's surfaces.

use askgate_core::{FileTool, Operation};

use super::folders::MCP_FILE;
use crate::agents::hooks::doctor::{Settings, json_with_comments};
use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::{self, Operations, Site, mcp, patch};
use crate::compose::workspace::each_in;

/// Tools that touch nothing but the session itself. `sql` is its own scratch database.
const BOOKKEEPING: &[&str] = &[
    "ask_user",
    "exit_plan_mode",
    "fetch_copilot_cli_documentation",
    "list_agents",
    "list_bash",
    "read_agent",
    "read_bash",
    "report_intent",
    "sql",
    "stop_bash",
    "task_complete",
    "update_todo",
    "write_agent",
];

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "bash" | "powershell" => Some("command"),
        "view" | "create" | "edit" => Some("path"),
        "apply_patch" => Some("input"),
        "grep" | "rg" => Some("paths"),
        "glob" => Some("pattern"),
        "web_fetch" => Some("url"),
        "web_search" => Some("query"),
        "skill" => Some("skill"),
        "task" => Some("agent_type"),
        _ => None,
    }
}

/// What a call of `tool` does, beyond using the tool.
pub(super) fn operations(tool: &str, input: &Fields<'_>, site: Site<'_>) -> Operations {
    let file = |tool| {
        let paths = patch::readings(&input.required("path")?, site)?;
        Ok(paths.into_iter().map(|path| Operation::File { tool, path }).collect())
    };
    match tool {
        "bash" => {
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir: None }])
        }
        "powershell" => {
            Ok(vec![Operation::PowerShell { command: input.required("command")?.into() }])
        }
        "view" => file(FileTool::Read),
        "create" => file(FileTool::Write),
        "edit" => file(FileTool::Edit),
        "apply_patch" => patch::operations(&input.required("input")?, site),
        "grep" | "rg" => {
            let searches = folders(input, site)?.into_iter();
            let searches = searches.map(|folder| tools::ripgrep(folder, input, "glob"));
            Ok(searches.collect::<Result<Vec<_>, _>>()?.concat())
        }
        "glob" => {
            let glob = input.required("pattern")?;
            folders(input, site)?.iter().map(|folder| tools::find(folder, &glob)).collect()
        }
        "web_fetch" => Ok(tools::fetch(&input.required("url")?)),
        "web_search" => Ok(vec![tools::on_surface(tool, input.optional("query")?)]),
        "skill" => Ok(vec![Operation::Skill { name: input.required("skill")?.into() }]),
        "task" => Ok(vec![tools::on_surface("task", input.filled("agent_type")?)]),
        // It types into a shell that is running.
        "write_bash" => {
            Ok(vec![Operation::Shell { command: input.required("input")?.into(), workdir: None }])
        }
        _ if BOOKKEEPING.contains(&tool) => Ok(Vec::new()),
        _ if tool.contains('-') && !site.settings.shell_tools.contains_key(tool) => {
            let mut operations = mcp::on_known_servers(tool, '-', servers(site));
            if operations.is_empty() {
                operations = mcp::on_any_server(tool, '-')?;
            }
            operations.extend(site.named_files(input)?);
            Ok(operations)
        }
        _ => site.other_tool(tool, None, input),
    }
}

/// Where a search starts. It takes `path` too, though it does not offer that.
fn folders(input: &Fields<'_>, site: Site<'_>) -> Result<Vec<String>, Malformed> {
    let written = [input.strings("paths")?, input.strings("path")?].concat();
    tools::check_count(&written)?;
    if written.is_empty() {
        return Ok(vec![site.cwd.to_owned()]);
    }
    let readings = written.iter().map(|folder| patch::readings(folder, site));
    Ok(readings.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The MCP servers that it has built in, and those of its usual files.
fn servers(site: Site<'_>) -> Vec<String> {
    let users = site.workspace.private.iter().filter(|file| file.ends_with(MCP_FILE)).cloned();
    let mut names = vec!["github-mcp-server".to_owned()];
    for path in users.chain(each_in(&site.workspace.project, &[".mcp.json", ".github/mcp.json"])) {
        let file = Settings::load(path, None, json_with_comments).value;
        let listed = file.get("mcpServers").and_then(|it| it.as_object());
        names.extend(listed.into_iter().flat_map(|servers| servers.keys().cloned()));
    }
    names.sort();
    names.dedup();
    names
}
