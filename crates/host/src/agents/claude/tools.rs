//! Maps Claude Code's tools onto the policy's surfaces.

use std::borrow::Cow;

use askgate_core::{FileTool, McpCall, Operation};
use serde_json::Value;

use crate::agents::common::{self, Operations, Site};
use crate::agents::fields::{Fields, Malformed};
use crate::environment::resolve_with_tilde;

/// Tools that touch nothing but the session itself.
const BOOKKEEPING: &[&str] = &[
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

/// What a call of `tool` does, beyond using the tool.
pub(crate) fn operations(
    tool: &str,
    input: &Fields<'_>,
    payload: &Fields<'_>,
    site: Site<'_>,
) -> Operations {
    let resolve = |path: &str| {
        resolve_with_tilde(&site.workspace.home, site.cwd, path.trim_matches(is_trimmed))
    };
    let file = |tool, key| Ok(vec![Operation::File { tool, path: resolve(&input.required(key)?) }]);
    let folder = || input.optional("path").map(|path| resolve(&path.unwrap_or_default()));
    match tool {
        "Monitor" if input.raw("command").is_none() && input.raw("ws").is_some() => {
            Ok(common::fetch(&Fields::of_input(input.raw("ws"))?.required("url")?))
        }
        "Bash" | "Monitor" => {
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir: None }])
        }
        "PowerShell" => {
            Ok(vec![Operation::PowerShell { command: input.required("command")?.into() }])
        }
        "Read" => file(FileTool::Read, "file_path"),
        "Write" => file(FileTool::Write, "file_path"),
        "Edit" | "MultiEdit" => file(FileTool::Edit, "file_path"),
        "NotebookEdit" => file(FileTool::Edit, "notebook_path"),
        "LS" => Ok(vec![Operation::File { tool: FileTool::Ls, path: folder()? }]),
        "Glob" => Ok(vec![common::find(&folder()?, &input.required("pattern")?)]),
        "Grep" => {
            Ok(common::search(&folder()?, each_glob(&input.optional("glob")?.unwrap_or_default())))
        }
        "WebFetch" => Ok(common::fetch(&input.required("url")?)),
        "WebSearch" => Ok(vec![common::on_surface(tool, input.optional("query")?)]),
        "Skill" => {
            let name = input
                .required("skill")?
                .trim_matches(is_trimmed)
                .trim_start_matches('/')
                .to_owned();
            Ok(vec![Operation::Skill { name }])
        }
        "Agent" | "Task" => Ok(vec![common::on_surface(
            "task",
            input.filled("subagent_type")?.or(Some("general-purpose".into())),
        )]),
        "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => common::read_resource(tool, input),
        "ListMcpResourcesTool" => common::list_resources(tool, input.filled("server")?),
        _ if BOOKKEEPING.contains(&tool) => Ok(Vec::new()),
        _ if let Some(call) = mcp_call(tool, payload) => site.other_tool(tool, Some(call), input),
        _ => {
            let mut operations = site.other_tool(tool, None, input)?;
            for key in ["file_path", "file_paths", "local_path", "out_dir", "scriptPath"] {
                operations.extend(site.paths_under(key, input)?);
            }
            operations.extend(site.paths(sent_files(input)?)?);
            // Its script starts subagents, of types that cannot be known.
            operations.extend((tool == "Workflow").then(|| common::on_surface("task", None)));
            Ok(operations)
        }
    }
}

/// The files that a tool sends or publishes: a list, or a map from the names that they get, perhaps
/// below a `root`.
fn sent_files(input: &Fields<'_>) -> Result<Vec<Cow<'static, str>>, Malformed> {
    let files =
        input.raw("files").map(|files| serde_json::from_str::<Value>(files.get())).transpose();
    let mut pending = Vec::from_iter(
        files.map_err(|error| Malformed(format!("`files` cannot be read: {error}")))?,
    );
    let (root, mut paths) = (input.filled("root")?, Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::String(path) => {
                paths.extend(
                    root.iter()
                        .filter(|_| !path.starts_with('/'))
                        .map(|root| format!("{root}/{path}").into()),
                );
                paths.push(path.into());
            }
            Value::Array(list) => pending.extend(list),
            Value::Object(map) => pending.extend(map.into_values()),
            _ => {}
        }
    }
    Ok(paths)
}

/// What JavaScript's `trim` takes off.
fn is_trimmed(character: char) -> bool {
    character.is_whitespace() && character != '\u{85}' || character == '\u{feff}'
}

/// `Grep` takes several globs, apart by spaces or, outside braces, by commas.
fn each_glob(globs: &str) -> impl Iterator<Item = &str> {
    let words = globs.split_whitespace();
    words
        .flat_map(|word| word.split(|character| character == ',' && !word.contains('{')))
        .filter(|glob| !glob.is_empty())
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
