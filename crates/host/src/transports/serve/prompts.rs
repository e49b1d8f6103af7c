//! Puts an ask to the client.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askgate_core::{
    AccessKind, Answer, ApprovalRequest, ApprovalRequester, Choice, RequestSource, RequestText,
    Selection, Subject,
};
use async_channel::Sender;
use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::rpc::Output;
use crate::compose::session::program_link::LinkAnswer;

/// The prompts that the client has been sent and has not answered.
pub(super) struct ClientPrompts {
    output: Arc<Output>,
    sent: AtomicU64,
    open: Mutex<HashMap<String, Sender<Box<RawValue>>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Prompt<'a> {
    request_id: &'a str,
    source: RequestSource,
    tool: &'a str,
    tool_call_id: Option<&'a str>,
    agent_name: Option<&'a str>,
    #[serde(flatten)]
    subject: Subject<'a>,
    forwarding: Option<Value>,
    message: String,
    #[serde(flatten)]
    text: RequestText,
    answers: Vec<Choice>,
    server_answers: Vec<Choice>,
    patterns: Vec<String>,
    facts: Value,
    /// The link that is consulted, in place of the person.
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<&'a str>,
}

/// A link that the client holds.
pub(super) struct ClientLink {
    pub name: String,
    pub prompts: Arc<ClientPrompts>,
}

/// A prompt that is withdrawn if this is dropped before it is answered.
struct Open<'a> {
    prompts: &'a ClientPrompts,
    id: String,
}

impl ClientPrompts {
    pub(super) fn new(output: Arc<Output>) -> Self {
        Self { output, sent: AtomicU64::new(0), open: Mutex::default() }
    }

    /// Takes the client's response to the prompt `id`, unless that is no longer open.
    pub(super) fn settle(&self, id: &Value, result: Option<&RawValue>) {
        let sender = id.as_str().and_then(|id| self.open().remove(id));
        if let (Some(sender), Some(reply)) = (sender, result) {
            // It cannot fail, since the ask waits for as long as its prompt is open.
            let _ = sender.try_send(reply.to_owned());
        }
    }

    /// Sends the request `method`, and gives its result if that is a `T`.
    async fn call<T: DeserializeOwned>(&self, method: &str, params: Prompt<'_>) -> Option<T> {
        let open = Open {
            prompts: self,
            id: format!("prompt-{}", self.sent.fetch_add(1, Ordering::Relaxed) + 1),
        };
        let (sender, reply) = async_channel::bounded(1);
        self.open().insert(open.id.clone(), sender);
        self.output.request(&open.id, method, params);
        serde_json::from_str(reply.recv().await.ok()?.get()).ok()
    }

    fn open(&self) -> MutexGuard<'_, HashMap<String, Sender<Box<RawValue>>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl ApprovalRequester for ClientPrompts {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        match self.call::<Selection>("prompt", Prompt::of(request)).await {
            Some(reply) => request.answer(reply).unwrap_or_else(|error| Answer::Unavailable {
                why: format!("the agent's prompt gave no valid answer: {error}"),
            }),
            None => Answer::Unavailable {
                why: "the agent's prompt failed or gave no valid answer".to_owned(),
            },
        }
    }
}

#[async_trait]
impl ApprovalRequester for ClientLink {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        let prompt = Prompt { link: Some(&self.name), ..Prompt::of(request) };
        let answer = self.prompts.call::<LinkAnswer>("link", prompt).await;
        answer.map_or_else(
            || Answer::Unavailable { why: "it failed or gave no valid answer".to_owned() },
            Into::into,
        )
    }
}

/// Who forwarded `request`, if anyone did.
pub(super) fn forwarding(request: &ApprovalRequest) -> Option<Value> {
    let requester = request.requester.as_ref()?;
    Some(json!({"requesterSessionId": requester.session_id, "requesterAgentName": requester.agent}))
}

/// The parts of `request` that a program would judge it by.
fn facts(request: &ApprovalRequest) -> Value {
    let decision = &request.decision;
    let first = |is_kind: fn(&AccessKind) -> bool| {
        let all = decision.rulings.iter().map(|ruling| &ruling.access);
        decision
            .deciding()
            .map(|(access, _)| access)
            .chain(all)
            .find(|it| is_kind(&it.kind))
            .map(|it| it.subject())
    };
    json!({
        "command": request.command, "preview": request.preview, "units": decision.asking_units(),
        "path": first(|kind| matches!(kind, AccessKind::Path(path) if path.is_certain())),
        "skillName": first(|kind| matches!(kind, AccessKind::Skill { .. })),
        "target": first(|kind| matches!(kind, AccessKind::Mcp(_))),
    })
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        if self.prompts.open().remove(&self.id).is_some() {
            self.prompts.output.notify("promptWithdrawn", json!({"id": self.id}));
        }
    }
}

impl<'a> Prompt<'a> {
    fn of(request: &'a ApprovalRequest) -> Self {
        let text = request.text();
        Self {
            request_id: &request.id,
            source: request.source,
            tool: &request.tool,
            tool_call_id: request.tool_call_id.as_deref(),
            agent_name: request.agent.as_deref(),
            subject: Subject::of(&request.decision, &request.tool, request.command.as_deref()),
            forwarding: forwarding(request),
            message: text.to_string(),
            text,
            answers: request.choices(),
            server_answers: request.server_choices(),
            patterns: request.patterns(),
            facts: facts(request),
            link: None,
        }
    }
}
