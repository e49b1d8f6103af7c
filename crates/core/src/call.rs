//! A tool call as the host hands it over: typed, and free of any one agent's JSON.

use serde::{Deserialize, Serialize};

/// The size at which a host denies a call without reading it.
pub const MAX_CALL_BYTES: usize = 16 << 20;

/// One call of one tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name, for prompts and logs.
    pub tool: String,
    /// What the call does. A call with none is denied.
    pub operations: Vec<Operation>,
    /// The agent whose own layers apply.
    pub agent: Option<String>,
    /// The folder that relative paths start from. The default, and the base of a relative one, is
    /// the project.
    pub cwd: Option<String>,
    /// Skills that the agent has loaded, besides those under
    /// [`Workspace::skill_roots`](crate::Workspace).
    pub skills: Vec<SkillFolder>,
    /// Whether the caller is certain to run the line confined if the [decision](crate::Decision) says
    /// so. Asks are answered on the strength of this.
    pub can_be_confined: bool,
    /// Every text in the tool's input that it sends or writes, a line apart. It is searched for known
    /// secrets and their placeholders, and never logged.
    pub input_text: String,
    /// Whether the tool's output reaches the model with no [filter](crate::OutputFilter). A diff of a
    /// denied file is then denied.
    pub is_unfiltered: bool,
}

impl ToolCall {
    /// A call of `tool` that does `operations`.
    pub fn new(tool: impl Into<String>, operations: impl IntoIterator<Item = Operation>) -> Self {
        let operations = operations.into_iter().collect();
        let (tool, skills) = (tool.into(), Vec::new());
        Self {
            tool,
            operations,
            agent: None,
            cwd: None,
            skills,
            can_be_confined: false,
            input_text: String::new(),
            is_unfiltered: false,
        }
    }

    /// Whether its line seems to start a job in the background, which goes on after the call.
    pub fn may_leave_a_job(&self) -> bool {
        let without_others = |line: &str| {
            ["&&", ">&", "<&", "&>", "|&"]
                .iter()
                .fold(line.to_owned(), |line, it| line.replace(it, ""))
        };
        self.command().is_some_and(|line| {
            without_others(line)
                .split('&')
                .skip(1)
                .any(|rest| !rest.starts_with(char::is_alphanumeric))
        })
    }

    /// A call of the `bash` tool.
    pub fn bash(command: impl Into<String>) -> Self {
        Self::new("bash", [Operation::Shell { command: command.into(), workdir: None }])
    }

    /// A call of one of the file tools.
    pub fn file(tool: FileTool, path: impl Into<String>) -> Self {
        Self::new(tool.as_str(), [Operation::File { tool, path: path.into() }])
    }

    /// The same call, made by `agent`.
    #[must_use]
    pub fn by(mut self, agent: impl Into<String>) -> Self {
        self.agent = Some(agent.into());
        self
    }

    /// The shell command that the spans of this call's accesses point into.
    pub fn command(&self) -> Option<&str> {
        self.operations.iter().find_map(|operation| match operation {
            Operation::Shell { command, .. } | Operation::PowerShell { command } => {
                Some(command.as_str())
            }
            _ => None,
        })
    }
}

/// One thing that a call does.
///
/// A path is what the tool will hand to the operating system: the host has already applied the
/// agent's own reading of it (`~`, `@`, URLs).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Operation {
    /// Runs a bash command.
    Shell {
        /// The command line.
        command: String,
        /// The folder that the tool moves to first.
        workdir: Option<String>,
    },
    /// Runs a PowerShell command, which is never analysed.
    PowerShell {
        /// The command line.
        command: String,
    },
    /// Runs code that the call does not show, so it is judged as an unknown program.
    Unseen {
        /// What starts it.
        text: String,
        /// Why it cannot be seen.
        why: String,
    },
    /// Uses a file tool on a path.
    File {
        /// The tool.
        tool: FileTool,
        /// The file or folder.
        path: String,
    },
    /// Narrows a search of `folder` to the files that match `glob`.
    SearchFilter {
        /// The folder searched.
        folder: String,
        /// A glob. Without a `/` it matches a file's name at any depth.
        glob: String,
    },
    /// Shows the files below a folder, or their lines that match a pattern. Leave it out for a tool
    /// whose output is filtered.
    Search(Search),
    /// Uses a path in a way that is not known, so it is judged as a read and as a write.
    Path {
        /// The file or folder.
        path: String,
    },
    /// Is given a word that may be a path. Only a restriction that names the path holds for it.
    PossiblePath {
        /// The file or folder that the word would name.
        path: String,
    },
    /// Calls an MCP server.
    Mcp(McpCall),
    /// Loads a skill.
    Skill {
        /// The skill's name.
        name: String,
    },
    /// Uses a tool that is judged on the surface of its name.
    Tool {
        /// The surface.
        name: String,
        /// What that surface's patterns match, such as a URL.
        value: Option<String>,
    },
    /// Uses a tool that passes unless a rule names it: the fallback does not apply.
    Incidental {
        /// The tool's name.
        name: String,
    },
    /// What a confined command has just tried, and is held up by.
    Wall(crate::Opening),
    /// Input that the gate cannot read. It is denied.
    Malformed {
        /// What is wrong with it.
        why: String,
    },
}

