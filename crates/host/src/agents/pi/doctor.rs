//! What keeps Pi from loading the extension, or has it gate every call twice.

use std::path::Path;

use askgate_core::normalize_path;
use serde_json::Value;

use super::package::{Package, source_of};
use crate::agents::hooks::doctor::strict_json;
use crate::agents::setup::settings_file;
use crate::compose::environment::{Environment, is_executable};

const ORIGINAL: &str = "pi-permission-system";

pub(super) fn problems(environment: &Environment, project: &str) -> Vec<String> {
    let package = Package::of(environment);
    let [users, projects] = Scope::both(environment, project);
    let install = |fault: &str| format!("{fault}. Run `askgate install pi`.");
    let is_filtered = |entry: &Value| {
        entry.get("extensions").is_some() || entry.get("autoload") == Some(&Value::Bool(false))
    };
    let filters = |scope: &Scope| scope.own_entry(&package).is_some_and(is_filtered);
    let is_from_npm = users.own_entry(&package).is_some_and(super::package::is_from_npm);
    let loading = match (&users.settings, package.program()) {
        (Err(error), _) => Some(format!(
            "Pi cannot read {} ({error:#}), and so runs without askgate. Mend it.",
            users.file
        )),
        _ if users.own_entry(&package).is_none() => {
            Some(install(&format!("{} does not list askgate", users.file)))
        }
        _ if filters(&users) => {
            Some(install(&format!("{} filters askgate's extension", users.file)))
        }
        (_, None) if !is_from_npm => {
            Some(install(&format!("The extension is missing from {}", package.folder)))
        }
        (_, Some(program)) if !is_from_npm && !is_executable(Path::new(&program)) => {
            Some(install(&format!("The extension cannot run {program}, so it blocks every call")))
        }
        _ if !is_from_npm && !package.is_current() => {
            Some(install("The extension is not the one that this askgate carries"))
        }
        _ if !users
            .list("packages")
            .last()
            .is_some_and(|last| package.is_entry(last, &users.folder)) =>
        {
            Some(install(
                "A package that loads after askgate could change a call once it has been judged",
            ))
        }
        _ => None,
    };
    let filtered = filters(&projects)
        .then(|| format!("{} filters askgate's extension. Remove that entry.", projects.file));
    loading.into_iter().chain(filtered).chain(original_removals(environment, project)).collect()
}

/// How to remove each copy of pi-permission-system that Pi would load.
pub(super) fn original_removals(environment: &Environment, project: &str) -> Vec<String> {
    let mut steps = Vec::new();
    for (scope, flag) in Scope::both(environment, project).iter().zip(["", " --local"]) {
        let is_original = |source: &&str| source.contains(ORIGINAL);
        let sources = |key| scope.list(key).iter().filter_map(source_of).filter(is_original);
        steps.extend(sources("packages").map(|source| match source.split_once(':') {
            Some(("npm", _)) => format!("run `pi remove{flag} {source}`"),
            _ => format!("take {source} out of {}", scope.file),
        }));
        let added = sources("extensions").filter(|source| !source.starts_with(['!', '-']));
        steps.extend(added.map(|source| format!("take {source} out of {}", scope.file)));
        let clone = normalize_path(&scope.folder, &format!("extensions/{ORIGINAL}"));
        if ["package.json", "index.ts", "index.js"]
            .iter()
            .any(|name| Path::new(&clone).join(name).exists())
        {
            steps.push(format!("remove all but config.json and logs from {clone}"));
        }
    }
    steps
        .iter()
        .map(|step| {
            format!("{ORIGINAL} is still installed, and gates every call too. To end that, {step}.")
        })
        .collect()
}

/// The agent dir or a project's `.pi`, with its settings as Pi reads them: strict JSON.
struct Scope {
    folder: String,
    file: String,
    settings: anyhow::Result<Value>,
}

impl Scope {
    fn both(environment: &Environment, project: &str) -> [Self; 2] {
        [environment.agent_dir(), normalize_path(project, ".pi")].map(|folder| {
            let file = normalize_path(&folder, "settings.json");
            let read = || match settings_file::read(&file)?.filter(|text| !text.is_empty()) {
                Some(text) => strict_json(text.trim_start_matches('\u{feff}')),
                None => Ok(Value::Null),
            };
            Self { settings: read(), folder, file }
        })
    }

    fn list(&self, key: &str) -> &[Value] {
        self.settings
            .as_ref()
            .ok()
            .and_then(|settings| settings.get(key)?.as_array())
            .map_or(&[], Vec::as_slice)
    }

    fn own_entry(&self, package: &Package<'_>) -> Option<&Value> {
        self.list("packages").iter().find(|entry| package.is_entry(entry, &self.folder))
    }
}
