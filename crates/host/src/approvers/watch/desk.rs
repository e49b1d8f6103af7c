//! Turns all that can happen to a watcher into one stream of events.

use std::sync::Arc;

use askgate_core::{Answer, ApprovalRequest, DecisionLog, LogEvent, Route};
use askgate_forwarding::Approver;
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

pub(super) struct Desk<Input>(Sender<Event<Input>>);

impl<Input> Desk<Input> {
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
    desk: &'a Desk<Input>,
    answer: Receiver<Answer>,
}

impl<Input> Drop for Awaited<'_, Input> {
    fn drop(&mut self) {
        self.answer.close();
        self.desk.send(Event::Closed);
    }
}

#[async_trait]
impl<Input: Send> Approver for Desk<Input> {
    async fn answer(&self, ask: &ApprovalRequest, _route: &Route) -> Answer {
        let (ask, answer) = Ask::new(ask.clone());
        let awaited = Awaited { desk: self, answer };
        self.send(Event::Asked(Box::new(ask)));
        match awaited.answer.recv().await {
            Ok(answer) => answer,
            // The watcher is ending. Saying nothing leaves the ask to the next approver.
            Err(_) => std::future::pending().await,
        }
    }
}

impl<Input: Send> DecisionLog for Desk<Input> {
    fn record(&self, event: &LogEvent<'_>) {
        if let LogEvent::ForwardingWarning(message) = event {
            self.send(Event::Warning((*message).to_owned()));
        }
    }
}
