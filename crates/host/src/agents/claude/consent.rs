//! When Claude Code can ask a person, and when askgate must leave that to it.

use askgate_core::{AccessKind, Cause, Decision, Finding, Lift};

use super::foreign::is_foreign;
use crate::agents::hooks::events::{JudgedCall, is_bookkeeping};
use crate::agents::tools::fields::Fields;
use crate::compose::environment::Environment;

/// Whether an answer of "ask" reaches a person: in the terminal, or through the program that runs
/// Claude Code with the Agent SDK. Where there is no prompt, Claude Code denies the call.
pub(super) fn has_prompt(environment: &Environment, payload: &Fields<'_>) -> bool {
    if is_foreign(payload) {
        return false;
    }
    if environment.variable("CLAUDE_CODE_SESSION_ATTENDED") == Some("1") {
        return true;
    }
    // The SDK passes this option if its host has a prompt. Only Linux shows it to a hook.
    if let Some(process) = environment.variable("CLAUDE_PID")
        && let Ok(arguments) = std::fs::read(format!("/proc/{process}/cmdline"))
    {
        let mut arguments = arguments.split(|byte| *byte == 0);
        return arguments.any(|argument| argument.starts_with(b"--permission-prompt-tool"));
    }
    // `claude -p` calls itself `sdk-cli`.
    match environment.variable("CLAUDE_CODE_ENTRYPOINT") {
        Some("sdk-cli") => false,
        Some(entry) if entry.starts_with("sdk-") => true,
        _ => environment.variable("CLAUDE_AGENT_SDK_VERSION").is_some(),
    }
}

/// Whether to say nothing in place of an allow.
///
/// Claude Code takes an allow for the user's consent to anything that it would have asked. No rule
/// speaks for leaving its sandbox, for acting in plan mode, or for a question put to the user. In
/// auto mode an allow skips its own check of the call, and in Copilot it lifts `--deny-tool`.
/// Confinement spares a prompt, and is no reason to run what Claude Code would refuse.
pub(super) fn withholds_allow(judged: JudgedCall<'_>) -> bool {
    let (payload, decision) = (judged.payload, &judged.outcome.decision);
    if is_bookkeeping(decision) || is_foreign(payload) || leaves_sandbox(payload) {
        return true;
    }
    match payload.filled("permission_mode").ok().flatten().as_deref() {
        Some("plan") => true,
        Some("auto") => !is_allowed_by_name(decision),
        mode => decision.rests_on_confinement() && (mode == Some("dontAsk") || !judged.has_prompt),
    }
}

fn leaves_sandbox(payload: &Fields<'_>) -> bool {
    let input = Fields::of_input(payload.raw("tool_input")).unwrap_or_default();
    input.is_on("dangerouslyDisableSandbox")
}

/// Whether a specific rule or a grant allows each thing that the call does.
fn is_allowed_by_name(decision: &Decision) -> bool {
    let mut is_named = false;
    for ruling in &decision.rulings {
        for finding in &ruling.findings {
            // `path` only filters what other surfaces allow, and a tool's own name only restricts.
            let is_filter = finding.surface == "path"
                || matches!(ruling.access.kind, AccessKind::Incidental { .. });
            if is_filter || matches!(finding.cause, Cause::NeedsNoAllow | Cause::FreeRead) {
                continue;
            }
            if !is_specific(finding) {
                return false;
            }
            is_named = true;
        }
    }
    is_named
}

fn is_specific(finding: &Finding) -> bool {
    match &finding.lifted_by {
        Some(lift) => matches!(lift, Lift::Grant(_)),
        None => finding.rule.as_ref().is_some_and(|rule| !rule.pattern.is_catch_all()),
    }
}
