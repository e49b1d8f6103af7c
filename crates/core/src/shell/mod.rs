//! Finds every command that bash would run for a line, and every path that they would touch.
//!
//! The line is run in the abstract: what it fixes on every route is known, and all else is unknown.

mod analysis;
mod budget;
mod builtins;
mod effects;
mod expand;
mod flow;
mod programs;
mod quota;
mod report;
mod source;
mod spellings;
mod state;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;

use analysis::Analysis;

use crate::path::Disk;
use crate::{Access, AccessKind, CommandEffects};

const MAX_COMMAND_BYTES: usize = 4 << 20;

pub(crate) fn list_accesses(
    command: &str,
    folder: &str,
    disk: &Disk,
    effects: &BTreeMap<String, CommandEffects>,
    accesses: &mut Vec<Access>,
) {
    if command.len() > MAX_COMMAND_BYTES {
        accesses.push(
            AccessKind::Invalid { why: "the command is over the limit of 4 MiB".to_owned() }.into(),
        );
    } else {
        Analysis::new(command, folder, disk, effects, accesses).run_line();
    }
}
