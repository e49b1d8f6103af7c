//! The answering end.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll};
use std::time::Duration;

use askgate_core::Answer;
use async_trait::async_trait;
use futures_lite::future::{or, poll_once, yield_now};

use crate::forwarder::lock;
use crate::wire::{self, Received};
use crate::{Approver, MailboxError, MessageId, MessageKind, PermissionForwarder, Role};

/// No event tells of a requester's death, so this is how soon its prompt is withdrawn.
const BUSY_INTERVAL: Duration = Duration::from_millis(250);
/// Only matters where the mailbox has no events, or loses one.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);
/// pi-permission-system does not show that it is alive, but never waits longer than this.
const ORIGINAL_PATIENCE: Duration = Duration::from_secs(600);

/// Serves the asks that other processes forward.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
#[async_trait]
pub trait InboxProcessor: Send + Sync {
    /// Lets others see that asks are taken here. They wait until
    /// [`process_inbox`](Self::process_inbox) runs.
    fn open_inbox(&self) -> Result<(), MailboxError>;

    /// Puts each ask to `approver` and sends back its answer, until the future is dropped, which
    /// closes the inbox. A fault is logged, and the work goes on when it has passed.
    async fn process_inbox(&self, approver: Arc<dyn Approver>) -> Infallible;
}

#[async_trait]
impl InboxProcessor for PermissionForwarder {
    fn open_inbox(&self) -> Result<(), MailboxError> {
        self.has_inbox.store(true, Ordering::Relaxed);
        self.mailbox.attend(&self.address, self.role)
    }

    async fn process_inbox(&self, approver: Arc<dyn Approver>) -> Infallible {
        let mut inbox =
            Inbox { forwarder: self, approver: &*approver, requests: BTreeMap::new(), fault: None };
        let mut next_round = None;
        loop {
            let changed = self.mailbox.requests_changed(&self.address);
            inbox.look(next_round.is_none());
            // A steady stream of asks must not starve the rest of the task.
            yield_now().await;
            let interval = if inbox.requests.is_empty() { IDLE_INTERVAL } else { BUSY_INTERVAL };
            let round = async {
                next_round.get_or_insert_with(|| self.clock.sleep(interval)).await;
                next_round = None;
            };
            or(round, or(poll_fn(|context| inbox.poll_answers(context)), changed)).await;
            // The round may have won over an answer, and this may be the last poll before the
            // process ends.
            poll_once(poll_fn(|context| inbox.poll_answers(context))).await;
        }
    }
}

impl Drop for PermissionForwarder {
    fn drop(&mut self) {
        self.close_inbox();
    }
}

impl PermissionForwarder {
    fn close_inbox(&self) {
        if self.has_inbox.swap(false, Ordering::Relaxed) {
            self.mailbox.leave(&self.address, self.role);
        }
    }
}

struct Inbox<'a> {
    forwarder: &'a PermissionForwarder,
    approver: &'a dyn Approver,
    /// Every request that has been seen and is still there. Ids sort by age.
    requests: BTreeMap<MessageId, Request<'a>>,
    /// What keeps the inbox closed, so that it is logged only once.
    fault: Option<MailboxError>,
}

struct Request<'a> {
    sender: Sender,
    stage: Stage<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sender {
    /// Holds its request while it waits, and then removes it.
    Holding,
    /// The original, or unknown. Its request is removed once it is answered.
    Loose,
    /// A later version, whose request is left as it is.
    Newer,
}

enum Stage<'a> {
    /// For the session itself, and left to it while it is alive.
    Deferred,
    Asking(Pin<Box<dyn Future<Output = Answer> + Send + 'a>>),
    Undelivered(Answer),
    /// Answered, withdrawn, or for another approver.
    Settled,
}

impl<'a> Inbox<'a> {
    /// Only a round checks on the requests that are known already, so that an event costs little
    /// however many wait.
    fn look(&mut self, is_round: bool) {
        let PermissionForwarder { mailbox, address, role, .. } = self.forwarder;
        // An approver that cannot read or answer must not seem alive, or requesters would wait for
        // it in vain.
        let fault = self.take_stock(is_round).and_then(|()| self.forwarder.open_inbox()).err();
        if fault.is_some() {
            mailbox.leave(address, *role);
        }
        if let (Some(MailboxError(why)), None) = (&fault, &self.fault) {
            self.forwarder.warn(why);
        }
        self.fault = fault;
    }

