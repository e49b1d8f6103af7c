//! Claude Code.

mod consent;
mod doctor;
mod folders;
mod foreign;
mod output;
mod shell;
mod tools;

use std::time::Duration;

use askgate_core::{Action, Shell, ToolCall, Workspace};

use super::agent::{Agent, Habits, HookProtocol, HookSettings};
use super::hooks::events::{Answer, Event, HookSite, JudgedCall, Registration, subject_of_call};
use super::hooks::install;
use super::hooks::output::Mask;
use super::setup::{Change, Diagnosis, Setup};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

pub(super) struct Claude;

impl Agent for Claude {
    fn word(&self) -> &'static str {
        "claude"
    }

    fn name(&self) -> &'static str {
        "Claude Code"
    }

    fn loading_settings(&self, environment: &Environment, project: &str) -> Vec<String> {
        folders::loading_settings(environment, project)
    }

    fn add_own_folders(&self, environment: &Environment, workspace: &mut Workspace) {
        folders::add_own(environment, workspace);
    }

    /// It runs only bash and zsh, and prefers zsh where the user's shell is neither.
    fn shell(&self, environment: &Environment, _: &str) -> Shell {
        let mut chosen =
            ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().filter_map(|it| environment.variable(it));
        match chosen.find(|path| path.contains("bash") || path.contains("zsh")) {
            Some(path) => Shell::at(path),
            None if environment.find_program("zsh").is_some() => Shell::Zsh,
            None => Shell::Bash,
        }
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
        Some(self)
    }

    fn obstacle_to_confining(&self, environment: &Environment, project: &str) -> Option<String> {
        shell::obstacle(environment, project)
    }

    fn can_replace_output(&self) -> bool {
        true
    }

    fn has_settings(&self, environment: &Environment, project: &str) -> bool {
        install::has_settings(self, environment, project)
    }

    fn rule_files(&self, environment: &Environment) -> Vec<String> {
        vec![folders::settings_file(environment, None)]
    }

    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        // A shared file can hold no path of this machine.
        let is_shared = install::is_shared(self, setup);
        let wire = |root: &_| if is_shared { Ok(()) } else { shell::wire(root, setup.environment) };
        Ok(install::install_with(self, setup, wire)?.noting(
            "With `claude -p`, asks go to `askgate watch`, and are denied when it is not running.",
        ))
    }

    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change> {
        install::uninstall_with(self, setup, shell::unwire)
    }

    fn diagnose(&self, environment: &Environment, project: &str) -> Diagnosis {
        doctor::diagnose(environment, project)
    }
}

impl HookSettings for Claude {
    fn hooks_file(&self, environment: &Environment, project: Option<&str>) -> String {
        folders::settings_file(environment, project)
    }

    fn registrations(&self, command: &str, setup: Setup<'_>) -> anyhow::Result<Vec<Registration>> {
        let gate = |event| Registration::failing_closed(event, command);
        let for_all = |registration| Registration { matcher: Some("*"), ..registration };
        let judging = format!("{command}{}", setup.hook_options());
        Ok(vec![
            for_all(Registration::failing_closed(self.tool_event(), &judging)),
            Registration::running("SessionEnd", command),
            gate("UserPromptExpansion"),
            gate("ConfigChange"),
            for_all(Registration::running("PermissionRequest", command)),
            for_all(gate("PostToolUse")),
            for_all(Registration::running("PostToolUseFailure", command)),
        ])
    }

    fn tool_event(&self) -> &'static str {
        "PreToolUse"
    }
}

impl HookProtocol for Claude {
    fn habits(&self) -> Habits {
        Habits {
            default_timeout_seconds: 600,
            project_variable: Some("CLAUDE_PROJECT_DIR"),
            has_optional_prompt: false,
            has_optional_sandbox: false,
            takes_deferred_asks: true,
            prompts_first: None,
        }
    }

    fn standardize(&self, _: &mut Fields<'_>) {}

    fn loaded_from(&self, _: &Environment) -> Option<String> {
        None
    }

    /// The names that start in lower case are those of the other agents that run its hooks.
    fn event(&self, name: &str) -> Option<Event> {
        match name {
            "PreToolUse" | "preToolUse" => Some(Event::BeforeTool),
            "PermissionRequest" => Some(Event::PermissionRequest),
            "PostToolUse" | "PostToolUseFailure" => Some(Event::AfterTool),
            "UserPromptExpansion" => Some(Event::TypedCommand),
            "ConfigChange" => Some(Event::ConfigChange),
            "SessionEnd" | "sessionEnd" => Some(Event::SessionEnd),
            _ => None,
        }
    }

    fn operations_in(&self, tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations {
        if foreign::is_foreign(payload) {
            return foreign::operations(tool, payload, site);
        }
        self.operations(tool, &Fields::of_input(payload.raw("tool_input"))?, payload, site)
    }

    fn read_back(&self, transcript: &str, _: &str) -> Vec<String> {
        folders::read_back(transcript)
    }

    fn has_prompt(&self, environment: &Environment, payload: &Fields<'_>) -> bool {
        consent::has_prompt(environment, payload)
    }

    fn can_confine(&self, call: &ToolCall, payload: &Fields<'_>, hook: HookSite<'_>) -> bool {
        matches!(call.tool.as_str(), "Bash" | "Monitor")
            && !foreign::is_foreign(payload)
            && shell::is_certain(hook.environment, hook.project)
    }

    fn command_timeout(&self, payload: &Fields<'_>) -> Option<Duration> {
        Some(super::tools::timeout_in(payload))
    }

    fn subject_in(&self, payload: &Fields<'_>) -> Option<String> {
        subject_of_call(self, payload)
    }

    fn answer(&self, judged: JudgedCall<'_>) -> Answer {
        if judged.outcome.action() == Action::Allow && consent::withholds_allow(judged) {
            return Answer::None;
        }
        Answer::of(judged)
    }

    fn is_unfiltered(&self, payload: &Fields<'_>) -> bool {
        foreign::is_foreign(payload)
    }

    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer {
        output::masked(payload, mask)
    }

    fn withheld_output(&self, payload: &Fields<'_>, note: &str) -> Answer {
        output::withheld(payload, note)
    }

    fn objection_to_change(
        &self,
        environment: &Environment,
        project: &str,
        payload: &Fields<'_>,
    ) -> Result<Option<String>, Malformed> {
        let (source, file) =
            (payload.required("source")?, payload.filled("file_path").ok().flatten());
        Ok(doctor::objection_to_change(environment, project, &source, file.as_deref()))
    }

    fn render(&self, answer: &Answer) -> String {
        answer.as_hook_specific_output()
    }
}
