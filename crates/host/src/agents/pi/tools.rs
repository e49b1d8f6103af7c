//! Turns the JSON of one of Pi's tool calls into a typed call.

use std::borrow::Cow;

use askgate_core::{
    FileTool, McpCall, McpOperation, Operation, Settings, ToolCall, Workspace, normalize_path,
};
use serde_json::value::RawValue;

use super::paths;
use crate::agents::common::{self, Operations, Site};
use crate::agents::fields::{Fields, Malformed};

/// Pi's tools, as they behave in one workspace under one snapshot of the settings.
#[derive(Clone, Copy)]
pub(crate) struct Tools<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
}

impl Tools<'_> {
    /// The call that an object `{"tool", "input", "agent"?, "cwd"?}` stands for.
    pub(crate) fn request(self, request: &Fields<'_>) -> Result<ToolCall, Malformed> {
        let tool =
            request.filled("tool")?.ok_or_else(|| Malformed("`tool` is missing".to_owned()))?;
        let mut call = self.call(&tool, request.raw("input"), request.filled("cwd")?.as_deref());
        call.agent = request.filled("agent")?.map(Cow::into_owned);
        Ok(call)
    }

    /// The call of `tool` with `input`, made in `cwd` or else in the project. If the input cannot
    /// be read, it is a call that will be denied.
    pub(crate) fn call(self, tool: &str, input: Option<&RawValue>, cwd: Option<&str>) -> ToolCall {
        let cwd = cwd.map(|cwd| normalize_path(&self.workspace.project, cwd));
        let folder = cwd.as_deref().unwrap_or(&self.workspace.project);
        let site = Site { workspace: self.workspace, settings: self.settings, cwd: folder };
        let operations = common::check_length(folder)
            .and_then(|()| operations(tool, &Fields::of_input(input)?, site));
        let mut call =
            ToolCall::new(tool, operations.unwrap_or_else(|malformed| vec![malformed.into()]));
        call.cwd = cwd;
        call
    }

    /// Adds the paths under `path` in `found`, which someone who knows the tool has taken from its
    /// input, to `call`.
    pub(crate) fn also_touching(self, call: &mut ToolCall, found: &Fields<'_>) {
        let cwd = call.cwd.as_deref().unwrap_or(&self.workspace.project);
        let site = Site { workspace: self.workspace, settings: self.settings, cwd };
        let paths = common::check_length(cwd).and_then(|()| site.paths_under("path", found));
        call.operations.extend(paths.unwrap_or_else(|malformed| vec![malformed.into()]));
    }

    /// The call of `tool` on `value`, which is its command, path, skill, MCP tool or whatever else
    /// its rules match.
    pub(crate) fn call_on(self, tool: &str, value: Option<&str>) -> ToolCall {
        let key = match (self.settings.shell_tools.get(tool), tool) {
            (Some(shell), _) => &shell.command_argument,
            (_, "bash" | "powershell") => "command",
            (_, "skill") => "name",
            (_, "mcp") => "tool",
            (_, "webfetch") => "url",
            (_, "task") => "subagent_type",
            _ => "path",
        };
        let input = serde_json::value::to_raw_value(&serde_json::json!({ key: value })).ok();
        self.call(tool, input.as_deref(), None)
    }
}

fn operations(tool: &str, input: &Fields<'_>, site: Site<'_>) -> Operations {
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
        "task" => with_paths(vec![common::on_surface(tool, input.optional("subagent_type")?)]),
        "webfetch" if let Some(url) = input.optional("url")? => with_paths(common::fetch(&url)),
        "mcp" => through_proxy(input, site),
        "read_mcp_resource" => common::read_resource(tool, input),
        "list_mcp_resources" | "list_mcp_resource_templates" => {
            common::list_resources(tool, input.filled("server")?)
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
        FileTool::Grep => common::search(&path, input.filled("glob")?.as_deref())?,
        FileTool::Read => vec![Operation::File { tool, path: paths::respell_for_read(path) }],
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
