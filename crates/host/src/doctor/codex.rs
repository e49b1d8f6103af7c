//! What keeps Codex from running the hook.

use std::path::Path;

use anyhow::anyhow;
use askgate_core::{Location, Span, normalize_path};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::hooks::{Hook, Reader, Settings, examine, last_set, strict_json};
use crate::Environment;
use crate::agents::codex::folders::{MANAGED_DIR, user_dir};
use crate::hook::HookAgent;

pub(super) fn problems(environment: &Environment, project: &str) -> Vec<String> {
    let user_dir = user_dir(environment);
    let folders = [
        (MANAGED_DIR.to_owned(), None),
        (user_dir.clone(), None),
        (normalize_path(project, ".codex"), Some(project)),
    ];
    let folders =
        folders.iter().filter(|(folder, project)| project.is_none() || *folder != user_dir);
    let names: [(&str, Reader); 2] = [("hooks.json", strict_json), ("config.toml", toml)];
    let files: Vec<_> = folders
        .flat_map(|(folder, project)| {
            names.map(|(name, reader)| Settings::load(format!("{folder}/{name}"), *project, reader))
        })
        .collect();
    let config = Settings::load(format!("{user_dir}/config.toml"), None, toml);
    let feature =
        last_set(&files, "/features/hooks").or_else(|| last_set(&files, "/features/codex_hooks"));
    let disabled = feature.filter(|(is_on, _)| **is_on == Value::Bool(false));
    let requirements = Settings::load(format!("{MANAGED_DIR}/requirements.toml"), None, toml);
    let is_shut = requirements.value.get("allow_managed_hooks_only") == Some(&Value::Bool(true));
    examine(HookAgent::Codex, environment, &files, |hook| {
        let is_untrusted = hook.file.is_the_projects() && !is_trusted(&config.value, project);
        let problems = [
            hook.fails_open(),
            disabled.map(|(_, path)| {
                format!("`hooks = false` under [features] in {path} switches the hook off. Remove it.")
            }),
            is_untrusted.then(|| {
                format!(
                    "Codex ignores {} until the project is trusted. Start `codex` there and trust it.",
                    hook.file.path
                )
            }),
            (is_shut && !hook.file.path.starts_with(MANAGED_DIR)).then(|| {
                format!("`allow_managed_hooks_only` in {} shuts the hook out. Have it added there.", requirements.path)
            }),
            review_problem(hook, &config.value),
        ];
        problems.into_iter().flatten().collect()
    })
}

fn toml(text: &str) -> anyhow::Result<Value> {
    toml::from_str(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        anyhow!("{} at line {}", error.message(), Location::of(text, Span::new(start, start)).line)
    })
}

/// Codex takes the trust of the folder itself, or else of the repository around it.
fn is_trusted(config: &Value, project: &str) -> bool {
    let repository = Path::new(project)
        .ancestors()
        .find(|folder| folder.join(".git").exists())
        .and_then(Path::to_str);
    let level = |folder| config.get("projects")?.get(folder)?.get("trust_level");
    level(project).or_else(|| level(repository?)).is_some_and(|level| level == "trusted")
}

fn review_problem(hook: &Hook<'_>, config: &Value) -> Option<String> {
    let (path, (group, index)) = (&hook.file.path, hook.position);
    let state = config
        .pointer("/hooks/state")
        .and_then(|states| states.get(format!("{path}:pre_tool_use:{group}:{index}")));
    let field = |name| state.and_then(|state| state.get(name));
    let problem = match field("trusted_hash") {
        _ if path.starts_with(MANAGED_DIR) => return None,
        _ if field("enabled") == Some(&Value::Bool(false)) => "it is switched off",
        Some(trusted) if *trusted == fingerprint(hook) => return None,
        Some(_) => "it has changed since it was reviewed",
        None => "it has not been reviewed",
    };
    Some(format!(
        "Codex silently skips the hook in {path}, as {problem}. Start `codex` and trust it, at start-up or in /hooks."
    ))
}

/// What Codex records of a hook that a person has reviewed: a hash of its definition, with the
/// defaults filled in.
fn fingerprint(hook: &Hook<'_>) -> String {
    let mut handler = hook.handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    handler.entry("timeout").or_insert(HookAgent::Codex.default_timeout_seconds().into());
    let mut definition = json!({"event_name": "pre_tool_use", "hooks": [handler]});
    if let (Some(definition), Some(matcher)) =
        (definition.as_object_mut(), hook.group.get("matcher"))
    {
        definition.insert("matcher".to_owned(), matcher.clone());
    }
    definition.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(definition.to_string()))
}
