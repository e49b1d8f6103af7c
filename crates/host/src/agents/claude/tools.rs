//! Maps Claude Code's tools onto the policy's surfaces.

use std::borrow::Cow;

use askgate_core::{FileTool, McpCall, Operation, Search};
use serde_json::value::RawValue;

use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::json::{self, Token};
use crate::agents::tools::{self, Operations, Site};
use crate::compose::environment::resolve_with_tilde;

/// Tools that touch nothing but the session itself.
pub(super) const BOOKKEEPING: &[&str] = &[
    "AskUserQuestion",
    "BashOutput",
    "CronList",
    "EnterPlanMode",
    "ExitPlanMode",
    "KillShell",
    "ListAgents",
    "ReadNotifications",
    "RefreshMcpTools",
    "ReportFindings",
    "StructuredOutput",
    "SubagentHandback",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoRead",
    "TodoWrite",
    "ToolSearch",
    "WaitForMcpServers",
];

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "Bash" | "Monitor" | "PowerShell" => Some("command"),
        "Read" | "Write" | "Edit" | "MultiEdit" => Some("file_path"),
        "LSP" => Some("filePath"),
        "NotebookEdit" => Some("notebook_path"),
        "LS" | "Grep" => Some("path"),
        "Glob" => Some("pattern"),
        "WebFetch" => Some("url"),
        "WebSearch" => Some("query"),
        "Skill" => Some("skill"),
        "Agent" | "Task" => Some("subagent_type"),
        _ => None,
    }
}

/// What a call of `tool` does, beyond using the tool.
pub(super) fn operations(
    tool: &str,
    input: &Fields<'_>,
    payload: &Fields<'_>,
    site: Site<'_>,
) -> Operations {
    let file =
        |tool, key| Ok(vec![Operation::File { tool, path: resolve(&input.required(key)?, site) }]);
    let folder = || input.optional("path").map(|path| resolve(&path.unwrap_or_default(), site));
    match tool {
        "Monitor" if input.raw("ws").is_some() => {
            let mut operations = Vec::from_iter(command_in(input));
            operations.extend(tools::fetch(&Fields::of_input(input.raw("ws"))?.required("url")?));
            Ok(operations)
        }
        "Bash" | "Monitor" => {
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir: None }])
        }
        "PowerShell" => {
            Ok(vec![Operation::PowerShell { command: input.required("command")?.into() }])
        }
        "Read" => file(FileTool::Read, "file_path"),
        "LSP" => file(FileTool::Read, "filePath"),
        "Write" => file(FileTool::Write, "file_path"),
        "Edit" | "MultiEdit" => file(FileTool::Edit, "file_path"),
        "NotebookEdit" => file(FileTool::Edit, "notebook_path"),
        "LS" => Ok(vec![Operation::File { tool: FileTool::Ls, path: folder()? }]),
        "Glob" => Ok(vec![tools::find(&folder()?, &input.required("pattern")?)?]),
        "Grep" => {
            let mut operations = grep(folder()?, input)?;
            // Claude Code has no such field, but an agent that was not recognised may.
            for path in input.strings("paths")? {
                operations.extend(grep(resolve(&path, site), input)?);
                tools::check_count(&operations)?;
            }
            Ok(operations)
        }
        "WebFetch" => Ok(tools::fetch(&input.required("url")?)),
        "WebSearch" => Ok(vec![tools::on_surface(tool, input.optional("query")?)]),
        "Skill" => skill(input),
        "Agent" | "Task" => Ok(vec![tools::on_surface(
            "task",
            input.filled("subagent_type")?.or(Some("general-purpose".into())),
        )]),
        "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => tools::read_resource(tool, input),
        "ListMcpResourcesTool" => tools::list_resources(tool, input.filled("server")?),
        _ if BOOKKEEPING.contains(&tool) => Ok(Vec::new()),
        _ if let Some(call) = mcp_call(tool, payload) => site.other_tool(tool, Some(call), input),
        _ if site.settings.shell_tools.contains_key(tool) => site.other_tool(tool, None, input),
        _ => {
            let mut operations = site.other_tool(tool, None, input)?;
            operations.extend(command_in(input));
            operations.extend(site.paths(sent_files(input)?)?);
            if tool == "Workflow" {
                // Its script starts subagents, of types that cannot be known.
                operations.push(tools::on_surface("task", None));
            }
            Ok(operations)
        }
    }
}

