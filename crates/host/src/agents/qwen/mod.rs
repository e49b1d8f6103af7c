//! Qwen Code.
//!
//! Its own prompt comes before the hook, and only an answer to that prompt can change a call. So a
//! command is confined only where Qwen Code would have prompted for it.

mod doctor;
mod folders;
mod tools;

use std::time::Duration;

use askgate_core::{Action, Shell, ToolCall, Workspace};
use serde_json::json;
use serde_json::value::RawValue;

use super::agent::{Agent, Habits, HookProtocol, HookSettings};
use super::hooks::events::{
    Answer, Event, HookSite, JudgedCall, Registration, TIMEOUT_SECONDS, subject_of_call,
};
use super::hooks::install::{self, ON_FAILURE, WITHHELD};
use super::hooks::output::{Mask, as_block, masked_text};
use super::setup::{Change, Diagnosis, Setup};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

pub(super) struct Qwen;

impl Agent for Qwen {
    fn word(&self) -> &'static str {
        "qwen"
    }

    fn name(&self) -> &'static str {
        "Qwen Code"
    }

    fn keeps_logs_in_agent_dir(&self) -> bool {
        false
    }

    fn main_field(&self, tool: &str) -> Option<&'static str> {
        tools::main_field(tool)
    }

    fn hook(&self) -> Option<&dyn HookProtocol> {
        Some(self)
    }

    fn stand_in(&self) -> Option<&dyn StandIn> {
        None
    }

    fn loading_settings(&self, environment: &Environment, project: &str) -> Vec<String> {
        folders::loading_settings(environment, project)
    }

    fn add_own_folders(&self, environment: &Environment, workspace: &mut Workspace) {
        folders::add_own(environment, workspace);
    }

    fn rule_files(&self, _: &Environment) -> Vec<String> {
        Vec::new()
    }

    fn diagnose(&self, environment: &Environment, project: &str) -> Diagnosis {
        doctor::diagnose(environment, project)
    }

    fn shell(&self, _: &Environment, _: &str) -> Shell {
        Shell::Bash
    }

    fn operations(
        &self,
        tool: &str,
        input: &Fields<'_>,
        _: &Fields<'_>,
        site: Site<'_>,
    ) -> Operations {
        tools::operations(tool, input, site)
    }

    fn obstacle_to_confining(&self, _: &Environment, _: &str) -> Option<String> {
        Some("askgate can confine only those that Qwen Code would prompt for".to_owned())
    }

    /// Of several calls that fail at once, it lets a hook replace only the last one's output.
    fn can_replace_output(&self) -> bool {
        false
    }

    fn has_settings(&self, environment: &Environment, project: &str) -> bool {
        install::has_settings(self, environment, project)
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        Ok(install::install(self, setup)?.noting(
            "With `qwen -p`, asks go to `askgate watch`, and are denied when it is not running.",
        ))
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        install::uninstall(self, setup)
    }
}

impl HookSettings for Qwen {
    fn hooks_file(&self, environment: &Environment, project: Option<&str>) -> String {
        folders::settings_file(environment, project)
    }

    fn registrations(&self, command: &str, setup: Setup<'_>) -> anyhow::Result<Vec<Registration>> {
        let variables =
            install::blanked_variables(setup.environment, install::is_shared(self, setup));
        let running = |event, rest: &str| {
            let command = format!("{command} --timeout {TIMEOUT_SECONDS}{rest}");
            let mut registration = Registration::running(event, &command);
            registration.handler.push(("env", variables.clone()));
            registration.handler.push(("timeout", TIMEOUT_SECONDS.into()));
            registration
        };
        let (options, withheld) = (setup.hook_options(), Answer::Block(WITHHELD.to_owned()));
        let or_withhold = format!(" || echo '{}'", self.render(&withheld).trim_end());
        Ok(vec![
            running(self.tool_event(), &format!("{options}{ON_FAILURE}")),
            running("PermissionRequest", &options),
            running("PostToolUse", &or_withhold),
            running("PostToolBatch", &or_withhold),
            running("PostToolUseFailure", ""),
            running("SessionEnd", ""),
        ])
    }

    fn tool_event(&self) -> &'static str {
        "PreToolUse"
    }
}

