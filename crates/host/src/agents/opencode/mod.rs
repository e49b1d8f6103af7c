//! OpenCode.
//!
//! It has plugins and no hooks, so askgate brings two. One runs the hook around each tool, with a
//! payload in the usual shape. The other runs `askgate watch` and shows its asks in the terminal UI.
//! OpenCode's own permission prompt will not do: a plugin cannot raise it, and `--auto` answers it.

mod doctor;
mod folders;
mod plugins;
mod tools;

use std::path::Path;
use std::time::Duration;

use askgate_core::{Action, Shell, ToolCall, Workspace};

use super::agent::{Agent, Habits, HookProtocol};
use super::hooks::events::{Answer, Event, HookSite, JudgedCall, TIMEOUT_SECONDS, subject_of_call};
use super::hooks::exec_line;
use super::hooks::output::{Mask, masked_json};
use super::setup::{Change, Diagnosis, Setup};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

pub(super) struct OpenCode;

impl Agent for OpenCode {
    fn word(&self) -> &'static str {
        "opencode"
    }

    fn name(&self) -> &'static str {
        "OpenCode"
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

    /// The plugin puts the shell of OpenCode's settings here, if they name one.
    fn shell(&self, environment: &Environment, _: &str) -> Shell {
        match environment.variable("SHELL") {
            Some(path) if path.ends_with("sh") && !path.ends_with("fish") => Shell::at(path),
            _ if cfg!(target_os = "macos") => Shell::Zsh,
            _ => Shell::Bash,
        }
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

    fn obstacle_to_confining(&self, _: &Environment, _: &str) -> Option<String> {
        None
    }

    fn can_replace_output(&self) -> bool {
        true
    }

    fn has_settings(&self, environment: &Environment, project: &str) -> bool {
        let [users, projects] =
            [None, Some(project)].map(|it| folders::settings_dir(environment, it));
        Path::new(&users).is_dir() || Path::new(&projects).is_dir()
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        Ok(plugins::install(setup)?.noting(
            "With `opencode run`, asks go to `askgate watch`, and are denied when it is not running.",
        ))
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        plugins::uninstall(setup)
    }
}

impl HookProtocol for OpenCode {
    fn habits(&self) -> Habits {
        Habits {
            default_timeout_seconds: TIMEOUT_SECONDS,
            project_variable: None,
            has_optional_prompt: false,
            has_optional_sandbox: false,
            // It allows nearly everything unless it is told otherwise.
            takes_deferred_asks: false,
            prompts_first: None,
        }
    }

    fn standardize(&self, _: &mut Fields<'_>) {}

    fn loaded_from(&self, _: &Environment) -> Option<String> {
        None
    }

    fn event(&self, name: &str) -> Option<Event> {
        match name {
            "PreToolUse" => Some(Event::BeforeTool),
            "PostToolUse" => Some(Event::AfterTool),
            "SessionEnd" => Some(Event::SessionEnd),
            _ => None,
        }
    }

    fn operations_in(&self, tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations {
        self.operations(tool, &Fields::of_input(payload.raw("tool_input"))?, payload, site)
    }

    fn read_back(&self, _: &str, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn has_prompt(&self, _: &Environment, _: &Fields<'_>) -> bool {
        false
    }

    fn can_confine(&self, call: &ToolCall, _: &Fields<'_>, _: HookSite<'_>) -> bool {
        call.tool == "bash"
    }

    fn command_timeout(&self, payload: &Fields<'_>) -> Option<Duration> {
        Some(super::tools::timeout_in(payload))
    }

    /// An allow also answers OpenCode's own prompt, which
    /// confinement is no reason for.
    fn answer(&self, judged: JudgedCall<'_>) -> Answer {
        let Some(command) = judged.confined_command else { return Answer::of(judged) };
        match exec_line::input_with(judged.payload, "command", command) {
            Some(input) if judged.outcome.action() == Action::Allow => Answer::Input(input),
            _ => Answer::refusing(Event::BeforeTool, "it cannot be confined"),
        }
    }

    fn is_unfiltered(&self, _: &Fields<'_>) -> bool {
        false
    }

    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
        masked_json(payload.raw("tool_response"), mask).map_or(Answer::None, Answer::Output)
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

    /// The plugin takes silence for a fault.
    fn render(&self, answer: &Answer) -> String {
        match answer {
            Answer::None => "{}\n".to_owned(),
            _ => answer.as_hook_specific_output(),
        }
    }
}
