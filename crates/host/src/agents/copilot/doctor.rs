//! What keeps Copilot CLI from running the hook.

use serde_json::{Value, json};

use super::{folders, hooks_file};
use crate::agents::hooks::doctor::{Settings, json_with_comments, last_set, strict_json};
use crate::agents::hooks::trial::fault_of_hook;
use crate::agents::setup::{Diagnosis, Setup};
use crate::compose::environment::Environment;

const GATE: &str = "/hooks/preToolUse/0";

fn settings(environment: &Environment, project: &str) -> Vec<Settings> {
    let files = folders::settings_files(environment, project).into_iter();
    files.map(|path| Settings::load(path, None, json_with_comments)).collect()
}

/// Whether any of its settings files has something other than `false` at `pointer`.
pub(super) fn is_set(environment: &Environment, project: &str, pointer: &str) -> bool {
    let files = settings(environment, project);
    files.iter().any(|file| file.value.pointer(pointer).is_some_and(|it| *it != false))
}

pub(super) fn diagnose(environment: &Environment, project: &str) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let mut places = vec![None, Some(project)];
    places.retain(|it| std::path::Path::new(&folders::hooks_file(environment, *it)).exists());
    match places.as_slice() {
        [] => diagnosis
            .problems
            .push("The hook is not installed. Run `askgate install copilot`.".into()),
        [Some(_)] => {
            diagnosis.notes.push("A project's hook runs only once you trust the folder.".into())
        }
        _ => {}
    }
    for place in places {
        let file = Settings::load(folders::hooks_file(environment, place), place, strict_json);
        let option = if place.is_some() { " --project ." } else { "" };
        diagnosis.problems.extend(fault_of(&file.value, environment, place).map(|fault| {
            format!("The hook in {} {fault}. Run `askgate install copilot{option}`.", file.path)
        }));
    }
    let files = settings(environment, project);
    if let Some((Value::Bool(true), path)) = last_set(&files, "/disableAllHooks") {
        let problem = format!("\"disableAllHooks\" in {path} switches the hook off. Remove it.");
        diagnosis.problems.push(problem);
    }
    diagnosis
}

fn fault_of(found: &Value, environment: &Environment, project: Option<&str>) -> Option<String> {
    let written = |defers| {
        hooks_file::of(Setup { environment, project, native_ask: false, defers, sandbox: false })
            .ok()
    };
    // Only a line that askgate itself would write is run.
    if ![true, false].map(written).contains(&Some(found.clone())) {
        return Some("is not the one that this askgate installs".to_owned());
    }
    let line = found.pointer(GATE)?.get("bash")?.as_str()?;
    fault_of_hook(environment, line, &json!({"toolName": "bash"}))
}
