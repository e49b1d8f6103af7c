//! The requests that are in flight.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures_util::future::{AbortHandle, Aborted, LocalBoxFuture, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use serde_json::Value;

use super::internal_error;
use super::methods::withdrawn;
use super::rpc::{Output, Reply};

#[derive(Default)]
pub(super) struct Jobs {
    running: FuturesUnordered<LocalBoxFuture<'static, (Option<Value>, Reply)>>,
    awaited: HashMap<Value, AbortHandle>,
}

impl Jobs {
    /// Adds `job`, whose result is the response to `id` if there is one.
    pub(super) fn add(&mut self, id: Option<Value>, job: LocalBoxFuture<'static, Value>) {
        let (job, handle) = abortable(AssertUnwindSafe(job).catch_unwind());
        self.awaited.extend(id.clone().map(|id| (id, handle)));
        self.running.push(Box::pin(job.map(|ended| match ended {
            Ok(result) => (id, result.map_err(|_| internal_error())),
            Err(Aborted) => (id, Ok(withdrawn())),
        })));
    }

    pub(super) fn has(&self, id: &Value) -> bool {
        self.awaited.contains_key(id)
    }

    pub(super) fn cancel(&self, id: &Value) {
        self.awaited.get(id).into_iter().for_each(AbortHandle::abort);
    }

    /// Runs the jobs as far as they go, and responds for those that end.
    pub(super) fn advance(&mut self, context: &mut Context<'_>, output: &Output) {
        while let Poll::Ready(Some((id, reply))) = self.running.poll_next_unpin(context) {
            if let Some(id) = id {
                self.awaited.remove(&id);
                output.respond(&id, reply);
            }
        }
    }

    /// Withdraws every job.
    pub(super) fn end(&mut self, output: &Output) {
        self.running.clear();
        self.awaited.drain().for_each(|(id, _)| output.respond(&id, Ok(withdrawn())));
    }
}
