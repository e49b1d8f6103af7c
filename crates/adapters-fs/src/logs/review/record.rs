//! One line of a review log, as askgate or pi-permission-system writes it. The fields that the two
//! share have the same names.

use std::ops::{Deref, DerefMut};
use std::time::SystemTime;

use askgate_core::{
    Action, AnsweredBy, Ending, Omission, Operation, PastCall, Resolution, SkillFolder, ToolCall,
};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::original;

const ALLOWED: &str = "permission_request.allowed";
const FREE_READ: &str = "permission_request.infrastructure_auto_allowed";
const GRANTED: &str = "permission_request.session_approved";
const YOLO: &str = "permission_request.auto_approved";
const APPROVED: &str = "permission_request.approved";
const DELEGATED: &str = "permission_request.left_to_agent";
const DEFERRED: &str = "permission_request.deferred";
const DENIED: &str = "permission_request.denied";
const BLOCKED: &str = "permission_request.blocked";

/// Declares the record, so that each of its own fields takes one line.
macro_rules! record {
    ($($(#[$doc:meta])* $visibility:vis $name:ident: $type:ty,)*) => {
        /// One record of the review log. The page on asking describes its fields.
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub struct ReviewRecord {
            // The log puts these first six before the fields of any event.
            /// When it was written.
            #[serde(skip_serializing, deserialize_with = "time")]
            pub timestamp: SystemTime,
            /// What happened.
            #[serde(skip_serializing)]
            pub event: String,
            /// The format's version. pi-permission-system writes none.
            #[serde(skip_serializing)]
            pub version: Option<u64>,
            /// The session.
            #[serde(skip_serializing)]
            pub session_id: Option<String>,
            /// The folder that the agent was started in.
            #[serde(skip_serializing)]
            pub project: Option<String>,
            /// The program whose call it is, such as `claude`.
            #[serde(skip_serializing)]
            pub coding_agent: Option<String>,
            /// Only in the record of a session's start.
            #[serde(skip_serializing)]
            pub(super) project_config_path: Option<String>,
            $(
                $(#[$doc])*
                #[serde(default, skip_serializing_if = "RecordField::is_absent")]
                $visibility $name: RecordField<$type>,
            )*
        }

        impl ReviewRecord {
            pub(super) fn empty() -> Self {
                Self {
                    timestamp: SystemTime::UNIX_EPOCH,
                    event: String::new(),
                    version: None,
                    session_id: None,
                    project: None,
                    coding_agent: None,
                    project_config_path: None,
                    $($name: RecordField::default(),)*
                }
            }
        }
    };
}

record! {
    /// The id of its prompt.
    pub request_id: String,
    /// The named agent that made the call.
    pub agent_name: String,
    /// The agent's own id for the call.
    pub tool_call_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// The command line.
    pub command: String,
    /// The piece of `command` that asks or is denied.
    pub part: String,
    /// The file that decided.
    pub path: String,
    /// The skill's name.
    pub skill_name: String,
    /// The MCP tool, or the value of another tool.
    pub target: String,
    /// What a prompt says of the input.
    pub tool_input_preview: String,
    /// Why the verdict is what it is.
    pub message: String,
    /// The surface that decided.
    pub surface: String,
    /// What settled the call.
    pub resolution: String,
    /// What the approver said, or why nobody answered.
    pub denial_reason: String,
    /// Who answered the prompt.
    pub answered_by: String,
    /// What kind of request it was.
    pub source: String,
    /// Whether the line runs confined.
    pub confined: bool,
    /// The verdict before anyone was asked.
    pub(super) verdict: Action,
    pub(super) call: Box<RawValue>,
    pub(super) masked: bool,
    pub(super) cut: bool,
    // These are never read back, so a value of any type is taken.
    pub(super) origin: Value,
    pub(super) matched_pattern: Value,
    pub(super) session_approval_pattern: Value,
    pub(super) action: Value,
    pub(super) scope: Value,
    pub(super) patterns: Value,
    pub(super) error: Value,
    pub(super) requester_agent_name: Value,
    pub(super) requester_session_id: Value,
    pub(super) target_session_id: Value,
    pub(super) responder_session_id: Value,
    pub(super) request_path: Value,
    pub(super) response_path: Value,
    pub(super) approved: Value,
    pub(super) state: Value,
}

/// A field of a record, to be used as an `Option`. A kind of event always has the same fields, so
/// one with no value is written as `null`, and one of another kind not at all.
#[derive(Debug)]
pub struct RecordField<T> {
    value: Option<T>,
    is_written: bool,
}

/// What it takes, with the tool's and the agent's name, to judge a call again.
#[derive(Serialize, Deserialize)]
pub(super) struct LoggedCall {
    pub operations: Vec<Operation>,
    pub cwd: Option<String>,
    #[serde(default)]
    pub skills: Vec<SkillFolder>,
    /// Whether the agent would have confined it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub confinable: bool,
}

/// The event of the record of a call that `resolution` settled.
pub(super) fn event_of(resolution: &Resolution) -> &'static str {
    match resolution {
        Resolution::PolicyAllow => ALLOWED,
        Resolution::FreeRead => FREE_READ,
        Resolution::Granted => GRANTED,
        Resolution::Yolo => YOLO,
        Resolution::LeftToAgent => DELEGATED,
        Resolution::Deferred => DEFERRED,
        Resolution::PolicyDeny => BLOCKED,
        _ if resolution.action() == Action::Allow => APPROVED,
        _ => DENIED,
    }
}

impl ReviewRecord {
    /// How the call ended, if this is the record of its verdict.
    pub fn ending(&self) -> Option<Ending> {
        Some(match (self.event.as_str(), self.resolution.as_deref()) {
            (ALLOWED | FREE_READ, _) => Ending::Allowed,
            (GRANTED, _) => Ending::Granted,
            (YOLO, _) => Ending::Yolo,
            (APPROVED, _) => Ending::Approved,
            (DELEGATED, _) => Ending::Delegated,
            (DEFERRED, _) => Ending::Deferred,
            (DENIED, Some("confirmation_unavailable" | "withdrawn")) => Ending::Unanswered,
            (DENIED, _) => Ending::Refused,
            (BLOCKED, _) => Ending::Blocked,
            _ => return None,
        })
    }

    /// The verdict before anyone was asked, with grants and yolo mode applied.
    pub fn verdict(&self) -> Option<Action> {
        self.verdict.or_else(|| self.ending().map(Ending::verdict))
    }

    /// Whether it is the verdict on a call that the policy judged, and not another program's own
    /// question.
    pub fn is_of_a_call(&self) -> bool {
        self.ending().is_some() && self.source.as_deref() != Some("rpc_prompt")
    }

    /// Whether a link answered its ask, and no person.
    pub fn was_answered_by_link(&self) -> bool {
        self.answered_by
            .as_ref()
            .is_some_and(|it| it.starts_with(&AnsweredBy::Link(String::new()).to_string()))
    }

    /// Whether it is a second record of its call, which says that a person approved it in the
    /// agent's own prompt.
    pub fn approves_earlier_call(&self) -> bool {
        self.event == APPROVED && *self.answered_by == Some(AnsweredBy::Agent.to_string())
    }

    /// The tool's name. pi-permission-system gives none for a skill.
    pub fn tool(&self) -> &str {
        let unnamed = if self.skill_name.is_some() { "skill" } else { "" };
        self.tool_name.as_deref().unwrap_or(unnamed)
    }

    /// What the tool was called on. It is the agent's text: escape it before showing it.
    pub fn subject(&self) -> &str {
        let fields =
            [&self.command, &self.target, &self.path, &self.skill_name, &self.tool_input_preview];
        let subject = fields.into_iter().find_map(|it| it.as_deref()).unwrap_or_default();
        // A target such as `webfetch URL` starts with its tool.
        let is_target = self.command.is_none() && self.target.is_some();
        let value = subject.strip_prefix(self.tool()).and_then(|rest| rest.strip_prefix(' '));
        if is_target { value.unwrap_or(subject) } else { subject }
    }

    /// The call and its ending, if this is the record of a verdict.
    ///
    /// pi-permission-system logs a tool's input and not what it does. For such a record,
    /// `read_input` is given the tool's name and that input, in JSON.
    pub fn past_call(&self, read_input: impl Fn(&str, &RawValue) -> ToolCall) -> Option<PastCall> {
        let call = match &*self.call {
            Some(json) => self.logged_call(json),
            None => original::call(self, read_input),
        };
        let is_shortened = self.call.is_none() && self.subject().ends_with('…');
        let omission = match (self.cut.unwrap_or(is_shortened), *self.masked, &call) {
            (true, _, Some(_)) => Some(Omission::Cut),
            (_, Some(true), Some(_)) => Some(Omission::Masked),
            (.., Some(_)) => None,
            (.., None) => Some(Omission::Incomplete),
        };
        let mut call = call.unwrap_or_else(|| ToolCall::new(self.tool(), []));
        call.agent.clone_from(&self.agent_name);
        let mut past = PastCall::new(call, self.ending()?);
        past.verdict = self.verdict()?;
        past.was_free_read = self.event == FREE_READ;
        past.was_asked_by_agent = self.approves_earlier_call();
        past.omission = omission;
        if omission.is_some() && self.tool() == "mcp" {
            past.excerpts.push(self.subject().to_owned());
        } else if omission.is_some() {
            past.excerpts.extend(self.command.iter().chain(&*self.part).cloned());
        }
        Some(past)
    }

    fn logged_call(&self, json: &RawValue) -> Option<ToolCall> {
        let LoggedCall { operations, cwd, skills, confinable } =
            serde_json::from_str(json.get()).ok()?;
        let mut call = ToolCall::new(self.tool(), operations);
        (call.cwd, call.skills, call.can_be_confined) = (cwd, skills, confinable);
        Some(call)
    }
}

fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SystemTime, D::Error> {
    humantime::parse_rfc3339(&String::deserialize(deserializer)?).map_err(D::Error::custom)
}

impl<T> RecordField<T> {
    fn is_absent(&self) -> bool {
        !self.is_written
    }
}

impl<T> Default for RecordField<T> {
    fn default() -> Self {
        Self { value: None, is_written: false }
    }
}

impl<T> From<Option<T>> for RecordField<T> {
    fn from(value: Option<T>) -> Self {
        Self { value, is_written: true }
    }
}

impl<T> Deref for RecordField<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.value
    }
}

impl<T> DerefMut for RecordField<T> {
    fn deref_mut(&mut self) -> &mut Option<T> {
        self.is_written = true;
        &mut self.value
    }
}

impl<T: Serialize> Serialize for RecordField<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for RecordField<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Option::deserialize(deserializer).map(Self::from)
    }
}