    fn take_stock(&mut self, is_round: bool) -> Result<(), MailboxError> {
        let mut listed = self.forwarder.mailbox.list(&self.forwarder.address)?;
        listed.sort();
        self.requests.retain(|id, _| listed.binary_search(id).is_ok());
        let mut health = Ok(());
        for id in listed {
            let is_quiet =
                |known: &Request<'_>| !is_round && !matches!(known.stage, Stage::Undelivered(_));
            if self.requests.get(&id).is_some_and(is_quiet) {
                continue;
            }
            let known =
                self.requests.remove(&id).filter(|known| !matches!(known.stage, Stage::Deferred));
            let Some(mut request) = known.or_else(|| self.receive(&id)) else { continue };
            health = health.and(self.advance(&id, &mut request));
            self.requests.insert(id, request);
        }
        health
    }

    fn receive(&self, id: &MessageId) -> Option<Request<'a>> {
        let PermissionForwarder { mailbox, address, role, clock, awaited, .. } = self.forwarder;
        let received = match mailbox.request(address, id) {
            Ok(content) => wire::read_request(&content?, id, address, self.approver),
            Err(MailboxError(why)) => Received::Corrupt(why),
        };
        let refuse = |why: String| {
            self.forwarder.warn(&format!("request {id} is refused, as {why}"));
            Stage::Undelivered(Answer::Unavailable {
                why: format!("the approver refused the request, as {why}"),
            })
        };
        let (approver, route) = (self.approver, self.forwarder.route(address, id));
        let (sender, stage) = match received {
            Received::Corrupt(why) => (Sender::Loose, refuse(why)),
            Received::Newer(why) => (Sender::Newer, refuse(why)),
            Received::Ask(wanted, _) if wanted != *role => (Sender::Holding, Stage::Settled),
            Received::Ask(_, ask) if lock(awaited).contains(&ask.id) => {
                (Sender::Holding, refuse("its sessions are each other's parents".to_owned()))
            }
            Received::Ask(_, ask) => (
                Sender::Holding,
                Stage::Asking(Box::pin(async move { approver.answer(&ask, &route).await })),
            ),
            Received::Original(_)
                if *role == Role::Watcher && mailbox.is_attended(address, Role::Session) =>
            {
                (Sender::Loose, Stage::Deferred)
            }
            Received::Original(ask) => {
                let patience = clock.sleep(ORIGINAL_PATIENCE);
                let given_up = async {
                    patience.await;
                    Answer::Unavailable { why: "no answer came in time".to_owned() }
                };
                let answered = async move {
                    wire::for_original(approver.answer(&ask, &route).await, &ask.grants)
                };
                (Sender::Loose, Stage::Asking(Box::pin(or(answered, given_up))))
            }
        };
        Some(Request { sender, stage })
    }

    /// Withdraws a request that nobody waits for, and delivers an answer that is ready.
    fn advance(&self, id: &MessageId, request: &mut Request<'_>) -> Result<(), MailboxError> {
        let PermissionForwarder { mailbox, address, clock, .. } = self.forwarder;
        let status = mailbox.status(address, id);
        if request.sender == Sender::Holding && !status.is_held {
            // It is cleared only once, so that a failure is logged only once.
            *request = Request { sender: Sender::Loose, stage: Stage::Settled };
            self.forwarder.clear(address, id);
        } else if status.is_answered {
            request.stage = Stage::Settled;
        } else if let Stage::Undelivered(answer) = &request.stage {
            let response =
                wire::write_response(id, clock.now_ms(), self.forwarder.session_id(), answer)?;
            mailbox.respond(address, id, &response)?;
            request.stage = Stage::Settled;
            if request.sender == Sender::Loose {
                self.forwarder.warn_of(mailbox.remove(address, MessageKind::Request, id));
            }
        }
        Ok(())
    }

    /// Ready once some ask has got its answer.
    fn poll_answers(&mut self, context: &mut Context<'_>) -> Poll<()> {
        let mut progress = Poll::Pending;
        for request in self.requests.values_mut() {
            if let Stage::Asking(asking) = &mut request.stage
                && let Poll::Ready(answer) = asking.as_mut().poll(context)
            {
                request.stage = Stage::Undelivered(answer);
                progress = Poll::Ready(());
            }
        }
        progress
    }
}

impl Drop for Inbox<'_> {
    fn drop(&mut self) {
        self.forwarder.close_inbox();
    }
}
