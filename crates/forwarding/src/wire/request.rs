use std::borrow::Cow;

use askgate_core::{ApprovalRequest, RequestSource};
use serde::{Deserialize, Serialize};

use super::original::{self, SessionApproval, UNNAMED_AGENT};
use super::{Unreadable, VERSION, decode, encode};
use crate::{Address, Approver, MailboxError, MessageId, Role};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request<'a> {
    version: Option<u64>,
    pub id: String,
    created_at: serde_json::Number,
    pub requester_session_id: String,
    target_session_id: String,
    pub requester_agent_name: String,
    pub message: String,
    pub source: Option<RequestSource>,
    pub surface: Option<String>,
    pub value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_approval: Option<SessionApproval>,
    #[serde(default)]
    approver: Role,
    ask: Option<Cow<'a, ApprovalRequest>>,
}

pub(crate) enum Received {
    Ask(Role, Box<ApprovalRequest>),
    Original(Box<ApprovalRequest>),
    Newer(String),
    Corrupt(String),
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
        source: Some(ask.source),
        surface: Some(ask.tool.clone()),
        value: ask.command.clone().or_else(subject),
        session_approval: SessionApproval::of(&ask.grants),
        approver,
        ask: Some(Cow::Borrowed(ask)),
    })
}

/// The request that was found under `id` at `at`.
pub(crate) fn read_request(
    content: &[u8],
    id: &MessageId,
    at: &Address,
    approver: &dyn Approver,
) -> Received {
    let request: Request<'_> = match decode(content) {
        Ok(request) => request,
        Err(Unreadable::Corrupt(why)) => return Received::Corrupt(why),
        Err(Unreadable::Newer(why)) => return Received::Newer(why),
    };
    if request.id != id.as_str() {
        return Received::Corrupt("its id is not its name".to_owned());
    }
    if request.target_session_id != at.session_id().unwrap_or_default() {
        return Received::Corrupt("it is for another session".to_owned());
    }
    match request.ask {
        Some(ask) => Received::Ask(request.approver, Box::new(ask.into_owned())),
        None => Received::Original(Box::new(original::ask_of(request, approver))),
    }
}
