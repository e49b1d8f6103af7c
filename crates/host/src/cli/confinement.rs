//! Tells the user when a new allow rule takes a command out of confinement.

use askgate_core::{CommandKind, ConfigReader, SandboxMode, Surface, ToolCall};

use crate::Host;

/// What follows for a command that is taken out.
pub(super) const CONSEQUENCE: &str =
    "no longer confined, so it could read a secret or change any file of yours";

/// Whether a line that an allow for `pattern` on `surface` matches is confined today, runs code, and
/// would be confined no longer.
pub(super) fn is_ended_by_allowing(host: &Host, surface: &str, pattern: &str) -> bool {
    let line = match Surface::named(surface) {
        Surface::BASH if pattern == "*" => "./program".to_owned(),
        Surface::BASH => pattern.strip_suffix(" *").unwrap_or(pattern).replace(['*', '?'], "x"),
        Surface::COMMAND_KIND if ["*", CommandKind::Run.as_str()].contains(&pattern) => {
            "./program".to_owned()
        }
        _ => return false,
    };
    let mut call = ToolCall::bash(line);
    call.can_be_confined = true;
    host.config().current().settings.sandbox == SandboxMode::Auto
        && host.gate_builder().build().judge(&call).rests_on_confinement()
}
