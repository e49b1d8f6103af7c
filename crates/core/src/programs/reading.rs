//! What a program makes of a command's words.

use std::ops::Range;

use super::model::{Handling, Program};
use super::{Role, find, reader};
use crate::Kinds;
use crate::access::Usage;
use crate::value::{Field, Uncertainty, Value};

pub(super) const HIDDEN_BY_WORD: &str =
    "a word that is only known at run time could change what it runs";

/// A word, or the end of one, that a program does something with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub index: usize,
    /// One past the last word, for a role that takes several.
    pub end: usize,
    /// Where the value starts in its word.
    pub offset: usize,
    pub role: Role,
    pub is_operand: bool,
}

/// One option on the line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Given {
    /// All its names, parted by `|`. There are none if the table lacks it.
    pub names: &'static str,
    /// The word that holds it.
    pub index: usize,
    /// The word that holds its value, and where in that the value starts.
    pub value: Option<(usize, usize)>,
    pub adds: Kinds,
    pub only: Kinds,
}

pub(crate) struct Reading {
    /// The entry of the last subcommand, or else of the program.
    pub entry: Program,
    /// One for each word.
    pub usages: Vec<Usage>,
    pub arguments: Vec<Argument>,
    pub options: Vec<Given>,
    /// The words that are subcommands.
    pub subcommands: Vec<usize>,
    /// Each subcommand that has other names: all of them, and the words that it takes up.
    pub aliases: Vec<(&'static str, Range<usize>)>,
    /// Whether the table has every option as it is spelt, and a role for every word.
    pub is_understood: bool,
    /// Whether the table has every subcommand, and none could be an option's value.
    pub has_sure_subcommands: bool,
    /// Why it could run something that is not among the arguments.
    pub obscurity: Option<&'static str>,
    pub clears_environment: bool,
    pub starts_shell: bool,
    /// The entry under which an unknown word could be an option.
    pub could_take_option: Option<Program>,
    /// The words that follow an option which is not in the table, and so could be its value. In
    /// order.
    pub after_unlisted: Vec<usize>,
}

impl Reading {
    pub(crate) fn of(program: &Program, fields: &[Field]) -> Self {
        let mut reading = Self {
            entry: *program,
            usages: Vec::with_capacity(fields.len()),
            arguments: Vec::new(),
            options: Vec::new(),
            subcommands: Vec::new(),
            aliases: Vec::new(),
            is_understood: true,
            has_sure_subcommands: true,
            obscurity: None,
            clears_environment: false,
            starts_shell: false,
            could_take_option: None,
            after_unlisted: Vec::new(),
        };
        reading.usages.push(Usage::Operand);
        if program.handling != Handling::Find {
            return reader::read(reading, fields);
        }
        find::read(&mut reading, fields);
        if fields.iter().any(|field| could_be_option(&field.value)) {
            reading.could_take_option = Some(*program);
        }
        reading
    }

    /// Gives the next word its usage and its role.
    pub(super) fn take(&mut self, usage: Usage, role: Role, is_operand: bool) {
        let index = self.usages.len();
        self.usages.push(usage);
        self.arguments.push(Argument { index, end: index + 1, offset: 0, role, is_operand });
    }

    /// Takes the words up to `end` as one argument.
    pub(super) fn take_until(&mut self, end: usize, role: Role) {
        let index = self.usages.len();
        self.usages.resize(end.max(index), Usage::PlainOperand);
        self.arguments.push(Argument { index, end, offset: 0, role, is_operand: false });
    }
}

/// A name that a listing printed is not taken for one.
pub(super) fn could_be_option(word: &Value) -> bool {
    word.uncertainty >= Uncertainty::Any
        && word.listing().is_none()
        && (word.splits() || matches!(word.known_start(), "" | "-" | "--"))
}
