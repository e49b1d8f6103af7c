//! Starts the session that the client describes.

use std::sync::Arc;

use askgate_core::AutoApproval;
use serde::Deserialize;
use serde_json::{Value, json};

use super::confining::Served;
use super::prompts::{ClientLink, ClientPrompts};
use super::rpc::{Output, RpcError};
use crate::{CodingAgent, Environment, Host, PermissionSession, SessionOptions};

const PROTOCOL_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Start {
    session_id: String,
    project: Option<String>,
    can_prompt: Option<bool>,
    can_mask: Option<bool>,
    has_links: Option<bool>,
    #[serde(default)]
    pub auto_approve: AutoApproval,
    parent_session_id: Option<String>,
    host: Option<String>,
    agent_dir: Option<String>,
    free_reads: Option<Vec<String>>,
    queries_only: Option<bool>,
}

impl Start {
    /// A subagent passes the asks of its own subagents on to its parent.
    pub(super) fn takes_asks(&self) -> bool {
        self.can_prompt == Some(true) || filled(&self.parent_session_id).is_some()
    }

    /// Whether this engine only answers queries beside the one that holds the session.
    pub(super) fn is_for_queries(&self) -> bool {
        self.queries_only == Some(true)
    }

    /// The agent that the client says it is, if askgate knows one of that name.
    pub(super) fn agent(&self) -> Option<CodingAgent> {
        CodingAgent::named(self.host.as_deref()?)
    }

    pub(super) fn open(
        &self,
        environment: &Environment,
        agent: CodingAgent,
        default_project: &str,
        output: &Arc<Output>,
        prompts: &Arc<ClientPrompts>,
    ) -> Result<Served, RpcError> {
        if self.session_id.is_empty() {
            return Err(RpcError::invalid_params("`sessionId` is empty"));
        }
        let environment = match filled(&self.agent_dir) {
            Some(folder) => environment.clone().with_agent_dir(folder),
            None => environment.clone(),
        };
        let project = environment
            .existing_folder(filled(&self.project).unwrap_or(default_project))
            .map_err(RpcError::invalid_params)?;
        let free_reads = self.free_reads.iter().flatten().filter(|folder| !folder.is_empty());
        let host = Host::open(&environment, agent, &project)
            .with_free_reads(free_reads.map(|folder| environment.resolve(folder)));

        let mut options = SessionOptions::new(Some(&self.session_id));
        options.parent_id = filled(&self.parent_session_id).map(str::to_owned);
        options.logs_in_agent_dir =
            self.agent().is_some_and(|named| named.definition().keeps_logs_in_agent_dir());
        options.observer = output.clone();
        if self.can_prompt == Some(true) {
            options.requester = Some(prompts.clone());
        }
        if self.has_links == Some(true) {
            let prompts = prompts.clone();
            options.links = Some(Arc::new(move |name| {
                Some(Arc::new(ClientLink { name: name.to_owned(), prompts: prompts.clone() }))
            }));
        }
        let session = PermissionSession::new(&environment, host, options.clone());
        let is_known_to_mask = self.agent().is_some_and(|it| it.definition().can_replace_output());
        let can_mask = self.can_mask.unwrap_or(is_known_to_mask);
        Ok(Served { session, agent, environment, options, can_mask })
    }

    pub(super) fn result(&self, session: &PermissionSession) -> Value {
        json!({
            "protocolVersion": PROTOCOL_VERSION,
            "version": env!("CARGO_PKG_VERSION"),
            "sessionId": self.session_id,
            "project": session.host().workspace().project,
        })
    }
}

fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}
