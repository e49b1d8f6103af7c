//! Puts an ask to the client.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askgate_core::{
    Answer, ApprovalRequest, ApprovalRequester, Choice, RequestSource, RequestText, Selection,
    Subject,
};
use async_channel::Sender;
use async_trait::async_trait;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::rpc::Output;

/// The prompts that the client has been sent and has not answered.
pub(super) struct ClientPrompts {
    output: Arc<Output>,
    sent: AtomicU64,
    open: Mutex<HashMap<String, Sender<Selection>>>,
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
        if let (Some(sender), Some(Ok(reply))) =
            (sender, result.map(|result| serde_json::from_str(result.get())))
        {
            // It cannot fail, since the ask waits for as long as its prompt is open.
            let _ = sender.try_send(reply);
        }
    }

    fn open(&self) -> MutexGuard<'_, HashMap<String, Sender<Selection>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl ApprovalRequester for ClientPrompts {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        let prompt = Open {
            prompts: self,
            id: format!("prompt-{}", self.sent.fetch_add(1, Ordering::Relaxed) + 1),
        };
        let (sender, reply) = async_channel::bounded(1);
        self.open().insert(prompt.id.clone(), sender);
        self.output.request(&prompt.id, "prompt", Prompt::of(request));
        match reply.recv().await {
            Ok(reply) => request.answer(reply).unwrap_or_else(|error| Answer::Unavailable {
                why: format!("the agent's prompt gave no valid answer: {error}"),
            }),
            Err(_) => Answer::Unavailable {
                why: "the agent's prompt failed or gave no valid answer".to_owned(),
            },
        }
    }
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
        let forwarding = request.requester.as_ref();
        Self {
            request_id: &request.id,
            source: request.source,
            tool: &request.tool,
            tool_call_id: request.tool_call_id.as_deref(),
            agent_name: request.agent.as_deref(),
            subject: Subject::of(&request.decision, &request.tool, request.command.as_deref()),
            forwarding: forwarding.map(
                |it| json!({"requesterSessionId": it.session_id, "requesterAgentName": it.agent}),
            ),
            message: text.to_string(),
            text,
            answers: request.choices(),
            server_answers: request.server_choices(),
            patterns: request.patterns(),
        }
    }
}
