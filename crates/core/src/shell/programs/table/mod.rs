//! The program table. Options are those of the GNU and BSD manuals.
//!
//! An option is listed if it takes a value or changes what the operands are. Where the two families
//! disagree on whether it takes one, it is listed as taking none, so that the next word is still
//! judged as an operand.

mod builtins;
mod files;
mod git;
mod languages;
mod network;
mod text;
mod wrappers;

pub(in crate::shell) use builtins::FILE_TESTS;
pub(in crate::shell) use git::git_setting_command;
pub(in crate::shell) use languages::{carried_name, is_language_tool};

use super::model::{Effect, Kind, Program, Role, UNLISTED};
use super::{Reading, is_listed};
use crate::access::Usage;
use crate::shell::value::Field;

/// What each part of the table is written with.
mod terms {
    pub(super) use crate::shell::programs::model::Effect::*;
    pub(super) use crate::shell::programs::model::Role::*;
    pub(super) use crate::shell::programs::model::{
        Kind, Options, PLAIN, Program, Syntax, UNLISTED, takes,
    };
}

pub(in crate::shell) fn program_named(name: &str) -> Program {
    let parts = [
        text::named,
        git::named,
        files::named,
        builtins::named,
        languages::named,
        wrappers::named,
        network::named,
    ];
    let find = |name: &str| parts.iter().find_map(|part| part(name));
    let unversioned = || {
        Some(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
            .filter(|it| *it != name)
            .and_then(find)
    };
    // Where the BSD tools are the system's, GNU's are installed as `gsed`, `gtimeout` and so on.
    let gnu = || name.strip_prefix('g').filter(|name| is_listed(GNU_TOOLS, name)).and_then(find);
    match name {
        _ if name == "askgate" || name.starts_with("askgate@") => {
            UNLISTED.of_kind(Kind::Gate).with(GATE_OPTIONS).then(gate_subcommand)
        }
        _ => find(name).or_else(unversioned).or_else(gnu).unwrap_or(UNLISTED),
    }
}

const GNU_TOOLS: &str = "awk cat chroot cp dd env find grep head ln ls mv nice nohup rm sed sort stdbuf tail tar tee time timeout xargs";

const GATE_OPTIONS: &[(Effect, &str)] =
    &[(Effect::Takes(Role::Text), "--project --agent --session")];

fn gate_subcommand(name: &str) -> Program {
    match name {
        // They only judge what they are given.
        "check" | "explain" => super::PLAIN.with(GATE_OPTIONS),
        _ => UNLISTED.with(GATE_OPTIONS),
    }
}

/// Whether an `askgate` command could change or approve something.
pub(in crate::shell) fn changes_the_gate(fields: &[Field], reading: &Reading) -> bool {
    let words = || fields.iter().map(|field| &field.value).zip(&reading.usages).skip(1);
    let mut operands = words().filter(|(word, usage)| {
        matches!(usage, Usage::Operand | Usage::PlainOperand) || word.splits()
    });
    let mut next = || operands.next().map(|(word, _)| word.as_known().unwrap_or("?"));
    let only_helps = words().all(|(word, _)| word.gap.is_none())
        && words().any(|(word, usage)| word.is("--help") && *usage == Usage::Option);
    let only_reads = match (next(), next()) {
        (None, _) | (Some("config"), Some("show" | "path")) | (Some("grants"), Some("list")) => {
            true
        }
        (Some("suggest"), _) => words()
            .all(|(word, _)| word.as_known().is_some_and(|text| !text.starts_with("--apply"))),
        (Some(name), _) => is_listed(
            "check explain lint test log replay import schema doctor completions man help",
            name,
        ),
    };
    !only_reads && !only_helps
}
