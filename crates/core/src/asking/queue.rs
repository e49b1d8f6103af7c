//! Lets prompts through one at a time, in the order in which they came.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

#[derive(Default)]
pub(super) struct PromptQueue(Mutex<Tickets>);

#[derive(Default)]
struct Tickets {
    issued: u64,
    /// The lowest ticket is at the front.
    waiting: BTreeMap<u64, Option<Waker>>,
}

/// A place in the queue. Dropping it leaves the queue.
pub(super) struct Place<'a> {
    queue: &'a PromptQueue,
    pub ticket: u64,
}

impl PromptQueue {
    pub(super) fn join(&self) -> Place<'_> {
        let mut tickets = self.lock();
        tickets.issued += 1;
        let ticket = tickets.issued;
        tickets.waiting.insert(ticket, None);
        Place { queue: self, ticket }
    }

    fn lock(&self) -> MutexGuard<'_, Tickets> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Place<'_> {
    pub(super) async fn reach_front(&self) {
        poll_fn(|context| {
            let mut tickets = self.queue.lock();
            if tickets.waiting.keys().next() == Some(&self.ticket) {
                return Poll::Ready(());
            }
            tickets.waiting.insert(self.ticket, Some(context.waker().clone()));
            Poll::Pending
        })
        .await;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let front = {
            let mut tickets = self.queue.lock();
            tickets.waiting.remove(&self.ticket);
            tickets.waiting.values_mut().next().and_then(Option::take)
        };
        if let Some(waker) = front {
            waker.wake();
        }
    }
}
