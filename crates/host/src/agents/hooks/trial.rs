//! Runs a hook or an agent for `doctor`, where a fault would let calls through without a word.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use askgate_core::shorten;
use serde_json::Value;

use crate::compose::environment::Environment;

const LONGEST: Duration = Duration::from_secs(60);

/// Runs `command` in an empty folder, which also takes askgate's state, so that nothing is logged.
/// Gives all that it printed.
pub(crate) fn output_of(
    mut command: Command,
    environment: &Environment,
    input: &str,
) -> anyhow::Result<String> {
    let folder = tempfile::tempdir()?;
    let [given, printed] = ["input", "output"].map(|name| folder.path().join(name));
    fs::write(&given, input)?;
    let output = File::create(&printed)?;
    for (name, value) in environment.variables() {
        if command.get_envs().all(|(own, _)| own != name) {
            command.env(name, value);
        }
    }
    command.current_dir(&folder).env("PWD", folder.path()).env("XDG_STATE_HOME", folder.path());
    command.stdin(File::open(given)?).stderr(Stdio::from(output.try_clone()?)).stdout(output);
    let (mut child, started) = (command.spawn().context("it cannot be started")?, Instant::now());
    while child.try_wait()?.is_none() {
        if started.elapsed() > LONGEST {
            child.kill()?;
            child.wait()?;
            bail!("it did not end in {LONGEST:?}");
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok(String::from_utf8_lossy(&fs::read(printed)?).into_owned())
}

/// What is wrong with the hook that `line` runs, if it does not deny the call in `payload`.
pub(crate) fn fault_of_hook(
    environment: &Environment,
    line: &str,
    payload: &Value,
) -> Option<String> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]);
    let printed = output_of(shell, environment, &payload.to_string());
    let printed = printed.unwrap_or_else(|error| format!("{error:#}"));
    let is_deny = serde_json::from_str::<Value>(&printed).is_ok_and(|answer| {
        answer.get("hookSpecificOutput").unwrap_or(&answer).get("permissionDecision")
            == Some(&"deny".into())
    });
    let shown = shorten(printed.trim(), 200);
    (!is_deny).then(|| format!("did not deny a trial call, and printed {shown:?}"))
}
