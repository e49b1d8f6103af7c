//! Each agent's side of the hook contract: its events, and the answers that it understands.

use askgate_core::{Action, shorten};
use serde_json::json;
use serde_json::value::RawValue;

use crate::agents::claude;
use crate::agents::fields::{Fields, Malformed};
use crate::cli::existing_folder;
use crate::{CodingAgent, Environment};

/// A coding agent that calls askgate as a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum HookAgent {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// Gemini CLI
    Gemini,
}

impl From<HookAgent> for CodingAgent {
    fn from(agent: HookAgent) -> Self {
        match agent {
            HookAgent::Claude => Self::Claude,
            HookAgent::Codex => Self::Codex,
            HookAgent::Gemini => Self::Gemini,
        }
    }
}

/// Why the hook was called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    BeforeTool,
    /// The agent is about to prompt for reasons of its own.
    PermissionRequest,
    /// A person typed `/name`.
    TypedCommand,
    /// A settings file has changed in mid-session.
    ConfigChange,
    SessionEnd,
    Other,
}

/// What the hook says, with the reason.
pub(super) enum Answer {
    /// The agent goes on as if there were no hook.
    None,
    Tool(Action, String),
    /// The same, with the input that the tool must be given.
    Pinned(Action, String, Box<RawValue>),
    RefusePermission(String),
    /// Refuses a typed command or a change of settings.
    Block(String),
}

impl Answer {
    /// The no that the agent understands at `event`.
    pub(super) fn refusing(event: Event, why: &str) -> Self {
        let reason = format!("askgate denies this call: {why}");
        match event {
            Event::BeforeTool => Self::Tool(Action::Deny, reason),
            Event::PermissionRequest => Self::RefusePermission(reason),
            Event::TypedCommand | Event::ConfigChange => Self::Block(reason),
            Event::SessionEnd | Event::Other => Self::None,
        }
    }
}

impl HookAgent {
    /// Its word on askgate's command line, and its program's name.
    pub(crate) fn as_str(self) -> &'static str {
        CodingAgent::from(self).as_str()
    }

    /// The name of the event before each tool call.
    pub(crate) fn tool_event(self) -> &'static str {
        if self == Self::Gemini { "BeforeTool" } else { "PreToolUse" }
    }

    /// How long it waits for a hook that names no timeout.
    pub(crate) fn default_timeout_seconds(self) -> u32 {
        if self == Self::Gemini { 60 } else { 600 }
    }

    pub(super) fn event(self, payload: &Fields<'_>) -> Result<Event, Malformed> {
        let name = payload.required("hook_event_name")?;
        // Another agent's name for the moment before a call must not pass for a harmless event.
        let is_before_a_call = || {
            let name = name.to_ascii_lowercase();
            ["pretooluse", "beforetool"].contains(&&*name)
                || (name.starts_with("pre") || name.starts_with("before"))
                    && ["tool_name", "command", "file_path"]
                        .iter()
                        .any(|key| payload.raw(key).is_some())
        };
        Ok(match &*name {
            name if name == self.tool_event() => Event::BeforeTool,
            "preToolUse" if self == Self::Claude => Event::BeforeTool,
            "PermissionRequest" => Event::PermissionRequest,
            "UserPromptExpansion" => Event::TypedCommand,
            "ConfigChange" if self == Self::Claude => Event::ConfigChange,
            "SessionEnd" | "sessionEnd" => Event::SessionEnd,
            name if is_before_a_call() => {
                let name = shorten(name, 80);
                return Err(Malformed(format!("{name} is not an event of {}", self.as_str())));
            }
            _ => Event::Other,
        })
    }

    /// Where the agent was started. The payload's `cwd` will not do, since the model can choose it.
    pub(super) fn project(self, environment: &Environment) -> String {
        let named = match self {
            Self::Claude => environment.folder("CLAUDE_PROJECT_DIR"),
            Self::Codex => None,
            Self::Gemini => environment.folder("GEMINI_PROJECT_DIR"),
        };
        match named.filter(|folder| folder != environment.cwd()) {
            Some(folder) => existing_folder(environment, &folder).unwrap_or(folder),
            None => environment.cwd().to_owned(),
        }
    }

    /// Whether an answer of "ask" reaches a person. Codex would run the call, and a headless Gemini
    /// would hang.
    pub(super) fn prompts_natively(
        self,
        environment: &Environment,
        payload: &Fields<'_>,
        is_opted_in: bool,
    ) -> bool {
        match self {
            Self::Claude => claude::consent::has_prompt(environment, payload),
            Self::Codex => false,
            Self::Gemini => is_opted_in,
        }
    }

    /// The whole of standard output. It has no key of askgate's own, which would make Codex ignore
    /// a deny.
    pub(super) fn render(self, answer: &Answer) -> String {
        let json = match (self, answer) {
            // Codex counts an allow as a failure of the hook.
            (_, Answer::None) | (Self::Codex, Answer::Tool(Action::Allow, _)) => {
                return String::new();
            }
            (_, Answer::Pinned(action, why, input)) => {
                let plain = self.render(&Answer::Tool(*action, why.clone()));
                let others = plain.trim_end().strip_suffix('}').unwrap_or_default();
                return format!("{others},\"hookSpecificOutput\":{{\"tool_input\":{input}}}}}\n");
            }
            (Self::Gemini, Answer::Tool(Action::Ask, why)) => {
                json!({"decision": "ask", "reason": why, "systemMessage": why})
            }
            (Self::Gemini, Answer::Tool(action, why)) => json!({"decision": action, "reason": why}),
            (_, Answer::Tool(action, why)) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": action, "permissionDecisionReason": why,
            }}),
            (_, Answer::RefusePermission(why)) => json!({"hookSpecificOutput": {
                "hookEventName": "PermissionRequest", "decision": {"behavior": "deny", "message": why},
            }}),
            (_, Answer::Block(why)) => json!({"decision": "block", "reason": why}),
        };
        format!("{json}\n")
    }
}
