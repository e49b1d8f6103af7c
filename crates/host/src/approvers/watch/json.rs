//! The watcher as JSON lines, for a script or another UI.

use std::io::{self, Write};
use std::sync::Arc;
use std::thread;

use askgate_core::{Answer, ApprovalRequest, Selection, shorten};
use async_channel::Receiver;
use serde::{Deserialize, Serialize};

use super::events::{Event, EventSender};
use super::queue::{Ask, Queue};
use crate::compose::request_line::RequestLine;
use crate::process::lines::Lines;
use crate::render::json_line;

const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase", rename_all_fields = "camelCase")]
enum Line<'a> {
    Ready,
    Withdrawn { id: &'a str },
    Error { message: &'a str },
}

#[derive(Deserialize)]
pub(super) struct Reply {
    id: String,
    #[serde(flatten)]
    selection: Selection,
}

/// Runs until standard input ends.
pub(super) async fn converse(
    mut queue: Queue,
    sender: Arc<EventSender<Reply>>,
    events: Receiver<Event<Reply>>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || read_replies(&sender))?;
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

fn read_replies(sender: &EventSender<Reply>) {
    let mut lines = Lines::new(io::stdin(), MAX_LINE_BYTES);
    while lines.wait().unwrap_or(false) {
        while let Some(line) = lines.take() {
            sender.send(match line.map(|line| (line.trim_ascii(), serde_json::from_slice(line))) {
                Ok(([], _)) => continue,
                Ok((_, Ok(reply))) => Event::Input(reply),
                Ok((_, Err(error))) => Event::Warning(format!("a line is no answer: {error}")),
                Err(_) => Event::Warning("a line of 1 MiB or more is no answer".to_owned()),
            });
        }
    }
    sender.send(Event::Ended);
}

impl Reply {
    fn answer(&self, queue: &Queue) -> Result<Answer, String> {
        let ask = queue
            .find(&self.id)
            .ok_or_else(|| format!("no ask {:?} is waiting", shorten(&self.id, 128)))?;
        ask.request.answer(self.selection.clone()).map_err(|error| format!("{}: {error}", self.id))
    }
}

fn announce(ask: &Ask) -> io::Result<()> {
    write(&RequestLine::new(&ask.request, None, ask.choices()))
}

fn withdraw(requests: &[ApprovalRequest]) -> io::Result<()> {
    for request in requests {
        write(&Line::Withdrawn { id: &request.id })?;
    }
    Ok(())
}

fn write(line: &impl Serialize) -> io::Result<()> {
    let mut bytes = Vec::new();
    json_line(&mut bytes, line)?;
    io::stdout().write_all(&bytes)
}
