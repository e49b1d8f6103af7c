//! Questions about a command that has been read, for the functions in the table.

use super::reading::{Given, Reading};
use super::{Role, each_name, is_listed};
use crate::value::{Field, Value};

#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub(super) fields: &'a [Field],
    pub(super) reading: &'a Reading,
    /// Whether a word names something on the disk.
    pub(super) exists: &'a dyn Fn(&str) -> bool,
}

impl<'a> Words<'a> {
    pub(crate) fn new(fields: &'a [Field], reading: &'a Reading) -> Self {
        Self { fields, reading, exists: &|_| false }
    }

    /// The same, for a program such as git that takes a word for a path if something is there.
    pub(crate) fn on_disk(self, exists: &'a dyn Fn(&str) -> bool) -> Self {
        Self { exists, ..self }
    }

    /// Whether git would take `word` for a path, and not for a branch.
    pub(super) fn is_pathspec(self, word: &str) -> bool {
        word.starts_with(['.', ':', '/'])
            || word.ends_with('/')
            || word.contains(['*', '?', '['])
            || (self.exists)(word)
    }

    /// Whether one of `options` is given, under any of its names.
    pub(crate) fn has(self, options: &str) -> bool {
        self.given(options).next().is_some()
    }

    pub(crate) fn count_of(self, options: &str) -> usize {
        self.given(options).count()
    }

    /// Each of `options` that is given, in order.
    pub(super) fn given(self, options: &str) -> impl Iterator<Item = &'a Given> {
        self.reading.options.iter().filter(move |given| self.is_among(given, options))
    }

    pub(super) fn is_among(self, given: &Given, options: &str) -> bool {
        match given.names {
            "" => is_listed(options, self.text(given.index).split('=').next().unwrap_or_default()),
            names => each_name(names).any(|name| is_listed(options, name)),
        }
    }

    /// The values of `options`, in order.
    pub(crate) fn values(self, options: &str) -> impl Iterator<Item = Value> {
        self.given(options).filter_map(move |given| self.value_of(given))
    }

    pub(super) fn value_of(self, given: &Given) -> Option<Value> {
        let (index, offset) = given.value?;
        Some(self.fields.get(index)?.value.after(offset))
    }

    /// The text of the last value of `options`.
    pub(super) fn value(self, options: &str) -> Option<String> {
        self.values(options).last().map(|value| value.text)
    }

    /// The operands of the last subcommand.
    pub(crate) fn operands(self) -> impl Iterator<Item = &'a Value> {
        let arguments = self.reading.arguments.iter().filter(|it| it.is_operand);
        arguments.filter_map(|it| self.fields.get(it.index)).map(|field| &field.value)
    }

    /// The text of one of them, which is empty if there are fewer.
    pub(super) fn operand(self, position: usize) -> &'a str {
        self.operands().nth(position).map_or("", |value| &value.text)
    }

    pub(super) fn count(self) -> usize {
        self.operands().count()
    }

    /// The operands that come before any option.
    pub(super) fn leading_operands(self) -> impl Iterator<Item = &'a str> {
        let first = self.reading.subcommands.last().map_or(1, |last| last + 1);
        let operands = self.reading.arguments.iter().filter(|it| it.is_operand);
        let start = operands.clone().next().map_or(first, |it| it.index);
        (start..)
            .zip(operands)
            .take_while(|(index, it)| it.index == *index)
            .map(move |(index, _)| self.text(index))
    }

    /// The operands after `--`, if that is there.
    pub(super) fn after_dashes(self) -> Option<impl Iterator<Item = &'a Value>> {
        let dashes = self.fields.iter().position(|field| field.value.is("--"))?;
        Some(self.fields.iter().skip(dashes + 1).map(|field| &field.value))
    }

    /// The operands and the values of options that have one of `roles`.
    pub(super) fn with_roles(self, roles: &[Role]) -> impl Iterator<Item = Value> {
        let arguments = self.reading.arguments.iter().filter(|it| roles.contains(&it.role));
        arguments.filter_map(|it| Some(self.fields.get(it.index)?.value.after(it.offset)))
    }

    pub(super) fn operands_with(self, roles: &[Role]) -> impl Iterator<Item = Value> {
        let arguments = self.reading.arguments.iter();
        let chosen = arguments.filter(|it| it.is_operand && roles.contains(&it.role));
        chosen.filter_map(|it| Some(self.fields.get(it.index)?.value.clone()))
    }

    /// The name of the last subcommand, as it is typed.
    pub(super) fn subcommand(self) -> &'a str {
        self.reading.subcommands.last().map_or("", |index| self.text(*index))
    }

    /// The name of the program, without its folder.
    pub(crate) fn program(self) -> &'a str {
        crate::path::file_name(self.text(0))
    }

    pub(super) fn is_understood(self) -> bool {
        self.reading.is_understood
    }

    pub(super) fn text(self, index: usize) -> &'a str {
        self.fields.get(index).map_or("", |field| &field.value.text)
    }
}
