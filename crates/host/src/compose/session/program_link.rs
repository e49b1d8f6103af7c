//! A link that is a program. It reads one request as a line of JSON, and prints its answer.

use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;

use askgate_adapters_fs::mask_request;
use askgate_core::{
    Answer, ApprovalRequest, ApprovalRequester, Authorizer, Config, is_interpreter, shorten,
};
use async_trait::async_trait;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::compose::environment::{Environment, is_executable};
use crate::compose::request_line::RequestLine;
use crate::compose::script::fault_in_first_line;

const LONGEST_ANSWER: u64 = 64 << 10;
const LONGEST_REASON: usize = 1000;
const SCRIPT_ENDINGS: [&str; 7] = [".sh", ".py", ".rb", ".js", ".mjs", ".ts", ".mts"];

/// What a link answers, in JSON.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum LinkAnswer {
    Allow {},
    AllowUnits { units: Vec<String> },
    Deny { reason: Option<String> },
    Defer { reason: Option<String> },
}

impl From<LinkAnswer> for Answer {
    fn from(answer: LinkAnswer) -> Self {
        let short = |text: String| shorten(&text, LONGEST_REASON).into_owned();
        match answer {
            LinkAnswer::Allow {} => Self::Once,
            LinkAnswer::AllowUnits { units } => Self::OnceFor { units },
            LinkAnswer::Deny { reason } => Self::Refused { reason: reason.map(short) },
            LinkAnswer::Defer { reason } => {
                Self::Unavailable { why: reason.map_or_else(|| "it deferred".to_owned(), short) }
            }
        }
    }
}

pub(super) struct ProgramLink {
    pub name: String,
    pub link: Authorizer,
    pub config: Arc<Config>,
    pub environment: Arc<Environment>,
    pub session: Option<String>,
}

/// Kills the program, and all that it has started, when the answer is no longer waited for.
struct Running(std::process::Child);

#[async_trait]
impl ApprovalRequester for ProgramLink {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        self.run(self.line(request))
            .await
            .map_or_else(|why| Answer::Unavailable { why }, Answer::from)
    }
}

impl ProgramLink {
    fn line(&self, request: &ApprovalRequest) -> String {
        let mut line = json!(RequestLine::new(request, self.session.as_deref(), request.choices()));
        mask_request(&mut line, request);
        if let Value::Object(fields) = &mut line {
            if fields.get("command").and_then(Value::as_str) != request.command.as_deref() {
                // They point into the command as it was.
                fields.insert("marks".to_owned(), json!([]));
            }
            let may_allow = request.decision.may_be_allowed_by(&self.name, &self.config.settings);
            fields.insert("mayAllow".to_owned(), may_allow.into());
        }
        format!("{line}\n")
    }

    async fn run(&self, line: String) -> Result<LinkAnswer, String> {
        let mut command = command_of(&self.link, &self.environment)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        let mut running =
            Running(command.spawn().map_err(|error| format!("it cannot be started: {error}"))?);
        let (mut input, output) =
            running.0.stdin.take().zip(running.0.stdout.take()).ok_or("it has no pipes")?;
        let (process, (sender, ended)) = (Pid::from_child(&running.0), async_channel::bounded(1));
        let wait = move || {
            let mut printed = Vec::new();
            output
                .take(LONGEST_ANSWER)
                .read_to_end(&mut printed)
                .map_err(|error| error.to_string())?;
            if printed.len() as u64 == LONGEST_ANSWER {
                return Err("it printed too much".to_owned());
            }
            // It is left to be reaped after its group has been killed, so that its number is still its own.
            let status =
                waitid(WaitId::Pid(process), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT);
            match status.ok().flatten().and_then(|status| status.exit_status()) {
                Some(0) => {}
                Some(code) => return Err(format!("it failed with the status {code}")),
                None => return Err("it was killed".to_owned()),
            }
            serde_json::from_slice(&printed)
                .map_err(|error| format!("its answer cannot be read: {error}"))
        };
        // It need not read its input.
        thread::Builder::new()
            .spawn(move || input.write_all(line.as_bytes()))
            .map_err(|error| error.to_string())?;
        thread::Builder::new()
            .spawn(move || sender.try_send(wait()))
            .map_err(|error| error.to_string())?;
        ended.recv().await.map_err(|error| error.to_string())?
    }
}

/// How `link` is started, or why it cannot be.
pub(crate) fn command_of(link: &Authorizer, environment: &Environment) -> Result<Command, String> {
    let path_of = |word: &String| link.path_of(word, environment.home());
    let (name, arguments) = link.command.split_first().ok_or("it has no command")?;
    let beside = Some(path_of(name)).filter(|path| is_executable(Path::new(path))).map(Into::into);
    let program = beside.or_else(|| environment.find_program(name).filter(|_| !name.contains('/')));
    let program =
        program.ok_or_else(|| format!("its program {name} is missing or not executable"))?;
    if let Some(fault) = fault_in_first_line(&program) {
        return Err(format!("its program {name} cannot start: {fault}"));
    }
    let is_script = |word: &&String| {
        is_interpreter(name)
            && !word.starts_with('-')
            && SCRIPT_ENDINGS.iter().any(|it| word.ends_with(it))
    };
    if let Some(script) = arguments.first().filter(is_script)
        && !Path::new(&path_of(script)).exists()
    {
        return Err(format!("its script {script} is missing"));
    }
    let mut command = Command::new(program);
    command.args(
        arguments
            .iter()
            .map(|word| if word.starts_with("~/") { path_of(word) } else { word.clone() }),
    );
    command.current_dir(&link.folder).env_clear().envs(environment.variables());
    Ok(command)
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        // It may have left its group.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