impl HookProtocol for Qwen {
    fn habits(&self) -> Habits {
        Habits {
            default_timeout_seconds: 60,
            project_variable: Some("QWEN_PROJECT_DIR"),
            has_optional_prompt: false,
            has_optional_sandbox: false,
            takes_deferred_asks: true,
            prompts_first: Some(may_answer_prompt),
        }
    }

    /// A subagent's id is its type, a dash, and the id of the call that started it.
    fn standardize(&self, payload: &mut Fields<'_>) {
        if let Ok(Some(id)) = payload.filled("agent_id") {
            let marked =
                ["-call_", "-toolu_", "-chatcmpl-"].iter().find_map(|it| id.split_once(it));
            if let Some((kind, _)) = marked.or(id.rsplit_once('-')) {
                payload.add("agent_type", kind);
            }
        }
    }

    fn loaded_from(&self, _: &Environment) -> Option<String> {
        None
    }

    fn event(&self, name: &str) -> Option<Event> {
        match name {
            "PreToolUse" => Some(Event::BeforeTool),
            "PermissionRequest" => Some(Event::PermissionRequest),
            "PostToolUse" | "PostToolUseFailure" | "PostToolBatch" => Some(Event::AfterTool),
            "SessionEnd" => Some(Event::SessionEnd),
            _ => None,
        }
    }

    fn operations_in(&self, tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations {
        tools::operations(tool, &Fields::of_input(payload.raw("tool_input"))?, site)
    }

    fn read_back(&self, _: &str, _: &str) -> Vec<String> {
        Vec::new()
    }

    /// Only its terminal UI sets this. Where it cannot prompt after all, it denies.
    fn has_prompt(&self, environment: &Environment, payload: &Fields<'_>) -> bool {
        environment.variable("QWEN_CODE_MESSAGING_SOCKET").is_some()
            && payload.raw("source_type").is_none()
    }

    fn can_confine(&self, call: &ToolCall, payload: &Fields<'_>, hook: HookSite<'_>) -> bool {
        call.tool == "run_shell_command"
            && payload.required("hook_event_name").is_ok_and(|it| it == "PermissionRequest")
            && hook.environment.variable("SANDBOX").is_none()
    }

    fn command_timeout(&self, payload: &Fields<'_>) -> Option<Duration> {
        Some(super::tools::timeout_in(payload))
    }

    /// An allow is the same as no answer here.
    fn answer(&self, judged: JudgedCall<'_>) -> Answer {
        if judged.outcome.action() == Action::Allow { Answer::None } else { Answer::of(judged) }
    }

    fn is_unfiltered(&self, _: &Fields<'_>) -> bool {
        true
    }

    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
        let printed = |call: &Fields<'_>, key, mask: &mut Mask<'_>| {
            masked_text(Fields::of_input(call.raw("tool_response")).ok()?.raw(key), mask)
        };
        let Some(calls) = payload.raw("tool_calls") else {
            return as_block(printed(payload, "llmContent", mask));
        };
        // A call that failed is still as it was, and the end of its batch is the last chance.
        let calls: Vec<&RawValue> = serde_json::from_str(calls.get()).unwrap_or_default();
        let last = Fields::of_input(calls.last().copied()).unwrap_or_default();
        as_block(printed(&last, "error", mask))
    }

    fn withheld_output(&self, _: &Fields<'_>, note: &str) -> Answer {
        Answer::Block(note.to_owned())
    }

    fn subject_in(&self, payload: &Fields<'_>) -> Option<String> {
        subject_of_call(self, payload)
    }

    fn objection_to_change(
        &self,
        _: &Environment,
        _: &str,
        _: &Fields<'_>,
    ) -> Result<Option<String>, Malformed> {
        // It announces none.
        Ok(None)
    }

    /// After a tool, a stop puts its reason in the place of the output, and the turn goes on.
    fn render(&self, answer: &Answer) -> String {
        match answer {
            Answer::Block(text) => format!("{}\n", json!({"continue": false, "stopReason": text})),
            _ => answer.as_hook_specific_output(),
        }
    }
}

/// In its other modes, or under an `ask` rule of the user's, the prompt has a reason of its own.
fn may_answer_prompt(payload: &Fields<'_>, hook: HookSite<'_>) -> bool {
    let mode = payload.filled("permission_mode").ok().flatten();
    matches!(mode.as_deref(), Some("default" | "auto-edit" | "auto_edit"))
        && !doctor::has_ask_rules(hook.environment, hook.project)
}
