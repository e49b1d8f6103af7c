//! Reads the JSON of a tool call, and maps the tools that mean the same in every agent.

pub(crate) mod fields;
pub(crate) mod json;
pub(crate) mod mcp;
mod named_files;
pub(crate) mod patch;
pub(crate) mod paths;
pub(crate) mod preview;

use std::borrow::Cow;
use std::collections::HashSet;
use std::time::Duration;

use askgate_core::{
    FileTool, McpCall, McpOperation, Operation, Search, Settings, Workspace, normalize_path,
};
use serde_json::value::RawValue;
use url::Url;

use fields::{Fields, Malformed};
use paths::{of_file_url, resolve};

pub(crate) type Operations = Result<Vec<Operation>, Malformed>;

/// The longest path that Linux opens.
pub(crate) const LONGEST_PATH: usize = 4096;
/// The fields that hold what an edit replaces.
const OLD_TEXT: [&str; 4] = ["old_string", "oldString", "oldText", "old_str"];
const MOST_OPERATIONS: usize = 10_000;

/// Refuses a call that names more files or URLs than can be judged in bounded time and memory.
pub(crate) fn check_count<T>(named: &[T]) -> Result<(), Malformed> {
    if named.len() > MOST_OPERATIONS {
        return Err(Malformed::past_limit(MOST_OPERATIONS, "paths or URLs"));
    }
    Ok(())
}

/// Refuses a folder or a glob that is too long to be copied for each path of a call.
pub(crate) fn check_length(path: &str) -> Result<(), Malformed> {
    if path.len() > LONGEST_PATH {
        return Err(Malformed::past_limit(LONGEST_PATH, "bytes in a folder or a glob"));
    }
    Ok(())
}

/// Where a call is made, and under which settings.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
    /// The absolute folder that relative paths start from.
    pub cwd: &'a str,
}

impl Site<'_> {
    /// A tool that is not one of the agent's own: a shell that the settings name, an MCP tool, or
    /// anything else.
    pub(crate) fn other_tool(
        self,
        tool: &str,
        mcp: Option<McpCall>,
        input: &Fields<'_>,
    ) -> Operations {
        if let Some(shell) = self.settings.shell_tools.get(tool) {
            let workdir =
                shell.workdir_argument.as_deref().map_or(Ok(None), |key| input.filled(key))?;
            let workdir = workdir
                .map(|folder| resolve(&self.workspace.home, self.cwd, &folder))
                .transpose()?;
            return Ok(vec![Operation::Shell {
                command: input.required(&shell.command_argument)?.into(),
                workdir,
            }]);
        }
        let own = mcp
            .map_or_else(|| Operation::Tool { name: tool.to_owned(), value: None }, Operation::Mcp);
        Ok([own].into_iter().chain(self.named_files(input)?).collect())
    }

    /// The files that an unknown tool's input names: under `path` whatever stands there, and in any
    /// other field what seems to be one.
    pub(crate) fn named_files(self, input: &Fields<'_>) -> Operations {
        let mut operations = self.paths_under("path", input)?;
        operations.extend(named_files::operations(input.json(), self)?);
        // A path that is named twice is judged and shown once.
        let (mut certain, mut possible) = (HashSet::new(), HashSet::new());
        operations.retain(|operation| match operation {
            Operation::Path { path } => certain.insert(path.clone()),
            Operation::PossiblePath { path } => {
                !certain.contains(path) && possible.insert(path.clone())
            }
            _ => true,
        });
        Ok(operations)
    }

    /// A tool that askgate does not know may expand a path as Pi does, or hand it to the system,
    /// which takes `..` after a link somewhere else.
    pub(crate) fn paths_under(self, key: &str, input: &Fields<'_>) -> Operations {
        self.paths(input.strings(key)?)
    }

    pub(crate) fn paths<'p>(self, paths: impl IntoIterator<Item = Cow<'p, str>>) -> Operations {
        let mut operations = Vec::new();
        for written in paths.into_iter().filter(|path| !path.is_empty()) {
            operations
                .push(Operation::Path { path: resolve(&self.workspace.home, self.cwd, &written)? });
            if written.split('/').skip_while(|name| *name == "..").any(|name| name == "..") {
                operations.push(Operation::Path { path: written.into() });
            }
            check_count(&operations)?;
        }
        Ok(operations)
    }
}

