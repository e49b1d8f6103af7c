//! The checks that hold for every agent's hooks.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;

use crate::Environment;
use crate::environment::is_executable;
use crate::hook::HookAgent;
use crate::install::hook_settings::{OwnCommand, matches_every_tool};
use crate::install::settings_file;

/// One of an agent's settings files.
pub(super) struct Settings {
    pub path: String,
    /// Null if the file is missing or broken.
    pub value: Value,
    /// The project that the file belongs to.
    project: Option<String>,
    fault: Option<String>,
}

/// Reads a file's text the way that its agent does.
pub(super) type Reader = fn(&str) -> anyhow::Result<Value>;

pub(super) fn strict_json(text: &str) -> anyhow::Result<Value> {
    let value = serde_json::from_str(text).map_err(anyhow::Error::from);
    // askgate itself edits such a file without complaint, so the agent's refusal needs a word.
    if value.is_err() && settings_file::parse(text).is_ok() {
        return value.context("it allows no comment or trailing comma");
    }
    value
}

pub(super) fn json_with_comments(text: &str) -> anyhow::Result<Value> {
    Ok(settings_file::parse(text)?.to_serde_value().unwrap_or_default())
}

impl Settings {
    pub(super) fn load(path: String, project: Option<&str>, reader: Reader) -> Self {
        let read = || {
            let Some(text) = settings_file::read(&path)?.filter(|text| !text.trim().is_empty())
            else {
                return Ok(Value::Null);
            };
            let value = reader(&text)?;
            ensure!(value.is_object(), "it does not hold an object");
            Ok(value)
        };
        let value = read().with_context(|| format!("The agent cannot read {path}"));
        let fault = value.as_ref().err().map(|error| format!("{error:#}. Mend that file."));
        Self { value: value.unwrap_or_default(), project: project.map(str::to_owned), fault, path }
    }

    pub(super) fn is_the_projects(&self) -> bool {
        self.project.is_some()
    }
}

/// The value at `pointer` in the last of `files` that has one, and that file's path.
pub(super) fn last_set<'a>(files: &'a [Settings], pointer: &str) -> Option<(&'a Value, &'a str)> {
    files.iter().rev().find_map(|file| Some((file.value.pointer(pointer)?, file.path.as_str())))
}

/// A handler that runs askgate.
pub(super) struct Hook<'a> {
    pub file: &'a Settings,
    pub group: &'a Value,
    pub handler: &'a Value,
    /// The index of its group, and its own in that group.
    pub position: (usize, usize),
    pub command: OwnCommand,
    agent: HookAgent,
}

impl Hook<'_> {
    /// A problem that installing again mends.
    pub(super) fn needs_installing(&self, problem: &str) -> String {
        let project =
            self.file.project.as_deref().and_then(|project| shlex::try_quote(project).ok());
        let option = project.map(|project| format!(" --project {project}")).unwrap_or_default();
        format!(
            "The hook in {} {problem}. Run `askgate install {}{option}`.",
            self.file.path,
            self.agent.as_str()
        )
    }

    /// For the agents that have a switch for it.
    pub(super) fn fails_open(&self) -> Option<String> {
        let is_closed = self.handler.get("onFailure").is_some_and(|choice| choice == "block");
        (!is_closed).then(|| {
            self.needs_installing(
                "lacks \"onFailure\": \"block\", so a call goes ahead if it fails",
            )
        })
    }

    fn problems(&self, environment: &Environment) -> impl Iterator<Item = String> {
        let program = &self.command.program;
        let expanded = program.replacen("${HOME}/", "~/", 1).replacen("$HOME/", "~/", 1);
        let is_reachable = match expanded.contains('/') {
            true => is_executable(Path::new(&environment.resolve(&expanded))),
            false => environment.find_program(program).is_some(),
        };
        let problems = [
            (!is_reachable).then(|| format!("runs {program}, which is missing or not executable")),
            self.command
                .invocation
                .is_none()
                .then(|| "has options that askgate refuses".to_owned()),
            (!matches_every_tool(self.group) || self.handler.get("if").is_some())
                .then(|| "sees only some tools".to_owned()),
            (self.handler.get("async") == Some(&Value::Bool(true)))
                .then(|| "is async, so it cannot block".to_owned()),
        ];
        problems.into_iter().flatten().map(|problem| self.needs_installing(&problem))
    }
}

/// What is wrong with `files`, and with each of askgate's tool hooks in them. `own` adds the
/// agent's own checks.
pub(super) fn examine(
    agent: HookAgent,
    environment: &Environment,
    files: &[Settings],
    own: impl Fn(&Hook<'_>) -> Vec<String>,
) -> Vec<String> {
    let mut problems: Vec<_> = files.iter().filter_map(|file| file.fault.clone()).collect();
    let hooks: Vec<_> = files.iter().flat_map(|file| hooks_in(file, agent, environment)).collect();
    if hooks.is_empty() && problems.is_empty() {
        problems
            .push(format!("The hook is not installed. Run `askgate install {}`.", agent.as_str()));
    }
    problems.extend(hooks.iter().flat_map(|hook| hook.problems(environment).chain(own(hook))));
    // In the home folder, the user's files are the project's too.
    let mut seen = std::collections::BTreeSet::new();
    problems.retain(|problem| seen.insert(problem.clone()));
    problems
}

fn hooks_in<'a>(file: &'a Settings, agent: HookAgent, environment: &Environment) -> Vec<Hook<'a>> {
    let items =
        |list: Option<&'a Value>| list.and_then(Value::as_array).into_iter().flatten().enumerate();
    let groups = items(file.value.get("hooks").and_then(|hooks| hooks.get(agent.tool_event())));
    let hooks = groups.flat_map(|(group_index, group)| {
        items(group.get("hooks")).filter_map(move |(index, handler)| {
            let command = OwnCommand::of(handler, agent, environment.executable())?;
            Some(Hook { file, group, handler, position: (group_index, index), command, agent })
        })
    });
    hooks.collect()
}
