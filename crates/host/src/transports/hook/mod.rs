//! Answers one hook event of Claude Code, Codex or Gemini CLI.

mod agent;
mod deadline;
mod payload;
mod refusal;

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::time::Duration;

pub(crate) use agent::HookAgent;
use agent::{Answer, Event};
use askgate_core::{Action, Cause, MAX_CALL_BYTES, Operation, Outcome, ToolCall};
use deadline::{Deadline, LastWords};
use payload::Payload;
use refusal::Refused;

use crate::agents::fields::{Fields, Malformed};
use crate::agents::{claude, gemini};
use crate::cli::contain;
use crate::process::interruption::wait_unless_stopped;
use crate::{Environment, EnvironmentError, Host, PermissionSession, SessionOptions, doctor};

/// The time for reading a call and judging it, which normally takes a thousandth of this.
const JUDGING_TIME: Duration = Duration::from_secs(5);
const TOO_LATE: &str = "no verdict was reached in time";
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

/// The arguments of `askgate hook`.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    pub invocation: Invocation,
    /// Only log that this call was denied for lack of time. The hook runs this itself
    #[arg(long, hide = true, value_name = "JSON")]
    pub overdue: Option<String>,
}

/// Reads a payload and writes the agent's own answer. Whatever goes wrong, that answer is a deny.
pub(crate) fn run(args: &Args, environment: Result<&Environment, EnvironmentError>) -> ExitCode {
    let (invocation, agent) = (args.invocation, args.invocation.agent);
    let environment = environment.map_err(|error| error.to_string());
    if let Some(call) = &args.overdue {
        // The agent has its answer, and waits for this process to end.
        if let Ok(environment) = environment
            && let Ok(_deadline) = Deadline::start(margin(invocation) / 2, LastWords::default())
        {
            serde_json::from_str::<Refused>(call).unwrap_or_default().log(
                agent,
                environment,
                TOO_LATE,
            );
        }
        return ExitCode::SUCCESS;
    }
    let refusal = |event, why: &str| agent.render(&Answer::refusing(event, why));
    let program = environment.as_ref().ok().and_then(|environment| environment.executable());
    let last_words = |event, call: &Refused| {
        let answer = refusal(event, TOO_LATE);
        let (Some(program), Event::BeforeTool) = (program, event) else {
            return LastWords::new(answer, &[]);
        };
        let timeout = invocation.timeout().as_secs().to_string();
        let call = serde_json::to_string(call).unwrap_or_default();
        let command = [program, "hook", agent.as_str(), "--timeout", &timeout, "--overdue", &call];
        LastWords::new(answer, &command)
    };
    let (mut event, mut call) = (Event::BeforeTool, Refused::default());
    let limit = JUDGING_TIME.min(invocation.timeout() / 2);
    let deadline = match Deadline::start(limit, last_words(event, &call)) {
        Ok(deadline) => deadline,
        Err(error) => {
            return deliver(&refusal(event, &format!("no timer can be started: {error}")));
        }
    };
    let answered = contain(|| {
        let input = read_payload()?;
        let fields = Fields::parse(&input)?;
        call = Refused::of(&fields);
        let payload = Payload::read(agent, fields)?;
        event = payload.event;
        deadline.revise(last_words(event, &call));
        answer(invocation, &payload, environment.clone().map_err(Malformed)?, &deadline)
    });
    let text = match answered {
        Ok(answer) => agent.render(&answer),
        Err(Malformed(why)) => {
            if let Ok(environment) = environment
                && !matches!(event, Event::SessionEnd | Event::Other)
            {
                call.log(agent, environment, &why);
            }
            refusal(event, &why)
        }
    };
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
            let call = payload.call(session.host());
            let outcome = authorize(invocation, payload, &call, &session, environment, deadline);
            let (action, project) = (outcome.action(), &session.host().workspace().project);
            match invocation.agent {
                HookAgent::Claude
                    if action == Action::Allow
                        && claude::consent::withholds_allow(&payload.fields, &outcome.decision) =>
                {
                    Answer::None
                }
                HookAgent::Gemini
                    if action != Action::Deny
                        && let Some(input) =
                            gemini::tools::pinned_input(&call, &payload.fields, project) =>
                {
                    Answer::Pinned(action, outcome.reason(), input)
                }
                _ => Answer::Tool(action, outcome.reason()),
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
                Answer::Block(decision.reason())
            } else {
                Answer::None
            }
        }
        Event::ConfigChange => {
            let (source, file) = (payload.fields.required("source")?, payload.text("file_path"));
            let project = invocation.agent.project(environment);
            match doctor::claude::objection_to_change(
                environment,
                &project,
                &source,
                file.as_deref(),
            ) {
                Some(objection) => {
                    let why =
                        format!("this change would switch askgate off in mid-session. {objection}");
                    Refused::of(&payload.fields).log(invocation.agent, environment, &why);
                    Answer::Block(format!("Blocked: {}", askgate_core::escape_controls(&why)))
                }
                None => Answer::None,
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
    call: &ToolCall,
    session: &PermissionSession,
    environment: &Environment,
    deadline: &Deadline,
) -> Outcome {
    let _debug_log = session.keep_debug_log();
    let runner = session.runner();
    let details = payload.details(call, session.host());
    if invocation.agent.prompts_natively(environment, &payload.fields, invocation.native_ask) {
        return runner.leave_asking_to_agent(call, &details);
    }
    runner.settle(call, &details).unwrap_or_else(|| {
        // If this fails, the ask is only denied sooner.
        let _ = deadline.move_to(invocation.timeout() - margin(invocation));
        wait_unless_stopped(runner.authorize(call, &details))
    })
}

/// The time that is kept in hand. The hook answers this long before the agent's timeout, and stops
/// waiting for a person twice this long before it.
fn margin(invocation: Invocation) -> Duration {
    JUDGING_TIME.min(invocation.timeout() / 8)
}