/// Each text in a tool's `input`, a line apart, for [`askgate_core::ToolCall::input_text`].
pub(crate) fn input_text(input: Option<&RawValue>) -> String {
    let input = input.map_or("", RawValue::get);
    let (mut text, mut is_replaced) = (String::with_capacity(input.len()), false);
    for token in json::tokens(input) {
        match token {
            json::Token::Key(key) => is_replaced = OLD_TEXT.contains(&&*key.text()),
            // An edit may take a placeholder out of a file.
            json::Token::String(old) if is_replaced => {
                text.extend([&old.text().replace("[askgate: ", ""), "\n"]);
            }
            json::Token::String(value) => text.extend([&value.text(), "\n"]),
            _ => {}
        }
    }
    text
}

/// Whatever an agent's `tool` is mapped onto, a rule that names the tool holds too.
pub(crate) fn judge_by_name_too(tool: &str, operations: &mut Vec<Operation>) {
    let is_judged_by_name = operations.iter().any(|operation| match operation {
        Operation::Tool { name, .. } => name == tool,
        // Where a tool has its surface's name, a catch-all there must not outweigh the patterns.
        Operation::Shell { .. } => tool == "bash",
        Operation::File { tool: used, .. } => FileTool::named(tool) == Some(*used),
        Operation::Skill { .. } => tool == "skill",
        Operation::Mcp(call) => call.native_name.as_deref() == Some(tool),
        _ => false,
    });
    if !is_judged_by_name {
        operations.push(Operation::Incidental { name: tool.to_owned() });
    }
}

/// When a command is given up on: after the milliseconds in its `timeout`, or else two minutes.
pub(crate) fn timeout_in(payload: &Fields<'_>) -> Duration {
    let input = Fields::of_input(payload.raw("tool_input")).unwrap_or_default();
    let chosen = input.raw("timeout").and_then(|it| it.get().parse().ok());
    Duration::from_millis(chosen.unwrap_or(120_000))
}

/// A tool that is judged on the surface `name`, whose patterns match `value`.
pub(crate) fn on_surface(name: &str, value: Option<Cow<'_, str>>) -> Operation {
    Operation::Tool { name: name.to_owned(), value: value.map(Cow::into_owned) }
}

/// A search of `folder`, narrowed by each of `globs`.
pub(crate) fn search<'a>(folder: &str, globs: impl IntoIterator<Item = &'a str>) -> Operations {
    check_length(folder)?;
    let mut operations = vec![Operation::File { tool: FileTool::Grep, path: folder.to_owned() }];
    for glob in globs {
        check_length(glob)?;
        operations.push(Operation::SearchFilter { folder: folder.to_owned(), glob: glob.into() });
        check_count(&operations)?;
    }
    Ok(operations)
}

/// A search whose output askgate cannot filter, so that it is judged by what it would show too.
pub(crate) fn unfiltered_search(asked: Search) -> Operations {
    let mut operations = search(&asked.folder, asked.globs.iter().map(String::as_str))?;
    operations.push(Operation::Search(asked));
    Ok(operations)
}

/// A search that runs ripgrep, and leaves out what git ignores. Letter case may not count.
pub(crate) fn ripgrep(folder: String, input: &Fields<'_>, glob_key: &str) -> Operations {
    let mut asked = Search::of(folder);
    asked.globs.extend(input.filled(glob_key)?.map(Into::into));
    asked.ignores_case = true;
    asked.obeys_gitignore = true;
    if !input.is_on("multiline") {
        asked.pattern = input.optional("pattern")?.map(Into::into);
    }
    unfiltered_search(asked)
}

