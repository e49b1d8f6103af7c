//! The checks that hold for every agent's hooks.

use std::path::Path;

use anyhow::{Context, ensure};
use askgate_core::shorten;
use serde_json::Value;

use super::command::OwnCommand;
use super::install::matches_every_tool;
use crate::agents::agent::HookSettings;
use crate::agents::setup::{Diagnosis, settings_file};
use crate::compose::environment::{Environment, is_executable};

/// How much of another hook's command is shown.
const COMMAND_LENGTH: usize = 80;

/// One of an agent's settings files.
pub(crate) struct Settings {
    pub path: String,
    /// Null if the file is missing or broken.
    pub value: Value,
    /// The project that the file belongs to.
    project: Option<String>,
    fault: Option<String>,
}

/// Reads a file's text the way that its agent does.
pub(crate) type Reader = fn(&str) -> anyhow::Result<Value>;

pub(crate) fn strict_json(text: &str) -> anyhow::Result<Value> {
    let value = serde_json::from_str(text).map_err(anyhow::Error::from);
    // askgate itself edits such a file without complaint, so the agent's refusal needs a word.
    if value.is_err() && settings_file::parse(text).is_ok() {
        return value.context(if text.starts_with('\u{feff}') {
            "it allows no byte-order mark, so save the file as plain UTF-8"
        } else {
            "it allows no comment or trailing comma"
        });
    }
    value
}

pub(crate) fn json_with_comments(text: &str) -> anyhow::Result<Value> {
    Ok(settings_file::parse(text)?.to_serde_value().unwrap_or_default())
}

impl Settings {
    pub(crate) fn load(path: String, project: Option<&str>, reader: Reader) -> Self {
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

    pub(crate) fn is_the_projects(&self) -> bool {
        self.project.is_some()
    }
}

/// The value at `pointer` in the last of `files` that has one, and that file's path.
pub(crate) fn last_set<'a>(files: &'a [Settings], pointer: &str) -> Option<(&'a Value, &'a str)> {
    files.iter().rev().find_map(|file| Some((file.value.pointer(pointer)?, file.path.as_str())))
}

/// A handler that runs askgate.
pub(crate) struct Hook<'a> {
    pub file: &'a Settings,
    pub group: &'a Value,
    pub handler: &'a Value,
    /// The index of its group, and its own in that group.
    pub position: (usize, usize),
    pub command: OwnCommand,
    agent: &'a dyn HookSettings,
}

impl Hook<'_> {
    /// A problem that installing again mends.
    pub(crate) fn needs_installing(&self, problem: &str) -> String {
        let project =
            self.file.project.as_deref().and_then(|project| shlex::try_quote(project).ok());
        let option = project.map(|project| format!(" --project {project}")).unwrap_or_default();
        format!(
            "The hook in {} {problem}. Run `askgate install {}{option}`.",
            self.file.path,
            self.agent.word()
        )
    }

    /// For the agents that have a switch for it.
    pub(crate) fn fails_open(&self) -> Option<String> {
        if self.handler.get("onFailure").is_some_and(|choice| choice == "block") {
            return None;
        }
        Some(
            self.needs_installing(
                r#"lacks "onFailure": "block", so a call goes ahead if it fails"#,
            ),
        )
    }

    fn problems(&self, environment: &Environment) -> Vec<String> {
        let mut problems = Vec::new();
        let program = &self.command.program;
        if program.contains('/') {
            let expanded = program.replacen("${HOME}/", "~/", 1).replacen("$HOME/", "~/", 1);
            if !is_executable(Path::new(&environment.resolve(&expanded))) {
                let problem = format!("runs {program}, which is missing or not executable");
                problems.push(self.needs_installing(&problem));
            }
        } else if environment.find_program(program).is_none() {
            problems.push(format!(
                "The hook in {} runs {program}, which is not on PATH, so it blocks every call. \
                 Put it there.",
                self.file.path
            ));
        }
        if self.command.options.is_none() {
            problems.push(self.needs_installing("has options that askgate refuses"));
        }
        if !matches_every_tool(self.group) || self.handler.get("if").is_some() {
            problems.push(self.needs_installing("sees only some tools"));
        }
        let is_set = |key| self.handler.get(key) == Some(&Value::Bool(true));
        if is_set("async") || is_set("asyncRewake") {
            problems.push(self.needs_installing("is async, so it cannot block"));
        }
        problems
    }
}

