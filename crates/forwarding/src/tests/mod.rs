//! Both ends in one thread, on a clock that moves only when it is told to.

mod faults;
mod formats;
mod routing;

use std::collections::HashSet;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use askgate_core::*;
use async_trait::async_trait;

use crate::*;

#[derive(Default)]
struct FakeClock(Arc<AtomicU64>);

impl Clock for FakeClock {
    fn now_ms(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    fn sleep(&self, duration: Duration) -> Wait {
        let (now, end) = (self.0.clone(), u128::from(self.now_ms()) + duration.as_millis());
        let is_over = move || u128::from(now.load(Ordering::Relaxed)) >= end;
        Box::pin(poll_fn(move |_| if is_over() { Poll::Ready(()) } else { Poll::Pending }))
    }
}

/// A mailbox in which a poster can die and writes can fail. It has no events, so every test also
/// tests polling.
#[derive(Default)]
struct Flaky {
    inner: MemoryMailbox,
    unheld: Mutex<HashSet<MessageId>>,
    is_read_only: AtomicBool,
}

impl Flaky {
    fn writable(&self) -> Result<&MemoryMailbox, MailboxError> {
        if self.is_read_only.load(Ordering::Relaxed) {
            Err(MailboxError("read-only".into()))
        } else {
            Ok(&self.inner)
        }
    }
}

impl Mailbox for Flaky {
    fn attend(&self, at: &Address, role: Role) -> Result<(), MailboxError> {
        self.inner.attend(at, role)
    }
    fn leave(&self, at: &Address, role: Role) {
        self.inner.leave(at, role);
    }
    fn is_attended(&self, at: &Address, role: Role) -> bool {
        self.inner.is_attended(at, role)
    }
    fn post(&self, at: &Address, id: &MessageId, request: &[u8]) -> Result<(), MailboxError> {
        self.writable()?.post(at, id, request)
    }
    fn list(&self, at: &Address) -> Result<Vec<MessageId>, MailboxError> {
        self.inner.list(at)
    }
    fn status(&self, at: &Address, id: &MessageId) -> Status {
        Status { is_held: !self.unheld.lock().unwrap().contains(id), ..self.inner.status(at, id) }
    }
    fn request(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        self.inner.request(at, id)
    }
    fn respond(&self, at: &Address, id: &MessageId, response: &[u8]) -> Result<(), MailboxError> {
        self.writable()?.respond(at, id, response)
    }
    fn response(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        self.inner.response(at, id)
    }
    fn remove(&self, at: &Address, kind: MessageKind, id: &MessageId) -> Result<(), MailboxError> {
        self.unheld.lock().unwrap().insert(id.clone());
        self.writable()?.remove(at, kind, id)
    }
}

/// Someone at a screen, who answers when the test says so.
#[derive(Default)]
struct Person(Mutex<Vec<(ApprovalRequest, Option<Answer>)>>);

impl Person {
    fn sees(&self) -> Vec<ApprovalRequest> {
        self.0.lock().unwrap().iter().map(|(ask, _)| ask.clone()).collect()
    }

    fn says(&self, answer: impl FnOnce(&ApprovalRequest) -> Answer) {
        let (ask, slot) = &mut self.0.lock().unwrap()[0];
        *slot = Some(answer(ask));
    }
}

#[async_trait]
impl ApprovalRequester for Person {
    async fn request(&self, ask: &ApprovalRequest) -> Answer {
        struct Shown<'a>(&'a Person, &'a str);
        impl Drop for Shown<'_> {
            fn drop(&mut self) {
                self.0.0.lock().unwrap().retain(|(ask, _)| ask.id != self.1);
            }
        }
        self.0.lock().unwrap().push((ask.clone(), None));
        let _shown = Shown(self, &ask.id);
        let answer =
            || self.0.lock().unwrap().iter().find(|(shown, _)| shown.id == ask.id)?.1.clone();
        poll_fn(|_| answer().map_or(Poll::Pending, Poll::Ready)).await
    }
}

#[async_trait]
impl Approver for Person {
    async fn answer(&self, ask: &ApprovalRequest, _route: &Route) -> Answer {
        self.request(ask).await
    }
}

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl DecisionLog for Warnings {
    fn record(&self, event: &LogEvent<'_>) {
        if let LogEvent::ForwardingWarning(message) = event {
            self.0.lock().unwrap().push((*message).to_owned());
        }
    }
}

type Task = Pin<Box<dyn Future<Output = ()>>>;
type Pending = Arc<Mutex<Option<Outcome>>>;

#[derive(Default)]
struct World {
    mailbox: Arc<Flaky>,
    clock: Arc<FakeClock>,
    warnings: Arc<Warnings>,
    tasks: Vec<(String, Task)>,
}

fn at(session: &str) -> Address {
    Address::Session(session.into())
}

