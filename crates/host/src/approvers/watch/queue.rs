//! The asks that wait at a watcher.

use askgate_core::{Answer, ApprovalRequest, AskedBy, Choice, Grant, GrantScope, Span};
use async_channel::{Receiver, Sender};

pub(super) struct Ask {
    pub request: ApprovalRequest,
    answer: Sender<Answer>,
}

impl Ask {
    pub(super) fn new(request: ApprovalRequest) -> (Self, Receiver<Answer>) {
        let (answer, receiver) = async_channel::bounded(1);
        (Self { request, answer }, receiver)
    }

    pub(super) fn session_id(&self) -> Option<&str> {
        self.request.requester.as_ref().map(|requester| requester.session_id.as_str())
    }

    /// Whether its grants may be edited or kept beyond the session. pi-permission-system can do
    /// neither.
    pub(super) fn has_own_grants(&self) -> bool {
        self.request.grants.first().is_some_and(|grant| grant.asked_by != AskedBy::Requested)
    }

    /// Core's menu, without what a watcher cannot do. It has no session of its own, so `session`
    /// already means the one that asks.
    pub(super) fn choices(&self) -> Vec<Choice> {
        let mut choices = self.request.choices();
        choices.retain(|choice| match choice {
            Choice::Subagent => false,
            Choice::Project | Choice::Everywhere => self.has_own_grants(),
            _ => true,
        });
        choices
    }

    /// The parts of the command that ask, in the order in which they start.
    pub(super) fn marks(&self) -> Vec<Span> {
        crate::compose::request_line::marks(&self.request)
    }

    pub(super) fn is_answered_by(&self, grants: &[Grant], home: &str) -> bool {
        let mut asks = self.request.decision.deciding();
        !self.request.grants.is_empty()
            && asks.all(|(access, finding)| {
                grants.iter().any(|grant| grant.answers(access, finding, home))
            })
    }

    fn close(self, answer: Answer) -> ApprovalRequest {
        // It fails only if the ask has just been withdrawn.
        let _ = self.answer.try_send(answer);
        self.request
    }
}

/// Oldest first.
pub(super) struct Queue {
    asks: Vec<Ask>,
    home: String,
}

impl Queue {
    pub(super) fn new(home: &str) -> Self {
        Self { asks: Vec::new(), home: home.to_owned() }
    }

    pub(super) fn asks(&self) -> &[Ask] {
        &self.asks
    }

    pub(super) fn home(&self) -> &str {
        &self.home
    }

    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.asks.iter().position(|ask| ask.request.id == id)
    }

    pub(super) fn find(&self, id: &str) -> Option<&Ask> {
        self.asks.get(self.position(id)?)
    }

    pub(super) fn push(&mut self, ask: Ask) {
        self.asks.push(ask);
    }

    /// Takes out the asks that nobody waits for any more.
    pub(super) fn take_withdrawn(&mut self) -> Vec<ApprovalRequest> {
        self.asks.extract_if(.., |ask| ask.answer.is_closed()).map(|ask| ask.request).collect()
    }

    /// Answers the ask `id`, and returns the others that its grants have answered too.
    pub(super) fn answer(&mut self, id: &str, answer: Answer) -> Vec<ApprovalRequest> {
        let Some(answered) = self.position(id).map(|at| self.asks.remove(at)) else {
            return Vec::new();
        };
        let is_cleared = |other: &mut Ask| {
            let Answer::Granted { scope, grants } = &answer else { return false };
            let is_in_scope = match scope {
                GrantScope::Everywhere => true,
                GrantScope::Project => other.request.project == answered.request.project,
                _ => other.session_id() == answered.session_id(),
            };
            // pi-permission-system's asks are not split into commands here, so its pattern
            // `echo *` would also clear `echo a; rm b`.
            answered.has_own_grants() && is_in_scope && other.is_answered_by(grants, &self.home)
        };
        let cleared =
            self.asks.extract_if(.., is_cleared).map(|other| other.close(Answer::Once)).collect();
        answered.close(answer);
        cleared
    }
}
