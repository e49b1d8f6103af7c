//! Finds every command that bash would run for a line, and every path that they would touch.
//!
//! This is an abstract interpreter. It runs the line as bash would, but on what is known before the
//! line runs, and it never sees a rule. What it finds is a list of accesses for the resolver.
//!
//! # Values
//!
//! A [`Value`](crate::value::Value) is text with at most one unknown stretch. Its
//! [`Uncertainty`](crate::value::Uncertainty) says the most that the stretch could hold, and these
//! form a chain: nothing, a number, whatever the agent's environment holds, any text. Keeping the
//! known start and end is what lets `cat $dir/.env` be denied. Keeping no more than that is what
//! keeps a join cheap, and the price is that `a` on one route and `b` on another become any text.
//!
//! # Routes
//!
//! A [`State`](state::State) holds the variables, the functions and the folders that the shell may
//! be in. Running a command leaves the state on success in place, and returns the state on failure.
//! So `a && b` runs `b` on the first, and `a || b` on the second. Where two routes meet, their
//! states are joined: a variable on which they differ is widened to unknown, and the folders of
//! both are kept. A loop over known words is run for each word. Any other loop is run until its
//! state stops changing, which it must, since a value can only move up the chain.
//!
//! # Why nothing is missed
//!
//! Each step keeps one promise: whatever bash could do at this point, the state allows for it. No
//! exit status is ever assumed, so both sides of each condition are followed, and so is a function
//! that is never called. Where a step cannot keep the promise, as for `eval "$x"`, it reports an
//! unknown program, and the resolver treats that as whatever the policy fears most. `tests/oracle`
//! holds the promise against real bash.
//!
//! # Bounds
//!
//! One pass over the line is free. Work that repeats, such as a loop's passes, draws on the
//! [`budget`], and what cannot be paid for is unknown. Memory draws on the [`quota`], and a line
//! that runs out of that is denied.
//!
//! # An example
//!
//! `f=notes; cd docs || f=.env; cat $f`, in a project that has no folder `docs` yet:
//!
//! | After | `f` | Folders | Reported |
//! |---|---|---|---|
//! | `f=notes` | `notes` | `.` | an assignment |
//! | `cd docs` succeeds | `notes` | `docs` | run `cd docs`, read `docs` |
//! | it fails, and `f=.env` | `.env` | `.` | an assignment |
//! | the routes join | any text | `.`, `docs` | |
//! | `cat $f` | any text | `.`, `docs` | run `cat $f` |
//!
//! `cat` reads a file whose name is unknown. So at the end, each word that the line could have
//! passed to it becomes a possible path in each folder (`effects/data_flow.rs`). One of them is
//! `.env`, and the line asks.
//!
//! # Where things are
//!
//! [`syntax`] parses, [`flow`] follows the routes, and [`expand`] turns words into values.
//! [`builtins`] and [`effects`] say what a command does, the latter by the table in
//! [`programs`](crate::programs). Each adds its methods to one [`Analysis`], since any of them can
//! reach any other: a word holds a command, whose option holds a script.

mod analysis;
mod budget;
mod builtins;
mod effects;
mod expand;
mod flow;
mod pattern_kinds;
mod quota;
mod report;
mod source;
mod spellings;
mod state;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use analysis::Analysis;
pub(crate) use pattern_kinds::kinds_of_pattern;

use crate::path::Disk;
use crate::undo::Loss;
use crate::{Access, AccessKind, CommandEffects};

const MAX_COMMAND_BYTES: usize = 4 << 20;

/// What is listed only on request.
#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// Whether the line's output reaches the model as it is, so that the files of a diff count.
    pub is_unfiltered: bool,
    /// Where the commands that lose work go.
    pub losses: Option<&'a mut Vec<Loss>>,
    /// Whether globs are left as they are.
    pub keeps_globs: bool,
}

pub(crate) fn list_accesses(
    command: &str,
    folder: &str,
    disk: &Disk,
    effects: &BTreeMap<String, CommandEffects>,
    Extras { is_unfiltered, losses, keeps_globs }: Extras<'_>,
    accesses: &mut Vec<Access>,
) {
    if command.len() > MAX_COMMAND_BYTES {
        accesses.push(
            AccessKind::Invalid { why: "the command is over the limit of 4 MiB".to_owned() }.into(),
        );
    } else {
        let mut analysis = Analysis::new(command, folder, disk, effects, accesses);
        analysis.is_unfiltered = is_unfiltered;
        analysis.losses = losses;
        analysis.keeps_globs = keeps_globs;
        analysis.run_line();
    }
}
