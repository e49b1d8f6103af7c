//! Turns all that can happen to a watcher into one stream of events.

use std::sync::Arc;

use askgate_core::{Answer, ApprovalRequest, ApprovalRequester, DecisionLog, LogEvent};
use async_channel::{Receiver, Sender};
use async_trait::async_trait;

use super::queue::Ask;

pub(super) enum Event<Input> {
    Asked(Box<Ask>),
    /// Some ask is no longer waited for.
    Closed,
    Warning(String),
    Input(Input),
    Ended,
}

/// Takes asks, warnings and input from any thread, and queues them for the screen.
pub(super) struct EventSender<Input>(Sender<Event<Input>>);

impl<Input> EventSender<Input> {
    pub(super) fn open() -> (Arc<Self>, Receiver<Event<Input>>) {
        let (sender, events) = async_channel::unbounded();
        (Arc::new(Self(sender)), events)
    }

    pub(super) fn send(&self, event: Event<Input>) {
        // It fails only once the watcher has ended.
        let _ = self.0.try_send(event);
    }
}

/// An ask that is waited for until this is dropped.
struct Awaited<'a, Input> {
    sender: &'a EventSender<Input>,
    answer: Receiver<Answer>,
}

impl<Input> Drop for Awaited<'_, Input> {
    fn drop(&mut self) {
        self.answer.close();
        self.sender.send(Event::Closed);
    }
}

#[async_trait]
impl<Input: Send> ApprovalRequester for EventSender<Input> {
    async fn request(&self, ask: &ApprovalRequest) -> Answer {
        let (ask, answer) = Ask::new(ask.clone());
        let awaited = Awaited { sender: self, answer };
        self.send(Event::Asked(Box::new(ask)));
        match awaited.answer.recv().await {
            Ok(answer) => answer,
            // The watcher is ending. Saying nothing leaves the ask to the next approver.
            Err(_) => std::future::pending().await,
        }
    }
}

impl<Input: Send> DecisionLog for EventSender<Input> {
    fn record(&self, event: &LogEvent<'_>) {
        if let LogEvent::ForwardingWarning(message) = event {
            self.send(Event::Warning((*message).to_owned()));
        }
    }
}
