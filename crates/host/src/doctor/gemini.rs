//! What keeps Gemini CLI from running the hook.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::hooks::{Hook, Settings, examine, json_with_comments, last_set};
use crate::Environment;
use crate::agents::gemini::folders::{managed_settings, trusted_folders};
use crate::hook::{HookAgent, Invocation};
use crate::install::hook_settings::file;

pub(super) fn problems(environment: &Environment, project: &str) -> Vec<String> {
    let places = [
        (file(HookAgent::Gemini, environment, None), None),
        (file(HookAgent::Gemini, environment, Some(project)), Some(project)),
        (managed_settings(environment), None),
    ];
    let files = places.map(|(path, project)| Settings::load(path, project, json_with_comments));
    let switched_off = last_set(&files, "/hooksConfig/enabled").filter(|(is_on, _)| **is_on == Value::Bool(false));
    let is_trusted = is_trusted(environment, &files, project);
    examine(HookAgent::Gemini, environment, &files, |hook| {
        let command = hook.handler.get("command").and_then(Value::as_str).unwrap_or_default();
        let name = hook.handler.get("name").and_then(Value::as_str).unwrap_or(command);
        let lists_it = |file: &&Settings| {
            let disabled = file.value.pointer("/hooksConfig/disabled").and_then(Value::as_array);
            disabled.is_some_and(|names| names.iter().any(|listed| listed == name))
        };
        let problems = [
            (!command.contains("exit 2")).then(|| hook.needs_installing("lets a call go ahead if it crashes")),
            times_out_first(hook).then(|| hook.needs_installing("can time out while an ask waits, which lets the call go ahead")),
            switched_off.map(|(_, path)| format!("\"enabled\": false under \"hooksConfig\" in {path} switches the hook off. Remove it.")),
            files.iter().find(lists_it).map(|file| format!("The hook is listed as disabled under \"hooksConfig\" in {}. Take it off that list.", file.path)),
            (!is_trusted).then(|| format!("Gemini runs no hook in a folder that it does not trust, such as {project}. Start `gemini` there and trust it.")),
        ];
        problems.into_iter().flatten().collect()
    })
}

fn times_out_first(hook: &Hook<'_>) -> bool {
    let given = hook.handler.get("timeout").and_then(Value::as_u64).map(Duration::from_millis);
    let given = given.unwrap_or(Invocation::plain(HookAgent::Gemini).timeout());
    hook.command.invocation.is_some_and(|invocation| given < invocation.timeout())
}

/// The longest entry that covers the folder decides.
fn is_trusted(environment: &Environment, files: &[Settings], project: &str) -> bool {
    if let Some(choice @ ("true" | "false")) = environment.variable("GEMINI_CLI_TRUST_WORKSPACE") {
        return choice == "true";
    }
    let mut outside_project = files.iter().rev().filter(|file| !file.is_the_projects());
    if outside_project.find_map(|file| file.value.pointer("/security/folderTrust/enabled")) == Some(&Value::Bool(false))
    {
        return true;
    }
    let entries = Settings::load(trusted_folders(environment), None, json_with_comments).value;
    let covers = |(folder, level): &(&String, &Value)| {
        let folder = if *level == "TRUST_PARENT" { Path::new(folder).parent() } else { Some(Path::new(folder)) };
        folder
            .and_then(|folder| folder.canonicalize().ok())
            .is_some_and(|folder| Path::new(project).starts_with(folder))
    };
    let deciding = entries.as_object().into_iter().flatten().filter(covers).max_by_key(|(folder, _)| folder.len());
    deciding.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
