//! The program table. Options are those of the GNU and BSD manuals.
//!
//! An option is listed if it takes a value or changes what the operands are. Where the two families
//! disagree on whether it takes one, it is listed as taking none, so that the next word is still
//! judged as an operand.

/// Makes a [`Table`] from rows of `"name" | "alias" => entry,`. A last row `_ => entry,` is for
/// every other name. Looking a name up is a `match`, since each command of each call does it.
macro_rules! table {
    ($($($name:literal)|+ => $entry:expr,)*) => {
        table! { $($($name)|+ => $entry,)* _ => $crate::programs::model::GUESSES, }
    };
    ($($($name:literal)|+ => $entry:expr,)* _ => $otherwise:expr,) => {
        &const {
            $crate::programs::table::Table {
                find: |name| match name {
                    $($($name)|+ => Some(&const { $entry }),)*
                    _ => None,
                },
                otherwise: &const { $otherwise },
                #[cfg(test)]
                names: &[$($($name),+),*],
            }
        }
    };
}

mod agents;
mod builtins;
mod files;
mod git;
mod languages;
mod network;
mod text;
mod wrappers;

pub(crate) use agents::changes_the_gate;
pub(crate) use builtins::FILE_TESTS;
pub(crate) use git::git_setting_command;
pub(crate) use languages::{is_language_tool, launched_name};

use super::is_listed;
use super::model::{Program, UNLISTED};
use crate::path::file_name;

/// What each part of the table is written with.
mod terms {
    pub(super) use super::Table;
    pub(super) use crate::programs::model::Effect::*;
    pub(super) use crate::programs::model::Grant::*;
    pub(super) use crate::programs::model::Role::*;
    pub(super) use crate::programs::model::{
        Dialect, GUESSES, Handling, Options, PLAIN, Program, Syntax, UNLISTED, takes,
    };

    /// The subcommands of a program of which nothing more is known.
    pub(super) const ANY: &Table = table! {};
}

/// Programs, or one program's subcommands, by name.
pub(super) struct Table {
    find: fn(&str) -> Option<&'static Program>,
    /// The entry for a name that is not listed.
    pub otherwise: &'static Program,
    #[cfg(test)]
    pub names: &'static [&'static str],
}

impl Table {
    pub(super) fn get(&self, name: &str) -> Option<&'static Program> {
        (self.find)(name)
    }
}

pub(super) const PARTS: [&Table; 8] = [
    text::TABLE,
    git::TABLE,
    files::TABLE,
    builtins::TABLE,
    languages::TABLE,
    wrappers::TABLE,
    network::TABLE,
    agents::TABLE,
];

/// Where the BSD tools are the system's, GNU's are installed as `gsed`, `gtimeout` and so on.
const GNU_TOOLS: &str = "awk cat chroot cp dd env find grep head ln ls mv nice nohup rm sed sort \
    stdbuf tail tar tee time timeout xargs";

/// The entry for a program's `name`, which may end in a version, as `python3.12` does.
pub(crate) fn program_named(name: &str) -> &'static Program {
    let find = |name: &str| PARTS.iter().find_map(|part| part.get(name));
    if let Some(program) = find(name) {
        return program;
    }
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let plain = match name.strip_prefix('g') {
        _ if name.starts_with("askgate@") => "askgate",
        Some(tool) if is_listed(GNU_TOOLS, tool) => tool,
        _ if unversioned.len() < name.len() => unversioned,
        _ => return &UNLISTED,
    };
    find(plain).unwrap_or(&UNLISTED)
}

/// The entry for a program as a command or a pattern names it, with any folder and suffix.
pub(crate) fn program_at(path: &str) -> &'static Program {
    let name = file_name(path);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    match name.strip_suffix('t') {
        // A free-threaded build, such as `python3.13t`.
        Some(rest) if rest.ends_with(|c: char| c.is_ascii_digit()) => program_named(rest),
        _ => program_named(name),
    }
}