/// The absolute path that a tool opens for `path`.
pub(super) fn resolve(path: &str, site: Site<'_>) -> String {
    resolve_with_tilde(&site.workspace.home, site.cwd, path.trim_matches(is_trimmed))
}

pub(super) fn skill(input: &Fields<'_>) -> Operations {
    let name = input.required("skill")?;
    let name = name.trim_matches(is_trimmed).trim_start_matches('/');
    Ok(vec![Operation::Skill { name: name.to_owned() }])
}

/// The shell command in the input of an unknown tool, which may be another agent's shell.
pub(super) fn command_in(input: &Fields<'_>) -> Option<Operation> {
    let command = ["command", "cmd"].iter().find_map(|key| input.filled(key).ok()?)?;
    Some(Operation::Shell { command: command.into(), workdir: None })
}

/// The files that a tool sends or publishes: a list, or a map from the names that they get, perhaps
/// below a `root`.
fn sent_files<'a>(input: &Fields<'a>) -> Result<Vec<Cow<'a, str>>, Malformed> {
    let root = input.filled("root")?;
    tools::check_length(root.as_deref().unwrap_or_default())?;
    let mut paths = Vec::new();
    for token in json::tokens(input.raw("files").map_or("", RawValue::get)) {
        let Token::String(path) = token else { continue };
        let path = path.text();
        if let Some(root) = &root
            && !path.starts_with('/')
        {
            paths.push(format!("{root}/{path}").into());
        }
        paths.push(path);
        tools::check_count(&paths)?;
    }
    Ok(paths)
}

/// What JavaScript's `trim` takes off.
fn is_trimmed(character: char) -> bool {
    character.is_whitespace() && character != '\u{85}' || character == '\u{feff}'
}

/// `Grep` is ripgrep, with hidden files.
fn grep(folder: String, input: &Fields<'_>) -> Operations {
    let globs = input.optional("glob")?.unwrap_or_default();
    let globs: Vec<&str> = each_glob(&globs).collect();
    tools::check_count(&globs)?;
    let mut search = Search::of(folder);
    search.globs = globs.into_iter().map(Into::into).collect();
    search.file_type = input.filled("type")?.map(Into::into);
    search.ignores_case = input.is_on("-i");
    search.obeys_gitignore = true;
    if !input.is_on("multiline") {
        search.pattern = input.optional("pattern")?.map(Into::into);
    }
    tools::unfiltered_search(search)
}

/// `Grep` takes several globs, apart by spaces or, outside braces, by commas.
pub(super) fn each_glob(globs: &str) -> impl Iterator<Item = &str> {
    let each = globs.split_whitespace().flat_map(|word| {
        let has_braces = word.contains('{');
        word.split(move |character| character == ',' && !has_braces)
    });
    each.filter(|glob| !glob.is_empty())
}

/// A server's name may itself hold `__`. The payload says how long it is.
fn mcp_call(tool: &str, payload: &Fields<'_>) -> Option<McpCall> {
    let mut call = McpCall::native(tool)?;
    let server = Fields::of_input(payload.raw("mcp_server"))
        .ok()
        .and_then(|server| server.filled("name").ok()?);
    if let Some(server) = server
        && let Some(name) = tool.strip_prefix(&format!("mcp__{server}__"))
    {
        (call.server, call.tool) = (Some(server.into()), Some(name.to_owned()));
    }
    Some(call)
}
