//! Maps Gemini CLI's tools onto the policy's surfaces.

use askgate_core::{FileTool, McpCall, McpOperation, Operation, Search, ToolCall, normalize_path};
use serde_json::json;
use serde_json::value::RawValue;

use super::{paths, wrapper};
use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::{self, Operations, Site};

/// Tools that touch nothing but the session itself. So do all that start with `tracker_`.
const BOOKKEEPING: &[&str] = &[
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "list_background_processes",
    "read_background_output",
    "update_topic",
    "write_todos",
];

/// The field that holds the command, the path, the name or whatever else `tool`'s rules match.
pub(super) fn main_field(tool: &str) -> Option<&'static str> {
    match tool {
        "run_shell_command" => Some("command"),
        "read_file" | "write_file" | "replace" => Some("file_path"),
        "list_directory" | "grep_search" | "search_file_content" => Some("dir_path"),
        "glob" => Some("pattern"),
        "read_many_files" => Some("include"),
        "web_fetch" => Some("url"),
        "google_web_search" => Some("query"),
        "activate_skill" => Some("name"),
        "invoke_agent" => Some("agent_name"),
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
    if payload.raw("mcp_context").is_some() || tool.starts_with("mcp_") {
        return on_mcp(tool, input, &Fields::of_input(payload.raw("mcp_context"))?, site);
    }
    let each = |tool, paths: Vec<String>| {
        paths.into_iter().map(|path| Operation::File { tool, path }).collect()
    };
    let file = |tool| Ok(each(tool, paths::of_file(site.cwd, &input.required("file_path")?)));
    let folder = || {
        input
            .optional("dir_path")
            .map(|folder| normalize_path(site.cwd, &folder.unwrap_or_default()))
    };
    match tool {
        "run_shell_command" => {
            let workdir = Some(folder()?).filter(|folder| folder != site.cwd);
            let command = input.required("command")?;
            let unwrapped = wrapper::operations(&command, workdir.as_deref());
            Ok([Operation::Shell { command: command.into(), workdir }]
                .into_iter()
                .chain(unwrapped)
                .collect())
        }
        "read_file" => file(FileTool::Read),
        "write_file" => file(FileTool::Write),
        "replace" if makes_a_file(input) => {
            Ok([file(FileTool::Edit)?, file(FileTool::Write)?].concat())
        }
        "replace" => match paths::in_place_of_search(site.cwd, &input.required("file_path")?)? {
            Some(path) => Ok(each(FileTool::Edit, paths::decodings(path))),
            None => file(FileTool::Edit),
        },
        "list_directory" => Ok(each(FileTool::Ls, vec![folder()?])),
        "glob" => {
            let glob = input.required("pattern")?;
            paths::decodings(folder()?).iter().map(|folder| tools::find(folder, &glob)).collect()
        }
        "grep_search" | "search_file_content" => {
            let mut operations = Vec::new();
            for folder in paths::decodings(folder()?) {
                operations.extend(grep(folder, input)?);
            }
            Ok(operations)
        }
        "read_many_files" => read_many(input, site),
        "web_fetch" => fetch_each_url(input),
        "google_web_search" => Ok(vec![tools::on_surface(tool, input.optional("query")?)]),
        "activate_skill" => Ok(vec![Operation::Skill { name: input.required("name")?.into() }]),
        "invoke_agent" => Ok(vec![tools::on_surface("task", Some(input.required("agent_name")?))]),
        "read_mcp_resource" => tools::read_resource(tool, input),
        "list_mcp_resources" => tools::list_resources(tool, input.filled("serverName")?),
        _ if BOOKKEEPING.contains(&tool) || tool.starts_with("tracker_") => Ok(Vec::new()),
        _ => site.other_tool(tool, None, input),
    }
}

/// With nothing to replace, `replace` makes a new file.
fn makes_a_file(input: &Fields<'_>) -> bool {
    input.raw("old_string").is_some_and(|old| old.get() == r#""""#)
}

/// The input that Gemini must use in place of the model's, so that it edits the file that `call`
/// was judged for and searches for no other.
pub(super) fn pinned_input(
    call: &ToolCall,
    payload: &Fields<'_>,
    project: &str,
) -> Option<Box<RawValue>> {
    let [Operation::File { tool: FileTool::Edit, path }, ..] = call.operations.as_slice() else {
        return None;
    };
    let input = Fields::of_input(payload.raw("tool_input")).ok()?;
    let cwd = call.cwd.as_deref().unwrap_or(project);
    if makes_a_file(&input) || !paths::is_searched_for(cwd, &input.required("file_path").ok()?) {
        return None;
    }
    // Of a repeated key the last counts.
    let others = input.json().strip_suffix('}')?;
    RawValue::from_string(format!("{others},\"file_path\":{}}}", json!(path))).ok()
}

fn on_mcp(tool: &str, input: &Fields<'_>, context: &Fields<'_>, site: Site<'_>) -> Operations {
    let (server, name) = (context.filled("server_name")?, context.filled("tool_name")?);
    let mut call = McpCall::new(
        McpOperation::Call,
        server.as_deref(),
        name.as_deref().or(tool.strip_prefix("mcp_")),
    );
    // A rule that names the tool holds in every agent, so it goes by the name that the others give
    // it.
    call.native_name = server.zip(name).map(|(server, name)| format!("mcp__{server}__{name}"));
    site.other_tool(tool, Some(call), input)
}

/// It is ripgrep where that is at hand, and otherwise `git grep --untracked`.
fn grep(folder: String, input: &Fields<'_>) -> Operations {
    let mut search = Search::of(folder);
    search.globs.extend(input.filled("include_pattern")?.map(Into::into));
    search.ignores_case = true;
    search.obeys_gitignore = !input.is_on("no_ignore");
    search.takes_tracked = true;
    if !input.is_on("fixed_strings") {
        search.pattern = input.optional("pattern")?.map(Into::into);
    }
    tools::unfiltered_search(search)
}

fn read_many(input: &Fields<'_>, site: Site<'_>) -> Operations {
    let mut operations = Vec::new();
    for written in input.strings("include")?.iter().map(|written| written.replace('\\', "/")) {
        tools::check_length(&written)?;
        tools::check_count(&operations)?;
        let (folder, glob) = tools::split_glob(&written);
        let mut search = Search::of(normalize_path(site.cwd, &written));
        search.obeys_gitignore = input.raw("file_filtering_options").is_none();
        if glob.contains(['*', '?', '[', '{']) {
            search.folder = normalize_path(site.cwd, folder);
            search.globs.push(glob.to_owned());
            operations.push(Operation::SearchFilter {
                folder: search.folder.clone(),
                glob: glob.to_owned(),
            });
        }
        operations.push(Operation::Search(search));
        operations.push(Operation::File {
            tool: FileTool::Read,
            path: normalize_path(site.cwd, &written),
        });
    }
    if operations.is_empty() {
        Err(Malformed("`include` is missing".to_owned()))
    } else {
        Ok(operations)
    }
}

/// The URLs stand in free text, where any word that holds `://` is one.
fn fetch_each_url(input: &Fields<'_>) -> Operations {
    let (prompt, url) = (input.optional("prompt")?.unwrap_or_default(), input.filled("url")?);
    let words = prompt.split(wrapper::is_space);
    let mut operations = Vec::new();
    for url in words.filter(|word| word.contains("://")).chain(url.as_deref()) {
        operations.extend(tools::fetch(url));
        tools::check_count(&operations)?;
    }
    if operations.is_empty() {
        Err(Malformed("the call names no URL".to_owned()))
    } else {
        Ok(operations)
    }
}
