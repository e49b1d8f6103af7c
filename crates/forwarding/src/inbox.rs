//! The answering end.
//!
//! The mailbox is the only shared state, and either side can die at any step. So the inbox trusts
//! no event: it scans the mailbox, and moves each request that it finds along these stages. Events
//! and answers only bring the next scan forward.
//!
//! ```text
//! found -> Asking -> Undelivered -> Settled
//!   |-> Undelivered   it is refused unread: corrupt, newer, or back from a circle of parents
//!   |-> Settled       it is for another role
//!   `-> Deferred      it is the original's, and a live session has the first claim to it
//! ```
//!
//! Say a subagent asks to run `git push`. It posts a request and holds it. A scan finds the request
//! and starts the approver's future (`Asking`), which opens a prompt. The person says yes
//! (`Undelivered`), and the next scan writes the response (`Settled`). The subagent reads it and
//! removes both files, and the scan after that forgets the request. Had the subagent died instead,
//! a full scan would have found the request no longer held and dropped the future, which closes the
//! prompt.
//!
//! All the futures are polled by the one task that runs the inbox, so it needs no executor's spawn.
//! An inbox that cannot read or write stops attending, so that requesters move on to the next
//! approver, and attends again once a scan succeeds.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Context, Poll};
use std::time::Duration;

use askgate_core::{Answer, AnsweredBy, ApprovalRequest, Reply, Route};
use async_trait::async_trait;
use futures_lite::future::{or, poll_once, yield_now};

use crate::forwarder::lock;
use crate::wire::{self, Received};
use crate::{
    Approver, MailboxError, MailboxErrorKind, MessageId, MessageKind, PermissionForwarder, Role,
};

/// No event tells of a requester's death, so this is how soon its prompt is withdrawn.
const BUSY_INTERVAL: Duration = Duration::from_millis(250);
/// Only matters where the mailbox has no events, or loses one.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);
/// pi-permission-system does not show that it is alive, but never waits longer than this.
const ORIGINAL_TIMEOUT: Duration = Duration::from_secs(600);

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
        let mut timer = None;
        loop {
            let changed = self.mailbox.requests_changed(&self.address);
            inbox.scan(timer.is_none());
            // A steady stream of asks must not starve the rest of the task.
            yield_now().await;
            let interval = if inbox.requests.is_empty() { IDLE_INTERVAL } else { BUSY_INTERVAL };
            let tick = async {
                timer.get_or_insert_with(|| self.clock.sleep(interval)).await;
                timer = None;
            };
            or(tick, or(poll_fn(|context| inbox.poll_answers(context)), changed)).await;
            // The timer may have won the race against an answer. Collect that answer now, so that
            // it is still sent if the process is about to end.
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
    cleanup: Cleanup,
    stage: Stage<'a>,
}

/// Who removes a request from the mailbox.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cleanup {
    /// An askgate, which holds its request while it waits. The inbox steps in if it dies.
    ByRequester,
    /// The inbox, once it has answered: the request is the original's, or corrupt.
    ByInbox,
    /// Not this inbox, which cannot tell what a later version expects.
    Never,
}

enum Stage<'a> {
    /// For the session itself, and left to it while it is alive.
    Deferred,
    Asking(Pin<Box<dyn Future<Output = Reply> + Send + 'a>>),
    Undelivered(Reply),
    /// Answered, withdrawn, or for another approver.
    Settled,
}

impl<'a> Inbox<'a> {
    /// A full scan, which the timer starts, checks every request. A scan for an event checks only
    /// new requests and undelivered answers, so it is cheap however many requests wait.
    fn scan(&mut self, is_full: bool) {
        let PermissionForwarder { mailbox, address, role, .. } = self.forwarder;
        // An approver that cannot read or answer must not seem alive, or requesters would wait for
        // it in vain.
        let fault = self.update_requests(is_full).and_then(|()| self.forwarder.open_inbox()).err();
        if fault.is_some() {
            mailbox.leave(address, *role);
        }
        if let (Some(error), None) = (&fault, &self.fault) {
            self.forwarder.warn(&error.to_string());
        }
        self.fault = fault;
    }

