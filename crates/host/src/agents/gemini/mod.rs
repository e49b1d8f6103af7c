//! Gemini CLI.

mod doctor;
mod exec_rule;
mod folders;
mod paths;
mod tools;
mod wrapper;

use std::time::Duration;

use anyhow::bail;
use askgate_core::{Action, Shell, ToolCall, Workspace};
use serde_json::json;

use super::agent::{Agent, Habits, HookProtocol, HookSettings};
use super::hooks::events::{
    Answer, Event, HookSite, JudgedCall, Registration, TIMEOUT_SECONDS, subject_of_call,
};
use super::hooks::exec_line;
use super::hooks::install::{self, ASKS_GO_TO_WATCH, ON_FAILURE};
use super::hooks::output::{Mask, as_block, masked_text};
use super::setup::{Change, Diagnosis, Setup, files_ending};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

pub(super) struct Gemini;

impl Agent for Gemini {
    fn word(&self) -> &'static str {
        "gemini"
    }

    fn name(&self) -> &'static str {
        "Gemini CLI"
    }

    fn loading_settings(&self, environment: &Environment, project: &str) -> Vec<String> {
        folders::loading_settings(environment, project)
    }

    fn add_own_folders(&self, environment: &Environment, workspace: &mut Workspace) {
        folders::add_own(environment, workspace);
    }

    fn shell(&self, _: &Environment, _: &str) -> Shell {
        Shell::Bash
    }

    fn keeps_logs_in_agent_dir(&self) -> bool {
        false
    }

    fn operations(
        &self,
        tool: &str,
        input: &Fields<'_>,
        payload: &Fields<'_>,
        site: Site<'_>,
    ) -> Operations {
        tools::operations(tool, input, payload, site)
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

    fn obstacle_to_confining(&self, environment: &Environment, project: &str) -> Option<String> {
        doctor::obstacle_to_confining(environment, project)
    }

    fn can_replace_output(&self) -> bool {
        true
    }

    fn has_settings(&self, environment: &Environment, project: &str) -> bool {
        install::has_settings(self, environment, project)
    }

    fn rule_files(&self, environment: &Environment) -> Vec<String> {
        let mut files = files_ending(&folders::user_dir(environment), "policies", ".toml");
        files.retain(|file| *file != exec_rule::file(environment));
        files.push(folders::settings_file(environment, None));
        files
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let own_prompt = "Gemini now prompts by itself. With `gemini -p`, an ask will hang.";
        let note = if setup.native_ask { own_prompt } else { ASKS_GO_TO_WATCH };
        let mut change = install::install(self, setup)?.noting(note);
        change.is_changed |= !install::is_shared(self, setup) && exec_rule::add(setup.environment)?;
        Ok(change)
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let mut change = install::uninstall(self, setup)?;
        change.is_changed |=
            !install::is_shared(self, setup) && exec_rule::remove(setup.environment)?;
        Ok(change)
    }

    fn diagnose(&self, environment: &Environment, project: &str) -> Diagnosis {
        doctor::diagnose(environment, project)
    }
}

impl HookSettings for Gemini {
    fn hooks_file(&self, environment: &Environment, project: Option<&str>) -> String {
        folders::settings_file(environment, project)
    }

    fn registrations(&self, command: &str, setup: Setup<'_>) -> anyhow::Result<Vec<Registration>> {
        if command.contains('$') {
            bail!("Gemini CLI would expand the `$` in {command}: move askgate to another folder");
        }
        let variables =
            install::blanked_variables(setup.environment, install::is_shared(self, setup));
        let running = |event, command: &str| {
            let mut registration = Registration::running(event, command);
            registration.handler.push(("env", variables.clone()));
            registration
        };
        let options = setup.hook_options();
        let gating = format!("{command} --timeout {TIMEOUT_SECONDS}{options}{ON_FAILURE}");
        let mut gate = running(self.tool_event(), &gating);
        gate.handler.insert(0, ("name", "askgate".into()));
        gate.handler.push(("timeout", (TIMEOUT_SECONDS * 1000).into()));
        let [end, notice] = ["SessionEnd", "Notification"].map(|it| running(it, command));
        Ok(vec![gate, end, notice, running("AfterTool", &format!("{command}{ON_FAILURE}"))])
    }

    fn tool_event(&self) -> &'static str {
        "BeforeTool"
    }
}

