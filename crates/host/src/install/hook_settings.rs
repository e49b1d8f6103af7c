//! The `hooks` of an agent's settings, which have the same shape in Claude Code, Codex and Gemini
//! CLI.

use std::path::Path;

use anyhow::{Context, bail};
use askgate_core::normalize_path;
use clap::Parser;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};
use serde_json::Value;

use super::settings_file::{list_under, map_under, property};
use crate::Environment;
use crate::agents::{claude, codex, gemini};
use crate::transports::hook::{HookAgent, Invocation};

/// Long enough for a person to answer an ask.
const TIMEOUT_SECONDS: u32 = 600;
/// Gemini has no switch for failing closed, but blocks a call on this status with a message.
const GEMINI_FALLBACK: &str =
    " || { echo 'askgate failed, so the call is blocked: run askgate doctor' >&2; exit 2; }";

/// The file that holds `agent`'s hooks, for `project` or else for the user.
pub(crate) fn file(agent: HookAgent, environment: &Environment, project: Option<&str>) -> String {
    let (user_dir, name) = match agent {
        HookAgent::Claude => (claude::folders::user_dir(environment), "settings.json"),
        HookAgent::Codex => (codex::folders::user_dir(environment), "hooks.json"),
        HookAgent::Gemini => (gemini::folders::user_dir(environment), "settings.json"),
    };
    normalize_path(
        &project.map_or(user_dir, |project| format!("{project}/.{}", agent.as_str())),
        name,
    )
}

/// A hook's command line that runs askgate.
pub(crate) struct OwnCommand {
    pub program: String,
    /// `None` if askgate would refuse its options.
    pub invocation: Option<Invocation>,
}

impl OwnCommand {
    /// Reads `handler` as `PROGRAM hook AGENT ...`, where the program has askgate's name or is
    /// `executable`.
    pub(crate) fn of(handler: &Value, agent: HookAgent, executable: Option<&str>) -> Option<Self> {
        #[derive(Parser)]
        struct Options {
            #[command(flatten)]
            invocation: Invocation,
        }
        let words = shlex::split(handler.get("command")?.as_str()?)?;
        let [program, hook, name, ..] = words.as_slice() else { return None };
        let is_askgate = Path::new(program).file_name()?.to_str()?.starts_with("askgate")
            || Some(&**program) == executable;
        (is_askgate && hook == "hook" && name == agent.as_str()).then(|| Self {
            program: program.clone(),
            invocation: Options::try_parse_from(
                words.iter().skip(1).take_while(|word| *word != "||"),
            )
            .ok()
            .map(|options| options.invocation),
        })
    }
}

/// Whether a group's `matcher` lets every tool through to its handlers.
pub(crate) fn matches_every_tool(group: &Value) -> bool {
    group
        .get("matcher")
        .is_none_or(|matcher| matcher.is_null() || ["", "*", ".*"].iter().any(|all| matcher == all))
}

/// Gives each event that askgate needs one handler that runs this binary. One that is there already
/// keeps its place, since Codex trusts a hook by its position.
pub(super) fn add(
    root: &CstObject,
    agent: HookAgent,
    environment: &Environment,
    is_shared: bool,
    native_ask: bool,
) -> anyhow::Result<()> {
    // A project's file is shared, and each teammate keeps askgate somewhere else.
    let program = if is_shared { "askgate".to_owned() } else { super::program(environment)? };
    let hooks = map_under(root, "hooks")?;
    for (event, handler) in handlers(agent, &program, environment, is_shared, native_ask)? {
        let groups = list_under(&hooks, event)?;
        let mut own = own_handlers(&groups, agent, environment.executable());
        let is_open = |group: &CstObject| {
            group.to_serde_value().is_some_and(|group| matches_every_tool(&group))
        };
        let wanted = CstInputValue::Object(
            handler.iter().map(|(key, value)| ((*key).to_owned(), input(value))).collect(),
        );
        match own.iter().position(|(group, _)| is_open(group)).map(|at| own.remove(at)) {
            Some((_, present))
                if present.to_serde_value() == Some(handler.into_iter().collect()) => {}
            Some((_, present)) => drop(present.replace_with(wanted)),
            None => {
                let matcher = (agent, event) == (HookAgent::Claude, agent.tool_event());
                let matcher = matcher.then(|| ("matcher".to_owned(), "*".into()));
                let hooks = ("hooks".to_owned(), CstInputValue::Array(vec![wanted]));
                groups.append(CstInputValue::Object(matcher.into_iter().chain([hooks]).collect()));
            }
        }
        own.into_iter().for_each(remove_handler);
    }
    Ok(())
}

/// Takes out every handler that runs askgate, and whatever held nothing else.
pub(super) fn remove(root: &CstObject, agent: HookAgent, executable: Option<&str>) {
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

type Handler = Vec<(&'static str, Value)>;

fn handlers(
    agent: HookAgent,
    program: &str,
    environment: &Environment,
    is_shared: bool,
    native_ask: bool,
) -> anyhow::Result<Vec<(&'static str, Handler)>> {
    if agent == HookAgent::Gemini && program.contains('$') {
        bail!("Gemini CLI would expand the `$` in {program}: move askgate to another folder");
    }
    let command = format!(
        "{} hook {}",
        shlex::try_quote(program).context("cannot quote askgate's path")?,
        agent.as_str()
    );
    let variables = (agent == HookAgent::Gemini)
        .then(|| ("env", gemini::folders::blanked_variables(environment, is_shared)));
    let run = |command: String| -> Handler {
        [("type", "command".into()), ("command", command.into())]
            .into_iter()
            .chain(variables.clone())
            .collect()
    };
    let gate = match agent {
        HookAgent::Gemini => {
            let asking = if native_ask { " --native-ask" } else { "" };
            let command = format!("{command} --timeout {TIMEOUT_SECONDS}{asking}{GEMINI_FALLBACK}");
            [
                vec![("name", "askgate".into())],
                run(command),
                vec![("timeout", (TIMEOUT_SECONDS * 1000).into())],
            ]
            .concat()
        }
        _ => [
            run(command.clone()),
            vec![("timeout", TIMEOUT_SECONDS.into()), ("onFailure", "block".into())],
        ]
        .concat(),
    };
    let mut handlers = vec![(agent.tool_event(), gate.clone()), ("SessionEnd", run(command))];
    if agent == HookAgent::Claude {
        handlers.extend([("UserPromptExpansion", gate.clone()), ("ConfigChange", gate)]);
    }
    Ok(handlers)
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
    agent: HookAgent,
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