/// What a search tool is asked for. It is taken to look in hidden files too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Search {
    /// The folder searched.
    pub folder: String,
    /// A regular expression, as ripgrep reads it. Without one, any line may be shown.
    pub pattern: Option<String>,
    /// Whether the pattern matches in any letter case.
    pub ignores_case: bool,
    /// Globs as for `rg -g`.
    pub globs: Vec<String>,
    /// A type as for `rg -t`.
    pub file_type: Option<String>,
    /// Whether it leaves out what git ignores.
    pub obeys_gitignore: bool,
    /// Whether it searches a tracked file even so, as `git grep` does.
    pub takes_tracked: bool,
}

impl Search {
    /// All of every file below `folder`.
    pub fn of(folder: impl Into<String>) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }
}

/// The tools whose own surface matches paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileTool {
    /// Reads a file.
    Read,
    /// Creates, replaces or deletes a file.
    Write,
    /// Reads a file and changes it.
    Edit,
    /// Searches the contents of files.
    Grep,
    /// Searches the names of files.
    Find,
    /// Lists a folder.
    Ls,
}

impl FileTool {
    /// Every one.
    pub const ALL: &[Self] =
        &[Self::Read, Self::Write, Self::Edit, Self::Grep, Self::Find, Self::Ls];

    /// The tool whose surface is `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|tool| tool.as_str() == name)
    }

    /// The tool's surface.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Edit => "edit",
            Self::Grep => "grep",
            Self::Find => "find",
            Self::Ls => "ls",
        }
    }
}

/// A use of an MCP server, through a native tool or the `mcp` proxy.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct McpCall {
    /// What is asked of the server.
    pub operation: McpOperation,
    /// The server, if the call names one.
    pub server: Option<String>,
    /// The server's tool, without the server's name.
    pub tool: Option<String>,
    /// The name of the agent's own tool for it, such as `mcp__docs__search`, which a top-level key
    /// may name.
    pub native_name: Option<String>,
}

impl McpCall {
    /// A use of the `mcp` proxy.
    pub fn new(operation: McpOperation, server: Option<&str>, tool: Option<&str>) -> Self {
        Self {
            operation,
            server: server.map(str::to_owned),
            tool: tool.map(str::to_owned),
            native_name: None,
        }
    }

    /// The call that a tool named `mcp__server__tool` makes, or `None` for any other name.
    pub fn native(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("mcp__")?;
        let (server, tool) =
            rest.split_once("__").map_or((rest, None), |(server, tool)| (server, Some(tool)));
        Some(Self {
            native_name: Some(name.to_owned()),
            ..Self::new(McpOperation::Call, Some(server), tool)
        })
    }
}

/// What an [`McpCall`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum McpOperation {
    /// Runs a tool.
    Call,
    /// Connects to a server.
    Connect,
    /// Describes a tool.
    Describe,
    /// Searches the tools.
    Search,
    /// Lists a server's tools.
    List,
    /// Reports on the servers.
    Status,
}

impl McpOperation {
    /// The name that an `mcp` rule matches.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Call => "mcp_call",
            Self::Connect => "mcp_connect",
            Self::Describe => "mcp_describe",
            Self::Search => "mcp_search",
            Self::List => "mcp_list",
            Self::Status => "mcp_status",
        }
    }
}

/// A skill and where its files are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkillFolder {
    /// The skill's name.
    pub name: String,
    /// The absolute path of its folder, or of its file if it has no folder of its own.
    pub path: String,
}

impl SkillFolder {
    /// The skill `name`, whose files are at `path`.
    pub fn new(name: impl Into<String>, path: impl Into<String>) -> Self {
        Self { name: name.into(), path: path.into() }
    }
}
