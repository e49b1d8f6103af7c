//! Codex CLI.

mod doctor;
mod folders;
mod sandbox;
mod shell_patch;
mod tools;

use std::time::Duration;

use askgate_core::{Action, Shell, ToolCall, Workspace};

use super::agent::{Agent, Habits, HookProtocol, HookSettings};
use super::hooks::events::{Answer, Event, HookSite, JudgedCall, Registration, subject_of_call};
use super::hooks::exec_line;
use super::hooks::install::{self, ASKS_GO_TO_WATCH};
use super::hooks::output::{Mask, as_block, masked_text};
use super::setup::{Change, Diagnosis, Setup, files_ending};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site, patch};
use crate::compose::environment::Environment;

pub(super) struct Codex;

impl Agent for Codex {
    fn word(&self) -> &'static str {
        "codex"
    }

    fn name(&self) -> &'static str {
        "Codex CLI"
    }

    fn loading_settings(&self, environment: &Environment, project: &str) -> Vec<String> {
        folders::loading_settings(environment, project)
    }

    fn add_own_folders(&self, environment: &Environment, workspace: &mut Workspace) {
        folders::add_own(environment, workspace);
    }

    /// It runs the user's login shell, and for one that it does not know, the system's usual one.
    fn shell(&self, environment: &Environment, _: &str) -> Shell {
        match environment.variable("SHELL") {
            Some(path) if path.contains("bash") || path.contains("zsh") => Shell::at(path),
            _ if cfg!(target_os = "macos") => Shell::Zsh,
            _ => Shell::Bash,
        }
    }

    fn keeps_logs_in_agent_dir(&self) -> bool {
        false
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
        files_ending(&folders::user_dir(environment), "rules", ".rules")
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let is_shared = install::is_shared(self, setup);
        anyhow::ensure!(
            !(setup.sandbox && is_shared),
            "--sandbox is for your own settings, not a project's"
        );
        let mut change = install::install(self, setup)?.noting(ASKS_GO_TO_WATCH);
        change.is_changed |= !is_shared && sandbox::hand_over(setup.environment, setup.sandbox)?;
        if setup.sandbox {
            change.notes.push(
                "Codex's own sandbox is now off. Until you have reviewed the hook, nothing confines \
                 its commands.",
            );
        }
        Ok(change)
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        let is_restored =
            !install::is_shared(self, setup) && sandbox::hand_over(setup.environment, false)?;
        let mut change = install::uninstall(self, setup)?;
        change.is_changed |= is_restored;
        if change.is_changed {
            change.notes.push("Codex will ask you to review again any hook that came after it.");
        }
        Ok(change)
    }

    fn diagnose(&self, environment: &Environment, project: &str) -> Diagnosis {
        doctor::diagnose(environment, project)
    }
}

impl HookSettings for Codex {
    fn hooks_file(&self, environment: &Environment, project: Option<&str>) -> String {
        folders::hooks_file(environment, project)
    }

    fn registrations(&self, command: &str, setup: Setup<'_>) -> anyhow::Result<Vec<Registration>> {
        Ok(vec![
            Registration::failing_closed(
                self.tool_event(),
                &format!("{command}{}", setup.hook_options()),
            ),
            Registration::running("SessionEnd", command),
            Registration::running("PermissionRequest", command),
            Registration::failing_closed("PostToolUse", command),
        ])
    }

    fn tool_event(&self) -> &'static str {
        "PreToolUse"
    }
}

impl HookProtocol for Codex {
    fn habits(&self) -> Habits {
        Habits {
            default_timeout_seconds: 600,
            project_variable: None,
            has_optional_prompt: false,
            has_optional_sandbox: true,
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
            "PreToolUse" => Some(Event::BeforeTool),
            "PermissionRequest" => Some(Event::PermissionRequest),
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

    /// On an ask, it would run the call.
    fn has_prompt(&self, _: &Environment, _: &Fields<'_>) -> bool {
        false
    }

    /// Codex applies a patch by itself, and only if the command starts with it.
    fn can_confine(&self, call: &ToolCall, payload: &Fields<'_>, hook: HookSite<'_>) -> bool {
        let transcript = payload.filled("transcript_path").ok().flatten();
        hook.options.sandbox
            && call.tool == "Bash"
            && call.command().is_some_and(|command| !command.contains(patch::START))
            && transcript.is_some_and(|path| sandbox::is_off_now(&path))
    }

    /// It hands a command that is still running back to the model.
    fn command_timeout(&self, _: &Fields<'_>) -> Option<Duration> {
        None
    }

    fn subject_in(&self, payload: &Fields<'_>) -> Option<String> {
        subject_of_call(self, payload)
    }

    fn answer(&self, judged: JudgedCall<'_>) -> Answer {
        if let Some(command) = judged.confined_command {
            // Beside a new input an allow is required, and approves nothing.
            let input = exec_line::input_with(judged.payload, "command", command);
            return Answer::Tool { action: Action::Allow, reason: judged.reason(), input };
        }
        // Alone, it counts an allow as a failure of the hook.
        if judged.outcome.action() == Action::Allow { Answer::None } else { Answer::of(judged) }
    }

    fn is_unfiltered(&self, _: &Fields<'_>) -> bool {
        false
    }

    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
        as_block(masked_text(payload.raw("tool_response"), mask))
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
        answer.as_hook_specific_output()
    }
}
