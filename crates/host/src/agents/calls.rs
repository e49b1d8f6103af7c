//! Reads the calls that reach askgate from a person or a program, and not from a hook.

use std::borrow::Cow;

use askgate_core::{Operation, Settings, ToolCall, Workspace, normalize_path};
use serde_json::value::RawValue;

use super::CodingAgent;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site, check_length, input_text, judge_by_name_too};

/// One agent's tools, as they behave in one workspace under one snapshot of the settings.
///
/// A tool may go by the agent's own name, such as `Read`, or by that of its surface, `read`.
#[derive(Clone, Copy)]
pub(crate) struct Calls<'a> {
    pub agent: CodingAgent,
    pub workspace: &'a Workspace,
    pub settings: &'a Settings,
}

impl Calls<'_> {
    /// The call that an object `{"tool", "input", "agent"?, "cwd"?}` stands for.
    pub(crate) fn request(self, request: &Fields<'_>) -> Result<ToolCall, Malformed> {
        let tool =
            request.filled("tool")?.ok_or_else(|| Malformed("`tool` is missing".to_owned()))?;
        let mut call = self.call(&tool, request.raw("input"), request.filled("cwd")?.as_deref());
        call.agent = request.filled("agent")?.map(Cow::into_owned);
        Ok(call)
    }

    /// The call of `tool` with `input`, made in `cwd` or else in the project. If the input cannot
    /// be read, it is a call that will be denied.
    pub(crate) fn call(self, tool: &str, input: Option<&RawValue>, cwd: Option<&str>) -> ToolCall {
        let cwd = cwd.map(|cwd| normalize_path(&self.workspace.project, cwd));
        let operations = self.operations(tool, input, cwd.as_deref());
        let mut call = ToolCall::new(tool, or_malformed(operations));
        call.cwd = cwd;
        call.input_text = input_text(input);
        call.is_unfiltered = !self.agent.definition().can_replace_output();
        call
    }

    /// The call of `tool` on `value`, which is its command, path, skill, MCP tool or whatever else
    /// its rules match.
    pub(crate) fn call_on(self, tool: &str, value: Option<&str>) -> ToolCall {
        let key = match self.settings.shell_tools.get(tool) {
            Some(shell) => &shell.command_argument,
            None => self.reader_of(tool).definition().main_field(tool).unwrap_or("path"),
        };
        let input = serde_json::value::to_raw_value(&serde_json::json!({ key: value })).ok();
        self.call(tool, input.as_deref(), None)
    }

    /// Adds the paths under `path` in `found`, which someone who knows the tool has taken from its
    /// input, to `call`.
    pub(crate) fn also_touching(self, call: &mut ToolCall, found: &Fields<'_>) {
        let paths = self.site(call.cwd.as_deref()).and_then(|it| it.paths_under("path", found));
        call.operations.extend(or_malformed(paths));
    }

    fn operations(self, tool: &str, input: Option<&RawValue>, cwd: Option<&str>) -> Operations {
        let site = self.site(cwd)?;
        let (input, no_payload) = (Fields::of_input(input)?, Fields::default());
        // An agent's own tool may have a surface's name, and then only the fields tell the two apart.
        let fits = |agent: CodingAgent| {
            agent.definition().main_field(tool).is_some_and(|key| input.raw(key).is_some())
        };
        let is_in_default_shape = fits(CodingAgent::DEFAULT) && !fits(self.agent);
        let reader = if is_in_default_shape { CodingAgent::DEFAULT } else { self.reader_of(tool) };
        let mut operations = reader.definition().operations(tool, &input, &no_payload, site)?;
        if reader != CodingAgent::DEFAULT {
            judge_by_name_too(tool, &mut operations);
        }
        Ok(operations)
    }

    /// The agent whose mapping `tool` is read by.
    fn reader_of(self, tool: &str) -> CodingAgent {
        let knows = |agent: CodingAgent| agent.definition().main_field(tool).is_some();
        if self.agent == CodingAgent::DEFAULT || knows(self.agent) || !knows(CodingAgent::DEFAULT) {
            self.agent
        } else {
            CodingAgent::DEFAULT
        }
    }

    fn site<'c>(&'c self, cwd: Option<&'c str>) -> Result<Site<'c>, Malformed> {
        let cwd = cwd.unwrap_or(&self.workspace.project);
        check_length(cwd)?;
        Ok(Site { workspace: self.workspace, settings: self.settings, cwd })
    }
}

fn or_malformed(operations: Operations) -> Vec<Operation> {
    operations.unwrap_or_else(|malformed| vec![malformed.into()])
}
