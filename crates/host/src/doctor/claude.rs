//! What keeps Claude Code from running the hook.

use serde_json::Value;

use super::hooks::{Settings, examine, last_set, strict_json};
use crate::Environment;
use crate::agents::claude::folders::MANAGED_DIR;
use crate::hook::HookAgent;
use crate::install::hook_settings::file;

pub(super) fn problems(environment: &Environment, project: &str) -> Vec<String> {
    let managed = format!("{MANAGED_DIR}/managed-settings.json");
    let places = [
        (file(HookAgent::Claude, environment, None), None),
        (file(HookAgent::Claude, environment, Some(project)), Some(project)),
        (format!("{project}/.claude/settings.local.json"), Some(project)),
        (managed.clone(), None),
    ];
    let files = places
        .map(|(path, project)| Settings::load(path, project, |text| strict_json(text.trim_start_matches('\u{feff}'))));
    let switched_on =
        |pointer| last_set(&files, pointer).filter(|(value, _)| **value == Value::Bool(true)).map(|(_, path)| path);
    examine(HookAgent::Claude, environment, &files, |hook| {
        let is_managed = hook.file.path == managed;
        let disabled = switched_on("/disableAllHooks").filter(|path| !is_managed || *path == managed);
        let shut_out = switched_on("/allowManagedHooksOnly").filter(|path| !is_managed && *path == managed);
        let problems = [
            hook.fails_open(),
            disabled.map(|path| format!("\"disableAllHooks\" in {path} switches the hook off. Remove it.")),
            shut_out
                .map(|path| format!("\"allowManagedHooksOnly\" in {path} shuts the hook out. Have it added there.")),
        ];
        problems.into_iter().flatten().collect()
    })
}
