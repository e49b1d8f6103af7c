//! A user's `commandEffects`, laid over what the table says.

use super::Role;
use super::reading::Reading;
use crate::access::Usage;
use crate::value::Field;
use crate::{CommandEffects, Effects, Kinds};

impl Reading {
    /// Gives the kinds that are declared for the command, if any are.
    pub(crate) fn follow_declaration(
        &mut self,
        declared: &CommandEffects,
        fields: &[Field],
    ) -> Option<Kinds> {
        let words = || fields.iter().zip(&self.usages).enumerate().skip(1);
        let mut operands =
            words().filter(|(_, (_, usage))| matches!(usage, Usage::Operand | Usage::PlainOperand));
        let (mut entry, mut last_subcommand) = (declared, 0);
        loop {
            if entry
                .unless_option
                .iter()
                .any(|option| words().any(|(_, (field, usage))| could_be(field, *usage, option)))
            {
                return None;
            }
            if entry.subcommands.is_empty() {
                break;
            }
            match operands.next().map(|(index, (field, _))| {
                (index, field.value.as_known().map(|name| entry.subcommands.get(name)))
            }) {
                Some((index, Some(Some(subcommand)))) => {
                    (entry, last_subcommand) = (subcommand, index)
                }
                Some((_, None)) => return None,
                _ => break,
            }
        }
        let kinds = if entry.kind.is_empty() { None } else { Some(entry.kind) };
        let role = match entry.effects {
            None => return kinds,
            Some(Effects { read: true, write: true }) => Role::Both,
            Some(Effects { read: true, write: false }) => Role::Read,
            Some(Effects { read: false, write: true }) => Role::Write,
            Some(Effects { read: false, write: false }) => Role::Text,
        };
        for argument in &mut self.arguments {
            match (argument.role, argument.is_operand) {
                (Role::Guess, true) if argument.index <= last_subcommand => {
                    argument.role = Role::Text
                }
                (
                    Role::Guess
                    | Role::MaybeRead
                    | Role::Revision
                    | Role::Read
                    | Role::Write
                    | Role::Both,
                    true,
                ) => argument.role = role,
                // The value of an option may or may not be a file, but is used no other way than
                // the operands are.
                (Role::Guess, false) if role == Role::Read => argument.role = Role::MaybeRead,
                _ => {}
            }
        }
        kinds
    }
}

fn could_be(field: &Field, usage: Usage, option: &str) -> bool {
    let text = field.value.known_start();
    if field.value.unknown.is_some()
        && usage != Usage::PlainOperand
        && (field.value.splits() || option.starts_with(text))
    {
        return true;
    }
    let name = text.split('=').next().unwrap_or_default();
    let is_in_cluster = |letter: &str| {
        !text.starts_with("--") && letter.chars().count() == 1 && name.contains(letter)
    };
    let is_abbreviation = name.len() > 2 && name.starts_with("--") && option.starts_with(name);
    usage != Usage::PlainOperand
        && (name == option
            || text.starts_with('-')
                && (is_abbreviation || option.strip_prefix('-').is_some_and(is_in_cluster)))
}
