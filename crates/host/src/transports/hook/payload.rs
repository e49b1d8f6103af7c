//! What an agent writes to its hook.

use std::borrow::Cow;

use askgate_core::{CallDetails, ConfigReader, ToolCall, normalize_path, shorten};
use serde_json::value::RawValue;

use crate::agents::HookProtocol;
use crate::agents::hooks::events::Event;
use crate::agents::tools::fields::{Fields, Malformed};
use crate::agents::tools::json::{self, Token};
use crate::agents::tools::preview::preview;
use crate::agents::tools::{Operations, Site, check_length, input_text, judge_by_name_too};
use crate::{Environment, Host};

const LONGEST_START: usize = 16 << 10;

pub(super) struct Payload<'a> {
    agent: &'static dyn HookProtocol,
    pub fields: Fields<'a>,
    pub event: Event,
    pub session: Option<Cow<'a, str>>,
    /// The type of the subagent that makes the call, which is its name in the policy.
    pub subagent: Option<Cow<'a, str>>,
}

impl<'a> Payload<'a> {
    pub(super) fn read(
        agent: &'static dyn HookProtocol,
        fields: Fields<'a>,
    ) -> Result<Self, Malformed> {
        let event = event_of(agent, &fields)?;
        Ok(Self {
            agent,
            event,
            session: fields.filled("session_id")?.or(fields.filled("conversation_id")?),
            subagent: fields.filled("agent_type")?,
            fields,
        })
    }

    /// The tool call. If it cannot be read, it is one that will be denied.
    pub(super) fn call(&self, host: &Host) -> ToolCall {
        let tool = self.text("tool_name").unwrap_or_default();
        let mut call = ToolCall::new(&*tool, []);
        call.agent = self.subagent.as_deref().map(str::to_owned);
        let operations = self.fields.filled("cwd").and_then(|cwd| {
            let (workspace, config) = (host.workspace(), host.config().current());
            let cwd = &normalize_path(&workspace.project, &cwd.unwrap_or_default());
            check_length(cwd)?;
            call.cwd = (*cwd != workspace.project).then(|| cwd.clone());
            self.operations(&tool, Site { workspace, settings: &config.settings, cwd })
        });
        call.input_text = input_text(self.input());
        call.is_unfiltered = self.agent.is_unfiltered(&self.fields);
        call.operations = operations.unwrap_or_else(|malformed| vec![malformed.into()]);
        call
    }

    /// What a prompt and the log show beside `call`.
    pub(super) fn details(&self, call: &ToolCall, host: &Host) -> CallDetails {
        let preview = preview(call, self.input(), &host.config().current().settings);
        CallDetails::new(self.text("tool_use_id").map(Cow::into_owned), preview)
    }

    pub(super) fn input(&self) -> Option<&'a RawValue> {
        self.fields.raw("tool_input")
    }

    /// What stands for the call alike before it and after it.
    pub(super) fn key(&self) -> Option<String> {
        self.text("tool_use_id")
            .map(Cow::into_owned)
            .or_else(|| self.agent.subject_in(&self.fields))
    }

    /// The name of the `/command` that was typed.
    pub(super) fn typed_command(&self) -> Result<String, Malformed> {
        self.fields.required("command_name").map(Cow::into_owned)
    }

    /// The folders beside the transcript that the agent tells its model to read.
    pub(super) fn read_back(&self) -> Vec<String> {
        match self.text("transcript_path") {
            Some(path) if path.starts_with('/') => {
                self.agent.read_back(&path, self.session.as_deref().unwrap_or_default())
            }
            _ => Vec::new(),
        }
    }

    fn operations(&self, tool: &str, site: Site<'_>) -> Operations {
        if tool.is_empty() {
            return Err(Malformed("`tool_name` is missing".to_owned()));
        }
        let mut operations = self.agent.operations_in(tool, &self.fields, site)?;
        judge_by_name_too(tool, &mut operations);
        Ok(operations)
    }

    /// A field that no verdict rests on.
    pub(super) fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.fields.filled(key).ok().flatten()
    }
}

fn event_of(agent: &dyn HookProtocol, payload: &Fields<'_>) -> Result<Event, Malformed> {
    let name = payload.required("hook_event_name")?;
    if let Some(event) = agent.event(&name) {
        return Ok(event);
    }
    // Another agent's name for the moment before a call must not pass for a harmless event.
    let plain = name.to_ascii_lowercase();
    let names_call =
        ["tool_name", "command", "file_path"].iter().any(|it| payload.raw(it).is_some());
    if ["pretooluse", "beforetool"].contains(&&*plain)
        || names_call && (plain.starts_with("pre") || plain.starts_with("before"))
    {
        let name = shorten(&name, 80);
        return Err(Malformed(format!("{name} is not an event of {}", agent.word())));
    }
    Ok(Event::Other)
}

/// The event of a payload that cannot be read whole, if its start names one.
pub(super) fn event_in_start(agent: &dyn HookProtocol, input: &[u8]) -> Option<Event> {
    let start = String::from_utf8_lossy(input.get(..LONGEST_START).unwrap_or(input));
    let is_key =
        |token: &Token<'_>| matches!(token, Token::Key(it) if it.text() == "hook_event_name");
    match json::tokens(&start).skip_while(|token| !is_key(token)).nth(1)? {
        Token::String(name) => agent.event(&name.text()),
        _ => None,
    }
}

/// Where the agent was started. The payload's `cwd` will not do, since the model can choose it.
pub(super) fn project_of(agent: &dyn HookProtocol, environment: &Environment) -> String {
    match agent.habits().project_variable.and_then(|name| environment.folder(name)) {
        Some(folder) if folder != environment.cwd() => {
            environment.existing_folder(&folder).unwrap_or(folder)
        }
        _ => environment.cwd().to_owned(),
    }
}
