//! Compares a pattern with a command word by word, where comparing their text is not enough.

use crate::access::{CommandWord, Usage};
use crate::policy::wildcard_match;
use crate::{CommandAccess, Pattern};

/// A pattern of the form `words options rest`, such as `git push --force *`.
struct Shape<'a> {
    /// The words after the program.
    words: Vec<&'a str>,
    options: Vec<&'a str>,
    rest: &'a str,
}

impl<'a> Shape<'a> {
    fn of(pattern: &'a Pattern, program: &str) -> Option<Self> {
        let mut rest = pattern.as_str().strip_prefix(program)?.strip_prefix(' ').filter(|rest| rest.ends_with('*'))?;
        rest.contains('-').then_some(())?;
        let mut take_while = |is_wanted: fn(&str) -> bool| {
            let mut taken = Vec::new();
            while let Some((word, after)) = rest.split_once(' ').filter(|(word, _)| is_wanted(word)) {
                taken.push(word);
                rest = after;
            }
            taken
        };
        let words = take_while(|word| !word.starts_with('-') && !word.contains(['*', '?']));
        let options =
            take_while(|word| word.starts_with('-') && !matches!(word, "-" | "--") && !word.contains(['*', '?']));
        (!options.is_empty()).then_some(Self { words, options, rest })
    }

    /// The words of `command` that are left once its options and this shape's words are taken away, or `None` if it
    /// lacks those words.
    fn remainder<'c>(&self, command: &'c CommandAccess) -> Option<Vec<&'c CommandWord>> {
        let mut wanted = self.words.iter().peekable();
        let mut remainder = Vec::new();
        for word in command.words.iter().skip(1) {
            match (word.usage, wanted.peek()) {
                (Usage::Operand | Usage::PlainOperand, Some(&&expected)) if word.text == expected => {
                    drop(wanted.next())
                }
                (Usage::Operand | Usage::PlainOperand, Some(_)) => return None,
                (Usage::Operand | Usage::PlainOperand | Usage::Value, None) if word.text != "--" => {
                    remainder.push(word)
                }
                _ => {}
            }
        }
        wanted.peek().is_none().then_some(remainder)
    }
}

/// Whether `command` has the pattern's words, and its options in any order, cluster or place.
pub(super) fn matches_in_any_order(pattern: &Pattern, command: &CommandAccess) -> bool {
    let Some(shape) = Shape::of(pattern, command.program()) else { return false };
    shape.options.iter().all(|option| has_option(command, option))
        && shape.remainder(command).is_some_and(|operands| {
            let plain: Vec<&str> = operands.iter().map(|word| word.text.as_str()).collect();
            let absolute: Vec<&str> =
                operands.iter().map(|word| word.absolute.as_deref().unwrap_or(&word.text)).collect();
            [plain, absolute].iter().any(|words| wildcard_match(shape.rest, &words.join(" ")))
        })
}

fn has_option(command: &CommandAccess, option: &str) -> bool {
    let words = || command.words.iter().skip(1);
    let is_whole = |word: &CommandWord| {
        matches!(word.usage, Usage::Option | Usage::Cluster { .. } | Usage::Global { .. })
            && word.text.strip_prefix(option).is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
    };
    let has_letter = |letter: char| {
        words().any(|word| match word.usage {
            Usage::Cluster { length } => word.text.get(1..length).is_some_and(|letters| letters.contains(letter)),
            Usage::Global { .. } => {
                word.text.strip_prefix('-').is_some_and(|letters| !letters.starts_with('-') && letters.contains(letter))
            }
            _ => false,
        })
    };
    words().any(is_whole) || !option.starts_with("--") && option.chars().skip(1).all(has_letter)
}

/// Whether the unknown words of `command` could turn out to complete the pattern's leading literal words.
pub(super) fn could_complete(pattern: &Pattern, command: &CommandAccess) -> bool {
    let Some(typed_program) = command.words.first() else { return false };
    let (literal, wild) = pattern.split_literal();
    let arguments = [command.program(), &typed_program.text]
        .into_iter()
        .find_map(|program| literal.strip_prefix(program)?.strip_prefix(' ').filter(|arguments| !arguments.is_empty()));
    let Some(arguments) = arguments else { return false };
    let is_open = !wild.is_empty() && !arguments.ends_with(' ');
    let all = || command.words.iter().skip(1);
    let is_dropped =
        |word: &&CommandWord| matches!(word.usage, Usage::Global { .. }) && !word.gap.is_some_and(|gap| gap.splits);
    completes_in_order(arguments, is_open, all())
        || completes_in_order(arguments, is_open, all().skip_while(is_dropped))
        || completes_an_option(pattern, command)
}

/// `is_open` says that a wildcard follows the last of the literal words directly.
fn completes_in_order<'a>(literal: &str, is_open: bool, mut words: impl Iterator<Item = &'a CommandWord>) -> bool {
    let mut expected_words = literal.split_whitespace().peekable();
    let mut used_unknown = false;
    while let Some(expected) = expected_words.next() {
        let is_partial = is_open && expected_words.peek().is_none();
        let Some(word) = words.next() else { return false };
        let start = word.known_start();
        match word.gap {
            None if start == expected || is_partial && start.starts_with(expected) => {}
            Some(_) if is_partial && start.starts_with(expected) => {}
            Some(gap) if expected.starts_with(start) && gap.splits => return true,
            Some(_) if expected.starts_with(start) && (is_partial || expected.ends_with(word.known_end())) => {
                used_unknown = true;
            }
            _ => return false,
        }
    }
    used_unknown
}

/// Options match in any place, so an unknown word anywhere before `--` could be the one that is missing.
fn completes_an_option(pattern: &Pattern, command: &CommandAccess) -> bool {
    let Some(shape) = Shape::of(pattern, command.program()).filter(|shape| shape.rest == "*") else { return false };
    let could_be_option = |word: &CommandWord| match (word.gap, word.usage) {
        (None, _) | (_, Usage::PlainOperand) => false,
        (Some(gap), _) if gap.splits => true,
        (_, Usage::Value | Usage::Global { .. }) => false,
        _ => {
            let could_be_in_option = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            let start = word.known_start();
            (start.is_empty() || start.starts_with('-'))
                && could_be_in_option(start)
                && could_be_in_option(word.known_end())
        }
    };
    shape.remainder(command).is_some() && command.words.iter().any(could_be_option)
}
