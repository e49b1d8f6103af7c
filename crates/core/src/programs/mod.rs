//! What is known about programs: which of their words are files, text or other commands, what kind
//! of thing they do, and how much a grant for them may cover. It is the one home of that, for the
//! shell analysis, grants, `suggest` and `lint`. It knows nothing of the disk.
//!
//! [`table`] holds the entries, in the terms of [`model`]. [`Reading`] applies one to a command,
//! and [`Words`] asks questions of the result. [`walks`] says which files a recursive command
//! reaches.

mod awk;
mod declared;
mod find;
mod git_setup;
mod jq;
mod kinds;
mod lists;
mod losses;
mod model;
mod options;
mod reader;
mod reading;
mod role;
mod sed;
mod sql;
mod table;
#[cfg(test)]
mod tests;
mod walks;
mod words;

pub(crate) use awk::awk_effects;
pub(crate) use git_setup::{GitSetUp, git_set_up};
pub(crate) use jq::jq_effects;
use lists::each_name;
pub(crate) use lists::is_listed;
pub(crate) use losses::{git_losses, loses_ignored_files};
pub(crate) use model::{Dialect, Grant, Handling, PLAIN, Printed, Program, Trait};
pub(crate) use reading::{Argument, Reading};
pub(crate) use role::Role;
pub(crate) use sed::sed_effects;
pub(crate) use table::{
    FILE_TESTS, changes_the_gate, git_setting_command, is_harmless_git_setting, is_language_tool,
    launched_name, program_at,
};
pub(crate) use walks::{Change, Prints, Walk, overrides, type_test};
pub(crate) use words::Words;

/// Something that a `sed`, `awk` or `jq` script does beyond its input and output.
#[derive(Debug, PartialEq)]
pub(crate) enum Embedded {
    Read(String),
    Write(String),
    Command(String),
    UnknownRead,
    UnknownWrite,
    UnknownCommand,
    /// It shows the variable of this name, or else any.
    Environment(Option<String>),
    /// It takes more code from a file.
    Import,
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
