//! What is known about programs: which of their words are files, text or other commands, and how
//! much a grant for them may cover. It is the one home of that, for the shell analysis, grants,
//! `suggest` and `lint`. It knows nothing of the disk.
//!
//! [`table`] holds the entries, in the terms of [`model`]. [`Reading`] applies one to a command.

mod awk;
mod declared;
mod find;
mod model;
mod reading;
mod sed;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use awk::awk_effects;
pub(crate) use model::{Dialect, Grant, Handling, PLAIN, Program, Role};
pub(crate) use reading::{Argument, Reading};
pub(crate) use sed::sed_effects;
pub(crate) use table::{
    FILE_TESTS, changes_the_gate, git_setting_command, is_language_tool, launched_name, program_at,
    program_named,
};

/// Something that a `sed` or `awk` script does beyond its input and output.
#[derive(Debug, PartialEq)]
pub(crate) enum Embedded {
    Read(String),
    Write(String),
    Command(String),
    UnknownWrite,
    UnknownCommand,
}

/// Whether `name` is one of the words of `list`.
pub(crate) fn is_listed(list: &str, name: &str) -> bool {
    // The search is vectorised, and nearly always says no.
    list.contains(name)
        && list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == name.as_bytes())
}

/// Finds what a script in some small language does.
pub(crate) type ScriptReader = fn(&str) -> Vec<Embedded>;

/// Whether `program`, with or without a folder or a version, is a shell or runs code that it is
/// given.
pub fn is_interpreter(program: &str) -> bool {
    program_at(program).interpreter.is_some()
}

/// Whether `program` is a shell whose commands askgate follows.
pub fn is_shell(program: &str) -> bool {
    matches!(program_at(program).handling, Handling::Shell(_))
}

/// Whether the value of `option` is code that `program` runs, as that of `python -c` is.
pub fn takes_code(program: &str, option: &str) -> bool {
    let interpreter = program_at(program).interpreter;
    interpreter.is_some_and(|it| !option.is_empty() && is_listed(it.code_options, option))
}
