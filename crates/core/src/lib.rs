//! Decides whether a coding agent's tool call is allowed, asked about or denied.
//!
//! This crate does no IO, reads no clock or environment, and names no async runtime. What it needs
//! from outside comes through ports such as [`ConfigReader`] and [`PathProbe`].
//!
//! ```
//! use askgate_core::{Action, Config, EmptyDisk, Gate, Layer, LayerKind, ToolCall, Workspace};
//!
//! let policy = Layer::new(LayerKind::User, "example")
//!     .with_rule("bash", "git *", Action::Allow)
//!     .with_rule("bash", "rm *", Action::Deny);
//! let gate = Gate::builder(Workspace::new("/home/me/project", "/home/me"), EmptyDisk)
//!     .config(Config::from_layers([Layer::secrets_guard(), policy]))
//!     .build();
//!
//! assert_eq!(gate.judge(&ToolCall::bash("git status")).action(), Action::Allow);
//! assert_eq!(gate.judge(&ToolCall::bash("for f in a b; do rm $f; done")).action(), Action::Deny);
//! ```

mod access;
mod action;
mod asking;
mod call;
mod config;
mod confinement;
mod decision;
mod gate;
mod glob;
mod grant;
mod guard;
mod host;
mod kind;
mod listing;
mod masking;
mod path;
mod place;
mod policy;
mod programs;
mod resolver;
pub mod secrecy;
mod shell;
mod span;
#[cfg(test)]
mod testing;
mod text;
mod tree;
mod undo;
mod value;
mod workspace;

pub use access::{Access, AccessKind, CommandAccess, Direction, Opening, PathAccess, Target};
pub use action::{Action, InvalidAction};
pub use asking::{
    Answer, AnsweredBy, ApprovalRequest, ApprovalRequester, ApproverChain, AutoApproval,
    CallDetails, Choice, DecisionLog, DecisionRecord, Ending, ForwardingStep, GateRunner,
    InvalidSelection, LinkFinder, LogEvent, NoLog, Nobody, Omission, Outcome, PastCall,
    PermissionPrompter, Reply, RequestSource, RequestText, Requester, Resolution, Route, Selection,
    Subject,
};
pub use call::{
    FileTool, MAX_CALL_BYTES, McpCall, McpOperation, Operation, Search, SkillFolder, ToolCall,
};
pub use config::{
    Authorizer, CommandEffects, Config, ConfigIssue, ConfigReader, DialogKeys, Effects, Location,
    Notification, SandboxMode, Settings, Severity, ShellTool,
};
pub use confinement::{
    Allowance, Attempt, ConfinedRun, File, FileKind, Limit, Manner, SCRATCH_MARK, Wall, Warden,
};
pub use decision::{Cause, Decision, Finding, Lift, Ruling};
pub use gate::{Gate, GateBuilder};
pub use grant::{
    AllowRule, AskedBy, Coverage, Grant, GrantError, GrantErrorKind, GrantScope, GrantStore,
    SessionRules, site_pattern, suggest_grants, suggest_rules,
};
pub use kind::{CommandKind, Kinds};
pub use masking::{FileSearch, OutputFilter, SecretSources};
pub use path::{
    EmptyDisk, Entry, FileStamp, PathProbe, Repository, TrackedFile, is_within, normalize_path,
    with_tilde,
};
pub use place::MOVABLE_CACHES;
pub use policy::{
    Layer, LayerKind, ListedRule, Origin, Overridden, Pattern, Policy, Rule, Surface,
};
pub use programs::{is_interpreter, is_shell, takes_code};
pub use resolver::{PermissionResolver, ResolverFactory, ScopedPermissionResolver, decide};
pub use span::Span;
pub use text::{escape_controls, shorten};
pub use tree::TreeAccess;
pub use undo::{Change, Extent, Need, Snapshot, SnapshotOwner, Undo, UndoStore};
pub use workspace::{Shell, Workspace, WorkspaceError};

/// Mocks of this crate's ports.
#[cfg(any(test, feature = "mock"))]
pub mod mock {
    pub use crate::asking::{MockApprovalRequester, MockDecisionLog};
    pub use crate::config::MockConfigReader;
    pub use crate::grant::MockGrantStore;
    pub use crate::path::MockPathProbe;
    pub use crate::resolver::MockScopedPermissionResolver;
}
