//! What a call would do.

use askgate_core::{self as core, CommandAccess, PathAccess, TreeAccess};
use serde::{Deserialize, Serialize};

use super::grant::Coverage;
use super::{Encoded, unnamed};

#[derive(Serialize, Deserialize)]
pub(super) struct Access {
    kind: AccessKind,
    span: Option<Span>,
}

#[derive(Serialize, Deserialize)]
struct Span {
    start: usize,
    end: usize,
}

/// A command, a path and a tree are opaque outside core, which gives each a fixed form of its own.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum AccessKind {
    Tool { name: String, value: Option<String> },
    Incidental { name: String },
    Command(CommandAccess),
    Unknown { text: String, why: String },
    Path(PathAccess),
    Tree(Box<TreeAccess>),
    SearchFilter { folder: String, glob: String },
    Mcp(McpCall),
    Skill { name: String },
    Opening(Opening),
    Secret { source: String },
    Invalid { why: String },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Opening {
    target: Target,
    commands: Vec<Coverage>,
    is_retry: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub(super) enum Target {
    Path(PathAccess),
    Socket(PathAccess),
    Host(String),
    Variable(String),
    Everything,
}

#[derive(Serialize, Deserialize)]
pub(super) struct McpCall {
    operation: McpOperation,
    server: Option<String>,
    tool: Option<String>,
    native_name: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum McpOperation {
    Call,
    Connect,
    Describe,
    Search,
    List,
    Status,
}

impl Access {
    pub(super) fn of(access: &core::Access) -> Encoded<Self> {
        let span = access.span.map(|span| Span { start: span.start, end: span.end });
        Ok(Self { kind: AccessKind::of(access.kind.clone())?, span })
    }
}

impl From<Access> for core::Access {
    fn from(Access { kind, span }: Access) -> Self {
        let mut access = Self::from(core::AccessKind::from(kind));
        access.span = span.map(|span| core::Span::new(span.start, span.end));
        access
    }
}

impl AccessKind {
    fn of(kind: core::AccessKind) -> Encoded<Self> {
        Ok(match kind {
            core::AccessKind::Tool { name, value } => Self::Tool { name, value },
            core::AccessKind::Incidental { name } => Self::Incidental { name },
            core::AccessKind::Command(command) => Self::Command(command),
            core::AccessKind::Unknown { text, why } => Self::Unknown { text, why },
            core::AccessKind::Path(path) => Self::Path(path),
            core::AccessKind::Tree(tree) => Self::Tree(tree),
            core::AccessKind::SearchFilter { folder, glob } => Self::SearchFilter { folder, glob },
            core::AccessKind::Mcp(call) => Self::Mcp(McpCall::of(call)?),
            core::AccessKind::Skill { name } => Self::Skill { name },
            core::AccessKind::Opening(opening) => Self::Opening(Opening::of(*opening)?),
            core::AccessKind::Secret { source } => Self::Secret { source },
            core::AccessKind::Invalid { why } => Self::Invalid { why },
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<AccessKind> for core::AccessKind {
    fn from(kind: AccessKind) -> Self {
        match kind {
            AccessKind::Tool { name, value } => Self::Tool { name, value },
            AccessKind::Incidental { name } => Self::Incidental { name },
            AccessKind::Command(command) => Self::Command(command),
            AccessKind::Unknown { text, why } => Self::Unknown { text, why },
            AccessKind::Path(path) => Self::Path(path),
            AccessKind::Tree(tree) => Self::Tree(tree),
            AccessKind::SearchFilter { folder, glob } => Self::SearchFilter { folder, glob },
            AccessKind::Mcp(call) => Self::Mcp(call.into()),
            AccessKind::Skill { name } => Self::Skill { name },
            AccessKind::Opening(opening) => core::Opening::from(opening).into(),
            AccessKind::Secret { source } => Self::Secret { source },
            AccessKind::Invalid { why } => Self::Invalid { why },
        }
    }
}

impl Opening {
    fn of(core::Opening { target, commands, is_retry, .. }: core::Opening) -> Encoded<Self> {
        let target = match target {
            core::Target::Path(path) => Target::Path(path),
            core::Target::Socket(path) => Target::Socket(path),
            core::Target::Host(host) => Target::Host(host),
            core::Target::Variable(name) => Target::Variable(name),
            core::Target::Everything => Target::Everything,
            other => return Err(unnamed(&other)),
        };
        let commands = commands.into_iter().map(Coverage::of).collect::<Encoded<_>>()?;
        Ok(Self { target, commands, is_retry })
    }
}

impl From<Opening> for core::Opening {
    fn from(Opening { target, commands, is_retry }: Opening) -> Self {
        let mut opening = Self::new(match target {
            Target::Path(path) => core::Target::Path(path),
            Target::Socket(path) => core::Target::Socket(path),
            Target::Host(host) => core::Target::Host(host),
            Target::Variable(name) => core::Target::Variable(name),
            Target::Everything => core::Target::Everything,
        });
        opening.commands = commands.into_iter().map(Into::into).collect();
        opening.is_retry = is_retry;
        opening
    }
}

impl McpCall {
    fn of(call: core::McpCall) -> Encoded<Self> {
        let core::McpCall { operation, server, tool, native_name, .. } = call;
        Ok(Self { operation: McpOperation::of(operation)?, server, tool, native_name })
    }
}

impl From<McpCall> for core::McpCall {
    fn from(McpCall { operation, server, tool, native_name }: McpCall) -> Self {
        let mut call = Self::new(operation.into(), server.as_deref(), tool.as_deref());
        call.native_name = native_name;
        call
    }
}

impl McpOperation {
    fn of(operation: core::McpOperation) -> Encoded<Self> {
        Ok(match operation {
            core::McpOperation::Call => Self::Call,
            core::McpOperation::Connect => Self::Connect,
            core::McpOperation::Describe => Self::Describe,
            core::McpOperation::Search => Self::Search,
            core::McpOperation::List => Self::List,
            core::McpOperation::Status => Self::Status,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<McpOperation> for core::McpOperation {
    fn from(operation: McpOperation) -> Self {
        match operation {
            McpOperation::Call => Self::Call,
            McpOperation::Connect => Self::Connect,
            McpOperation::Describe => Self::Describe,
            McpOperation::Search => Self::Search,
            McpOperation::List => Self::List,
            McpOperation::Status => Self::Status,
        }
    }
}
