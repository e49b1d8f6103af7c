//! What is known about programs: which of their words are files, text or other commands. Knows
//! nothing of the disk.

mod awk;
mod declared;
mod find;
mod model;
mod reading;
mod sed;
mod table;

pub(super) use awk::awk_effects;
pub(super) use model::{Kind, PLAIN, Program, Role};
pub(super) use reading::{Argument, Reading};
pub(super) use sed::sed_effects;
pub(super) use table::{
    FILE_TESTS, carried_name, changes_the_gate, git_setting_command, is_language_tool,
    program_named,
};

/// Something that a `sed` or `awk` script does beyond its input and output.
#[derive(Debug, PartialEq)]
pub(super) enum Embedded {
    Read(String),
    Write(String),
    Command(String),
    UnknownWrite,
    UnknownCommand,
}

/// Whether `name` is one of the words of `list`.
pub(super) fn is_listed(list: &str, name: &str) -> bool {
    // The search is vectorised, and nearly always says no.
    list.contains(name)
        && list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed == name.as_bytes())
}

/// Finds what a script in some small language does.
pub(super) type ScriptReader = fn(&str) -> Vec<Embedded>;
