use askgate_core::ApprovalRequest;
use serde::{Deserialize, Serialize};

use super::ask::{Ask, Source};
use super::original::{self, SessionApproval, UNNAMED_AGENT};
use super::{VERSION, corrupt, decode, encode};
use crate::{Address, Approver, MailboxError, MessageId, Role};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    version: Option<u64>,
    pub id: String,
    created_at: serde_json::Number,
    pub requester_session_id: String,
    target_session_id: String,
    pub requester_agent_name: String,
    pub message: String,
    pub source: Option<Source>,
    pub surface: Option<String>,
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_approval: Option<SessionApproval>,
    #[serde(default)]
    approver: Role,
    ask: Option<Ask>,
}

pub(crate) enum Received {
    /// From askgate, for an approver in this role.
    Ask(Role, ApprovalRequest),
    Original(ApprovalRequest),
}

pub(crate) fn write_request(
    id: &MessageId,
    now_ms: u64,
    at: &Address,
    approver: Role,
    ask: &ApprovalRequest,
) -> Result<Vec<u8>, MailboxError> {
    let requester = ask.requester.as_ref();
    let subject = || ask.decision.principal().map(|(access, _)| access.subject().into_owned());
    encode(&Request {
        version: Some(VERSION),
        id: id.to_string(),
        created_at: now_ms.into(),
        requester_session_id: requester.map(|it| it.session_id.clone()).unwrap_or_default(),
        target_session_id: at.session_id().unwrap_or_default().to_owned(),
        requester_agent_name: requester
            .and_then(|it| it.agent.as_deref())
            .unwrap_or(UNNAMED_AGENT)
            .to_owned(),
        message: ask.text().to_string(),
        source: Some(Source::of(ask.source)?),
        surface: Some(ask.tool.clone()),
        value: ask.command.clone().or_else(subject),
        session_approval: SessionApproval::of(&ask.grants),
        approver,
        ask: Some(Ask::of(ask)?),
    })
}

/// The request that was found under `id` at `at`.
pub(crate) fn read_request(
    content: &[u8],
    id: &MessageId,
    at: &Address,
    approver: &dyn Approver,
) -> Result<Received, MailboxError> {
    let request: Request = decode(content)?;
    if request.id != id.as_str() {
        return Err(corrupt("its id is not its name"));
    }
    if request.target_session_id != at.session_id().unwrap_or_default() {
        return Err(corrupt("it is for another session"));
    }
    Ok(match request.ask {
        Some(ask) => Received::Ask(request.approver, ask.into()),
        None => Received::Original(original::ask_of(request, approver)),
    })
}

/// The role that a request is for, if that much of it can be read.
pub(crate) fn addressee(content: &[u8]) -> Option<Role> {
    #[derive(Deserialize)]
    struct Addressed {
        approver: Role,
    }

    Some(serde_json::from_slice::<Addressed>(content).ok()?.approver)
}
