//! Answers one hook event of Claude Code, Codex or Gemini CLI.

mod agent;
mod deadline;
mod payload;

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::time::Duration;

pub(crate) use agent::HookAgent;
use agent::{Answer, Event};
use askgate_core::{Action, Cause, MAX_CALL_BYTES, Operation, Outcome, ToolCall};
use deadline::Deadline;
use payload::Payload;

use crate::agents::fields::Malformed;
use crate::cli::contain;
use crate::interruption::wait_unless_stopped;
use crate::{Environment, EnvironmentError, Host, PermissionSession, SessionOptions};

/// The time for reading a call and judging it, which normally takes a thousandth of this.
const JUDGING_TIME: Duration = Duration::from_secs(5);
/// All three agents block a call when its hook ends with this status and a message.
const BLOCKING_STATUS: u8 = 2;

/// How the hook was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::Args)]
pub(crate) struct Invocation {
    /// The agent whose payload is on standard input
    pub agent: HookAgent,
    /// The timeout that the agent gives this hook, which answers before then [default: 600; for
    /// gemini, 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// Leave asks to Gemini CLI's own prompt. A headless Gemini then hangs on them
    #[arg(long)]
    pub native_ask: bool,
}

impl Invocation {
    /// `agent`'s hook with no options.
    pub(crate) fn plain(agent: HookAgent) -> Self {
        Self { agent, timeout: None, native_ask: false }
    }

    /// How long the hook takes the agent to wait for it.
    pub(crate) fn timeout(self) -> Duration {
        Duration::from_secs(self.timeout.unwrap_or(self.agent.default_timeout_seconds()).into())
    }
}

/// Reads a payload and writes the agent's own answer. Whatever goes wrong, that answer is a deny.
pub(crate) fn run(
    invocation: Invocation,
    environment: Result<&Environment, EnvironmentError>,
) -> ExitCode {
    let agent = invocation.agent;
    let refuse = |why: &str| agent.render(&Answer::refusing(Event::BeforeTool, why));
    let deadline = match Deadline::start(
        JUDGING_TIME.min(invocation.timeout() / 2),
        refuse("no verdict was reached in time"),
    ) {
        Ok(deadline) => deadline,
        Err(error) => return deliver(&refuse(&format!("no timer can be started: {error}"))),
    };
    let answer = contain(|| {
        let input = read_payload()?;
        let payload = Payload::parse(agent, &input)?;
        let environment = environment.map_err(|error| Malformed(error.to_string()));
        let answered = contain(|| answer(invocation, &payload, environment?, &deadline));
        Ok(answered.unwrap_or_else(|Malformed(why)| Answer::refusing(payload.event, &why)))
    });
    let text = answer.map_or_else(|Malformed(why)| refuse(&why), |answer| agent.render(&answer));
    deadline.meet();
    deliver(&text)
}

fn read_payload() -> Result<Vec<u8>, Malformed> {
    let (mut stdin, mut input) = (io::stdin().lock(), Vec::with_capacity(8 << 10));
    let unreadable = |error| Malformed(format!("the payload cannot be read: {error}"));
    stdin.by_ref().take(MAX_CALL_BYTES as u64).read_to_end(&mut input).map_err(unreadable)?;
    if input.len() < MAX_CALL_BYTES {
        return Ok(input);
    }
    // An agent that cannot write all of it may take the hook for broken, and go ahead.
    io::copy(&mut stdin, &mut io::sink()).map_err(unreadable)?;
    Err(Malformed::outsize())
}

fn deliver(answer: &str) -> ExitCode {
    let mut out = io::stdout().lock();
    let Err(error) = out.write_all(answer.as_bytes()).and_then(|()| out.flush()) else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(io::stderr(), "askgate: cannot write the answer: {error}");
    BLOCKING_STATUS.into()
}

fn answer(
    invocation: Invocation,
    payload: &Payload<'_>,
    environment: &Environment,
    deadline: &Deadline,
) -> Result<Answer, Malformed> {
    let open = || open_session(invocation, payload, environment);
    Ok(match payload.event {
        Event::BeforeTool => {
            let session = open();
            let outcome = authorize(invocation, payload, &session, environment, deadline);
            match outcome.action() {
                Action::Allow if payload.needs_the_agents_own_consent(&outcome.decision) => {
                    Answer::None
                }
                action => Answer::Tool(action, outcome.reason()),
            }
        }
        // An approval here could let a command out of the agent's sandbox, so there is none.
        Event::PermissionRequest => {
            let session = open();
            let decision = session.gate().judge(&payload.call(session.host()));
            if decision.action() == Action::Deny {
                Answer::RefusePermission(decision.reason())
            } else {
                Answer::None
            }
        }
        // The person who typed it has been asked enough. It may be no skill at all, so the fallback
        // has no say.
        Event::TypedCommand => {
            let name = payload.typed_command()?;
            let decision =
                open().gate().judge(&ToolCall::new("skill", [Operation::Skill { name }]));
            let is_named =
                decision.principal().is_some_and(|(_, finding)| finding.cause == Cause::Rule);
            if is_named && decision.action() == Action::Deny {
                Answer::RefusePrompt(decision.reason())
            } else {
                Answer::None
            }
        }
        Event::SessionEnd => {
            if let Err(error) = open().shutdown() {
                let _ = writeln!(
                    io::stderr(),
                    "askgate: the session's grants could not be ended: {error}"
                );
            }
            Answer::None
        }
        Event::Other => Answer::None,
    })
}

fn open_session(
    invocation: Invocation,
    payload: &Payload<'_>,
    environment: &Environment,
) -> PermissionSession {
    let agent = invocation.agent;
    let project = agent.project(environment);
    let host = Host::open_for(environment, agent.into(), &project, payload.subagent.as_deref());
    let mut options = SessionOptions::new(payload.session.as_deref());
    options.longest_wait = Some(invocation.timeout() - 2 * margin(invocation));
    PermissionSession::new(environment, host.with_free_reads(payload.read_back()), options)
}

fn authorize(
    invocation: Invocation,
    payload: &Payload<'_>,
    session: &PermissionSession,
    environment: &Environment,
    deadline: &Deadline,
) -> Outcome {
    let _debug_log = session.keep_debug_log();
    let (call, runner) = (payload.call(session.host()), session.runner());
    let details = payload.details(&call, session.host());
    if invocation.agent.prompts_natively(environment, invocation.native_ask) {
        return runner.leave_asking_to_agent(&call, &details);
    }
    runner.settle(&call, &details).unwrap_or_else(|| {
        // If this fails, the ask is only denied sooner.
        let _ = deadline.move_to(invocation.timeout() - margin(invocation));
        wait_unless_stopped(runner.authorize(&call, &details))
    })
}

/// An ask is given up two of these before the agent's timeout, and the hook itself one.
fn margin(invocation: Invocation) -> Duration {
    JUDGING_TIME.min(invocation.timeout() / 8)
}