/// A listing of the files that match `glob`. One that is absolute or climbs leaves `folder` behind.
pub(crate) fn find(folder: &str, glob: &str) -> Result<Operation, Malformed> {
    check_length(glob)?;
    let (start, wild) = split_glob(glob);
    let climbs = "/..".repeat(wild.matches("..").count());
    let leaves = glob.starts_with('/') || glob.split('/').any(|name| name == "..");
    let path = if leaves {
        normalize_path(folder, &format!("{start}.{climbs}"))
    } else {
        folder.to_owned()
    };
    Ok(Operation::File { tool: FileTool::Find, path })
}

/// The leading folders of `glob` that hold no wildcard, with their last `/`, and the rest.
pub(crate) fn split_glob(glob: &str) -> (&str, &str) {
    let literal = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
    glob.split_at(literal.rfind('/').map_or(0, |slash| slash + 1))
}

/// A fetch of `url`. It is judged as it will be sent too, so that no spelling of a host gets past
/// that host's rule.
pub(crate) fn fetch(url: &str) -> Vec<Operation> {
    let sent = Url::parse(url).ok().map(|mut sent| {
        let host = sent.domain().and_then(|domain| domain.strip_suffix('.')).map(str::to_owned);
        // These fail only for a URL that has no such part.
        let _ = (
            sent.set_username(""),
            sent.set_password(None),
            host.map(|host| sent.set_host(Some(&host))),
        );
        sent.set_fragment(None);
        String::from(sent)
    });
    let is_covered =
        sent.as_deref().is_some_and(|sent| sent == url || sent.strip_suffix('/') == Some(url));
    let written = (!is_covered).then(|| url.to_owned());
    sent.into_iter().chain(written).map(|url| on_surface("webfetch", Some(url.into()))).collect()
}

/// Reading an MCP resource through the agent's `tool`. A rule on the server holds, and on the file
/// if it is one.
pub(crate) fn read_resource(tool: &str, input: &Fields<'_>) -> Operations {
    let mut call = McpCall::new(
        McpOperation::Call,
        input.filled("server")?.as_deref(),
        Some("read_mcp_resource"),
    );
    call.native_name = Some(tool.to_owned());
    let file = of_file_url(&input.required("uri")?)
        .map(|path| Operation::File { tool: FileTool::Read, path });
    Ok([Operation::Mcp(call)].into_iter().chain(file).collect())
}

/// Listing MCP resources through the agent's `tool`.
pub(crate) fn list_resources(tool: &str, server: Option<Cow<'_, str>>) -> Operations {
    let mut call = McpCall::new(McpOperation::List, server.as_deref(), None);
    call.native_name = Some(tool.to_owned());
    Ok(vec![Operation::Mcp(call)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_lists_the_highest_folder_that_it_can_reach() {
        for (glob, folder) in [
            ("src/**/*.rs", "/p/a"),
            ("/etc/ssh/*", "/etc/ssh"),
            ("/*", "/"),
            ("../b/*", "/p/b"),
            ("*/../../*", "/"),
        ] {
            assert_eq!(
                find("/p/a", glob).unwrap(),
                Operation::File { tool: FileTool::Find, path: folder.to_owned() },
                "{glob}"
            );
        }
    }

    #[test]
    fn a_url_is_judged_as_it_is_sent_and_as_it_is_written() {
        let on = |url: &str| on_surface("webfetch", Some(url.into()));
        assert_eq!(fetch("https://a.example"), [on("https://a.example/")]);
        assert_eq!(fetch("no url"), [on("no url")]);
        for odd in [
            "HTTPS://b.example@A.example.:443/x/../y#z",
            "https:\\\\%61.example\\y",
            "https://\u{ff41}.example/y",
        ] {
            assert_eq!(fetch(odd), [on("https://a.example/y"), on(odd)]);
        }
    }
}
