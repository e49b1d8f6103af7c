//! Maps OpenCode's tools onto the policy's surfaces.

use askgate_core::{FileTool, Operation, normalize_path};

use crate::agents::tools::fields::Fields;
use crate::agents::tools::{self, Operations, Site, mcp, patch};

/// Tools that touch nothing but the session itself.
const BOOKKEEPING: &[&str] =
    &["invalid", "plan_enter", "plan_exit", "question", "todoread", "todowrite"];

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "bash" => Some("command"),
        "read" | "write" | "edit" | "lsp" => Some("filePath"),
        "apply_patch" => Some("patchText"),
        "grep" | "list" => Some("path"),
        "glob" => Some("pattern"),
        "webfetch" => Some("url"),
        "websearch" => Some("query"),
        "skill" => Some("name"),
        "task" => Some("subagent_type"),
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
    let file = |tool| {
        let written = input.required("filePath")?;
        let mut paths = vec![normalize_path(site.cwd, &written)];
        // An absolute path goes to the system as it is, which takes `..` after a link elsewhere.
        if written.starts_with('/') && written.split('/').any(|name| name == "..") {
            paths.push(written.into());
        }
        Ok(Vec::from_iter(paths.into_iter().map(|path| Operation::File { tool, path })))
    };
    let folder =
        || input.optional("path").map(|path| normalize_path(site.cwd, &path.unwrap_or_default()));
    match tool {
        "bash" => {
            let workdir = input.filled("workdir")?.map(|it| normalize_path(site.cwd, &it));
            Ok(vec![Operation::Shell { command: input.required("command")?.into(), workdir }])
        }
        "read" | "lsp" => file(FileTool::Read),
        "write" => file(FileTool::Write),
        // With nothing to replace, it makes a new file.
        "edit" if input.optional("oldString")?.is_some_and(|old| old.is_empty()) => {
            Ok([file(FileTool::Edit)?, file(FileTool::Write)?].concat())
        }
        "edit" => file(FileTool::Edit),
        "apply_patch" => patch::operations(&input.required("patchText")?, site),
        "list" => Ok(vec![Operation::File { tool: FileTool::Ls, path: folder()? }]),
        "glob" => Ok(vec![tools::find(&folder()?, &input.required("pattern")?)?]),
        "grep" => tools::ripgrep(folder()?, input, "include"),
        "webfetch" => Ok(tools::fetch(&input.required("url")?)),
        "websearch" => Ok(vec![tools::on_surface(tool, input.optional("query")?)]),
        "skill" => Ok(vec![Operation::Skill { name: input.required("name")?.into() }]),
        "task" => Ok(vec![tools::on_surface("task", input.filled("subagent_type")?)]),
        "read_mcp_resource" => tools::read_resource(tool, input),
        "list_mcp_resources" | "list_mcp_resource_templates" => {
            tools::list_resources(tool, input.filled("server")?)
        }
        _ if BOOKKEEPING.contains(&tool) => Ok(Vec::new()),
        _ => {
            let mut operations = match payload.raw("mcp_servers") {
                _ if site.settings.shell_tools.contains_key(tool) => Vec::new(),
                Some(_) => mcp::on_known_servers(tool, '_', payload.strings("mcp_servers")?),
                None => mcp::on_any_server(tool, '_')?,
            };
            if operations.is_empty() {
                return site.other_tool(tool, None, input);
            }
            operations.extend(site.named_files(input)?);
            Ok(operations)
        }
    }
}
