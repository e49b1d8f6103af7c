//! The program table. Options are those of the GNU and BSD manuals.
//!
//! An option is listed if it takes a value, changes what the operands are or what the command does,
//! or has several names. A program that only reads lists all of them. Where the two families
//! disagree on whether an option takes a value, it is listed as taking none or a number, so that a
//! file after it is still judged.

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
                names: &[$($($name),+),*],
            }
        }
    };
}

mod agents;
mod archives;
mod builtins;
mod clouds;
mod containers;
mod databases;
mod deploys;
mod files;
mod forges;
mod git;
mod git_queries;
mod interpreters;
mod javascript;
mod machine;
mod network;
mod python;
mod search;
mod system_packages;
mod text;
mod toolchains;
mod wrappers;

pub(crate) use agents::changes_the_gate;
pub(crate) use builtins::FILE_TESTS;
pub(crate) use git::{git_setting_command, is_harmless_git_setting};
pub(crate) use interpreters::{is_language_tool, launched_name};

use super::is_listed;
use super::model::{Program, UNLISTED};
use crate::path::file_name;

/// What each part of the table is written with.
mod terms {
    pub(super) use super::Table;
    pub(super) use crate::Kinds;
    pub(super) use crate::kind::sets::*;
    pub(super) use crate::programs::Role::*;
    pub(super) use crate::programs::model::Effect::*;
    pub(super) use crate::programs::model::Grant::*;
    pub(super) use crate::programs::model::Trait::*;
    pub(super) use crate::programs::model::{
        Dialect, GUESSES, Handling, Options, PLAIN, Printed, Program, Syntax, UNLISTED, takes,
    };
    pub(super) use crate::programs::{Role, Words, is_listed, walks};

    /// A command that only reads, and whose words are not files.
    pub(super) const TELLS: Program = PLAIN.is(READ);
    /// One that only reads the files that it is given.
    pub(super) const READS: Program = takes(&[Read]).is(READ);
    /// One that prints shell code, which only sets up the environment.
    pub(super) const SETS_UP: Program = TELLS.printing(Printed::SetUp);
    /// One that runs the project's code, as a build or a test does.
    pub(super) const BUILDS: Program = GUESSES.that(RunsProject);
    /// One that runs a program of the project's, with none of its own options after that.
    pub(super) const LAUNCHES: Program = takes(&[Launched]);

    pub(super) const DRY_RUN: Options = &[(Only(READ), "--dry-run")];

    /// One of whose words nothing is known.
    pub(super) const fn does(kinds: Kinds) -> Program {
        GUESSES.is(kinds)
    }

    /// `first` with no operands, and `second` with some.
    pub(super) fn by_operands(words: &Words<'_>, first: Kinds, second: Kinds) -> Kinds {
        if words.count() == 0 { first } else { second }
    }

    /// The kinds in the first row that lists `word`.
    pub(super) fn look_up(word: &str, rows: &[(Kinds, &str)]) -> Option<Kinds> {
        rows.iter().find(|(_, words)| is_listed(words, word)).map(|(kinds, _)| *kinds)
    }
}

/// Programs, or one program's subcommands, by name.
pub(super) struct Table {
    find: fn(&str) -> Option<&'static Program>,
    /// The entry for a name that is not listed.
    pub otherwise: &'static Program,
    pub names: &'static [&'static str],
}

impl Table {
    pub(super) fn get(&self, name: &str) -> Option<&'static Program> {
        (self.find)(name)
    }
}

pub(super) const PARTS: [&Table; 20] = [
    text::TABLE,
    search::TABLE,
    git::TABLE,
    files::TABLE,
    builtins::TABLE,
    interpreters::TABLE,
    javascript::TABLE,
    python::TABLE,
    toolchains::TABLE,
    wrappers::TABLE,
    forges::TABLE,
    network::TABLE,
    machine::TABLE,
    archives::TABLE,
    containers::TABLE,
    clouds::TABLE,
    deploys::TABLE,
    databases::TABLE,
    system_packages::TABLE,
    agents::TABLE,
];

/// Where the BSD tools are the system's, GNU's are installed as `gsed`, `gtimeout` and so on.
const GNU_TOOLS: &str = "awk cat chroot cp dd env find grep head ln ls mv nice nohup rm sed sort \
    stdbuf tail tar tee time timeout xargs";

/// The entry for a program's `name`, which may end in a version, as `python3.12` does.
fn program_named(name: &str) -> &'static Program {
    let find = |name: &str| PARTS.iter().find_map(|part| part.get(name));
    if let Some(program) = find(name) {
        return program;
    }
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let plain = match name.strip_prefix('g') {
        _ if name.starts_with("askgate@") => "askgate",
        _ if name.starts_with("mkfs.") || name.starts_with("newfs_") => "mkfs",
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
