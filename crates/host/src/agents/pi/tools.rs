//! Turns the JSON of one of Pi's tool calls into a typed call.

use askgate_core::{FileTool, McpCall, McpOperation, Operation};

use super::respelling::respell_for_read;
use crate::agents::tools::fields::Fields;
use crate::agents::tools::{self, Operations, Site, paths};

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "bash" | "powershell" => Some("command"),
        "skill" => Some("name"),
        "mcp" => Some("tool"),
        "webfetch" => Some("url"),
        "task" => Some("subagent_type"),
        _ if FileTool::named(tool).is_some() => Some("path"),
        _ => None,
    }
}

pub(super) fn operations(tool: &str, input: &Fields<'_>, site: Site<'_>) -> Operations {
    if let Some(tool) = FileTool::named(tool) {
        return on_file(tool, input, site);
    }
    let with_paths = |own: Vec<Operation>| Ok([own, site.paths_under("path", input)?].concat());
    match tool {
        "bash" => {
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir: None }])
        }
        _ if site.settings.shell_tools.contains_key(tool) => site.other_tool(tool, None, input),
        "powershell" => {
            Ok(vec![Operation::PowerShell { command: input.required("command")?.into() }])
        }
        "skill" => with_paths(vec![Operation::Skill { name: input.required("name")?.into() }]),
        "task" => with_paths(vec![tools::on_surface(tool, input.optional("subagent_type")?)]),
        "webfetch" if let Some(url) = input.optional("url")? => with_paths(tools::fetch(&url)),
        "mcp" => through_proxy(input, site),
        "read_mcp_resource" => tools::read_resource(tool, input),
        "list_mcp_resources" | "list_mcp_resource_templates" => {
            tools::list_resources(tool, input.filled("server")?)
        }
        _ => site.other_tool(tool, McpCall::native(tool), input),
    }
}

fn on_file(tool: FileTool, input: &Fields<'_>, site: Site<'_>) -> Operations {
    let written = match tool {
        FileTool::Grep | FileTool::Find | FileTool::Ls => {
            input.optional("path")?.unwrap_or_default()
        }
        _ => input.required("path")?,
    };
    let path = paths::resolve(&site.workspace.home, site.cwd, &written)?;
    Ok(match tool {
        FileTool::Grep => tools::search(&path, input.filled("glob")?.as_deref())?,
        FileTool::Read => vec![Operation::File { tool, path: respell_for_read(path) }],
        _ => vec![Operation::File { tool, path }],
    })
}

fn through_proxy(input: &Fields<'_>, site: Site<'_>) -> Operations {
    let name = |key| {
        Ok(input.optional(key)?.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()))
    };
    let server = name("server")?;
    let on_tool = |operation, tool: &str| match tool.split_once(':') {
        Some((prefix, tool)) => {
            McpCall::new(operation, server.as_deref().or(Some(prefix.trim())), Some(tool.trim()))
        }
        None => McpCall::new(operation, server.as_deref(), Some(tool)),
    };
    let call = match (name("tool")?, name("connect")?, name("describe")?, name("search")?) {
        (Some(tool), ..) => on_tool(McpOperation::Call, &tool),
        (_, Some(server), ..) => McpCall::new(McpOperation::Connect, Some(&server), None),
        (_, _, Some(tool), _) => on_tool(McpOperation::Describe, &tool),
        (.., Some(_)) => McpCall::new(McpOperation::Search, server.as_deref(), None),
        _ if server.is_some() => McpCall::new(McpOperation::List, server.as_deref(), None),
        _ => McpCall::new(McpOperation::Status, None, None),
    };
    let mut operations = vec![Operation::Mcp(call)];
    // Proxies take the tool's arguments as an object, or as a string that holds one.
    for key in ["arguments", "args"] {
        let inner = input.optional(key).ok().flatten();
        let arguments = match (&inner, input.raw(key)) {
            (Some(json), _) if json.trim_start().starts_with('{') => {
                Fields::parse(json.as_bytes())?
            }
            (None, Some(json)) if json.get().starts_with('{') => Fields::of_input(Some(json))?,
            _ => continue,
        };
        operations.extend(site.named_files(&arguments)?);
    }
    Ok(operations)
}
