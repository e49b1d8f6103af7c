//! Turns the JSON of one of Pi's tool calls into a typed call.

use std::borrow::Cow;

use askgate_core::{FileTool, McpCall, McpOperation, Operation, Settings, ToolCall, Workspace, normalize_path};
use serde_json::value::RawValue;

use super::paths;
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
        let tool = request.filled("tool")?.ok_or_else(|| Malformed("`tool` is missing".to_owned()))?;
        let mut call = self.call(&tool, request.raw("input"), request.filled("cwd")?.as_deref());
        call.agent = request.filled("agent")?.map(Cow::into_owned);
        Ok(call)
    }

    /// The call of `tool` with `input`, made in `cwd` or else in the project. If the input cannot be read, it is a call
    /// that will be denied.
    pub(crate) fn call(self, tool: &str, input: Option<&RawValue>, cwd: Option<&str>) -> ToolCall {
        let cwd = cwd.map(|cwd| normalize_path(&self.workspace.project, cwd));
        let folder = cwd.as_deref().unwrap_or(&self.workspace.project);
        let operations = Fields::of_input(input).and_then(|input| self.operations(tool, &input, folder));
        let mut call = ToolCall::new(tool, operations.unwrap_or_else(|malformed| vec![malformed.into()]));
        call.cwd = cwd;
        call
    }

    /// The call of `tool` on `value`, which is its command, path, skill, MCP tool or whatever else its rules match.
    pub(crate) fn call_on(self, tool: &str, value: Option<&str>) -> ToolCall {
        let key = match (self.settings.shell_tools.get(tool), tool) {
            (Some(shell), _) => &shell.command_argument,
            (_, "bash" | "powershell") => "command",
            (_, "skill") => "name",
            (_, "mcp") => "tool",
            (_, "webfetch") => "url",
            _ => "path",
        };
        let input = serde_json::value::to_raw_value(&serde_json::json!({ key: value })).ok();
        self.call(tool, input.as_deref(), None)
    }

    fn operations(self, tool: &str, input: &Fields<'_>, cwd: &str) -> Result<Vec<Operation>, Malformed> {
        if let Some(tool) = FileTool::named(tool) {
            return self.on_file(tool, input, cwd);
        }
        let shell = self.settings.shell_tools.get(tool);
        let own = match (tool, shell) {
            ("bash", _) => {
                return Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir: None }]);
            }
            (_, Some(shell)) => {
                let workdir = shell.workdir_argument.as_deref().map_or(Ok(None), |key| input.filled(key))?;
                let workdir = workdir.map(|folder| paths::resolve(&self.workspace.home, cwd, &folder)).transpose()?;
                return Ok(vec![Operation::Shell {
                    command: input.required(&shell.command_argument)?.into(),
                    workdir,
                }]);
            }
            ("powershell", _) => return Ok(vec![Operation::PowerShell { command: input.required("command")?.into() }]),
            ("skill", _) => Operation::Skill { name: input.required("name")?.into() },
            ("mcp", _) => return self.through_proxy(input, cwd),
            ("webfetch", _) => Operation::Tool { name: tool.to_owned(), value: input.optional("url")?.map(Cow::into) },
            _ => McpCall::native(tool)
                .map_or_else(|| Operation::Tool { name: tool.to_owned(), value: None }, Operation::Mcp),
        };
        let mut operations = vec![own];
        self.add_paths(input, cwd, &mut operations)?;
        Ok(operations)
    }

    fn on_file(self, tool: FileTool, input: &Fields<'_>, cwd: &str) -> Result<Vec<Operation>, Malformed> {
        let written = match tool {
            FileTool::Grep | FileTool::Find | FileTool::Ls => input.optional("path")?.unwrap_or_default(),
            _ => input.required("path")?,
        };
        let mut path = paths::resolve(&self.workspace.home, cwd, &written)?;
        if tool == FileTool::Read {
            path = paths::respell_for_read(path);
        }
        let glob = if tool == FileTool::Grep { input.filled("glob")? } else { None };
        let filter = glob.map(|glob| Operation::SearchFilter { folder: path.clone(), glob: glob.into() });
        Ok([Operation::File { tool, path }].into_iter().chain(filter).collect())
    }

    fn through_proxy(self, input: &Fields<'_>, cwd: &str) -> Result<Vec<Operation>, Malformed> {
        let name = |key| Ok(input.optional(key)?.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()));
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
            let arguments = match &inner {
                Some(json) => Fields::parse(json.as_bytes()),
                None => Fields::of_input(input.raw(key)),
            };
            self.add_paths(&arguments.unwrap_or_default(), cwd, &mut operations)?;
        }
        Ok(operations)
    }

    /// A tool that is not Pi's own may read `path` as Pi does, or hand it to the system, which takes `..` after a link
    /// somewhere else.
    fn add_paths(self, input: &Fields<'_>, cwd: &str, operations: &mut Vec<Operation>) -> Result<(), Malformed> {
        for written in input.strings("path")?.into_iter().filter(|path| !path.is_empty()) {
            operations.push(Operation::Path { path: paths::resolve(&self.workspace.home, cwd, &written)? });
            if written.split('/').skip_while(|name| *name == "..").any(|name| name == "..") {
                operations.push(Operation::Path { path: written.into() });
            }
        }
        Ok(())
    }
}
