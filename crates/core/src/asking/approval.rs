use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Answer, AnsweredBy, Decision, Grant, Reply};

/// Gets an answer to one ask. Dropping the future withdraws the ask.
///
/// Every way of asking is one of these: a dialog, another process, a chain of others.
#[async_trait]
pub trait ApprovalRequester: Send + Sync {
    /// Waits for the answer. A failure of any kind is [`Answer::Unavailable`].
    async fn request(&self, request: &ApprovalRequest) -> Answer;

    /// As [`request`](Self::request), and says who answered. Only a requester that passes asks on
    /// to others needs to implement it.
    async fn reply(&self, request: &ApprovalRequest) -> Reply {
        Reply::new(self.request(request).await, AnsweredBy::Prompt)
    }
}

#[cfg(any(test, feature = "mock"))]
mockall::mock! {
    /// A mock of [`ApprovalRequester`], for which only `request` needs an expectation.
    pub ApprovalRequester {}

    #[async_trait]
    impl ApprovalRequester for ApprovalRequester {
        async fn request(&self, request: &ApprovalRequest) -> Answer;
    }
}

/// The requester of a session in which nobody can be asked.
#[derive(Clone, Debug)]
pub struct Nobody {
    why: String,
}

impl Nobody {
    /// `why` tells the agent what is missing and how to make someone available.
    pub fn new(why: impl Into<String>) -> Self {
        Self { why: why.into() }
    }
}

#[async_trait]
impl ApprovalRequester for Nobody {
    async fn request(&self, _request: &ApprovalRequest) -> Answer {
        Answer::Unavailable { why: self.why.clone() }
    }
}

/// All that a person needs to judge one call. Its texts are the agent's: escape them before showing
/// them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ApprovalRequest {
    /// Tells this ask from every other of its session.
    pub id: String,
    /// What led to it.
    pub source: RequestSource,
    /// The tool's name.
    pub tool: String,
    /// The agent's own id for the call.
    pub tool_call_id: Option<String>,
    /// The agent whose layers applied.
    pub agent: Option<String>,
    /// The program that asks, by its name for people, such as `Claude Code`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coding_agent: Option<String>,
    /// The project of the agent that asks.
    pub project: String,
    /// The whole shell command, which the accesses' spans point into.
    pub command: Option<String>,
    /// What any other call would do, such as a summary of an edit.
    pub preview: Option<String>,
    /// Every ruling on the call.
    pub decision: Decision,
    /// What an answer other than "once" would grant. Empty when no grant can answer the ask.
    pub grants: Vec<Grant>,
    /// Set when the ask was forwarded from another session.
    pub requester: Option<Requester>,
}

impl ApprovalRequest {
    /// An ask about a call of `tool`, with no command, preview or grants yet.
    pub fn new(
        id: impl Into<String>,
        tool: impl Into<String>,
        project: impl Into<String>,
        decision: Decision,
    ) -> Self {
        Self {
            id: id.into(),
            source: RequestSource::ToolCall,
            tool: tool.into(),
            tool_call_id: None,
            agent: None,
            coding_agent: None,
            project: project.into(),
            command: None,
            preview: None,
            decision,
            grants: Vec::new(),
            requester: None,
        }
    }
}

/// What led to an ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequestSource {
    /// A tool call.
    ToolCall,
    /// A typed `/skill:name`.
    SkillInput,
    /// A read of a skill's file.
    SkillRead,
    /// Another extension's own question.
    RpcPrompt,
}

/// The session that forwarded an ask.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Requester {
    /// Its id.
    pub session_id: String,
    /// Its agent's name.
    pub agent: Option<String>,
}

impl Requester {
    /// The session `session_id`, in which `agent` asks.
    pub fn new(session_id: impl Into<String>, agent: Option<String>) -> Self {
        Self { session_id: session_id.into(), agent }
    }
}
