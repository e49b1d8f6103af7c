//! Edits the `hooks` of an agent's settings: events, each with groups of handlers.

use std::path::Path;

use anyhow::Context;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};
use serde_json::{Value, json};

use super::command::OwnCommand;
use super::events::Registration;
use crate::agents::agent::{Agent, HookSettings};
use crate::agents::setup::settings_file::{self, list_under, map_under, property};
use crate::agents::setup::{Change, Setup, program};
use crate::compose::environment::{Environment, POLICY_VARIABLES};

/// For an agent that has no prompt which a hook can use.
pub(crate) const ASKS_GO_TO_WATCH: &str =
    "Asks go to `askgate watch`: keep it running in another terminal, or they are denied.";

/// For an agent that has no switch for failing closed, but blocks on this status with a message.
pub(crate) const ON_FAILURE: &str =
    " || { echo 'askgate failed, so the call is blocked: run askgate doctor' >&2; exit 2; }";

/// What takes the place of a tool's output when the hook that masks it has failed.
pub(crate) const WITHHELD: &str =
    "[askgate failed, so this output is withheld: run askgate doctor]";

/// The variables that the hook is given as empty. Some agents fill in those that are not set from any
/// `.env` in or above the project, which could then name another policy, or code for the hook's
/// shell. A file that `is_shared` must leave each teammate's own folders as they are.
pub(crate) fn blanked_variables(environment: &Environment, is_shared: bool) -> Value {
    if is_shared {
        return json!({"BASH_ENV": ""});
    }
    let names = ["BASH_ENV"].into_iter().chain(POLICY_VARIABLES).filter(|name| *name != "HOME");
    names.filter(|name| environment.variable(name).is_none()).map(|name| (name, "")).collect()
}

/// The shell line that runs the hook of `agent`. In a file that `is_shared`, it is found on `PATH`,
/// since each teammate keeps askgate somewhere else.
pub(crate) fn hook_line(
    agent: &dyn Agent,
    environment: &Environment,
    is_shared: bool,
) -> anyhow::Result<String> {
    let program = if is_shared { "askgate".to_owned() } else { program(environment)? };
    let program = shlex::try_quote(&program).context("cannot quote askgate's path")?;
    Ok(format!("{program} hook {}", agent.word()))
}

/// Whether the user has a folder of settings for `agent`, or `project` has hooks for it.
pub(crate) fn has_settings(
    agent: &dyn HookSettings,
    environment: &Environment,
    project: &str,
) -> bool {
    let [users, projects] = [None, Some(project)].map(|it| agent.hooks_file(environment, it));
    Path::new(&users).parent().is_some_and(Path::is_dir) || Path::new(&projects).exists()
}

/// Whether `setup` is for a project's file, which teammates use too.
pub(crate) fn is_shared(agent: &dyn HookSettings, setup: Setup<'_>) -> bool {
    agent.hooks_file(setup.environment, setup.project) != agent.hooks_file(setup.environment, None)
}

/// Adds askgate's hooks to `agent`'s settings.
pub(crate) fn install(agent: &dyn HookSettings, setup: Setup<'_>) -> anyhow::Result<Change> {
    install_with(agent, setup, |_| Ok(()))
}

/// The same, with `more` changed in the same file.
pub(crate) fn install_with(
    agent: &dyn HookSettings,
    setup: Setup<'_>,
    more: impl FnOnce(&CstObject) -> anyhow::Result<()>,
) -> anyhow::Result<Change> {
    let file = agent.hooks_file(setup.environment, setup.project);
    let is_changed = settings_file::edit(&file, |root| {
        let command = hook_line(agent, setup.environment, is_shared(agent, setup))?;
        let hooks = map_under(root, "hooks")?;
        for registration in agent.registrations(&command, setup)? {
            let groups = list_under(&hooks, registration.event)?;
            add(
                &groups,
                registration,
                own_handlers(&groups, agent, setup.environment.executable()),
            );
        }
        more(root)
    })?;
    Ok(Change { file, is_changed, notes: Vec::new() })
}

/// Takes askgate's hooks out of `agent`'s settings.
pub(crate) fn uninstall(agent: &dyn HookSettings, setup: Setup<'_>) -> anyhow::Result<Change> {
    uninstall_with(agent, setup, |_| {})
}

