//! One line of a review log, as askgate or pi-permission-system wrote it.

use std::fmt;

use askgate_core::{Action, Operation, Settings, SkillFolder, ToolCall, Workspace};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::original;
use crate::agents::pi;

/// The fields that are read back. docs/asking.md describes them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    pub timestamp: Timestamp,
    pub event: String,
    /// pi-permission-system writes none.
    pub version: Option<u64>,
    pub session_id: Option<String>,
    pub project: Option<String>,
    pub coding_agent: Option<String>,
    pub agent_name: Option<String>,
    pub tool_call_id: Option<String>,
    pub tool_name: Option<String>,
    pub command: Option<String>,
    pub part: Option<String>,
    pub path: Option<String>,
    pub target: Option<String>,
    pub skill_name: Option<String>,
    pub tool_input_preview: Option<String>,
    pub message: Option<String>,
    pub surface: Option<String>,
    pub denial_reason: Option<String>,
    pub(super) project_config_path: Option<String>,
    pub(super) source: Option<String>,
    verdict: Option<Action>,
    resolution: Option<String>,
    masked: Option<bool>,
    cut: Option<bool>,
    call: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct LoggedCall {
    operations: Vec<Operation>,
    cwd: Option<String>,
    #[serde(default)]
    skills: Vec<SkillFolder>,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Ending {
    /// The policy allowed it
    Allowed,
    /// An earlier approval answered its ask
    Granted,
    /// yoloMode answered its ask
    Yolo,
    /// The approver said yes
    Approved,
    /// The agent asked by its own means, so the answer is not known
    Delegated,
    /// Nobody could be asked, nobody answered, or the call was cancelled
    Unanswered,
    /// The approver said no
    Refused,
    /// The policy denied it
    Blocked,
}

/// Why a record does not hold the call as it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Gap {
    Cut,
    Masked,
    Incomplete,
}

impl Record {
    /// How the call ended, if this is the record of its verdict.
    pub(crate) fn ending(&self) -> Option<Ending> {
        Some(match (self.event.strip_prefix("permission_request.")?, self.resolution.as_deref()) {
            ("allowed" | "infrastructure_auto_allowed", _) => Ending::Allowed,
            ("session_approved", _) => Ending::Granted,
            ("auto_approved", _) => Ending::Yolo,
            ("approved", _) => Ending::Approved,
            ("left_to_agent", _) => Ending::Delegated,
            ("denied", Some("confirmation_unavailable" | "withdrawn")) => Ending::Unanswered,
            ("denied", _) => Ending::Refused,
            ("blocked", _) => Ending::Blocked,
            _ => return None,
        })
    }

    /// The verdict before anyone was asked, with grants and yolo mode applied.
    pub(crate) fn verdict(&self) -> Option<Action> {
        self.verdict.or_else(|| self.ending().map(Ending::verdict))
    }

    /// Whether it is the verdict on a call that the policy judged, and not another program's own
    /// question.
    pub(super) fn is_of_a_call(&self) -> bool {
        self.ending().is_some() && self.source.as_deref() != Some("rpc_prompt")
    }

    pub(super) fn is_free_read(&self) -> bool {
        self.event == "permission_request.infrastructure_auto_allowed"
    }

    /// The tool's name. pi-permission-system gives none for a skill.
    pub(crate) fn tool(&self) -> &str {
        let unnamed = if self.skill_name.is_some() { "skill" } else { "" };
        self.tool_name.as_deref().unwrap_or(unnamed)
    }

    /// What the tool was called on. It is the agent's text: escape it before showing it.
    pub(crate) fn subject(&self) -> &str {
        let fields =
            [&self.command, &self.target, &self.path, &self.skill_name, &self.tool_input_preview];
        let subject = fields.into_iter().find_map(Option::as_deref).unwrap_or_default();
        // A target such as `webfetch URL` starts with its tool.
        let is_target = self.command.is_none() && self.target.is_some();
        subject
            .strip_prefix(self.tool())
            .and_then(|rest| rest.strip_prefix(' '))
            .filter(|_| is_target)
            .unwrap_or(subject)
    }

    /// What is missing from the call that [`call`](Self::call) gives.
    pub(super) fn gap(&self) -> Option<Gap> {
        let is_shortened = || self.call.is_none() && self.subject().ends_with('…');
        match (self.cut.unwrap_or_else(is_shortened), self.masked) {
            (true, _) => Some(Gap::Cut),
            (_, Some(true)) => Some(Gap::Masked),
            _ => None,
        }
    }

    /// The call, as far as it was logged.
    pub(super) fn call(&self, workspace: &Workspace, settings: &Settings) -> Option<ToolCall> {
        let mut call = match &self.call {
            Some(json) => {
                let LoggedCall { operations, cwd, skills } =
                    serde_json::from_str(json.get()).ok()?;
                let mut call = ToolCall::new(self.tool(), operations);
                (call.cwd, call.skills) = (cwd, skills);
                call
            }
            None => original::call(self, pi::Tools { workspace, settings })?,
        };
        call.agent.clone_from(&self.agent_name);
        Some(call)
    }
}

impl Ending {
    pub(crate) fn verdict(self) -> Action {
        match self {
            Self::Allowed | Self::Granted | Self::Yolo => Action::Allow,
            Self::Approved | Self::Delegated | Self::Unanswered | Self::Refused => Action::Ask,
            Self::Blocked => Action::Deny,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Allowed => "allowed",
            Self::Granted => "granted",
            Self::Yolo => "yolo",
            Self::Approved => "approved",
            Self::Delegated => "delegated",
            Self::Unanswered => "unanswered",
            Self::Refused => "refused",
            Self::Blocked => "blocked",
        })
    }
}
