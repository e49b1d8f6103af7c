//! The asking end.

use std::sync::atomic::Ordering;
use std::time::Duration;

use askgate_core::{
    Answer, AnsweredBy, ApprovalRequest, ApprovalRequester, ForwardingStep, LogEvent, Reply,
    Requester, Route,
};
use async_trait::async_trait;
use futures_lite::future::or;

use crate::forwarder::lock;
use crate::{Address, MailboxError, MessageId, PermissionForwarder, Role, Wait, wire};

/// No event tells of an approver's death, so this is how soon it is noticed.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[async_trait]
impl ApprovalRequester for PermissionForwarder {
    /// Asks the first approver that is alive: the parent session, another process of this session,
    /// a watcher of this session, a watcher of the parent, a watcher of every session. If it dies,
    /// the next is asked.
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        self.reply(request).await.answer
    }

    async fn reply(&self, request: &ApprovalRequest) -> Reply {
        let timeout = (self.timeout)();
        let mut deadline = None;
        let mut problem = "no approver is running".to_owned();
        for (at, role) in self.approvers() {
            if !self.mailbox.is_attended(&at, role) {
                continue;
            }
            let approver = match (role, at.session_id()) {
                (Role::Session, Some(id)) => AnsweredBy::Session(id.to_owned()),
                _ => AnsweredBy::Watcher,
            };
            let deadline = deadline.get_or_insert_with(|| self.clock.sleep(timeout));
            let ending = match Posted::new(self, request, at, role) {
                Ok(posted) => posted.wait(deadline, approver).await,
                Err(error) => Err(error),
            };
            match ending {
                Ok(Ending::Answered(reply)) => return reply,
                Ok(Ending::TimedOut) => {
                    return Reply::unavailable(format!("no answer came in {timeout:?}"));
                }
                Ok(Ending::ApproverGone) => {
                    problem = "the approver went away before it answered".to_owned();
                }
                Err(error) => {
                    self.warn(&error.to_string());
                    return Reply::unavailable(error.to_string());
                }
            }
        }
        if let Some(parent) = &self.parent {
            problem = format!("{problem}, and the parent session {parent} takes no asks");
        }
        Reply::unavailable(format!(
            "{problem}. To approve such calls, the user can run `askgate watch` in a terminal, or \
             add an allow rule"
        ))
    }
}

impl PermissionForwarder {
    /// Where an ask may go, first choice first.
    fn approvers(&self) -> Vec<(Address, Role)> {
        let parent =
            self.parent.clone().map(Address::Session).filter(|parent| *parent != self.address);
        let own = self.address.session_id().map(|id| Address::Session(id.to_owned()));
        let mut sessions = Vec::from_iter(parent.clone());
        // A process that takes its session's asks would only get this one back.
        if !self.has_inbox.load(Ordering::Relaxed) {
            sessions.extend(own.clone());
        }
        let sessions = sessions.into_iter().map(|at| (at, Role::Session));
        let watchers = [own, parent, Some(Address::Shared)].into_iter().flatten();
        sessions.chain(watchers.map(|at| (at, Role::Watcher))).collect()
    }
}

enum Ending {
    Answered(Reply),
    ApproverGone,
    TimedOut,
}

/// A request that is in the mailbox. Dropping this withdraws it.
struct Posted<'a> {
    forwarder: &'a PermissionForwarder,
    at: Address,
    role: Role,
    id: MessageId,
    ask: ApprovalRequest,
    route: Route,
}

impl<'a> Posted<'a> {
    fn new(
        forwarder: &'a PermissionForwarder,
        request: &ApprovalRequest,
        at: Address,
        role: Role,
    ) -> Result<Self, MailboxError> {
        let now_ms = forwarder.clock.now_ms();
        let id = MessageId::fresh(now_ms);
        let mut ask = request.clone();
        // An ask that is only passed on keeps the id and the requester that it was first sent with.
        if ask.requester.is_none() {
            ask.id = id.to_string();
            ask.requester = Some(Requester::new(forwarder.session_id(), ask.agent.clone()));
        }
        forwarder.mailbox.post(&at, &id, &wire::write_request(&id, now_ms, &at, role, &ask)?)?;
        lock(&forwarder.awaited).insert(ask.id.clone());
        let posted = Self { forwarder, route: forwarder.route(&at, &id), at, role, id, ask };
        posted.record(ForwardingStep::RequestCreated);
        Ok(posted)
    }

    async fn wait(self, deadline: &mut Wait, approver: AnsweredBy) -> Result<Ending, MailboxError> {
        let PermissionForwarder { mailbox, clock, .. } = self.forwarder;
        let mut is_late = false;
        loop {
            let responded = mailbox.responded(&self.at, &self.id);
            // Presence is checked before the response, so that an approver which answers and then
            // ends is not taken for one that went away.
            let is_attended = mailbox.is_attended(&self.at, self.role);
            if let Some(response) = mailbox.response(&self.at, &self.id)? {
                let reply = wire::read_response(&response, &self.id, &self.ask.grants, approver)
                    .map_err(|error| {
                        MailboxError(format!("the approver's response is refused, as {error}"))
                            .with_kind(error.kind())
                    })?;
                self.record(ForwardingStep::ResponseReceived(&reply.answer));
                return Ok(Ending::Answered(reply));
            }
            if is_late {
                self.record(ForwardingStep::TimedOut);
                return Ok(Ending::TimedOut);
            }
            if !is_attended {
                self.forwarder.warn(&format!("the approver of request {} went away", self.id));
                return Ok(Ending::ApproverGone);
            }
            let passed = async {
                deadline.as_mut().await;
                is_late = true;
            };
            or(passed, or(responded, clock.sleep(POLL_INTERVAL))).await;
        }
    }

    fn record(&self, step: ForwardingStep<'_>) {
        self.forwarder.log.record(&LogEvent::Forwarding {
            request: &self.ask,
            route: &self.route,
            step,
        });
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        self.forwarder.clear(&self.at, &self.id);
        lock(&self.forwarder.awaited).remove(&self.ask.id);
    }
}
