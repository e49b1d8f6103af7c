//! One session of one agent: its gate, its grants, its logs and whoever answers its asks.

mod asking;
mod config_watch;
mod logs;
mod options;
pub(crate) mod program_link;

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use askgate_adapters_fs::{FileGrantStore, FileMailbox, FileUndoStore, SystemClock};
use askgate_core::{ConfigReader, Gate, GateRunner, GrantError, PermissionPrompter, SessionRules};
use askgate_forwarding::{InboxProcessor, PermissionForwarder};
use config_watch::{ConfigWatch, Fresh};
use logs::Logs;
pub use options::{SessionObserver, SessionOptions};
use tracing::dispatcher::DefaultGuard;

use super::environment::Environment;
use super::host::Host;

/// The one owner of a session's context. Calls go to its [`runner`](Self::runner), and queries to
/// its [`gate`](Self::gate). Both take in any change to the policy's files before each
/// verdict. Its futures run on any executor.
///
/// ```
/// use askgate::{CodingAgent, Environment, Host, PermissionSession, SessionOptions};
/// use askgate_core::{Action, CallDetails, ToolCall};
///
/// # let scratch = tempfile::tempdir()?;
/// # let home = scratch.path().to_str().unwrap();
/// let environment = Environment::new(home, [("HOME", home)])?;
/// let host = Host::open(&environment, CodingAgent::Pi, home);
/// let session = PermissionSession::new(&environment, host, SessionOptions::new(Some("example")));
/// session.start();
///
/// // Nobody is there to ask.
/// let (call, details) = (ToolCall::bash("make install"), CallDetails::default());
/// assert_eq!(pollster::block_on(session.runner().authorize(&call, &details)).action(), Action::Deny);
/// session.shutdown()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PermissionSession {
    host: Host,
    gate: Arc<Gate>,
    runner: Arc<GateRunner>,
    forwarder: Arc<PermissionForwarder>,
    rules: Arc<SessionRules>,
    grants: Arc<FileGrantStore>,
    config: Arc<ConfigWatch>,
    logs: Arc<Logs>,
    undo: Arc<FileUndoStore>,
}

impl PermissionSession {
    /// Wires a session to `host`. This touches no file and starts no thread, so a process that
    /// judges one call needs nothing more.
    pub fn new(environment: &Environment, host: Host, options: SessionOptions) -> Self {
        let grants = Arc::new(host.grant_store(options.id.as_deref()));
        let rules = Arc::new(SessionRules::new(grants.clone()));
        let config = Arc::new(ConfigWatch::new(host.config().clone(), options.observer.clone()));
        let gate = host
            .gate_builder()
            .config_reader(Arc::new(Fresh::new(config.clone(), options.is_policy_fresh)));
        let (undo, observer) = (
            FileUndoStore::new(environment.undo_dir(), options.id.as_deref()),
            options.observer.clone(),
        );
        let undo = Arc::new(undo.announcing(move || observer.saving()));
        let gate = Arc::new(gate.grants(rules.clone()).undo_store(undo.clone()).build());
        let logs = Arc::new(Logs::new(environment, &host, &options));

        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let process = format!("{started}-{}", std::process::id());
        let forwarder = Arc::new(forwarder(environment, &host, &options, logs.clone(), &process));
        let requester =
            asking::person(options.requester.clone(), forwarder.clone(), config.clone());
        let prompter = PermissionPrompter::new(requester, logs.clone(), process);
        let mut runner = GateRunner::new(gate.clone(), prompter, logs.clone())
            .of_coding_agent(host.agent().for_people);
        // A subagent's ask is judged by the chain of the session that answers for it.
        if options.parent_id.is_none() || options.requester.is_some() {
            runner = runner.with_links(asking::links(environment, &options, config.clone()));
        }
        let runner = Arc::new(if options.defers { runner.deferring() } else { runner });
        Self { host, gate, runner, forwarder, rules, grants, config, logs, undo }
    }

    /// Reads the policy's files, tells the observer of the settings and of any problem, and logs
    /// where it looked.
    pub fn start(&self) {
        self.config.announce();
        self.logs.resolved_paths(self.host.config());
    }

    /// As [`start`](Self::start), for a session that is under way. Its grants stay.
    pub fn reload(&self) {
        self.start();
    }

    /// Takes in any change to the policy's files now, and tells the observer. A verdict does that
    /// by itself.
    pub fn refresh(&self) {
        self.config.refresh();
    }

    /// Ends the session's grants, in every process.
    pub fn shutdown(&self) -> Result<(), GrantError> {
        self.rules.end_session()
    }

    /// Answers the asks of this session's subagents until the future is dropped. They find it from
    /// this call on.
    pub fn serve_subagents(&self) -> impl Future<Output = Infallible> + Send + use<> {
        if let Err(error) = self.forwarder.open_inbox() {
            self.logs.warn(&format!("subagents cannot ask this session: {error}"));
        }
        let forwarder = self.forwarder.clone();
        let runner = self.runner.clone();
        async move { forwarder.process_inbox(runner).await }
    }

    /// Writes a record of a link's own to the review log. `fields` is a map, and is not masked.
    pub fn log_for_link(&self, event: &str, fields: serde_json::Map<String, serde_json::Value>) {
        self.logs.note_of_link(event, fields);
    }

    /// Sends this thread's `tracing` events to the debug log, while `debugLog` is on, until the
    /// guard is dropped. The subscriber that was there goes on getting them too.
    pub fn keep_debug_log(&self) -> DefaultGuard {
        self.logs.keep_debug_log(self.config.clone())
    }

    /// Judges, asks and logs.
    pub fn runner(&self) -> &GateRunner {
        &self.runner
    }

    /// Judges, with this session's grants, and asks nobody.
    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    pub(crate) fn shared_gate(&self) -> Arc<Gate> {
        self.gate.clone()
    }

    /// The policy and the workspace.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Where what its calls change is saved. Tell it when a call has [ended](FileUndoStore::end).
    pub fn undo_store(&self) -> &FileUndoStore {
        &self.undo
    }

    /// Where the grants are kept.
    pub fn grants(&self) -> &FileGrantStore {
        &self.grants
    }
}

fn forwarder(
    environment: &Environment,
    host: &Host,
    options: &SessionOptions,
    logs: Arc<Logs>,
    process: &str,
) -> PermissionForwarder {
    let mailbox = Arc::new(FileMailbox::new(environment.agent_dir(), environment.state_dir()));
    let (config, deadline, has_parent) =
        (host.config().clone(), options.longest_wait, options.parent_id.is_some());
    let timeout = move || {
        let settings = &config.current().settings;
        // A parent times its own prompt, from when it is shown.
        let prompt = if has_parent { None } else { settings.prompt_timeout_ms };
        Duration::from_millis(settings.forwarding_timeout_ms.min(prompt.unwrap_or(u64::MAX)))
            .min(deadline.unwrap_or(Duration::MAX))
    };
    PermissionForwarder::new(
        mailbox,
        Arc::new(SystemClock),
        logs,
        options.id.as_deref().unwrap_or(process),
    )
    .with_parent(options.parent_id.clone())
    .with_timeout(timeout)
}

impl fmt::Debug for PermissionSession {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PermissionSession").field("host", &self.host).finish_non_exhaustive()
    }
}
