//! A mailbox for sessions that share a process.

use std::collections::{BTreeMap, BTreeSet};
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::forwarder::lock;
use crate::{
    Address, Mailbox, MailboxError, MailboxErrorKind, MessageId, MessageKind, Role, Status, Wait,
};

/// A [`Mailbox`] in memory, for sessions in one process and for tests. An address has one approver
/// in each role.
#[derive(Debug, Default)]
pub struct MemoryMailbox(Arc<Mutex<Contents>>);

#[derive(Debug, Default)]
struct Contents {
    attended: BTreeSet<(Address, Role)>,
    messages: BTreeMap<(Address, MessageKind, MessageId), Vec<u8>>,
    changes: u64,
    waiting: Vec<Waker>,
}

impl Contents {
    fn get(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Option<&Vec<u8>> {
        self.messages.get(&(at.clone(), kind, id.clone()))
    }
}

impl MemoryMailbox {
    fn change(&self, change: impl FnOnce(&mut Contents)) -> Result<(), MailboxError> {
        let mut contents = lock(&self.0);
        change(&mut contents);
        contents.changes += 1;
        let waiting = std::mem::take(&mut contents.waiting);
        drop(contents);
        for waker in waiting {
            waker.wake();
        }
        Ok(())
    }
}

impl Mailbox for MemoryMailbox {
    fn attend(&self, at: &Address, role: Role) -> Result<(), MailboxError> {
        lock(&self.0).attended.insert((at.clone(), role));
        Ok(())
    }

    fn leave(&self, at: &Address, role: Role) {
        lock(&self.0).attended.remove(&(at.clone(), role));
    }

    fn is_attended(&self, at: &Address, role: Role) -> bool {
        lock(&self.0).attended.contains(&(at.clone(), role))
    }

    fn post(&self, at: &Address, id: &MessageId, request: &[u8]) -> Result<(), MailboxError> {
        self.change(|contents| {
            contents
                .messages
                .insert((at.clone(), MessageKind::Request, id.clone()), request.into());
        })
    }

    fn list(&self, at: &Address) -> Result<Vec<MessageId>, MailboxError> {
        let contents = lock(&self.0);
        let requests = contents
            .messages
            .keys()
            .filter(|(address, kind, _)| (address, *kind) == (at, MessageKind::Request));
        Ok(requests.map(|(.., id)| id.clone()).collect())
    }

    fn status(&self, at: &Address, id: &MessageId) -> Status {
        let contents = lock(&self.0);
        let has = |kind| contents.get(at, kind, id).is_some();
        Status { is_held: has(MessageKind::Request), is_answered: has(MessageKind::Response) }
    }

    fn request(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        Ok(lock(&self.0).get(at, MessageKind::Request, id).cloned())
    }

    fn respond(&self, at: &Address, id: &MessageId, response: &[u8]) -> Result<(), MailboxError> {
        self.change(|contents| {
            if contents.get(at, MessageKind::Request, id).is_some() {
                contents
                    .messages
                    .entry((at.clone(), MessageKind::Response, id.clone()))
                    .or_insert(response.into());
            }
        })
    }

    fn response(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        let contents = lock(&self.0);
        match (
            contents.get(at, MessageKind::Request, id),
            contents.get(at, MessageKind::Response, id),
        ) {
            (None, None) => Err(MailboxError(format!("request {id} was removed unanswered"))
                .with_kind(MailboxErrorKind::Removed)),
            (_, response) => Ok(response.cloned()),
        }
    }

    fn remove(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Result<(), MailboxError> {
        self.change(|contents| {
            contents.messages.remove(&(at.clone(), kind, id.clone()));
        })
    }

    fn responded(&self, at: &Address, _id: &MessageId) -> Wait {
        self.requests_changed(at)
    }

    fn requests_changed(&self, _at: &Address) -> Wait {
        let (shared, seen) = (self.0.clone(), lock(&self.0).changes);
        Box::pin(poll_fn(move |context| {
            let mut contents = lock(&shared);
            if contents.changes != seen {
                return Poll::Ready(());
            }
            if !contents.waiting.iter().any(|waker| waker.will_wake(context.waker())) {
                contents.waiting.push(context.waker().clone());
            }
            Poll::Pending
        }))
    }
}
