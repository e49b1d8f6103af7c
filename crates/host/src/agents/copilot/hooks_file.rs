//! askgate's own file among Copilot's hooks.

use serde_json::{Value, json};

use super::Copilot;
use crate::agents::agent::HookProtocol;
use crate::agents::hooks::events::{Answer, TIMEOUT_SECONDS};
use crate::agents::hooks::install::{WITHHELD, hook_line};
use crate::agents::setup::Setup;

pub(super) fn of(setup: Setup<'_>) -> anyhow::Result<Value> {
    let line = hook_line(&Copilot, setup.environment, setup.project.is_some())?;
    let running = |rest: &str| {
        let bash = format!("{line} --timeout {TIMEOUT_SECONDS}{rest}");
        json!([{"type": "command", "bash": bash, "timeoutSec": TIMEOUT_SECONDS}])
    };
    let withheld = Copilot.render(&Answer::Block(WITHHELD.to_owned()));
    Ok(json!({"version": 1, "hooks": {
        // Any failure of this one blocks. As a lone command, it is Copilot's own child.
        "preToolUse": running(&setup.hook_options()),
        "postToolUse": running(&format!(" || echo '{}'", withheld.trim_end())),
        "postToolUseFailure": running(""),
        "sessionEnd": running(""),
    }}))
}
