//! Why a hook is called, and what it can say.

use askgate_core::{AccessKind, Action, Decision, Outcome, Resolution, ToolCall, Workspace};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::command::HookOptions;
use super::native_prompt;
use crate::agents::agent::Agent;
use crate::agents::tools::fields::Fields;
use crate::compose::environment::Environment;

/// Long enough for a person to answer an ask.
pub(crate) const TIMEOUT_SECONDS: u32 = 600;

/// Why the hook was called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    BeforeTool,
    /// The agent is about to prompt for reasons of its own.
    PermissionRequest,
    /// The same, where the hook is only told and has no say.
    Prompting,
    AfterTool,
    /// A person typed `/name`.
    TypedCommand,
    /// A settings file has changed in mid-session.
    ConfigChange,
    SessionEnd,
    Other,
}

/// Where and how the hook runs.
#[derive(Clone, Copy)]
pub(crate) struct HookSite<'a> {
    pub environment: &'a Environment,
    pub project: &'a str,
    pub options: HookOptions,
}

/// A tool call that has its outcome.
#[derive(Clone, Copy)]
pub(crate) struct JudgedCall<'a> {
    pub payload: &'a Fields<'a>,
    pub hook: HookSite<'a>,
    pub workspace: &'a Workspace,
    pub call: &'a ToolCall,
    pub outcome: &'a Outcome,
    /// Whether the agent would put a call that askgate is silent on to a person.
    pub has_prompt: bool,
    /// What the agent must run in the place of its command, for that to be confined.
    pub confined_command: Option<&'a str>,
}

/// What the hook says, with the reason.
pub(crate) enum Answer {
    /// The agent goes on as if there were no hook.
    None,
    Tool {
        action: Action,
        reason: String,
        /// What the tool must be given in the place of the model's input.
        input: Option<Box<RawValue>>,
    },
    /// Gives the tool another input, and leaves the verdict to the agent.
    Input(Box<RawValue>),
    RefusePermission(String),
    /// Answers the agent's own prompt with a yes, and may give the tool another input.
    GrantPermission(Option<Box<RawValue>>),
    /// Refuses a typed command, a change of settings or a tool's output.
    Block(String),
    /// The JSON that takes the place of a tool's output.
    Output(String),
    /// Ends the agent's turn.
    Stop(String),
}

/// One handler for one event, as it stands in an agent's settings.
pub(crate) struct Registration {
    pub event: &'static str,
    /// The matcher of its group, where the agent needs one.
    pub matcher: Option<&'static str>,
    /// Its keys, in order.
    pub handler: Vec<(&'static str, Value)>,
}

impl JudgedCall<'_> {
    /// Whether the agent's own mode, rules and sandbox are to decide.
    pub(crate) fn is_left_to_agent(self) -> bool {
        let Outcome { decision, resolution, .. } = self.outcome;
        *resolution == Resolution::Deferred
            || decision.action() == Action::Allow && decision.defers()
    }

    /// What the model is told, or for an ask what the agent's prompt shows.
    pub(crate) fn reason(self) -> String {
        match self.outcome.resolution {
            Resolution::LeftToAgent => {
                native_prompt::text(&self.outcome.decision, &self.workspace.home)
            }
            _ => self.outcome.reason(),
        }
    }
}

/// Whether the call touches nothing but the session. An allow could answer a question for the user.
pub(crate) fn is_bookkeeping(decision: &Decision) -> bool {
    decision.rulings.iter().all(|it| matches!(it.access.kind, AccessKind::Incidental { .. }))
}

/// The command, path or name of the call in `payload`, or else all its input. An agent adds other
/// fields from one event to the next.
pub(crate) fn subject_of_call(agent: &dyn Agent, payload: &Fields<'_>) -> Option<String> {
    let (tool, input) = (payload.filled("tool_name").ok()??, payload.raw("tool_input")?);
    let main = agent
        .main_field(&tool)
        .and_then(|key| Fields::of_input(Some(input)).ok()?.filled(key).ok()?.map(Into::into));
    Some(main.unwrap_or_else(|| format!("{tool} {input}")))
}

impl Answer {
    /// The outcome of a tool call, as it is.
    pub(crate) fn of(judged: JudgedCall<'_>) -> Self {
        if judged.is_left_to_agent() {
            return Self::None;
        }
        Self::Tool { action: judged.outcome.action(), reason: judged.reason(), input: None }
    }

    /// The no that an agent understands at `event`.
    pub(crate) fn refusing(event: Event, why: &str) -> Self {
        let reason = format!("askgate denies this call: {why}");
        match event {
            Event::BeforeTool => Self::Tool { action: Action::Deny, reason, input: None },
            Event::PermissionRequest => Self::RefusePermission(reason),
            Event::TypedCommand | Event::ConfigChange => Self::Block(reason),
            Event::Prompting | Event::AfterTool | Event::SessionEnd | Event::Other => Self::None,
        }
    }

    /// It as a line in the `hookSpecificOutput` format, which several agents read. The line has no
    /// key of askgate's own, since one of them would then ignore a deny.
    pub(crate) fn as_hook_specific_output(&self) -> String {
        let json = match self {
            Self::None => return String::new(),
            Self::Tool { action, reason, input: Some(input) } => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": action,
                "permissionDecisionReason": reason,
                "updatedInput": input,
            }}),
            Self::Tool { action, reason, input: None } => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": action,
                "permissionDecisionReason": reason,
            }}),
            Self::Input(input) => json!({"hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "updatedInput": input,
            }}),
            Self::RefusePermission(reason) => json!({"hookSpecificOutput": {
                "hookEventName": "PermissionRequest",
                "decision": {"behavior": "deny", "message": reason},
            }}),
            Self::GrantPermission(input) => json!({"hookSpecificOutput": {
                "hookEventName": "PermissionRequest",
                "decision": {"behavior": "allow", "updatedInput": input},
            }}),
            Self::Block(reason) => json!({"decision": "block", "reason": reason}),
            Self::Stop(reason) => json!({"continue": false, "stopReason": reason}),
            // It stays text, since it may be too large to build a value of.
            Self::Output(output) => {
                let fields =
                    format!(r#""hookEventName":"PostToolUse","updatedToolOutput":{output}"#);
                return format!("{{\"hookSpecificOutput\":{{{fields}}}}}\n");
            }
        };
        format!("{json}\n")
    }
}

impl Registration {
    /// Runs `command` at `event`, and lets the agent go on whatever becomes of it.
    pub(crate) fn running(event: &'static str, command: &str) -> Self {
        let handler = vec![("type", "command".into()), ("command", command.into())];
        Self { event, matcher: None, handler }
    }

    /// Runs `command` at `event`, for an agent that has a switch to block when a hook fails.
    pub(crate) fn failing_closed(event: &'static str, command: &str) -> Self {
        let mut registration = Self::running(event, command);
        let switches = [("timeout", TIMEOUT_SECONDS.into()), ("onFailure", "block".into())];
        registration.handler.extend(switches);
        registration
    }
}
