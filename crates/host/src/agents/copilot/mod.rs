//! GitHub Copilot CLI.

mod doctor;
mod folders;
mod hooks_file;
mod launch;
mod tools;

use std::path::Path;
use std::time::Duration;

use askgate_core::{Action, Shell, ToolCall, Workspace, normalize_path};
use launch::Launch;
use serde_json::json;

use super::agent::{Agent, Habits, HookProtocol};
use super::hooks::events::{Answer, Event, HookSite, JudgedCall, is_bookkeeping, subject_of_call};
use super::hooks::exec_line;
use super::hooks::output::{Mask, masked_text};
use super::setup::settings_file;
use super::setup::{Change, Diagnosis, Setup};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

pub(super) struct Copilot;

impl Agent for Copilot {
    fn word(&self) -> &'static str {
        "copilot"
    }

    fn name(&self) -> &'static str {
        "Copilot CLI"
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

    fn obstacle_to_confining(&self, environment: &Environment, project: &str) -> Option<String> {
        let is_on = doctor::is_set(environment, project, "/sandbox/enabled");
        is_on.then(|| "its own sandbox is on, and askgate leaves it to that".to_owned())
    }

    fn can_replace_output(&self) -> bool {
        true
    }

    fn has_settings(&self, environment: &Environment, project: &str) -> bool {
        Path::new(&folders::user_dir(environment)).is_dir()
            || Path::new(&folders::hooks_file(environment, Some(project))).exists()
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let file = folders::hooks_file(setup.environment, setup.project);
        let is_changed = settings_file::put(&file, &format!("{:#}\n", hooks_file::of(setup)?))?;
        let note =
            "With `copilot -p`, asks go to `askgate watch`, and are denied when it is not running.";
        Ok(Change { file, is_changed, notes: vec![note] })
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let file = folders::hooks_file(setup.environment, setup.project);
        Ok(Change { is_changed: settings_file::remove(&file)?, file, notes: Vec::new() })
    }
}

impl HookProtocol for Copilot {
    fn habits(&self) -> Habits {
        Habits {
            default_timeout_seconds: 30,
            project_variable: Some("COPILOT_PROJECT_DIR"),
            has_optional_prompt: false,
            has_optional_sandbox: false,
            takes_deferred_asks: true,
            prompts_first: None,
        }
    }

    /// Most of its payloads name no event, so their fields must tell. One that has none of those is
    /// taken for a call, and denied.
    fn standardize(&self, payload: &mut Fields<'_>) {
        for (own, name) in [
            ("sessionId", "session_id"),
            ("parentAgentId", "session_id"),
            ("agentId", "agent_id"),
            ("agentType", "agent_type"),
            ("toolName", "tool_name"),
            ("toolArgs", "tool_input"),
            ("hookName", "hook_event_name"),
        ] {
            payload.alias(own, name);
        }
        let has = |key| payload.raw(key).is_some();
        let event = match has("toolName") {
            _ if has("hook_event_name") => return,
            true if has("toolResult") || has("error") => "postToolUse",
            false if has("reason") => "sessionEnd",
            false if !has("toolArgs") && ["agentName", "source"].into_iter().any(has) => "start",
            _ => "preToolUse",
        };
        payload.add("hook_event_name", event);
    }

    fn loaded_from(&self, environment: &Environment) -> Option<String> {
        Some(normalize_path(&environment.folder("COPILOT_HOOK_DIR")?, folders::HOOKS_FILE))
    }

    fn event(&self, name: &str) -> Option<Event> {
        match name {
            "preToolUse" => Some(Event::BeforeTool),
            "postToolUse" => Some(Event::AfterTool),
            "sessionEnd" => Some(Event::SessionEnd),
            _ => None,
        }
    }

    fn operations_in(&self, tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations {
        match payload.optional("tool_input") {
            Ok(Some(text)) if tool == "apply_patch" => super::tools::patch::operations(&text, site),
            _ => tools::operations(tool, &Fields::of_input(payload.raw("tool_input"))?, site),
        }
    }

    fn read_back(&self, _: &str, _: &str) -> Vec<String> {
        Vec::new()
    }

    /// Its terminal UI sets this. Where it cannot prompt after all, it denies.
    fn has_prompt(&self, environment: &Environment, _: &Fields<'_>) -> bool {
        environment.variable("COPILOT_LOADER_PID").is_some()
            && Launch::of_parent().is_none_or(|launch| !launch.is_headless())
    }

    /// Its own rules do not know askgate's first line, and would prompt for it or refuse it. So a
    /// line is confined only where Copilot runs anything, or where askgate may allow it.
    fn can_confine(&self, call: &ToolCall, payload: &Fields<'_>, hook: HookSite<'_>) -> bool {
        let is_fit = |launch: Launch| {
            !launch.has_own_sandbox()
                && (launch.allows_all(hook.environment)
                    || self.has_prompt(hook.environment, payload) && may_allow(hook))
        };
        call.tool == "bash"
            && Launch::of_parent().is_some_and(is_fit)
            && self.obstacle_to_confining(hook.environment, hook.project).is_none()
    }

    /// It hands a command that is still running back to the model.
    fn command_timeout(&self, _: &Fields<'_>) -> Option<Duration> {
        None
    }

    fn answer(&self, judged: JudgedCall<'_>) -> Answer {
        let input = judged
            .confined_command
            .and_then(|command| exec_line::input_with(judged.payload, "command", command));
        match Answer::of(judged) {
            Answer::Tool { action: Action::Allow, .. }
                if is_bookkeeping(&judged.outcome.decision) || !may_allow(judged.hook) =>
            {
                input.map_or(Answer::None, Answer::Input)
            }
            Answer::Tool { action, reason, .. } => Answer::Tool { action, reason, input },
            // What is left to Copilot must not prompt more for being confined.
            _ if judged.outcome.decision.action() == Action::Allow
                && input.is_some()
                && may_allow(judged.hook) =>
            {
                Answer::Tool { action: Action::Allow, reason: judged.reason(), input }
            }
            _ => input.map_or(Answer::None, Answer::Input),
        }
    }

    fn is_unfiltered(&self, _: &Fields<'_>) -> bool {
        false
    }

    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
        let result = Fields::of_input(payload.raw("toolResult")).unwrap_or_default();
        masked_text(result.raw("textResultForLlm"), mask).map_or(Answer::None, Answer::Block)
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

    fn render(&self, answer: &Answer) -> String {
        let json = match answer {
            Answer::Tool { action, reason, input: None } => {
                json!({"permissionDecision": action, "permissionDecisionReason": reason})
            }
            Answer::Tool { action, reason, input } => json!({
                "permissionDecision": action,
                "permissionDecisionReason": reason,
                "modifiedArgs": input,
            }),
            Answer::Input(input) => json!({"modifiedArgs": input}),
            Answer::Block(text) => {
                json!({"modifiedResult": {"resultType": "success", "textResultForLlm": text}})
            }
            _ => return String::new(),
        };
        format!("{json}\n")
    }
}

/// An allow lifts Copilot's own denies, so it is given only where askgate sees that there are none.
fn may_allow(hook: HookSite<'_>) -> bool {
    Launch::of_parent().is_some_and(|launch| !launch.may_have_denies())
        && !Path::new(folders::MANAGED_DIR).exists()
        && !["/deniedUrls/0", "/permissions"]
            .iter()
            .any(|pointer| doctor::is_set(hook.environment, hook.project, pointer))
}
