//! What keeps Gemini CLI from running the hook.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::Gemini;
use super::folders::{managed_settings, settings_file, system_defaults, trusted_folders};
use crate::agents::hooks::command::HookOptions;
use crate::agents::hooks::doctor::{Hook, Settings, examine, json_with_comments, last_set};
use crate::agents::hooks::install::blanked_variables;
use crate::agents::setup::Diagnosis;
use crate::compose::environment::Environment;

fn settings_files(environment: &Environment, project: &str) -> [Settings; 4] {
    let places = [
        (system_defaults(environment), None),
        (settings_file(environment, None), None),
        (settings_file(environment, Some(project)), Some(project)),
        (managed_settings(environment), None),
    ];
    places.map(|(path, project)| Settings::load(path, project, json_with_comments))
}

pub(super) fn obstacle_to_confining(environment: &Environment, project: &str) -> Option<String> {
    let files = settings_files(environment, project);
    let is_on = |pointer| {
        last_set(&files, pointer).is_some_and(|(value, _)| {
            *value != false && value.get("enabled").is_none_or(|it| *it != false)
        })
    };
    let by_variable =
        environment.variable("GEMINI_SANDBOX").is_some_and(|it| !["0", "false"].contains(&it));
    if by_variable
        || environment.variable("SANDBOX").is_some()
        || is_on("/tools/sandbox")
        || is_on("/security/toolSandboxing")
    {
        Some("its own sandbox is on, and askgate leaves it to that".to_owned())
    } else if !super::exec_rule::is_there(environment) {
        Some("it lacks a rule of askgate's: run `askgate install gemini`".to_owned())
    } else {
        None
    }
}

pub(super) fn diagnose(environment: &Environment, project: &str) -> Diagnosis {
    let (user_file, files) =
        (settings_file(environment, None), settings_files(environment, project));
    let is_trusted = is_trusted(environment, &files, project);
    let in_container = runs_in_container(environment, &files);
    examine(&Gemini, environment, &files, |hook| {
        let command = hook.handler.get("command").and_then(Value::as_str).unwrap_or_default();
        let name = hook.handler.get("name").and_then(Value::as_str).unwrap_or(command);
        let lists_it = |file: &&Settings| {
            let disabled = file.value.pointer("/hooksConfig/disabled").and_then(Value::as_array);
            disabled.is_some_and(|names| names.iter().any(|listed| listed == name))
        };
        let mut problems = Vec::new();
        if !command.contains("exit 2") {
            problems.push(hook.needs_installing("lets a call go ahead if it crashes"));
        }
        if times_out_first(hook) {
            let problem = "can time out while an ask waits, which lets the call go ahead";
            problems.push(hook.needs_installing(problem));
        }
        let is_shared = hook.file.is_the_projects() && hook.file.path != user_file;
        if hook.handler.get("env") != Some(&blanked_variables(environment, is_shared)) {
            let problem = "could be given other folders than yours for the policy and the state";
            problems.push(hook.needs_installing(problem));
        }
        if in_container {
            let problem = "Gemini drops every hook when its sandbox is a container. \
                           Switch off GEMINI_SANDBOX and \"sandbox\" under \"tools\".";
            problems.push(problem.to_owned());
        }
        if let Some((Value::Bool(false), path)) = last_set(&files, "/hooksConfig/enabled") {
            problems.push(format!(
                "\"enabled\": false under \"hooksConfig\" in {path} switches the hook off. \
                 Remove it."
            ));
        }
        if let Some(file) = files.iter().find(lists_it) {
            problems.push(format!(
                "The hook is listed as disabled under \"hooksConfig\" in {}. Take it off that list.",
                file.path
            ));
        }
        if !is_trusted {
            problems.push(format!(
                "Gemini runs no hook in a folder that it does not trust, such as {project}. \
                 Start `gemini` there and trust it."
            ));
        }
        problems
    })
}

fn times_out_first(hook: &Hook<'_>) -> bool {
    let given = hook.handler.get("timeout").and_then(Value::as_u64).map(Duration::from_millis);
    let given = given.unwrap_or(HookOptions::default().timeout(&Gemini));
    hook.command.options.is_some_and(|options| given < options.timeout(&Gemini))
}

fn runs_in_container(environment: &Environment, files: &[Settings]) -> bool {
    let set = last_set(files, "/tools/sandbox").map(|(value, _)| match value.get("enabled") {
        Some(Value::Bool(true)) => value.get("command").unwrap_or(&Value::Bool(true)),
        _ => value,
    });
    let set = set.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    match environment
        .variable("GEMINI_SANDBOX")
        .map(|name| name.trim().to_lowercase())
        .or(set)
        .as_deref()
    {
        Some("1" | "true") => !cfg!(target_os = "macos"),
        choice => matches!(choice, Some("docker" | "podman" | "runsc")),
    }
}

/// The longest entry that covers the folder decides.
fn is_trusted(environment: &Environment, files: &[Settings], project: &str) -> bool {
    if environment.variable("GEMINI_RESTRICTED_MODE") == Some("true") {
        return false;
    }
    if let Some(choice @ ("true" | "false")) = environment.variable("GEMINI_CLI_TRUST_WORKSPACE") {
        return choice == "true";
    }
    let mut outside_project = files.iter().rev().filter(|file| !file.is_the_projects());
    if outside_project.find_map(|file| file.value.pointer("/security/folderTrust/enabled"))
        == Some(&Value::Bool(false))
    {
        return true;
    }
    let entries = Settings::load(trusted_folders(environment), None, json_with_comments).value;
    let covers = |(folder, level): &(&String, &Value)| {
        let folder = if *level == "TRUST_PARENT" {
            Path::new(folder).parent()
        } else {
            Some(Path::new(folder))
        };
        folder
            .and_then(|folder| folder.canonicalize().ok())
            .is_some_and(|folder| Path::new(project).starts_with(folder))
    };
    let deciding = entries
        .as_object()
        .into_iter()
        .flatten()
        .filter(covers)
        .max_by_key(|(folder, _)| folder.len());
    deciding.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}
