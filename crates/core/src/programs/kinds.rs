//! Finds a command's kinds from its entry in the table and its words.
//!
//! The entry has the kinds of the bare command, or a function that finds them. Options add kinds,
//! and a dry run takes away those that change something. A command only counts as reading while all
//! of its options are understood, since any other could write a file or run a program.

use super::model::{Grant, Handling, Trait};
use super::reading::{Given, could_be_option};
use super::{Role, Words};
use crate::Kinds;
use crate::kind::sets::*;
use crate::value::Uncertainty;

/// What a dry run still does.
const EVEN_IN_A_DRY_RUN: Kinds = RUN.and(NETWORK).and(REVEAL);

impl Words<'_> {
    /// What the command does, as far as its own words tell.
    pub(crate) fn kinds(self) -> Kinds {
        let (reading, entry) = (self.reading, &self.reading.entry);
        if self.only_helps() {
            return READ;
        }
        let added = reading.options.iter().fold(NONE, |kinds, given| kinds | given.adds);
        let mut kinds = match reading.options.iter().rfind(|given| !given.only.is_empty()) {
            Some(dry_run) => dry_run.only.with(added.among(EVEN_IN_A_DRY_RUN)),
            None => entry.classify.map_or(entry.kinds, |classify| classify(&self)).with(added),
        };
        let roles = || reading.arguments.iter().map(|argument| argument.role);
        let is_misread = kinds == READ && !reading.is_understood
            || kinds.without(READING).is_empty() && !reading.has_sure_subcommands;
        if is_misread {
            return RUN;
        }
        kinds = kinds.with(RUN.when(roles().any(|role| role == Role::Script)));
        let is_dry_run = reading.options.iter().any(|given| !given.only.is_empty());
        if kinds.without(READING).is_empty() {
            if !is_dry_run && roles().any(|role| role.writes() && !role.hides_a_write()) {
                kinds = kinds.with(EDIT);
            } else if roles().any(Role::hides_a_write) {
                kinds |= EDIT;
            }
        }
        kinds
    }

    /// What else it could do, depending on words that are only known at run time.
    pub(crate) fn possible_kinds(self) -> Kinds {
        let reading = self.reading;
        let is_open = |index: &usize| {
            self.fields.get(*index).is_some_and(|it| it.value.uncertainty >= Uncertainty::Any)
        };
        if reading.subcommands.iter().any(is_open) {
            return RISKY.without(DOWNLOAD_RUN);
        }
        let is_operand = |it: &&super::Argument| it.is_operand;
        let mut operands = reading.arguments.iter().filter(is_operand);
        let has_open_word = reading.could_take_option.is_some()
            && operands
                .any(|it| self.fields.get(it.index).is_some_and(|it| could_be_option(&it.value)));
        reading.entry.kinds_of_options().among(RISKY).when(has_open_word)
    }

    /// Whether it is a known program that is only asked for its help or its version.
    pub(crate) fn only_helps(self) -> bool {
        let (reading, entry) = (self.reading, &self.reading.entry);
        // Git prints its usage wherever it meets these, and does nothing else.
        let is_sure =
            |it: &&Given| it.names.is_empty() && !reading.after_unlisted.contains(&it.index);
        let stops_at_help = entry.handling == Handling::Git
            && entry.grant == Grant::AnyArguments
            && entry.subcommands.is_none();
        if stops_at_help
            && reading.has_sure_subcommands
            && self
                .given("-h --help")
                .any(|it| is_sure(&it) && reading.subcommands.iter().all(|at| *at < it.index))
        {
            return true;
        }
        let [option] = reading.options.as_slice() else { return false };
        let is_last = option.index + 1 == self.fields.len() && option.names.is_empty();
        let is_bare = reading.arguments.iter().all(|it| reading.subcommands.contains(&it.index));
        let is_plain = is_bare && entry.is_listed() && !entry.has(Trait::RunsProject);
        is_last
            && reading.has_sure_subcommands
            && match self.text(option.index) {
                "--help" => is_plain || entry.has(Trait::HelpsAnywhere),
                "--version" => is_plain && reading.subcommands.is_empty(),
                _ => false,
            }
    }
}
