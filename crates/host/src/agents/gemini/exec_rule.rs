//! A rule of Gemini's own that allows askgate's [first line](exec_line). Gemini judges each command
//! of a call, so without it a command that the user has allowed there would prompt again.

use askgate_core::normalize_path;
use serde_json::json;

use super::folders::user_dir;
use crate::agents::hooks::exec_line;
use crate::agents::setup::{program, settings_file};
use crate::compose::environment::Environment;

pub(super) fn file(environment: &Environment) -> String {
    normalize_path(&user_dir(environment), "policies/askgate.toml")
}

fn text(environment: &Environment) -> anyhow::Result<String> {
    // A JSON string is a TOML string too.
    let prefix = json!(exec_line::start(&program(environment)?)?);
    Ok(format!(
        "# askgate puts this line above a command that it confines. The command is still judged.\n\
         [[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {prefix}\n\
         decision = \"allow\"\npriority = 0\nallowRedirection = true\n"
    ))
}

pub(super) fn is_there(environment: &Environment) -> bool {
    let present = settings_file::read(&file(environment)).ok().flatten();
    present.is_some() && present == text(environment).ok()
}

/// Says whether anything has changed.
pub(super) fn add(environment: &Environment) -> anyhow::Result<bool> {
    settings_file::put(&file(environment), &text(environment)?)
}

pub(super) fn remove(environment: &Environment) -> anyhow::Result<bool> {
    settings_file::remove(&file(environment))
}
