//! How a call ended, and what the agent is told.

use crate::{Action, AnsweredBy, Cause, Decision, Grant, GrantScope, Lift, escape_controls};

/// The final answer to a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The verdict before anyone was asked.
    pub decision: Decision,
    /// What settled the call.
    pub resolution: Resolution,
    /// Who answered, if anyone was asked and did.
    pub answered_by: Option<AnsweredBy>,
    /// The id of the [`Snapshot`](crate::Snapshot) that holds what the call may change.
    pub snapshot: Option<String>,
}

/// What settled a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolution {
    /// The policy allows it.
    PolicyAllow,
    /// A read-only tool reads one of the agent's own folders.
    FreeRead,
    /// An earlier approval answers its ask.
    Granted,
    /// Yolo mode or [auto-approval](crate::AutoApproval) answers its ask.
    Yolo,
    /// The approver said yes, this once.
    Approved,
    /// The approver said yes, and it is remembered.
    ApprovedAndGranted {
        /// For how long.
        scope: GrantScope,
        /// What is remembered.
        grants: Vec<Grant>,
    },
    /// The approver said yes, but the grant could not be kept, so it holds this once.
    ApprovedButNotKept {
        /// What went wrong.
        why: String,
    },
    /// The agent will ask by its own means.
    LeftToAgent,
    /// Its ask is deferred, so the agent's own mode, rules and sandbox decide.
    Deferred,
    /// The policy denies it.
    PolicyDeny,
    /// The policy of the session that the ask was forwarded to denies it.
    ApproverPolicyDeny {
        /// That rule's reason.
        reason: String,
    },
    /// A person said no.
    Refused {
        /// What they want the agent to know.
        reason: Option<String>,
    },
    /// Nobody could be asked, or nobody answered in time.
    Unavailable {
        /// Why, and how to make someone available.
        why: String,
    },
    /// The call was cancelled while it waited.
    Withdrawn,
}

impl Resolution {
    /// What `decision` settles without anyone being asked, if anything.
    pub(super) fn without_asking(decision: &Decision) -> Option<Self> {
        let findings = || decision.rulings.iter().flat_map(|ruling| &ruling.findings);
        Some(match decision.action() {
            Action::Ask => return None,
            Action::Deny => Self::PolicyDeny,
            Action::Allow if findings().any(|finding| finding.lifted_by == Some(Lift::Yolo)) => {
                Self::Yolo
            }
            Action::Allow if findings().any(|it| matches!(it.lifted_by, Some(Lift::Grant(_)))) => {
                Self::Granted
            }
            Action::Allow if findings().any(|finding| finding.cause == Cause::FreeRead) => {
                Self::FreeRead
            }
            Action::Allow => Self::PolicyAllow,
        })
    }

    /// Allow or deny. It is an ask only where the agent is left to ask or to decide.
    pub fn action(&self) -> Action {
        match self {
            Self::PolicyAllow | Self::FreeRead | Self::Granted | Self::Yolo => Action::Allow,
            Self::Approved | Self::ApprovedAndGranted { .. } | Self::ApprovedButNotKept { .. } => {
                Action::Allow
            }
            Self::LeftToAgent | Self::Deferred => Action::Ask,
            Self::PolicyDeny | Self::ApproverPolicyDeny { .. } | Self::Refused { .. } => {
                Action::Deny
            }
            Self::Unavailable { .. } | Self::Withdrawn => Action::Deny,
        }
    }

    /// As [`as_str`](Self::as_str), but a link's answer is not taken for the user's.
    pub fn name_when(&self, answered_by: Option<&AnsweredBy>) -> &'static str {
        match (self, answered_by) {
            (Self::Approved, Some(AnsweredBy::Link(_))) => "authorizer_allowed",
            (Self::Refused { .. }, Some(AnsweredBy::Link(_))) => "authorizer_denied",
            _ => self.as_str(),
        }
    }

    /// Its name in a decision event, such as `user_denied`.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::PolicyAllow => "policy_allow",
            Self::FreeRead => "infrastructure_auto_allowed",
            Self::Granted => "session_approved",
            Self::Yolo => "auto_approved",
            Self::Approved | Self::ApprovedButNotKept { .. } => "user_approved",
            Self::ApprovedAndGranted { scope: GrantScope::Session, .. } => {
                "user_approved_for_session"
            }
            Self::ApprovedAndGranted { .. } => "user_approved_always",
            Self::LeftToAgent => "left_to_agent",
            Self::Deferred => "deferred",
            Self::PolicyDeny | Self::ApproverPolicyDeny { .. } => "policy_deny",
            Self::Refused { .. } => "user_denied",
            Self::Unavailable { .. } => "confirmation_unavailable",
            Self::Withdrawn => "withdrawn",
        }
    }
}

impl Outcome {
    /// Allow or deny. It is an ask only where the agent is left to ask or to decide.
    pub fn action(&self) -> Action {
        self.resolution.action()
    }

    /// One line that says whether a rule denied, a person refused or nobody could be asked, and
    /// why. It is safe to show and to send to an agent.
    pub fn reason(&self) -> String {
        let judged = self.decision.reason();
        let sentence = |text: &str| escape_controls(text.trim().trim_end_matches('.')).into_owned();
        let approver = match &self.answered_by {
            Some(AnsweredBy::Link(name)) => format!("The approver {}", escape_controls(name)),
            _ => "The user".to_owned(),
        };
        match &self.resolution {
            Resolution::Approved if matches!(self.answered_by, Some(AnsweredBy::Link(_))) => {
                format!("{approver} allowed this call once ({judged})")
            }
            Resolution::Approved | Resolution::ApprovedAndGranted { .. } => {
                format!("Approved: {judged}")
            }
            Resolution::ApprovedButNotKept { why } => {
                format!(
                    "Approved this once, as the grant could not be kept ({}): {judged}",
                    sentence(why)
                )
            }
            Resolution::PolicyDeny => format!("The policy denies this call: {judged}"),
            Resolution::ApproverPolicyDeny { reason } => {
                format!("The approving session's policy denies this call: {}", sentence(reason))
            }
            Resolution::Refused { reason: None } => {
                format!("{approver} refused this call ({judged})")
            }
            Resolution::Refused { reason: Some(reason) } => {
                format!("{approver} refused this call, and said: {}. ({judged})", sentence(reason))
            }
            Resolution::Unavailable { why } => {
                format!(
                    "This call needs approval and nobody could be asked: {}. ({judged})",
                    sentence(why)
                )
            }
            Resolution::Withdrawn => {
                format!("The call was cancelled before anyone answered ({judged})")
            }
            _ => judged,
        }
    }
}
