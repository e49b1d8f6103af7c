//! Answers one event of an agent's hook.

mod confining;
mod copies;
mod deadline;
mod ending;
mod own_prompt;
mod payload;
mod refusal;

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use askgate_adapters_fs::PromptMarks;
use askgate_core::{Action, Cause, ConfigReader, MAX_CALL_BYTES, Operation, Outcome, ToolCall};
use confining::Confining;
use copies::Copies;
use deadline::{BLOCKING_STATUS, Deadline, LastWords};
use ending::Patience;
use payload::{Payload, event_in_start, project_of};
use refusal::Refused;

use crate::agents::HookProtocol;
use crate::agents::hooks::command::HookOptions;
use crate::agents::hooks::events::{Answer, Event, JudgedCall};
use crate::agents::tools::fields::{Fields, Malformed};
use crate::process::interruption::wait_unless_stopped;
use crate::{Environment, EnvironmentError, Host, PermissionSession, SessionOptions};

/// The time for reading a call and judging it, which normally takes a thousandth of this.
const JUDGING_TIME: Duration = Duration::from_secs(5);
/// After a tool, the files that it changed are read again.
const ENDING_TIME: Duration = Duration::from_secs(30);
const TOO_LATE: &str = "no verdict was reached in time";

/// How the hook was called.
#[derive(Clone, Copy)]
pub(crate) struct Invocation {
    pub agent: &'static dyn HookProtocol,
    pub options: HookOptions,
}

impl Invocation {
    fn timeout(self) -> Duration {
        self.options.timeout(self.agent)
    }

    fn defers(self) -> bool {
        self.options.defer && self.agent.habits().takes_deferred_asks
    }
}

/// Logs that `call` was denied for lack of time. The agent has its answer, and waits for this
/// process to end.
pub(crate) fn log_overdue(invocation: Invocation, call: &str, environment: &Environment) {
    if let Ok(_deadline) = Deadline::start(margin(invocation) / 2, LastWords::default()) {
        let call = serde_json::from_str::<Refused>(call).unwrap_or_default();
        call.log(invocation.agent, environment, TOO_LATE);
    }
}

/// Reads a payload and writes the agent's own answer. Whatever goes wrong, that answer is a deny.
pub(crate) fn run(
    invocation: Invocation,
    environment: Result<&Environment, &EnvironmentError>,
) -> ExitCode {
    let agent = invocation.agent;
    let environment = environment.map_err(ToString::to_string);
    let program = environment.as_ref().ok().and_then(|environment| environment.executable());
    let last_words = |event, payload: &Fields<'_>, call: &Refused| {
        let answer = refusal(agent, event, payload, TOO_LATE);
        let (Some(program), Event::BeforeTool) = (program, event) else {
            return LastWords::new(answer, &[]);
        };
        let timeout = invocation.timeout().as_secs().to_string();
        let call = serde_json::to_string(call).unwrap_or_default();
        let command = [program, "hook", agent.word(), "--timeout", &timeout, "--overdue", &call];
        LastWords::new(answer, &command)
    };
    let (mut event, mut call) = (Event::BeforeTool, Refused::default());
    let unread = Fields::default();
    let limit = JUDGING_TIME.min(invocation.timeout() / 2);
    let deadline = match Deadline::start(limit, last_words(event, &unread, &call)) {
        Ok(deadline) => deadline,
        Err(error) => {
            return deliver(&refusal(
                agent,
                event,
                &unread,
                &format!("no timer can be started: {error}"),
            ));
        }
    };
    let mut input = Vec::with_capacity(8 << 10);
    let (read, mut payload) = (read_payload(&mut input), None);
    let answered = Malformed::contain(|| {
        let mut fields = read.and_then(|()| Fields::parse(&input))?;
        agent.standardize(&mut fields);
        call = Refused::of(&fields);
        let payload = payload.insert(Payload::read(agent, fields)?);
        event = payload.event;
        deadline.revise(last_words(event, &payload.fields, &call));
        answer(invocation, payload, environment.clone().map_err(Malformed)?, &deadline)
    });
    let text = match answered {
        Ok(answer) => agent.render(&answer),
        Err(Malformed(why)) => {
            if event_in_start(agent, &input) == Some(Event::AfterTool) && payload.is_none() {
                event = Event::AfterTool;
            }
            if let Ok(environment) = environment
                && !matches!(Answer::refusing(event, &why), Answer::None)
            {
                call.log(agent, environment, &why);
            }
            refusal(agent, event, payload.as_ref().map_or(&unread, |it| &it.fields), &why)
        }
    };
    deadline.meet();
    deliver(&text)
}

/// The no that `agent` understands at `event`.
fn refusal(agent: &dyn HookProtocol, event: Event, payload: &Fields<'_>, why: &str) -> String {
    agent.render(&match event {
        Event::AfterTool => {
            let note = format!("[askgate withheld this output, as it could not be masked: {why}]");
            agent.withheld_output(payload, &note)
        }
        _ => Answer::refusing(event, why),
    })
}