/// What is wrong with `files`, and with each of askgate's tool hooks in them. `own` adds the
/// agent's own checks.
pub(crate) fn examine(
    agent: &dyn HookSettings,
    environment: &Environment,
    files: &[Settings],
    own: impl Fn(&Hook<'_>) -> Vec<String>,
) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let mut problems: Vec<_> = files.iter().filter_map(|file| file.fault.clone()).collect();
    let hooks = own_hooks(agent, environment, files, agent.tool_event());
    if hooks.is_empty() && problems.is_empty() {
        problems
            .push(format!("The hook is not installed. Run `askgate install {}`.", agent.word()));
    }
    for hook in &hooks {
        problems.extend(hook.problems(environment));
        problems.extend(own(hook));
    }
    for problem in problems {
        // In the home folder, the user's files are the project's too.
        if !diagnosis.problems.contains(&problem) {
            diagnosis.problems.push(problem);
        }
    }
    for file in files {
        diagnosis.note_other_hooks(agent, environment, file);
    }
    diagnosis
}

impl Diagnosis {
    /// Names each hook in `file` that could replace a tool's input. Every hook is given the input
    /// as the model wrote it, so askgate never sees the new one.
    pub(crate) fn note_other_hooks(
        &mut self,
        agent: &dyn HookSettings,
        environment: &Environment,
        file: &Settings,
    ) {
        for event in [agent.tool_event(), "PermissionRequest"] {
            for (_, _, handler) in handlers(file, event) {
                let runs = ["command", "url", "tool"].iter().find_map(|key| handler.get(key));
                let Some(runs) = runs.and_then(Value::as_str) else { continue };
                let note = format!(
                    "The {event} hook `{}` in {} could rewrite a call after askgate has judged it.",
                    shorten(runs, COMMAND_LENGTH),
                    file.path
                );
                if OwnCommand::of(handler, agent, environment.executable()).is_none()
                    && handler.get("async") != Some(&Value::Bool(true))
                    && !self.notes.contains(&note)
                {
                    self.notes.push(note);
                }
            }
        }
    }
}

/// Whether `files` run askgate at every `event`, so that it can block.
pub(crate) fn has_sound_hook(
    agent: &dyn HookSettings,
    environment: &Environment,
    files: &[Settings],
    event: &str,
) -> bool {
    let hooks = own_hooks(agent, environment, files, event);
    hooks.iter().any(|hook| hook.problems(environment).is_empty())
}

/// Each handler of `event` in `files` that runs askgate.
pub(crate) fn own_hooks<'a>(
    agent: &'a dyn HookSettings,
    environment: &Environment,
    files: &'a [Settings],
    event: &str,
) -> Vec<Hook<'a>> {
    let mut hooks = Vec::new();
    for file in files {
        for (position, group, handler) in handlers(file, event) {
            if let Some(command) = OwnCommand::of(handler, agent, environment.executable()) {
                hooks.push(Hook { file, group, handler, position, command, agent });
            }
        }
    }
    hooks
}

/// Each handler of `event` in `file`, after its position and its group.
fn handlers<'a>(file: &'a Settings, event: &str) -> Vec<((usize, usize), &'a Value, &'a Value)> {
    let items =
        |list: Option<&'a Value>| list.and_then(Value::as_array).into_iter().flatten().enumerate();
    let mut handlers = Vec::new();
    for (group_index, group) in items(file.value.get("hooks").and_then(|hooks| hooks.get(event))) {
        for (index, handler) in items(group.get("hooks")) {
            handlers.push(((group_index, index), group, handler));
        }
    }
    handlers
}
