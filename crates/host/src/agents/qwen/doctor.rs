//! What keeps Qwen Code from running the hook.

use serde_json::{Value, json};

use super::Qwen;
use super::folders::{managed_settings, settings_file, system_defaults, variable_files};
use crate::agents::hooks::doctor::{Hook, Settings, examine, json_with_comments, last_set};
use crate::agents::hooks::install::{blanked_variables, hook_line};
use crate::agents::hooks::trial::fault_of_hook;
use crate::agents::setup::{Diagnosis, settings_file::read};
use crate::compose::environment::Environment;

/// Either one switches every hook off.
const BARE_MODES: [&str; 2] = ["QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE"];

fn settings_files(environment: &Environment, project: &str) -> [Settings; 4] {
    let places = [
        (system_defaults(environment), None),
        (settings_file(environment, None), None),
        (settings_file(environment, Some(project)), Some(project)),
        (managed_settings(environment), None),
    ];
    places.map(|(path, project)| Settings::load(path, project, json_with_comments))
}

pub(super) fn has_ask_rules(environment: &Environment, project: &str) -> bool {
    let files = settings_files(environment, project);
    files.iter().any(|file| file.value.pointer("/permissions/ask/0").is_some())
}

pub(super) fn diagnose(environment: &Environment, project: &str) -> Diagnosis {
    let files = settings_files(environment, project);
    let mut diagnosis = examine(&Qwen, environment, &files, |hook| {
        faults_of(hook, environment).iter().map(|fault| hook.needs_installing(fault)).collect()
    });
    let mut switches = Vec::new();
    if let Some((Value::Bool(true), path)) = last_set(&files, "/disableAllHooks") {
        switches.push(format!("\"disableAllHooks\" in {path}"));
    }
    let variables = variable_files(environment, project);
    for name in BARE_MODES {
        switches.extend(environment.variable(name).map(|_| format!("The variable {name}")));
        let in_settings = last_set(&files, &format!("/env/{name}")).map(|(_, path)| path);
        let names_it = |file: &&str| read(file).ok().flatten().is_some_and(|it| it.contains(name));
        let places = variables.iter().map(String::as_str).filter(names_it).chain(in_settings);
        switches.extend(places.map(|path| format!("{name} in {path}")));
    }
    let problems = switches.iter().map(|it| format!("{it} switches the hook off. Remove it."));
    diagnosis.problems.extend(problems);
    diagnosis
}

fn faults_of(hook: &Hook<'_>, environment: &Environment) -> Vec<String> {
    let command = hook.handler.get("command").and_then(Value::as_str).unwrap_or_default();
    let is_shared = hook.file.path != settings_file(environment, None);
    let mut faults = Vec::new();
    if !command.contains("exit 2") {
        faults.push("lets a call go ahead if it crashes".to_owned());
    }
    // It takes a number from 1,000 up for milliseconds.
    let given = hook.handler.get("timeout").and_then(Value::as_u64).unwrap_or(60);
    let given = if given < 1000 { given } else { given / 1000 };
    if hook.command.options.is_some_and(|options| given < options.timeout(&Qwen).as_secs()) {
        faults.push("can time out while an ask waits, which lets the call go ahead".to_owned());
    }
    if hook.handler.get("env") != Some(&blanked_variables(environment, is_shared)) {
        faults.push("could be given other folders than yours for the policy and the state".into());
    }
    // What a project's file says is never run.
    let own = hook_line(&Qwen, environment, true).unwrap_or_default();
    let line = if hook.file.is_the_projects() { &own } else { command };
    let call = json!({"hook_event_name": "PreToolUse", "tool_name": "run_shell_command"});
    if !hook.file.is_the_projects() || is_shared {
        faults.extend(fault_of_hook(environment, line, &call));
    }
    faults
}
