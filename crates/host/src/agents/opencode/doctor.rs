//! What keeps OpenCode from running the plugin. It says nothing when one fails to load, so the
//! real program is started.

use std::process::Command;

use askgate_core::shorten;

use super::plugins::{DIALOG, GATE};
use crate::agents::hooks::trial;
use crate::agents::setup::{Diagnosis, settings_file::read};
use crate::compose::environment::Environment;

/// What the plugin prints in a trial, once the hook has denied a call.
const PASSED: &str = "askgate: the trial call was denied";
/// No code of the project's is loaded, and nothing is fetched.
const TRIAL_VARIABLES: [&str; 5] = [
    "ASKGATE_TRIAL",
    "OPENCODE_DISABLE_AUTOUPDATE",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS",
    "OPENCODE_DISABLE_MODELS_FETCH",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
];

pub(super) fn diagnose(environment: &Environment, project: &str) -> Diagnosis {
    let Diagnosis { mut problems, mut notes } = Diagnosis::default();
    let mut places = vec![None, Some(project)];
    places.retain(|it| std::path::Path::new(&GATE.path(environment, *it)).exists());
    if places.is_empty() {
        problems.push("The plugin is not installed. Run `askgate install opencode`.".to_owned());
    }
    for (place, plugin) in places.iter().flat_map(|it| [(*it, GATE), (*it, DIALOG)]) {
        let path = plugin.path(environment, place);
        if read(&path).ok().flatten() != plugin.text(environment, place).ok() {
            let option = if place.is_some() { " --project ." } else { "" };
            problems.push(format!(
                "{path} is not the plugin that this askgate installs. \
                 Run `askgate install opencode{option}`."
            ));
        }
    }
    if environment.variable("OPENCODE_PURE").is_some_and(|it| ["1", "true"].contains(&it)) {
        problems.push("The variable OPENCODE_PURE switches the plugin off. Remove it.".to_owned());
    }
    match environment.find_program("opencode") {
        _ if !problems.is_empty() => {}
        Some(program) if places.contains(&None) => {
            problems.extend(fault_in_trial(Command::new(program), environment));
        }
        Some(_) => notes.push("A project's plugin is not tried.".to_owned()),
        None => notes.push("`opencode` is not on PATH, so the plugin was not tried.".to_owned()),
    }
    Diagnosis { problems, notes }
}

fn fault_in_trial(mut opencode: Command, environment: &Environment) -> Option<String> {
    opencode.args(["debug", "config"]).envs(TRIAL_VARIABLES.map(|name| (name, "1")));
    opencode.env("npm_config_offline", "true");
    let why = match trial::output_of(opencode, environment, "") {
        Ok(printed) if printed.contains(PASSED) => return None,
        // All else that it prints is its settings, which can hold keys.
        Ok(printed) => {
            let own = printed.lines().find(|line| line.starts_with("askgate"));
            shorten(own.unwrap_or("it did not load the plugin"), 200).into_owned()
        }
        Err(error) => format!("{error:#}"),
    };
    Some(format!("A trial of OpenCode failed: {why}. See `opencode debug config --print-logs`."))
}
