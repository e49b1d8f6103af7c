//! A subagent in another process asks its parent over a socket, with no file involved.
//!
//! `cargo run -p askgate-forwarding --example socket_mailbox`

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::disallowed_macros,
    reason = "adapters do IO"
)]

use std::error::Error;
use std::io::{BufRead, BufReader, Write, stdin};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use std::{env, thread};

use askgate_core::*;
use askgate_forwarding::*;
use futures_lite::future::{block_on, or};

/// Each end keeps a [`MemoryMailbox`] and repeats every change to the other. A closed socket is a
/// dead peer.
struct SocketMailbox {
    copy: MemoryMailbox,
    socket: Mutex<UnixStream>,
    is_connected: AtomicBool,
}

/// A message that has come, or with no content has gone.
#[derive(serde::Serialize, serde::Deserialize)]
struct Change {
    is_request: bool,
    id: String,
    content: Option<Vec<u8>>,
}

/// The one address at this socket.
fn parent() -> Address {
    Address::Session("parent".into())
}

impl SocketMailbox {
    fn connect(socket: UnixStream) -> std::io::Result<Arc<Self>> {
        let incoming = BufReader::new(socket.try_clone()?).lines();
        let mailbox = Arc::new(Self {
            copy: MemoryMailbox::default(),
            socket: socket.into(),
            is_connected: true.into(),
        });
        let shared = mailbox.clone();
        thread::spawn(move || {
            let mut changes = incoming.map(|line| serde_json::from_str(&line.ok()?).ok());
            while let Some(Some(change)) = changes.next()
                && shared.apply(&change).is_ok()
            {}
            shared.is_connected.store(false, Ordering::SeqCst);
        });
        Ok(mailbox)
    }

    fn apply(&self, change: &Change) -> Result<(), MailboxError> {
        let id = MessageId::parse(&change.id)
            .ok_or_else(|| MailboxError("the id is not valid".into()))?;
        match (change.is_request, &change.content) {
            (true, Some(request)) => self.copy.post(&parent(), &id, request),
            (false, Some(response)) => self.copy.respond(&parent(), &id, response),
            (true, None) => self.copy.remove(&parent(), MessageKind::Request, &id),
            (false, None) => self.copy.remove(&parent(), MessageKind::Response, &id),
        }
    }

    fn share(
        &self,
        kind: MessageKind,
        id: &MessageId,
        content: Option<&[u8]>,
    ) -> Result<(), MailboxError> {
        let change = Change {
            is_request: kind == MessageKind::Request,
            id: id.to_string(),
            content: content.map(Vec::from),
        };
        self.apply(&change)?;
        let mut socket = self.socket.lock().map_err(|error| MailboxError(error.to_string()))?;
        writeln!(socket, "{}", serde_json::json!(change))
            .map_err(|error| MailboxError(error.to_string()))
    }
}

impl Mailbox for SocketMailbox {
    fn attend(&self, _at: &Address, _role: Role) -> Result<(), MailboxError> {
        Ok(())
    }

    fn leave(&self, _at: &Address, _role: Role) {
        if let Ok(socket) = self.socket.lock() {
            socket.shutdown(std::net::Shutdown::Both).ok();
        }
    }

    fn is_attended(&self, at: &Address, role: Role) -> bool {
        (at, role) == (&parent(), Role::Session) && self.is_connected.load(Ordering::SeqCst)
    }

    fn post(&self, _at: &Address, id: &MessageId, request: &[u8]) -> Result<(), MailboxError> {
        self.share(MessageKind::Request, id, Some(request))
    }

    fn list(&self, at: &Address) -> Result<Vec<MessageId>, MailboxError> {
        self.copy.list(at)
    }

    fn status(&self, at: &Address, id: &MessageId) -> Status {
        Status::new(self.is_connected.load(Ordering::SeqCst), self.copy.status(at, id).is_answered)
    }

    fn request(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        self.copy.request(at, id)
    }

    fn respond(&self, _at: &Address, id: &MessageId, response: &[u8]) -> Result<(), MailboxError> {
        self.share(MessageKind::Response, id, Some(response))
    }

    fn response(&self, at: &Address, id: &MessageId) -> Result<Option<Vec<u8>>, MailboxError> {
        self.copy.response(at, id)
    }

    fn remove(&self, _at: &Address, kind: MessageKind, id: &MessageId) -> Result<(), MailboxError> {
        self.share(kind, id, None)
    }

    fn requests_changed(&self, at: &Address) -> Wait {
        self.copy.requests_changed(at)
    }

    fn responded(&self, at: &Address, id: &MessageId) -> Wait {
        self.copy.responded(at, id)
    }
}

struct Timer;

impl Clock for Timer {
    fn now_ms(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
    }

    fn sleep(&self, duration: Duration) -> Wait {
        Box::pin(futures_timer::Delay::new(duration))
    }
}

/// Stands in for the parent's screen.
struct SaysYes;

#[async_trait::async_trait]
impl ApprovalRequester for SaysYes {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        println!("{}\n> yes", request.text());
        Answer::Once
    }
}

fn runner(policy: Layer, requester: Arc<dyn ApprovalRequester>) -> GateRunner {
    let (config, grants) =
        (Arc::new(Config::from_layers([policy])), Arc::new(SessionRules::in_memory()));
    let gate = Gate::new(
        Arc::new(config),
        grants,
        Arc::new(EmptyDisk),
        Workspace::new("/project", "/home/me"),
    );
    GateRunner::new(
        Arc::new(gate),
        PermissionPrompter::new(requester, Arc::new(NoLog), "ask"),
        Arc::new(NoLog),
    )
}

fn forwarder(socket: UnixStream, session: &str) -> std::io::Result<PermissionForwarder> {
    Ok(PermissionForwarder::new(
        SocketMailbox::connect(socket)?,
        Arc::new(Timer),
        Arc::new(NoLog),
        session,
    ))
}

fn be_child() -> Result<(), Box<dyn Error>> {
    let forwarder = forwarder(stdin().as_fd().try_clone_to_owned()?.into(), "child")?
        .with_parent(Some("parent".into()));
    let runner = runner(Layer::new(LayerKind::User, "child's policy"), Arc::new(forwarder));
    for (command, expected) in [("git push", Action::Allow), ("rm notes", Action::Deny)] {
        let outcome = block_on(runner.authorize(&ToolCall::bash(command), &CallDetails::default()));
        println!("child: {}\n", outcome.reason());
        assert_eq!(outcome.action(), expected);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    if env::args().nth(1).is_some() {
        return be_child();
    }
    let (ours, theirs) = UnixStream::pair()?;
    let mut child =
        Command::new(env::current_exe()?).arg("child").stdin(OwnedFd::from(theirs)).spawn()?;
    let forwarder = forwarder(ours, "parent")?;
    let policy =
        Layer::new(LayerKind::User, "parent's policy").with_rule("bash", "rm *", Action::Deny);
    let serve = async {
        match forwarder.process_inbox(Arc::new(runner(policy, Arc::new(SaysYes)))).await {}
    };
    let child_ends = async {
        while child.try_wait()?.is_none() {
            Timer.sleep(Duration::from_millis(20)).await;
        }
        child.wait()
    };
    if block_on(or(child_ends, serve))?.success() { Ok(()) } else { Err("the child failed".into()) }
}