/// The same, with `more` taken out of the same file.
pub(crate) fn uninstall_with(
    agent: &dyn HookSettings,
    setup: Setup<'_>,
    more: impl FnOnce(&CstObject),
) -> anyhow::Result<Change> {
    let file = agent.hooks_file(setup.environment, setup.project);
    let is_changed = settings_file::edit(&file, |root| {
        remove(root, agent, setup.environment.executable());
        more(root);
        Ok(())
    })?;
    Ok(Change { file, is_changed, notes: Vec::new() })
}

/// Whether a group's `matcher` lets every tool through to its handlers.
pub(crate) fn matches_every_tool(group: &Value) -> bool {
    group
        .get("matcher")
        .is_none_or(|matcher| matcher.is_null() || ["", "*", ".*"].iter().any(|all| matcher == all))
}

/// Leaves an event's `groups` with one handler that runs askgate, in the place of its `own`. One
/// that is there already keeps its position, since an agent may trust a hook by that.
fn add(groups: &CstArray, registration: Registration, mut own: Vec<(CstObject, CstObject)>) {
    let Registration { matcher, handler, .. } = registration;
    let is_open =
        |group: &CstObject| group.to_serde_value().is_some_and(|it| matches_every_tool(&it));
    let wanted = CstInputValue::Object(
        handler.iter().map(|(key, value)| ((*key).to_owned(), input(value))).collect(),
    );
    match own.iter().position(|(group, _)| is_open(group)).map(|at| own.remove(at)) {
        Some((_, present)) if present.to_serde_value() == Some(handler.into_iter().collect()) => {}
        Some((_, present)) => drop(present.replace_with(wanted)),
        None => {
            let matcher = matcher.map(|matcher| ("matcher".to_owned(), matcher.into()));
            let hooks = ("hooks".to_owned(), CstInputValue::Array(vec![wanted]));
            groups.append(CstInputValue::Object(matcher.into_iter().chain([hooks]).collect()));
        }
    }
    own.into_iter().for_each(remove_handler);
}

/// Takes out every handler that runs askgate, and whatever held nothing else.
fn remove(root: &CstObject, agent: &dyn HookSettings, executable: Option<&str>) {
    let Some(entry) = property(root, "hooks") else { return };
    let Some(hooks) = entry.object_value() else { return };
    let had_events = !hooks.properties().is_empty();
    for event in hooks.properties() {
        let Some(groups) = event.array_value().filter(|groups| !groups.elements().is_empty())
        else {
            continue;
        };
        own_handlers(&groups, agent, executable).into_iter().for_each(remove_handler);
        if groups.elements().is_empty() && !holds_comment(&groups.children()) {
            event.remove();
        }
    }
    if had_events && hooks.properties().is_empty() && !holds_comment(&hooks.children()) {
        entry.remove();
    }
}

fn holds_comment(nodes: &[CstNode]) -> bool {
    nodes.iter().any(|node| node.is_comment() || holds_comment(&node.children()))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::String(text) => text.as_str().into(),
        Value::Object(map) => CstInputValue::Object(
            map.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
        number => CstInputValue::Number(number.to_string()),
    }
}

/// Each handler in `groups` that runs askgate, with its group.
fn own_handlers(
    groups: &CstArray,
    agent: &dyn HookSettings,
    executable: Option<&str>,
) -> Vec<(CstObject, CstObject)> {
    let is_own = |handler: &CstObject| {
        handler
            .to_serde_value()
            .is_some_and(|handler| OwnCommand::of(&handler, agent, executable).is_some())
    };
    let groups = groups.elements().into_iter().filter_map(|group| group.as_object());
    let handlers = groups.flat_map(|group| {
        handlers_of(&group)
            .into_iter()
            .filter_map(move |handler| Some((group.clone(), handler.as_object()?)))
    });
    handlers.filter(|(_, handler)| is_own(handler)).collect()
}

fn handlers_of(group: &CstObject) -> Vec<CstNode> {
    property(group, "hooks")
        .and_then(|hooks| hooks.array_value())
        .map(|hooks| hooks.elements())
        .unwrap_or_default()
}

fn remove_handler((group, handler): (CstObject, CstObject)) {
    handler.remove();
    if handlers_of(&group).is_empty() && !holds_comment(&group.children()) {
        group.remove();
    }
}
