//! The line that is put above a command, for an agent whose shell askgate cannot stand in for.
//!
//! The shell becomes askgate there, so the command below never runs in it. The agent still reads the
//! command, and its own rules hold.

use std::io;

use serde_json::json;
use serde_json::value::RawValue;

use crate::agents::tools::fields::Fields;

const OPTION: &str = " run --ticket ";

/// All of the line but its ticket.
pub(crate) fn start(program: &str) -> io::Result<String> {
    let program = shlex::try_quote(program).map_err(io::Error::other)?;
    Ok(format!("exec {program}{}", OPTION.trim_end()))
}

pub(crate) fn write(program: &str, ticket: &str) -> io::Result<String> {
    Ok(format!("{} {}", start(program)?, shlex::try_quote(ticket).map_err(io::Error::other)?))
}

/// The command below such a line, if `command` starts with one.
pub(crate) fn below(command: &str) -> Option<&str> {
    let (first, rest) = command.split_once('\n')?;
    (first.starts_with("exec ") && first.contains(OPTION)).then_some(rest)
}

/// The input of the call in `payload`, with `value` under `key`.
pub(crate) fn input_with(payload: &Fields<'_>, key: &str, value: &str) -> Option<Box<RawValue>> {
    let input = payload.raw("tool_input")?;
    let mut input: serde_json::Map<_, _> = serde_json::from_str(input.get()).ok()?;
    input.insert(key.to_owned(), json!(value));
    serde_json::value::to_raw_value(&input).ok()
}