fn read_payload(input: &mut Vec<u8>) -> Result<(), Malformed> {
    let mut stdin = io::stdin().lock();
    let unreadable = |error| Malformed(format!("the payload cannot be read: {error}"));
    stdin.by_ref().take(MAX_CALL_BYTES as u64).read_to_end(input).map_err(unreadable)?;
    if input.len() < MAX_CALL_BYTES {
        return Ok(());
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
    let copies = Copies::of(invocation.agent, payload, environment);
    let prompts_first = invocation.agent.habits().prompts_first;
    let open = || open_session(invocation, payload, environment, deadline);
    let confining = Confining { invocation, payload, environment };
    let read_call = |session: &PermissionSession| confining.call(session.host());
    // A call that runs after the agent prompted for it was approved by a person. One that its mode
    // or rules let through has no mark.
    let marks = PromptMarks::new(environment.state_dir());
    let session_id = payload.session.as_deref().unwrap_or_default();
    let subject = || invocation.agent.subject_in(&payload.fields);
    let take_mark = || subject().is_some_and(|subject| marks.take(session_id, &subject));
    // Without a mark, only the log knows less.
    let set_mark = || drop(subject().map(|subject| marks.set(session_id, &subject)));
    Ok(match payload.event {
        Event::BeforeTool if copies.has_another_answered() => Answer::None,
        Event::BeforeTool => {
            // A prompt about the same call may have been refused earlier.
            if prompts_first.is_none() {
                take_mark();
            }
            let session = open();
            let call = read_call(&session);
            let outcome = authorize(invocation, payload, &call, &session, environment, deadline);
            ending::expect(&session, payload, &call, &outcome);
            let confined_command = match outcome.action() {
                Action::Deny => None,
                _ => confining.arrange(&session, &call, &outcome.decision)?,
            };
            copies.mark();
            invocation.agent.answer(JudgedCall {
                payload: &payload.fields,
                hook: confining.site(session.host()),
                workspace: session.host().workspace(),
                call: &call,
                outcome: &outcome,
                has_prompt: outcome.decision.rests_on_confinement()
                    && invocation.agent.has_prompt(environment, &payload.fields),
                confined_command: confined_command.as_deref(),
            })
        }
        Event::PermissionRequest if let Some(may_answer) = prompts_first => {
            let answer = own_prompt::answer(&confining, &open(), may_answer)?;
            if matches!(answer, Answer::None) {
                set_mark();
            }
            answer
        }
        // An approval here could let a command out of the agent's sandbox, so there is none.
        Event::PermissionRequest => {
            let session = open();
            let decision = session.gate().judge(&read_call(&session));
            if decision.action() == Action::Deny {
                Answer::RefusePermission(decision.reason())
            } else {
                set_mark();
                Answer::None
            }
        }
        Event::Prompting => {
            set_mark();
            Answer::None
        }
        Event::AfterTool => {
            let session = open();
            if take_mark() {
                let call = read_call(&session);
                let details = payload.details(&call, session.host());
                session.runner().record_approval_by_agent(&call, &details);
            }
            deadline
                .move_to(invocation.timeout().min(ENDING_TIME) - margin(invocation))
                .map_err(|it| Malformed(it.to_string()))?;
            ending::report(&session, payload);
            let (subagent, cwd) = (payload.subagent.as_deref(), payload.text("cwd"));
            match session.host().gate().output_filter(subagent, cwd.as_deref()) {
                Some(mut filter) => {
                    invocation.agent.masked_output(&payload.fields, &mut |it| filter.text(it))
                }
                None => Answer::None,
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
            let project = project_of(invocation.agent, environment);
            match invocation.agent.objection_to_change(environment, &project, &payload.fields)? {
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
            copies.forget();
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
    deadline: &Deadline,
) -> PermissionSession {
    let agent = invocation.agent;
    let project = project_of(agent, environment);
    let host = Host::open_for(environment, agent, &project, payload.subagent.as_deref());
    let mut options = SessionOptions::new(payload.session.as_deref());
    options.observer =
        Arc::new(Patience(deadline.clone(), invocation.timeout() - margin(invocation)));
    options.defers = invocation.defers();
    options.is_policy_fresh = true;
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
    let Invocation { agent, options } = invocation;
    let has_prompt = agent.has_prompt(environment, &payload.fields)
        || options.native_ask && agent.habits().has_optional_prompt;
    if has_prompt && !session.host().config().current().settings.authorizer_chain.is_empty() {
        return runner.settle(call, &details).unwrap_or_else(|| {
            wait(invocation, deadline, runner.authorize_or_leave_to_agent(call, &details))
        });
    }
    if has_prompt {
        return runner.leave_asking_to_agent(call, &details);
    }
    runner
        .settle(call, &details)
        .unwrap_or_else(|| wait(invocation, deadline, runner.authorize(call, &details)))
}

fn wait(
    invocation: Invocation,
    deadline: &Deadline,
    asking: impl Future<Output = Outcome>,
) -> Outcome {
    // If this fails, the ask is only denied sooner.
    let _ = deadline.move_to(invocation.timeout() - margin(invocation));
    wait_unless_stopped(asking)
}

/// The time that is kept in hand. The hook answers this long before the agent's timeout, and stops
/// waiting for a person twice this long before it.
fn margin(invocation: Invocation) -> Duration {
    JUDGING_TIME.min(invocation.timeout() / 8)
}
