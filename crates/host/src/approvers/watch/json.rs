//! The watcher as JSON lines, for a script or another UI.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread;

use askgate_core::{Answer, ApprovalRequest, GrantScope, RequestText, Span, shorten};
use async_channel::Receiver;
use serde::{Deserialize, Serialize};

use super::desk::{Desk, Event};
use super::queue::{Ask, Queue};
use crate::process::lines::Lines;
use crate::render::json_line;

const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum Line<'a> {
    Ready,
    Request {
        id: &'a str,
        session_id: Option<&'a str>,
        agent_name: Option<&'a str>,
        project: &'a str,
        tool: &'a str,
        command: Option<&'a str>,
        marks: Vec<Span>,
        needs_person: bool,
        #[serde(flatten)]
        text: &'a RequestText,
        message: String,
        patterns: Vec<String>,
    },
    Withdrawn {
        id: &'a str,
    },
    Error {
        message: &'a str,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Reply {
    id: String,
    answer: Choice,
    reason: Option<String>,
    patterns: Option<Vec<String>>,
    whole_server: Option<bool>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Once,
    Session,
    Project,
    Everywhere,
    Deny,
}

/// Runs until standard input ends.
pub(super) async fn converse(
    mut queue: Queue,
    desk: Arc<Desk<Reply>>,
    events: Receiver<Event<Reply>>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || read_replies(&desk))?;
    write(&Line::Ready)?;
    while let Ok(event) = events.recv().await {
        match event {
            Event::Asked(ask) => {
                announce(&ask)?;
                queue.push(*ask);
            }
            Event::Closed => withdraw(&queue.take_withdrawn())?,
            Event::Warning(message) => write(&Line::Error { message: &message })?,
            Event::Input(reply) => match reply.answer(&queue) {
                Ok(answer) => withdraw(&queue.answer(&reply.id, answer))?,
                Err(message) => write(&Line::Error { message: &message })?,
            },
            Event::Ended => break,
        }
    }
    Ok(())
}

fn read_replies(desk: &Desk<Reply>) {
    let mut lines = Lines::new(io::stdin(), MAX_LINE_BYTES);
    while lines.wait().unwrap_or(false) {
        while let Some(line) = lines.take() {
            desk.send(match line.map(|line| (line.trim_ascii(), serde_json::from_slice(line))) {
                Ok(([], _)) => continue,
                Ok((_, Ok(reply))) => Event::Input(reply),
                Ok((_, Err(error))) => Event::Warning(format!("a line is no answer: {error}")),
                Err(_) => Event::Warning("a line of 1 MiB or more is no answer".to_owned()),
            });
        }
    }
    desk.send(Event::Ended);
}

impl Reply {
    fn answer(&self, queue: &Queue) -> Result<Answer, String> {
        let ask = queue
            .find(&self.id)
            .ok_or_else(|| format!("no ask {:?} is waiting", shorten(&self.id, 128)))?;
        let scope = match self.answer {
            Choice::Once => return Ok(Answer::Once),
            Choice::Deny => return Ok(Answer::Refused { reason: self.reason.clone() }),
            Choice::Session => GrantScope::Session,
            Choice::Project => GrantScope::Project,
            Choice::Everywhere => GrantScope::Everywhere,
        };
        let offered = match self.whole_server {
            Some(true) => ask.request.server_grants(),
            _ => ask.request.grants.clone(),
        };
        if self.whole_server == Some(true) && offered.is_empty() {
            return Err(format!("the ask {:?} offers no server to grant", self.id));
        }
        let offered = offered.into_iter();
        let grants = match &self.patterns {
            None => offered.collect(),
            Some(typed)
                if typed.len() == offered.len() && typed.iter().all(|it| !it.trim().is_empty()) =>
            {
                offered.zip(typed).map(|(grant, typed)| grant.with_pattern(typed)).collect()
            }
            Some(_) => {
                return Err(format!(
                    "the ask {:?} takes {} patterns, none empty",
                    self.id,
                    offered.len()
                ));
            }
        };
        Ok(Answer::Granted { scope, grants })
    }
}

fn announce(ask: &Ask) -> io::Result<()> {
    let (request, text) = (&ask.request, ask.request.text());
    write(&Line::Request {
        id: &request.id,
        session_id: ask.session_id(),
        agent_name: request.agent.as_deref(),
        project: &request.project,
        tool: &request.tool,
        command: request.command.as_deref(),
        marks: ask.marks(),
        needs_person: request.decision.needs_person(),
        text: &text,
        message: text.to_string(),
        patterns: request.grants.iter().map(|grant| grant.coverage.to_string()).collect(),
    })
}

fn withdraw(requests: &[ApprovalRequest]) -> io::Result<()> {
    requests.iter().try_for_each(|request| write(&Line::Withdrawn { id: &request.id }))
}

fn write(line: &Line<'_>) -> io::Result<()> {
    let mut bytes = Vec::new();
    json_line(&mut bytes, line)?;
    io::stdout().write_all(&bytes)
}
