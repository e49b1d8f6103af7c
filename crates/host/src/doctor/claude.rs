//! What keeps Claude Code from running the hook.

use std::collections::BTreeSet;

use serde_json::Value;

use super::hooks::{Settings, examine, last_set, strict_json};
use crate::Environment;
use crate::agents::claude::folders::MANAGED_DIR;
use crate::hook::HookAgent;
use crate::install::hook_settings::file;

pub(super) fn problems(environment: &Environment, project: &str) -> Vec<String> {
    let drop_ins = std::fs::read_dir(format!("{MANAGED_DIR}/managed-settings.d"))
        .into_iter()
        .flatten()
        .flatten();
    let drop_ins: BTreeSet<_> =
        drop_ins.filter_map(|entry| entry.path().into_os_string().into_string().ok()).collect();
    let places = [
        (file(HookAgent::Claude, environment, None), None),
        (file(HookAgent::Claude, environment, Some(project)), Some(project)),
        (format!("{project}/.claude/settings.local.json"), Some(project)),
        (format!("{MANAGED_DIR}/managed-settings.json"), None),
    ];
    let files: Vec<_> = places
        .into_iter()
        .chain(drop_ins.into_iter().filter(|path| path.ends_with(".json")).map(|path| (path, None)))
        .map(|(path, project)| {
            Settings::load(path, project, |text| strict_json(text.trim_start_matches('\u{feff}')))
        })
        .collect();
    let is_on = |name: &&str| {
        environment
            .variable(name)
            .is_some_and(|value| ["1", "true", "yes", "on"].contains(&&*value.to_lowercase()))
    };
    let hookless_mode = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"].into_iter().find(is_on);
    let switched_on = |pointer| {
        last_set(&files, pointer)
            .filter(|(value, _)| **value == Value::Bool(true))
            .map(|(_, path)| path)
    };
    examine(HookAgent::Claude, environment, &files, |hook| {
        let is_managed = hook.file.path.starts_with(MANAGED_DIR);
        let disabled = switched_on("/disableAllHooks")
            .filter(|path| !is_managed || path.starts_with(MANAGED_DIR));
        let shut_out = switched_on("/allowManagedHooksOnly")
            .filter(|path| !is_managed && path.starts_with(MANAGED_DIR));
        let problems = [
            hook.fails_open(),
            hookless_mode
                .filter(|_| !is_managed)
                .map(|name| format!("{name} switches the hook off. Unset it.")),
            disabled.map(|path| {
                format!("\"disableAllHooks\" in {path} switches the hook off. Remove it.")
            }),
            shut_out.map(|path| {
                format!(
                    "\"allowManagedHooksOnly\" in {path} shuts the hook out. Have it added there."
                )
            }),
        ];
        problems.into_iter().flatten().collect()
    })
}
