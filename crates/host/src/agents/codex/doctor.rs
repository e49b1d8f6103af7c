//! What keeps Codex from running the hook.

use anyhow::anyhow;
use askgate_core::{Location, Span, normalize_path};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Codex;
use super::folders::{MANAGED_DIR, project_folders, user_dir};
use crate::agents::agent::{HookProtocol, HookSettings};
use crate::agents::hooks::doctor::{Hook, Settings, examine, last_set, own_hooks, strict_json};
use crate::agents::setup::Diagnosis;
use crate::compose::environment::Environment;

pub(super) fn diagnose(environment: &Environment, project: &str) -> Diagnosis {
    let user_dir = user_dir(environment);
    let mut files = Vec::new();
    let mut add = |folder: &str, project: Option<&str>| {
        files.push(Settings::load(format!("{folder}/hooks.json"), project, strict_json));
        files.push(Settings::load(format!("{folder}/config.toml"), project, toml));
    };
    add(MANAGED_DIR, None);
    add(&user_dir, None);
    for folder in project_folders(project) {
        let own = normalize_path(folder, ".codex");
        if own != user_dir {
            add(&own, Some(folder));
        }
    }
    // What an administrator requires wins over all else.
    for name in ["managed_config.toml", "requirements.toml"] {
        files.push(Settings::load(format!("{MANAGED_DIR}/{name}"), None, toml));
    }
    let config = Settings::load(format!("{user_dir}/config.toml"), None, toml).value;
    examine(&Codex, environment, &files, |hook| {
        let mut problems = Vec::from_iter(hook.fails_open());
        if let Some(path) = switched_off_in(&files) {
            problems.push(format!(
                "`hooks = false` under [features] in {path} switches the hook off. Remove it."
            ));
        }
        if hook.file.is_the_projects() && !is_trusted(&config, project) {
            problems.push(format!(
                "Codex ignores {} until the project is trusted. Start `codex` there and trust it.",
                hook.file.path
            ));
        }
        if let Some((Value::Bool(true), path)) = last_set(&files, "/allow_managed_hooks_only")
            && path.ends_with("/requirements.toml")
            && !hook.file.path.starts_with(MANAGED_DIR)
        {
            problems.push(format!(
                "`allow_managed_hooks_only` in {path} shuts the hook out. Have it added there."
            ));
        }
        problems.extend(review_problem(hook, &config));
        problems
    })
}

/// The file that has the last word on the hooks feature, if it says no.
fn switched_off_in(files: &[Settings]) -> Option<&str> {
    for file in files.iter().rev() {
        let features = file.value.get("features").or(file.value.get("feature_requirements"));
        match features.and_then(|features| features.get("hooks").or(features.get("codex_hooks"))) {
            Some(Value::Bool(false)) => return Some(&file.path),
            Some(_) => return None,
            None => {}
        }
    }
    None
}

fn toml(text: &str) -> anyhow::Result<Value> {
    toml::from_str(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        anyhow!("{} at line {}", error.message(), Location::of(text, Span::new(start, start)).line)
    })
}

/// Codex takes the trust of the folder itself, or else of the repository around it.
fn is_trusted(config: &Value, project: &str) -> bool {
    let repository = project_folders(project).first().copied();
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
        "Codex silently skips the hook in {path}, as {problem}. \
         Start `codex` and trust it, at start-up or in /hooks."
    ))
}

/// What Codex records of a hook that a person has reviewed: a hash of its definition, with the
/// defaults filled in.
fn fingerprint(hook: &Hook<'_>) -> String {
    let mut handler = hook.handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    handler.entry("timeout").or_insert(Codex.habits().default_timeout_seconds.into());
    let mut definition = json!({"event_name": "pre_tool_use", "hooks": [handler]});
    if let (Some(definition), Some(matcher)) =
        (definition.as_object_mut(), hook.group.get("matcher"))
    {
        definition.insert("matcher".to_owned(), matcher.clone());
    }
    definition.sort_all_objects();
    format!("sha256:{:x}", Sha256::digest(definition.to_string()))
}

pub(super) fn obstacle_to_confining(environment: &Environment, _: &str) -> Option<String> {
    let load =
        |name, reader| Settings::load(format!("{}/{name}", user_dir(environment)), None, reader);
    let (hooks, config) = (load("hooks.json", strict_json), load("config.toml", toml));
    let is_chosen =
        own_hooks(&Codex, environment, std::slice::from_ref(&hooks), Codex.tool_event())
            .iter()
            .any(|hook| hook.command.options.is_some_and(|options| options.sandbox));
    let is_off = config.value.get("sandbox_mode").is_some_and(|it| it == "danger-full-access");
    let why = "askgate leaves that to its own sandbox; `askgate install codex --sandbox` chooses askgate's";
    (!is_chosen || !is_off).then(|| why.to_owned())
}