fn policy(rules: &[(&str, &str, Action)]) -> Config {
    let add = |layer: Layer, (surface, pattern, action): &(&str, &str, Action)| {
        layer.with_rule(surface, pattern, *action)
    };
    Config::from_layers([rules.iter().fold(Layer::new(LayerKind::User, "config.json"), add)])
}

fn runner(config: Config, requester: Arc<dyn ApprovalRequester>) -> Arc<GateRunner> {
    let (grants, workspace) =
        (Arc::new(SessionRules::in_memory()), Workspace::new("/home/me/project", "/home/me"));
    let gate = Gate::new(Arc::new(Arc::new(config)), grants, Arc::new(EmptyDisk), workspace);
    Arc::new(GateRunner::new(
        Arc::new(gate),
        PermissionPrompter::new(requester, Arc::new(NoLog), "ask"),
        Arc::new(NoLog),
    ))
}

impl World {
    fn forwarder(&self, session: &str, parent: Option<&str>) -> Arc<PermissionForwarder> {
        let forwarder = PermissionForwarder::new(
            self.mailbox.clone(),
            self.clock.clone(),
            self.warnings.clone(),
            session,
        );
        Arc::new(forwarder.with_parent(parent.map(str::to_owned)))
    }

    /// A subagent of `parent` that must ask about everything.
    fn child(&self, session: &str) -> Arc<GateRunner> {
        runner(policy(&[]), self.forwarder(session, Some("parent")))
    }

    fn serve(
        &mut self,
        name: &str,
        forwarder: Arc<PermissionForwarder>,
        approver: Arc<dyn Approver>,
    ) {
        forwarder.open_inbox().unwrap();
        self.tasks.push((
            name.into(),
            Box::pin(async move { match forwarder.process_inbox(approver).await {} }),
        ));
    }

    /// Starts the session `parent`, with a screen.
    fn parent(&mut self, config: Config) -> Arc<Person> {
        let person = Arc::new(Person::default());
        self.serve("parent", self.forwarder("parent", None), runner(config, person.clone()));
        person
    }

    fn watcher(&mut self, name: &str, of: Address) -> Arc<Person> {
        let person = Arc::new(Person::default());
        let forwarder = PermissionForwarder::watcher(
            self.mailbox.clone(),
            self.clock.clone(),
            self.warnings.clone(),
            of,
        );
        self.serve(name, Arc::new(forwarder), person.clone());
        person
    }

    /// Starts a task that is named after `command`, and lets its ask arrive.
    fn run(&mut self, runner: &Arc<GateRunner>, command: &str) -> Pending {
        let (runner, call, pending) = (runner.clone(), ToolCall::bash(command), Pending::default());
        let slot = pending.clone();
        let task = async move {
            let outcome = runner.authorize(&call, &CallDetails::default()).await;
            *slot.lock().unwrap() = Some(outcome);
        };
        self.tasks.push((command.into(), Box::pin(task)));
        self.pass(3000);
        pending
    }

    fn stop(&mut self, name: &str) {
        self.tasks.retain(|(task, _)| task != name);
    }

    fn pass(&mut self, ms: u64) {
        let mut context = Context::from_waker(Waker::noop());
        for _ in 0..ms / 50 {
            self.tasks.retain_mut(|(_, task)| task.as_mut().poll(&mut context).is_pending());
            self.clock.0.fetch_add(50, Ordering::Relaxed);
        }
    }

    /// How `pending` has ended two seconds from now.
    fn ending(&mut self, pending: &Pending) -> Resolution {
        self.pass(2000);
        pending.lock().unwrap().take().expect("the call still waits").resolution
    }

    fn why_unavailable(&mut self, pending: &Pending) -> String {
        match self.ending(pending) {
            Resolution::Unavailable { why } => why,
            other => panic!("{other:?}"),
        }
    }

    fn requests(&self) -> Vec<MessageId> {
        self.mailbox.list(&at("parent")).unwrap()
    }

    /// Leaves a request for `parent` as the original does, with nothing to show that anyone waits.
    fn post_loose(&mut self, id: &str, request: &[u8]) {
        let id = MessageId::parse(id).unwrap();
        self.mailbox.post(&at("parent"), &id, request).unwrap();
        self.mailbox.unheld.lock().unwrap().insert(id);
        self.pass(2000);
    }

    fn response(&mut self, id: &str) -> serde_json::Value {
        self.pass(500);
        let response = self.mailbox.response(&at("parent"), &MessageId::parse(id).unwrap());
        serde_json::from_slice(&response.unwrap().expect("no response")).unwrap()
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.0.lock().unwrap().clone()
    }
}

fn for_session(ask: &ApprovalRequest) -> Answer {
    Answer::Granted { scope: GrantScope::Session, grants: ask.grants.clone() }
}
