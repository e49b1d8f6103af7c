use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Kinds;

/// Everything in a policy file but its rules. It serializes with the file's own keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(default))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Settings {
    /// The preset that the policy adds to. "none" is no preset, and no secrets guard either.
    pub extends: Option<String>,
    /// Approve every ask that does not need a person.
    pub yolo_mode: bool,
    /// Which lines run confined. It is "auto" under the standard preset.
    pub sandbox: SandboxMode,
    /// Save what a call overwrites or deletes, for `askgate undo`. It is on under the standard preset.
    pub undo: bool,
    /// For how many days undo keeps what it has saved.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub undo_keep_days: u64,
    /// How many MiB undo keeps. The oldest calls are dropped first.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub undo_max_megabytes: u64,
    /// Write the review log.
    pub permission_review_log: bool,
    /// Write the debug log.
    pub debug_log: bool,
    /// A dialog key must be pressed twice.
    pub double_press_to_confirm: bool,
    /// The keys that answer a dialog.
    pub permission_dialog_keys: DialogKeys,
    /// How a terminal is told that a prompt waits.
    pub prompt_notifications: Vec<Notification>,
    /// When an unanswered prompt is denied.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub prompt_timeout_ms: Option<u64>,
    /// When an unanswered forwarded ask is denied.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub forwarding_timeout_ms: u64,
    /// The height of a prompt.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub prompt_max_rows: usize,
    /// The length of one field of a prompt.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub prompt_field_max_width: usize,
    /// The length of one field of a review log record.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub review_log_field_max_width: usize,
    /// The length of the preview of a tool's input.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub tool_input_preview_max_length: usize,
    /// The length of a summary of text in a tool's input.
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub tool_text_summary_max_length: usize,
    /// More folders or patterns that read-only tools may read freely.
    pub pi_infrastructure_read_paths: Vec<String>,
    /// Tools that are judged as `bash`.
    pub shell_tools: BTreeMap<String, ShellTool>,
    /// What programs do with their operands.
    pub command_effects: BTreeMap<String, CommandEffects>,
    /// The links that are consulted on an ask, in order, before the person.
    pub authorizer_chain: Vec<String>,
    /// The links that are programs, by name. Only the user's and the managed files may have them.
    pub authorizers: BTreeMap<String, Authorizer>,
    /// For each link, what else it may allow: "path", "external_directory", or a kind from "release" down.
    pub authorizer_trust: BTreeMap<String, Vec<String>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            extends: None,
            yolo_mode: false,
            sandbox: SandboxMode::Off,
            undo: false,
            undo_keep_days: 7,
            undo_max_megabytes: 1024,
            permission_review_log: true,
            debug_log: false,
            double_press_to_confirm: true,
            permission_dialog_keys: DialogKeys::default(),
            prompt_notifications: Vec::new(),
            prompt_timeout_ms: None,
            forwarding_timeout_ms: 600_000,
            prompt_max_rows: 24,
            prompt_field_max_width: 400,
            review_log_field_max_width: 1000,
            tool_input_preview_max_length: 200,
            tool_text_summary_max_length: 80,
            pi_infrastructure_read_paths: Vec::new(),
            shell_tools: BTreeMap::new(),
            command_effects: BTreeMap::new(),
            authorizer_chain: Vec::new(),
            authorizers: BTreeMap::new(),
            authorizer_trust: BTreeMap::new(),
        }
    }
}

/// A link that is a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Authorizer {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// When it is stopped, and taken to defer.
    #[serde(default = "Authorizer::default_timeout_ms")]
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub timeout_ms: u64,
    /// The folder of its policy file, which it runs in.
    #[serde(skip)]
    pub folder: String,
}

impl Authorizer {
    fn default_timeout_ms() -> u64 {
        30_000
    }

    /// The absolute path that one of its words stands for, if that is a file's name.
    pub fn path_of(&self, word: &str, home: &str) -> String {
        match word.strip_prefix("~/") {
            Some(rest) => crate::normalize_path(home, rest),
            None => crate::normalize_path(&self.folder, word),
        }
    }
}

/// Which lines run confined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SandboxMode {
    /// None.
    Off,
    /// Those that only read, edit and run local code, which then need no prompt.
    Auto,
    /// All that no person has let out. A line that cannot be confined is denied.
    Always,
}

/// The keys that answer a dialog.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DialogKeys {
    /// Approve once.
    pub approve: char,
    /// Approve for this session.
    pub approve_session: char,
    /// Approve reading and writing for this session.
    pub approve_session_both: char,
    /// Approve always, in this project or everywhere.
    pub approve_always: char,
    /// Refuse.
    pub deny: char,
    /// Refuse, and say why.
    pub deny_with_reason: char,
}

impl Default for DialogKeys {
    fn default() -> Self {
        Self {
            approve: 'y',
            approve_session: 's',
            approve_session_both: 'b',
            approve_always: 'a',
            deny: 'n',
            deny_with_reason: 'r',
        }
    }
}

/// A way to tell a terminal that a prompt waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Notification {
    /// The bell character.
    Bell,
    /// The OSC 9 desktop notification.
    Osc9,
    /// The OSC 777 desktop notification.
    Osc777,
}

/// Where a tool that runs shell commands keeps them in its input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShellTool {
    /// The input key of the command.
    pub command_argument: String,
    /// The input key of the working folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workdir_argument: Option<String>,
}

impl ShellTool {
    /// A tool whose command is under the key `command_argument`.
    pub fn new(command_argument: impl Into<String>) -> Self {
        Self { command_argument: command_argument.into(), workdir_argument: None }
    }
}

/// What a user says that a program does with its operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(default, deny_unknown_fields)
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CommandEffects {
    /// What it does with them, where no subcommand says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(with = "written::Effects"))]
    pub effects: Option<Effects>,
    /// Its kind, or several, for the `command_kind` surface.
    #[serde(skip_serializing_if = "has_no_kind")]
    #[cfg_attr(feature = "schema", schemars(with = "written::Kinds"))]
    pub kind: Kinds,
    /// Options that cancel this entry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unless_option: Vec<String>,
    /// Entries for the next word.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, written::Subcommand>"))]
    pub subcommands: BTreeMap<String, CommandEffects>,
}

fn has_no_kind(kinds: &Kinds) -> bool {
    kinds.is_empty()
}

/// Whether operands are read and written. If neither, they are not files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// They are read.
    pub read: bool,
    /// They are written.
    pub write: bool,
}

impl Serialize for Effects {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            self.read.then_some("read").into_iter().chain(self.write.then_some("write")),
        )
    }
}

/// The shorter forms that a file may use, for its schema.
#[cfg(feature = "schema")]
#[expect(dead_code, reason = "these only describe the file")]
mod written {
    use schemars::JsonSchema;

    /// What is done with the operands. An empty list says that they are not files.
    #[derive(JsonSchema)]
    #[schemars(untagged)]
    pub(super) enum Effects {
        One(Effect),
        Several(Vec<Effect>),
    }

    #[derive(JsonSchema)]
    #[schemars(rename_all = "lowercase")]
    pub(super) enum Effect {
        Read,
        Write,
    }

    /// A kind of command, or several.
    #[derive(JsonSchema)]
    #[schemars(untagged)]
    pub(super) enum Kinds {
        One(crate::CommandKind),
        Several(Vec<crate::CommandKind>),
    }

    /// An entry, or just its effects.
    #[derive(JsonSchema)]
    #[schemars(untagged)]
    pub(super) enum Subcommand {
        Effects(Effects),
        Entry(super::CommandEffects),
    }
}