    fn update_requests(&mut self, is_full: bool) -> Result<(), MailboxError> {
        let mut listed = self.forwarder.mailbox.list(&self.forwarder.address)?;
        listed.sort();
        self.requests.retain(|id, _| listed.binary_search(id).is_ok());
        let mut health = Ok(());
        for id in listed {
            let can_wait =
                |known: &Request<'_>| !is_full && !matches!(known.stage, Stage::Undelivered(_));
            if self.requests.get(&id).is_some_and(can_wait) {
                continue;
            }
            let request = match self.requests.remove(&id) {
                // A deferred request is read again, since the session that it was left to may
                // have ended.
                None | Some(Request { stage: Stage::Deferred, .. }) => self.receive(&id),
                known => known,
            };
            let Some(mut request) = request else { continue };
            health = health.and(self.advance(&id, &mut request));
            self.requests.insert(id, request);
        }
        health
    }

    /// Reads a request that is new. `None` if it has gone meanwhile.
    fn receive(&self, id: &MessageId) -> Option<Request<'a>> {
        let PermissionForwarder { mailbox, address, role, awaited, .. } = self.forwarder;
        let content = match mailbox.request(address, id) {
            Ok(content) => content?,
            Err(error) => {
                return Some(Request { cleanup: Cleanup::ByInbox, stage: self.refuse(id, error) });
            }
        };
        let (approver, route) = (self.approver, self.forwarder.route(address, id));
        let (cleanup, stage) = match wire::read_request(&content, id, address, approver) {
            Err(error) if error.kind() != MailboxErrorKind::Newer => {
                (Cleanup::ByInbox, self.refuse(id, error))
            }
            // The approver that it is for may well be as new as the request.
            Err(_) if wire::addressee(&content).is_some_and(|wanted| wanted != *role) => {
                (Cleanup::Never, Stage::Settled)
            }
            Err(error) => (Cleanup::Never, self.refuse(id, error)),
            Ok(Received::Ask(wanted, _)) if wanted != *role => {
                (Cleanup::ByRequester, Stage::Settled)
            }
            Ok(Received::Ask(_, ask)) if lock(awaited).contains(&ask.id) => {
                (Cleanup::ByRequester, self.refuse(id, "its sessions are each other's parents"))
            }
            Ok(Received::Ask(_, ask)) => {
                let answer = async move { approver.reply(&ask, &route).await };
                (Cleanup::ByRequester, Stage::Asking(Box::pin(answer)))
            }
            Ok(Received::Original(_))
                if *role == Role::Watcher && mailbox.is_attended(address, Role::Session) =>
            {
                (Cleanup::ByInbox, Stage::Deferred)
            }
            Ok(Received::Original(ask)) => (Cleanup::ByInbox, self.ask_for_original(ask, route)),
        };
        Some(Request { cleanup, stage })
    }

    fn refuse(&self, id: &MessageId, why: impl fmt::Display) -> Stage<'a> {
        self.forwarder.warn(&format!("request {id} is refused, as {why}"));
        let why = format!("the approver refused the request, as {why}");
        Stage::Undelivered(Reply::unavailable(why))
    }

    fn ask_for_original(&self, ask: ApprovalRequest, route: Route) -> Stage<'a> {
        let (approver, timeout) = (self.approver, self.forwarder.clock.sleep(ORIGINAL_TIMEOUT));
        let timed_out = async {
            timeout.await;
            Answer::Unavailable { why: "no answer came in time".to_owned() }
        };
        let answered =
            async move { wire::for_original(approver.answer(&ask, &route).await, &ask.grants) };
        Stage::Asking(Box::pin(async {
            Reply::new(or(answered, timed_out).await, AnsweredBy::Prompt)
        }))
    }

    /// Withdraws a request that nobody waits for, and delivers an answer that is ready.
    fn advance(&self, id: &MessageId, request: &mut Request<'_>) -> Result<(), MailboxError> {
        let PermissionForwarder { mailbox, address, clock, .. } = self.forwarder;
        let status = mailbox.status(address, id);
        if request.cleanup == Cleanup::ByRequester && !status.is_held {
            // It is cleared only once, so that a failure is logged only once.
            *request = Request { cleanup: Cleanup::ByInbox, stage: Stage::Settled };
            self.forwarder.clear(address, id);
        } else if status.is_answered {
            request.stage = Stage::Settled;
        } else if let Stage::Undelivered(answer) = &request.stage {
            let response =
                wire::write_response(id, clock.now_ms(), self.forwarder.session_id(), answer)?;
            mailbox.respond(address, id, &response)?;
            request.stage = Stage::Settled;
            if request.cleanup == Cleanup::ByInbox {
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
