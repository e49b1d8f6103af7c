//! What askgate must know of an agent.

use std::time::Duration;

use askgate_core::{Shell, ToolCall, Workspace};

use super::hooks::events::{Answer, Event, HookSite, JudgedCall, Registration};
use super::hooks::output::Mask;
use super::setup::{Change, Diagnosis, Setup};
use super::stand_in::StandIn;
use super::tools::fields::{Fields, Malformed};
use super::tools::{Operations, Site};
use crate::compose::environment::Environment;

/// One coding agent: its folders, its tools, and how askgate is loaded into it.
pub(crate) trait Agent: Sync {
    /// Its word on askgate's command line, which is also its program's name.
    fn word(&self) -> &'static str;

    /// Its name for people.
    fn name(&self) -> &'static str;

    /// The files that load askgate into it, or could keep askgate from loading.
    fn loading_settings(&self, environment: &Environment, project: &str) -> Vec<String>;

    /// Fills in its free reads, private files, notes and skill roots.
    fn add_own_folders(&self, environment: &Environment, workspace: &mut Workspace);

    /// The shell that it runs commands in, if it is started in `project`.
    fn shell(&self, environment: &Environment, project: &str) -> Shell;

    /// Whether its users look for the logs where pi-permission-system put them.
    fn keeps_logs_in_agent_dir(&self) -> bool;

    /// What a call of its `tool` does. `payload` is all that it sent a hook, or else empty.
    fn operations(
        &self,
        tool: &str,
        input: &Fields<'_>,
        payload: &Fields<'_>,
        site: Site<'_>,
    ) -> Operations;

    /// The field of `tool`'s input that `askgate check TOOL VALUE` fills, if it is one of its own
    /// tools and has one.
    fn main_field(&self, tool: &str) -> Option<&'static str>;

    /// How it talks to a hook, if that is how it calls askgate.
    fn hook(&self) -> Option<&dyn HookProtocol>;

    /// How it calls its shell, if askgate can stand in for that.
    fn stand_in(&self) -> Option<&dyn StandIn>;

    /// What in its settings keeps its commands from being confined, if it is started in `project`.
    fn obstacle_to_confining(&self, environment: &Environment, project: &str) -> Option<String>;

    /// Whether askgate can replace what its tools print.
    fn can_replace_output(&self) -> bool;

    /// Whether it has settings here, and so seems to be in use.
    fn has_settings(&self, environment: &Environment, project: &str) -> bool;

    /// The user's files that may hold permission rules of its own, for `askgate import`.
    fn rule_files(&self, environment: &Environment) -> Vec<String>;

    /// Loads askgate into it.
    fn install(&self, setup: Setup<'_>) -> anyhow::Result<Change>;

    /// Takes askgate out of it.
    fn uninstall(&self, setup: Setup<'_>) -> anyhow::Result<Change>;

    /// Finds out whether the gate will really run, if it is started in `project`.
    fn diagnose(&self, environment: &Environment, project: &str) -> Diagnosis;
}

/// An agent's side of the hook contract.
pub(crate) trait HookProtocol: Agent {
    fn habits(&self) -> Habits;

    /// Gives the fields of `payload` the names that most agents use, such as `tool_name`.
    fn standardize(&self, payload: &mut Fields<'_>);

    /// The file that this hook was loaded from, if it also runs hooks from others.
    fn loaded_from(&self, environment: &Environment) -> Option<String>;

    /// What its event `name` is to askgate, if it has one of that name that matters.
    fn event(&self, name: &str) -> Option<Event>;

    /// What the call in `payload` does.
    fn operations_in(&self, tool: &str, payload: &Fields<'_>, site: Site<'_>) -> Operations;

    /// The folders beside a session's transcript that it tells its model to read.
    fn read_back(&self, transcript: &str, session: &str) -> Vec<String>;

    /// Whether an answer of "ask" is sure to reach a person.
    fn has_prompt(&self, environment: &Environment, payload: &Fields<'_>) -> bool;

    /// Whether the `call` in `payload` is certain to be confined, if the gate says so.
    fn can_confine(&self, call: &ToolCall, payload: &Fields<'_>, hook: HookSite<'_>) -> bool;

    /// When it gives up on the command in `payload`.
    fn command_timeout(&self, payload: &Fields<'_>) -> Option<Duration>;

    /// What stands for a call alike before it, in the agent's own prompt about it, and after it.
    fn subject_in(&self, payload: &Fields<'_>) -> Option<String>;

    /// What to say of a tool call.
    fn answer(&self, judged: JudgedCall<'_>) -> Answer;

    /// Whether the output of the call in `payload` will reach the model as it is.
    fn is_unfiltered(&self, payload: &Fields<'_>) -> bool;

    /// What to say after a tool, so that the model sees its output as `mask` leaves it.
    fn masked_output(&self, payload: &Fields<'_>, mask: &mut Mask<'_>) -> Answer;

    /// What to say after a tool, so that the model sees `note` and none of the output. The payload
    /// is empty if it cannot be read.
    fn withheld_output(&self, payload: &Fields<'_>, note: &str) -> Answer;

    /// Why it must not take in the change of settings that `payload` announces.
    fn objection_to_change(
        &self,
        environment: &Environment,
        project: &str,
        payload: &Fields<'_>,
    ) -> Result<Option<String>, Malformed>;

    /// The whole of the hook's standard output.
    fn render(&self, answer: &Answer) -> String;
}

/// An agent whose hooks stand in its settings, as events with groups of handlers.
pub(crate) trait HookSettings: HookProtocol {
    /// The file that holds its hooks, for `project` or else for the user.
    fn hooks_file(&self, environment: &Environment, project: Option<&str>) -> String;

    /// The hooks to put there. `command` is the shell line that runs askgate's hook for it.
    fn registrations(&self, command: &str, setup: Setup<'_>) -> anyhow::Result<Vec<Registration>>;

    /// The name of the event before each tool call.
    fn tool_event(&self) -> &'static str;
}

/// What never changes in how an agent calls its hook.
#[derive(Clone, Copy)]
pub(crate) struct Habits {
    /// How long it waits for a hook that names no timeout.
    pub default_timeout_seconds: u32,
    /// The variable in which it tells a hook where it was started.
    pub project_variable: Option<&'static str>,
    /// Whether its prompt is used only on request, with `--native-ask`.
    pub has_optional_prompt: bool,
    /// Whether its own sandbox is used unless it is installed with `--sandbox`.
    pub has_optional_sandbox: bool,
    /// Whether its own permissions are strict enough to leave a deferred ask to.
    pub takes_deferred_asks: bool,
    /// If its own prompt comes before the hook: whether askgate may answer the one in a payload.
    pub prompts_first: Option<fn(&Fields<'_>, HookSite<'_>) -> bool>,
}
