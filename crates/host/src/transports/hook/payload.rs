//! What an agent writes to its hook.

use std::borrow::Cow;

use askgate_core::{CallDetails, ConfigReader, Operation, ToolCall, normalize_path};

use super::agent::{Event, HookAgent};
use crate::Host;
use crate::agents::common::{Operations, Site, check_length};
use crate::agents::fields::{Fields, Malformed};
use crate::agents::preview::preview;
use crate::agents::{claude, codex, gemini};

pub(super) struct Payload<'a> {
    agent: HookAgent,
    pub fields: Fields<'a>,
    pub event: Event,
    pub session: Option<Cow<'a, str>>,
    /// The type of the subagent that makes the call, which is its name in the policy.
    pub subagent: Option<Cow<'a, str>>,
}

impl<'a> Payload<'a> {
    pub(super) fn read(agent: HookAgent, fields: Fields<'a>) -> Result<Self, Malformed> {
        let event = agent.event(&fields)?;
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
        call.operations = operations.unwrap_or_else(|malformed| vec![malformed.into()]);
        call
    }

    /// What a prompt and the log show beside `call`.
    pub(super) fn details(&self, call: &ToolCall, host: &Host) -> CallDetails {
        let preview =
            preview(call, self.fields.raw("tool_input"), &host.config().current().settings);
        CallDetails::new(self.text("tool_use_id").map(Cow::into_owned), preview)
    }

    /// The name of the `/command` that was typed.
    pub(super) fn typed_command(&self) -> Result<String, Malformed> {
        self.fields.required("command_name").map(Cow::into_owned)
    }

    /// The folders beside the transcript that the agent tells its model to read.
    pub(super) fn read_back(&self) -> Vec<String> {
        match (self.agent, self.text("transcript_path").filter(|path| path.starts_with('/'))) {
            (HookAgent::Claude, Some(path)) => claude::folders::read_back(&path),
            (HookAgent::Gemini, Some(path)) => {
                gemini::folders::read_back(&path, self.session.as_deref().unwrap_or(""))
            }
            _ => Vec::new(),
        }
    }

    fn operations(&self, tool: &str, site: Site<'_>) -> Operations {
        if tool.is_empty() {
            return Err(Malformed("`tool_name` is missing".to_owned()));
        }
        let input = || Fields::of_input(self.fields.raw("tool_input"));
        let mut operations = match self.agent {
            HookAgent::Claude if claude::foreign::is_foreign(&self.fields) => {
                claude::foreign::operations(tool, &self.fields, site)
            }
            HookAgent::Claude => claude::tools::operations(tool, &input()?, &self.fields, site),
            HookAgent::Codex => codex::tools::operations(tool, &input()?, site),
            HookAgent::Gemini => gemini::tools::operations(tool, &input()?, &self.fields, site),
        }?;
        // Whatever a tool is mapped onto, a rule that names it holds too.
        let is_judged_by_name = operations.iter().any(|operation| match operation {
            Operation::Tool { name, .. } => name == tool,
            Operation::Mcp(call) => call.native_name.as_deref() == Some(tool),
            _ => false,
        });
        operations
            .extend((!is_judged_by_name).then(|| Operation::Incidental { name: tool.to_owned() }));
        Ok(operations)
    }

    /// A field that no verdict rests on.
    pub(super) fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.fields.filled(key).ok().flatten()
    }
}
