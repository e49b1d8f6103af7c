use askgate_core::{self as core, Answer, AnsweredBy, Reply};
use serde::{Deserialize, Serialize};

use super::grant::{Grant, Scope};
use super::{VERSION, corrupt, decode, encode};
use crate::{MailboxError, MessageId};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    version: Option<u64>,
    id: Option<String>,
    approved: bool,
    state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    denial_reason: Option<String>,
    responder_session_id: String,
    responded_at: Option<serde_json::Number>,
    /// Absent when a person refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    denied_by: Option<DeniedBy>,
    /// Absent when the grants are for the requester's session alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    scope: Option<Scope>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grants: Option<Vec<Grant>>,
    /// The link that answered, if it was no person.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<String>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Approved,
    ApprovedForSession,
    ApprovedForServingSession,
    Denied,
    DeniedWithReason,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum DeniedBy {
    Policy,
    Unavailable,
}

pub(crate) fn write_response(
    id: &MessageId,
    now_ms: u64,
    responder: &str,
    Reply { answer, answered_by, .. }: &Reply,
) -> Result<Vec<u8>, MailboxError> {
    let plain = |approved, state| Response {
        version: Some(VERSION),
        id: Some(id.to_string()),
        approved,
        state,
        denial_reason: None,
        responder_session_id: responder.to_owned(),
        responded_at: Some(now_ms.into()),
        denied_by: None,
        scope: None,
        grants: None,
        link: match answered_by {
            Some(AnsweredBy::Link(name)) => Some(name.clone()),
            _ => None,
        },
    };
    let granted = |scope, grants| Response {
        scope,
        grants: Some(grants),
        ..plain(true, State::ApprovedForSession)
    };
    let denied = |denied_by, reason: &str| Response {
        denied_by,
        denial_reason: Some(reason.to_owned()),
        ..plain(false, State::DeniedWithReason)
    };
    encode(&match answer {
        Answer::Once => plain(true, State::Approved),
        Answer::Granted { scope, grants } => {
            granted(Some(Scope::of(*scope)?), Grant::of_each(grants)?)
        }
        Answer::GrantedToRequester { grants } => granted(None, Grant::of_each(grants)?),
        Answer::Refused { reason: Some(reason) } => denied(None, reason),
        Answer::Denied { reason } => denied(Some(DeniedBy::Policy), reason),
        Answer::Unavailable { why } => denied(Some(DeniedBy::Unavailable), why),
        _ => plain(false, State::Denied),
    })
}

/// What `approver` replies to the request `id`, which `offered` these grants, or what is wrong with the
/// response.
pub(crate) fn read_response(
    content: &[u8],
    id: &MessageId,
    offered: &[core::Grant],
    approver: AnsweredBy,
) -> Result<Reply, MailboxError> {
    let response: Response = decode(content)?;
    if response.id.is_some_and(|answered| answered != id.as_str()) {
        return Err(corrupt("it answers another request"));
    }
    let reason = response.denial_reason;
    let answer = match (response.approved, response.state) {
        (true, State::Approved | State::ApprovedForServingSession) => Answer::Once,
        (true, State::ApprovedForSession) => {
            let grants = match response.grants {
                Some(grants) => grants.into_iter().map(Into::into).collect(),
                None => offered.to_vec(),
            };
            match response.scope {
                Some(scope) => Answer::Granted { scope: scope.into(), grants },
                None => Answer::GrantedToRequester { grants },
            }
        }
        (false, State::Denied | State::DeniedWithReason) => match response.denied_by {
            None => Answer::Refused { reason },
            Some(DeniedBy::Policy) => Answer::Denied { reason: reason.unwrap_or_default() },
            Some(DeniedBy::Unavailable) => Answer::Unavailable { why: reason.unwrap_or_default() },
        },
        _ => return Err(corrupt("it says both yes and no")),
    };
    Ok(Reply::new(answer, response.link.map_or(approver, AnsweredBy::Link)))
}
