//! Lets prompts through one at a time, in the order in which they came.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

#[derive(Default)]
pub(super) struct PromptQueue(Mutex<Line>);

#[derive(Default)]
struct Line {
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
        let mut line = self.lock();
        line.issued += 1;
        let ticket = line.issued;
        line.waiting.insert(ticket, None);
        Place { queue: self, ticket }
    }

    fn lock(&self) -> MutexGuard<'_, Line> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Place<'_> {
    pub(super) async fn reach_front(&self) {
        poll_fn(|context| {
            let mut line = self.queue.lock();
            if line.waiting.keys().next() == Some(&self.ticket) {
                return Poll::Ready(());
            }
            line.waiting.insert(self.ticket, Some(context.waker().clone()));
            Poll::Pending
        })
        .await;
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let front = {
            let mut line = self.queue.lock();
            line.waiting.remove(&self.ticket);
            line.waiting.values_mut().next().and_then(Option::take)
        };
        if let Some(waker) = front {
            waker.wake();
        }
    }
}
