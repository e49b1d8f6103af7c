//! `askgate serve`: one session as JSON-RPC lines on the standard streams. `docs/reference/protocol.md`
//! describes it.
//!
//! One thread reads lines, and the main thread does all else.

mod confining;
mod events;
mod grep;
mod jobs;
mod lifecycle;
mod methods;
mod prompts;
mod queries;
mod rpc;
mod settings;
mod undo;

use std::future::poll_fn;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use askgate_core::{AutoApproval, MAX_CALL_BYTES};
use async_channel::Receiver;
use confining::Served;
use futures_util::{FutureExt, StreamExt};
use jobs::Jobs;
use lifecycle::Start;
use methods::Handled;
use prompts::ClientPrompts;
use rpc::{Message, Output, Params, RpcError};
use serde::Deserialize;
use serde_json::Value;
use tracing::dispatcher::DefaultGuard;

use crate::agents::tools::fields::Malformed;
use crate::process::lines::{Lines, Outsize};
use crate::{CodingAgent, Environment, SessionOptions};

/// Lines that arrived together.
type Round = io::Result<Vec<Result<Vec<u8>, Outsize>>>;

/// Serves until standard input ends. `agent` and `project` are for a session that names none.
pub(crate) fn run(environment: &Environment, agent: CodingAgent, project: &str) -> io::Result<()> {
    let output = Arc::new(Output::new());
    let prompts = Arc::new(ClientPrompts::new(output.clone()));
    let mut server = Server {
        environment,
        agent,
        project,
        output,
        prompts,
        jobs: Jobs::default(),
        started: None,
    };
    let mut rounds = pin!(read_in_background()?);
    let served = pollster::block_on(poll_fn(|context| {
        loop {
            server.jobs.advance(context, &server.output);
            server.output.flush()?;
            let Some(lines) = std::task::ready!(rounds.poll_next_unpin(context)) else {
                return Poll::Ready(Ok(()));
            };
            // The client hears of a change to the settings before the answers that follow it.
            if let Some(started) = &server.started {
                started.served.session.refresh();
            }
            for line in lines? {
                server.take(line);
                server.jobs.advance(context, &server.output);
            }
        }
    }));
    server.jobs.end(&server.output);
    served.and(server.output.flush())
}

/// A client that writes faster than it is served is held up, so memory stays bounded.
fn read_in_background() -> io::Result<Receiver<Round>> {
    let (sender, rounds) = async_channel::bounded(1);
    std::thread::Builder::new().spawn(move || {
        let mut input = Lines::new(io::stdin().lock(), MAX_CALL_BYTES);
        loop {
            let arrived = input.wait();
            if matches!(arrived, Ok(false)) {
                break;
            }
            let take = || input.take().map(|line| line.map(<[u8]>::to_vec));
            let round = arrived.map(|_| std::iter::from_fn(take).collect());
            if pollster::block_on(sender.send(round)).is_err() {
                break;
            }
        }
    })?;
    Ok(rounds)
}

struct Server<'a> {
    environment: &'a Environment,
    agent: CodingAgent,
    project: &'a str,
    output: Arc<Output>,
    prompts: Arc<ClientPrompts>,
    jobs: Jobs,
    started: Option<Started>,
}

struct Started {
    served: Arc<Served>,
    takes_asks: bool,
    _debug_log: DefaultGuard,
}

#[derive(Deserialize)]
struct Cancel {
    id: Value,
}

impl Server<'_> {
    fn take(&mut self, line: Result<Vec<u8>, Outsize>) {
        let message = match &line {
            Ok(line) if line.trim_ascii().is_empty() => return,
            Ok(line) => Message::parse(line),
            Err(Outsize) => Message::Invalid {
                id: Value::Null,
                error: RpcError::invalid_request(Malformed::outsize()),
            },
        };
        match message {
            Message::Invalid { id, error } => self.output.respond(&id, Err(error)),
            Message::Response { id, result } => self.prompts.settle(&id, result),
            Message::Request { id: Some(id), .. } if self.jobs.has(&id) => {
                self.output.respond(
                    &id,
                    Err(RpcError::invalid_request("a request with this id is in flight")),
                );
            }
            Message::Request { id, method, params } => {
                let handled = catch_unwind(AssertUnwindSafe(|| self.handle(&method, params)));
                let reply = match handled.unwrap_or_else(|_| Err(internal_error())) {
                    Ok(Handled::Later(job)) => return self.jobs.add(id, job),
                    Ok(Handled::Now(result)) => Ok(result),
                    Err(error) => Err(error),
                };
                if let Some(id) = id {
                    self.output.respond(&id, reply);
                }
            }
        }
    }

    fn handle(&mut self, method: &str, params: Params<'_>) -> Result<Handled, RpcError> {
        match (method, &self.started) {
            ("start", None) => return self.start(&params.parse()?).map(Handled::Now),
            ("start", Some(_)) => {
                return Err(RpcError::wrong_state("a session has started; send `shutdown` first"));
            }
            ("autoApprove", Some(_)) => self.approve_automatically(params.parse()?),
            ("cancel", _) => self.jobs.cancel(&params.parse::<Cancel>()?.id),
            ("shutdown", Some(Started { served, .. })) => {
                self.jobs.end(&self.output);
                let ended = served.session.shutdown();
                self.started = None;
                ended.map_err(RpcError::failed)?;
            }
            (_, Some(Started { served, .. })) => {
                return match settings::handle(self.environment, &served.session, method, params) {
                    Some(reply) => reply.map(Handled::Now),
                    None => methods::handle(served, method, params),
                };
            }
            (_, None) => {
                return Err(RpcError::wrong_state("there is no session; send `start` first"));
            }
        }
        Ok(Handled::Now(Value::Null))
    }

    fn start(&mut self, start: &Start) -> Result<Value, RpcError> {
        let agent = start.agent().unwrap_or(self.agent);
        let served =
            start.open(self.environment, agent, self.project, &self.output, &self.prompts)?;
        let session = &served.session;
        let debug_log = session.keep_debug_log();
        if !start.is_for_queries() {
            session.start();
        }
        let (result, has_links) = (start.result(session), session.runner().has_links());
        self.started =
            Some(Started { served: Arc::new(served), takes_asks: false, _debug_log: debug_log });
        if !start.is_for_queries() {
            self.approve_automatically(start.auto_approve.clone());
            if start.takes_asks() || has_links {
                self.take_asks();
            }
        }
        Ok(result)
    }

    fn approve_automatically(&mut self, approval: AutoApproval) {
        // A subagent leaves that to the session that answers for it.
        let is_relay =
            |options: &SessionOptions| options.parent_id.is_some() && options.requester.is_none();
        let Some(Started { served, .. }) =
            self.started.as_ref().filter(|it| !is_relay(&it.served.options))
        else {
            return;
        };
        served.session.runner().set_auto_approval(approval.clone());
        if approval != AutoApproval::default() {
            self.take_asks();
        }
    }

    fn take_asks(&mut self) {
        if let Some(Started { served, takes_asks, .. }) = &mut self.started
            && !std::mem::replace(takes_asks, true)
        {
            self.jobs.add(
                None,
                served.session.serve_subagents().map(|never| match never {}).boxed_local(),
            );
        }
    }
}

fn internal_error() -> RpcError {
    RpcError::failed("askgate met an internal error")
}