impl HookProtocol for Gemini {
    fn habits(&self) -> Habits {
        Habits {
            default_timeout_seconds: 60,
            project_variable: Some("GEMINI_PROJECT_DIR"),
            has_optional_prompt: true,
            has_optional_sandbox: false,
            takes_deferred_asks: true,
            prompts_first: None,
        }
    }

    fn standardize(&self, _: &mut Fields<'_>) {}

    fn loaded_from(&self, _: &Environment) -> Option<String> {
        None
    }

    fn event(&self, name: &str) -> Option<Event> {
        match name {
            "BeforeTool" => Some(Event::BeforeTool),
            "Notification" => Some(Event::Prompting),
            "AfterTool" => Some(Event::AfterTool),
            "SessionEnd" => Some(Event::SessionEnd),
            _ => None,
        }
    }

    fn operations_in(&self, tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations {
        self.operations(tool, &Fields::of_input(payload.raw("tool_input"))?, payload, site)
    }

    fn read_back(&self, transcript: &str, session: &str) -> Vec<String> {
        folders::read_back(transcript, session)
    }

    /// Headless, it would hang on an ask, and a hook cannot tell whether it is.
    fn has_prompt(&self, _: &Environment, _: &Fields<'_>) -> bool {
        false
    }

    fn can_confine(&self, call: &ToolCall, _: &Fields<'_>, hook: HookSite<'_>) -> bool {
        call.tool == "run_shell_command"
            && self.obstacle_to_confining(hook.environment, hook.project).is_none()
    }

    /// It gives up on a command that prints nothing for so long.
    fn command_timeout(&self, _: &Fields<'_>) -> Option<Duration> {
        Some(Duration::from_secs(300))
    }

    /// Its notice of a prompt has no tool's name, and only some of the input.
    fn subject_in(&self, payload: &Fields<'_>) -> Option<String> {
        let Some(details) = payload.raw("details") else { return subject_of_call(self, payload) };
        let details = Fields::of_input(Some(details)).ok()?;
        let named = ["command", "filePath", "prompt"].map(|key| details.filled(key).ok().flatten());
        named.into_iter().flatten().next().map(Into::into)
    }

    fn answer(&self, judged: JudgedCall<'_>) -> Answer {
        let JudgedCall { payload, workspace, call, outcome, .. } = judged;
        let project = &workspace.project;
        let action = outcome.action();
        let input = match judged.confined_command {
            _ if action == Action::Deny => None,
            Some(command) => exec_line::input_with(payload, "command", command),
            None => tools::pinned_input(call, payload, project),
        };
        match (judged.is_left_to_agent(), input) {
            (true, None) => Answer::None,
            // To Gemini an allow is the same as no answer, and it can carry the input.
            (true, input) => {
                Answer::Tool { action: Action::Allow, reason: outcome.reason(), input }
            }
            (false, input) => Answer::Tool { action, reason: judged.reason(), input },
        }
    }

    fn is_unfiltered(&self, _: &Fields<'_>) -> bool {
        false
    }

    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
        let Ok(response) = Fields::of_input(payload.raw("tool_response")) else {
            return as_block(masked_text(payload.raw("tool_response"), mask));
        };
        as_block(["llmContent", "error"].iter().find_map(|it| masked_text(response.raw(it), mask)))
    }

    fn withheld_output(&self, _: &Fields<'_>, note: &str) -> Answer {
        Answer::Block(note.to_owned())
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
        let (action, reason, input) = match answer {
            Answer::None | Answer::GrantPermission(_) => return String::new(),
            Answer::Tool { action, reason, input } => (*action, reason, input.as_ref()),
            Answer::Input(input) => (Action::Allow, &String::new(), Some(input)),
            Answer::RefusePermission(reason)
            | Answer::Block(reason)
            | Answer::Output(reason)
            | Answer::Stop(reason) => (Action::Deny, reason, None),
        };
        let mut fields = format!(r#""decision":"{action}","reason":{}"#, json!(reason));
        if action == Action::Ask {
            fields += &format!(r#","systemMessage":{}"#, json!(reason));
        }
        // The input stays text, since it may be too large to build a value of.
        if let Some(input) = input {
            fields += &format!(r#","hookSpecificOutput":{{"tool_input":{input}}}"#);
        }
        format!("{{{fields}}}\n")
    }
}
