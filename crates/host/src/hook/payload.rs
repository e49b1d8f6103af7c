//! What an agent writes to its hook.

use std::borrow::Cow;

use askgate_core::{
    AccessKind, CallDetails, ConfigReader, Decision, Operation, ToolCall, normalize_path,
};

use super::agent::{Event, HookAgent};
use crate::Host;
use crate::agents::common::{Operations, Site};
use crate::agents::fields::{Fields, Malformed};
use crate::agents::{claude, codex, gemini};
use crate::preview::preview;

pub(super) struct Payload<'a> {
    agent: HookAgent,
    fields: Fields<'a>,
    pub event: Event,
    pub session: Option<Cow<'a, str>>,
    /// The type of the subagent that makes the call, which is its name in the policy.
    pub subagent: Option<Cow<'a, str>>,
}

impl<'a> Payload<'a> {
    pub(super) fn parse(agent: HookAgent, json: &'a [u8]) -> Result<Self, Malformed> {
        let fields = Fields::parse(json)?;
        let event = agent.event(&fields.required("hook_event_name")?)?;
        Ok(Self {
            agent,
            event,
            session: fields.filled("session_id")?,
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

    /// Claude Code takes an allow for the user's consent to anything that it would have asked. No
    /// rule here speaks for leaving its sandbox, for acting in plan mode, or for a question put to
    /// the user.
    pub(super) fn needs_the_agents_own_consent(&self, decision: &Decision) -> bool {
        let leaves_sandbox = || {
            let input = Fields::of_input(self.fields.raw("tool_input")).unwrap_or_default();
            input.raw("dangerouslyDisableSandbox").is_some_and(|wish| wish.get() != "false")
        };
        self.agent == HookAgent::Claude
            && (decision
                .rulings
                .iter()
                .all(|ruling| matches!(ruling.access.kind, AccessKind::Incidental { .. }))
                || self.text("permission_mode").is_some_and(|mode| mode == "plan")
                || leaves_sandbox())
    }

    fn operations(&self, tool: &str, site: Site<'_>) -> Operations {
        if tool.is_empty() {
            return Err(Malformed("`tool_name` is missing".to_owned()));
        }
        let input = Fields::of_input(self.fields.raw("tool_input"))?;
        let mut operations = match self.agent {
            HookAgent::Claude => claude::tools::operations(tool, &input, &self.fields, site),
            HookAgent::Codex => codex::tools::operations(tool, &input, site),
            HookAgent::Gemini => gemini::tools::operations(tool, &input, &self.fields, site),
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
    fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.fields.filled(key).ok().flatten()
    }
}
