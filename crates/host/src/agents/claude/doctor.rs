//! What keeps Claude Code from running the hook.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use super::Claude;
use super::folders::{MANAGED_DIR, checkout_roots, settings_file, user_dir};
use crate::agents::hooks::doctor::{Settings, examine, has_sound_hook, last_set, strict_json};
use crate::agents::setup::Diagnosis;
use crate::compose::environment::{Environment, POLICY_VARIABLES};

/// Variables that start Claude Code without hooks.
const HOOKLESS_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

pub(super) fn diagnose(environment: &Environment, project: &str) -> Diagnosis {
    let files = settings_files(environment, project);
    let mut diagnosis = examine(&Claude, environment, &files, |hook| {
        let mut problems = Vec::from_iter(hook.fails_open());
        problems.extend(switched_off(environment, &files, is_managed(&hook.file.path)));
        problems
    });
    for root in checkout_roots(project) {
        let shared = load(settings_file(environment, Some(&root)), None);
        if root != project && shared.value.get("disableAllHooks") == Some(&Value::Bool(true)) {
            diagnosis.problems.push(format!(
                "\"disableAllHooks\" in {} switches the hook off in each session that starts in \
                 {root}. Remove it.",
                shared.path
            ));
        }
    }
    for plugin in plugin_hooks(environment, &files) {
        diagnosis.note_other_hooks(&Claude, environment, &plugin);
    }
    diagnosis
}

/// Why a running session must not take in the changed settings in `changed`, if they would switch
/// askgate off. That file may be a copy of the one that `source` names.
pub(super) fn objection_to_change(
    environment: &Environment,
    project: &str,
    source: &str,
    changed: Option<&str>,
) -> Option<String> {
    let place = match source {
        "user_settings" => settings_file(environment, None),
        "project_settings" => settings_file(environment, Some(project)),
        "local_settings" => local_file(project),
        // A skill cannot switch a hook off, and an administrator's change cannot be blocked.
        _ => return None,
    };
    let mut files = settings_files(environment, project);
    if let Some(changed) = changed
        && files.iter().all(|file| file.path != changed)
        && let Some(original) = files.iter_mut().find(|file| file.path == place)
    {
        original.value = load(changed.to_owned(), None).value;
    }
    let has_hooks = |files: &[Settings]| {
        ["PreToolUse", "ConfigChange"]
            .iter()
            .all(|event| has_sound_hook(&Claude, environment, files, event))
    };
    let managed = files.partition_point(|file| !is_managed(&file.path));
    let is_hook_managed = has_hooks(files.split_at(managed).1);
    if let Some(problem) = switched_off(environment, &files, is_hook_managed).pop() {
        return Some(problem);
    }
    for name in POLICY_VARIABLES {
        if let Some((value, path)) = last_set(&files, &format!("/env/{name}"))
            && value.as_str() != Some(environment.variable(name).unwrap_or_default())
        {
            return Some(format!("{name} under \"env\" in {path} would give it another policy."));
        }
    }
    if has_hooks(&files) { None } else { Some("Its hooks would be gone or weakened.".to_owned()) }
}

/// The files that a session in `project` reads, the one that wins last.
pub(super) fn settings_files(environment: &Environment, project: &str) -> Vec<Settings> {
    let mut files = vec![
        load(settings_file(environment, None), None),
        load(settings_file(environment, Some(project)), Some(project)),
        load(local_file(project), Some(project)),
    ];
    for root in checkout_roots(project).iter().filter(|root| *root != project) {
        files.push(load(local_file(root), Some(root)));
    }
    files.push(load(format!("{MANAGED_DIR}/managed-settings.json"), None));
    let drop_ins = fs::read_dir(format!("{MANAGED_DIR}/managed-settings.d")).into_iter().flatten();
    let drop_ins: BTreeSet<_> = drop_ins
        .filter_map(|entry| entry.ok()?.path().into_os_string().into_string().ok())
        .collect();
    for path in drop_ins.into_iter().filter(|path| path.ends_with(".json")) {
        files.push(load(path, None));
    }
    files
}

/// The hooks of each plugin that `files` enable.
fn plugin_hooks(environment: &Environment, files: &[Settings]) -> Vec<Settings> {
    let list = load(format!("{}/plugins/installed_plugins.json", user_dir(environment)), None);
    let mut hooks = Vec::new();
    for (name, copies) in list.value.get("plugins").and_then(Value::as_object).into_iter().flatten()
    {
        let choice =
            files.iter().rev().find_map(|file| file.value.get("enabledPlugins")?.get(name));
        if choice != Some(&Value::Bool(true)) {
            continue;
        }
        for copy in copies.as_array().into_iter().flatten() {
            if let Some(folder) = copy.get("installPath").and_then(Value::as_str) {
                hooks.push(load(format!("{folder}/hooks/hooks.json"), None));
            }
        }
    }
    hooks
}

fn local_file(folder: &str) -> String {
    format!("{folder}/.claude/settings.local.json")
}

fn load(path: String, project: Option<&str>) -> Settings {
    Settings::load(path, project, |text| strict_json(text.trim_start_matches('\u{feff}')))
}

fn is_managed(path: &str) -> bool {
    path.starts_with(MANAGED_DIR)
}

/// Each switch that keeps a hook from running. Only an administrator's stops a managed one.
fn switched_off(
    environment: &Environment,
    files: &[Settings],
    is_hook_managed: bool,
) -> Vec<String> {
    let switched_on = |pointer| match last_set(files, pointer) {
        Some((Value::Bool(true), path)) => Some(path),
        _ => None,
    };
    let mut problems = Vec::new();
    if let Some(path) = switched_on("/disableAllHooks")
        && (!is_hook_managed || is_managed(path))
    {
        problems.push(format!("\"disableAllHooks\" in {path} switches the hook off. Remove it."));
    }
    if is_hook_managed {
        return problems;
    }
    if let Some(path) = switched_on("/allowManagedHooksOnly")
        && is_managed(path)
    {
        problems.push(format!(
            "\"allowManagedHooksOnly\" in {path} shuts the hook out. Have it added there."
        ));
    }
    let is_on = |value: &str| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase());
    for name in HOOKLESS_MODES {
        if environment.variable(name).is_some_and(is_on) {
            problems.push(format!("{name} switches the hook off. Unset it."));
        }
        if let Some((value, path)) = last_set(files, &format!("/env/{name}"))
            && is_on(value.to_string().trim_matches('"'))
        {
            problems.push(format!("{name} in {path} switches the hook off. Remove it."));
        }
    }
    problems
}
