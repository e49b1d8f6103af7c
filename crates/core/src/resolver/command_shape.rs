//! Compares a pattern with a command word by word, where comparing their text is not enough.

use crate::access::{CommandWord, Usage};
use crate::policy::words_match;
use crate::{CommandAccess, Pattern};

/// A pattern of the form `words options rest`, such as `git push --force *`, or `words *`.
struct Shape<'a> {
    /// The words after the program.
    words: Vec<&'a str>,
    options: Vec<&'a str>,
    rest: &'a str,
}

impl<'a> Shape<'a> {
    fn of(pattern: &'a Pattern, program: &str) -> Option<Self> {
        let mut rest = pattern
            .as_str()
            .strip_prefix(program)?
            .strip_prefix(' ')
            .filter(|rest| rest.ends_with('*'))?;
        if !rest.contains(' ') {
            return None;
        }
        let mut take_while = |is_wanted: fn(&str) -> bool| {
            let mut taken = Vec::new();
            while let Some((word, after)) = rest.split_once(' ').filter(|(word, _)| is_wanted(word))
            {
                taken.push(word);
                rest = after;
            }
            taken
        };
        let words = take_while(|word| !word.starts_with('-') && !word.contains(['*', '?']));
        let options = take_while(|word| {
            word.starts_with('-') && !matches!(word, "-" | "--") && !word.contains(['*', '?'])
        });
        (!options.is_empty() || !words.is_empty() && rest == "*").then_some(Self {
            words,
            options,
            rest,
        })
    }

    /// The words of `command` that are left once its options and this shape's words are taken away,
    /// or `None` if it lacks those words.
    fn remainder<'c>(&self, command: &'c CommandAccess) -> Option<Vec<&'c CommandWord>> {
        let mut wanted = self.words.iter().peekable();
        let mut remainder = Vec::new();
        for word in command.words.iter().skip(1) {
            match (word.usage, wanted.peek()) {
                (Usage::Operand | Usage::PlainOperand, Some(&&expected))
                    if word.text == expected =>
                {
                    wanted.next();
                }
                (Usage::Operand | Usage::PlainOperand, Some(_)) if !word.could_be_value => {
                    return None;
                }
                (Usage::Operand | Usage::PlainOperand | Usage::Value, None)
                    if word.text != "--" =>
                {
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
    let has_any_option = !command.synonyms.is_empty()
        || command.words.iter().any(|word| word.usage != Usage::Operand);
    let Some(shape) = has_any_option.then(|| Shape::of(pattern, command.program())).flatten()
    else {
        return false;
    };
    shape.options.iter().all(|option| has_option(command, option))
        && shape.remainder(command).is_some_and(|operands| {
            let plain: Vec<&str> = operands.iter().map(|word| word.text.as_str()).collect();
            let absolute: Vec<&str> = operands
                .iter()
                .map(|word| word.absolute.as_deref().unwrap_or(&word.text))
                .collect();
            [plain, absolute].iter().any(|words| words_match(shape.rest, &words.join(" ")))
        })
}

fn has_option(command: &CommandAccess, option: &str) -> bool {
    let words = || command.words.iter().skip(1);
    let is_whole = |word: &CommandWord| {
        matches!(word.usage, Usage::Option | Usage::Cluster { .. } | Usage::Global { .. })
            && word
                .text
                .strip_prefix(option)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
    };
    let is_synonym =
        |name: &str| command.synonyms.iter().any(|it| it.names.split('|').any(|it| it == name));
    let has_letter = |letter: char| {
        is_synonym(&format!("-{letter}"))
            || words().any(|word| match word.usage {
                Usage::Cluster { length } => {
                    word.text.get(1..length).is_some_and(|letters| letters.contains(letter))
                }
                Usage::Global { .. } => word
                    .text
                    .strip_prefix('-')
                    .is_some_and(|letters| !letters.starts_with('-') && letters.contains(letter)),
                _ => false,
            })
    };
    words().any(is_whole)
        || is_synonym(option)
        || !option.starts_with("--") && option.chars().skip(1).all(has_letter)
}

/// Whether the unknown words of `command` could turn out to complete the pattern's leading literal
/// words.
pub(super) fn could_complete(pattern: &Pattern, command: &CommandAccess) -> bool {
    let Some(typed_program) = command.words.first() else { return false };
    let (literal, wild) = pattern.split_literal();
    let arguments = [command.program(), &typed_program.text].into_iter().find_map(|program| {
        literal.strip_prefix(program)?.strip_prefix(' ').filter(|arguments| !arguments.is_empty())
    });
    let Some(arguments) = arguments else { return false };
    let end = match wild {
        "" => End::Exact,
        _ if arguments.ends_with(' ') => End::MoreWords,
        _ => End::MidWord,
    };
    let all = || command.words.iter().skip(1);
    let is_dropped = |word: &&CommandWord| {
        matches!(word.usage, Usage::Global { .. })
            && !word.unknown.is_some_and(|unknown| unknown.splits)
    };
    let rest = || all().skip_while(is_dropped);
    // In `git "$x" push`, the unknown word could be one more global option.
    let after_unknown_options =
        || rest().skip_while(|word| is_dropped(word) || could_be_option(word));
    fit_in_order(arguments, end, all()) == Fit::ByUnknown
        || fit_in_order(arguments, end, rest()) == Fit::ByUnknown
        || rest().next().is_some_and(could_be_option)
            && fit_in_order(arguments, end, after_unknown_options()) != Fit::No
        || completes_in_any_order(pattern, command)
}

/// What a pattern has after its leading literal words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Exact,
    MoreWords,
    /// A wildcard follows the last of them directly.
    MidWord,
}

#[derive(PartialEq, Eq)]
enum Fit {
    No,
    Known,
    ByUnknown,
}

fn fit_in_order<'a>(
    literal: &str,
    end: End,
    mut words: impl Iterator<Item = &'a CommandWord>,
) -> Fit {
    let mut expected_words = literal.split_whitespace().peekable();
    let mut fit = Fit::Known;
    while let Some(expected) = expected_words.next() {
        let is_partial = end == End::MidWord && expected_words.peek().is_none();
        let Some(word) = words.next() else { return Fit::No };
        let start = word.known_start();
        match word.unknown {
            None if start == expected || is_partial && start.starts_with(expected) => {}
            Some(_) if is_partial && start.starts_with(expected) => {}
            Some(unknown) if expected.starts_with(start) && unknown.splits => {
                return Fit::ByUnknown;
            }
            Some(_)
                if expected.starts_with(start)
                    && (is_partial || expected.ends_with(word.known_end())) =>
            {
                fit = Fit::ByUnknown;
            }
            _ => return Fit::No,
        }
    }
    if end != End::Exact {
        return fit;
    }
    let could_vanish = |word: &CommandWord| {
        word.unknown.is_some_and(|unknown| unknown.splits)
            && word.known_start().is_empty()
            && word.known_end().is_empty()
    };
    words.try_fold(fit, |_, word| could_vanish(word).then_some(Fit::ByUnknown)).unwrap_or(Fit::No)
}

/// Options match in any place, so an unknown word before `--` could be one that is missing, or one
/// of the words.
fn completes_in_any_order(pattern: &Pattern, command: &CommandAccess) -> bool {
    let Some(shape) = Shape::of(pattern, command.program())
        .filter(|shape| shape.rest == "*" && !shape.options.is_empty())
    else {
        return false;
    };
    let has_options = shape.options.iter().all(|option| has_option(command, option));
    if shape.remainder(command).is_some() {
        return command.words.iter().any(could_be_option);
    }
    // Each way of reading the words so far: how many of the shape's words it has found, and whether
    // its options.
    let mut readings = vec![(0, has_options)];
    for word in
        command.words.iter().skip(1).filter(|word| word.unknown.is_some() || is_operand(word))
    {
        let could_be = |expected: &str| match word.unknown {
            Some(_) => {
                expected.starts_with(word.known_start()) && expected.ends_with(word.known_end())
            }
            None => word.text == expected,
        };
        let mut next = Vec::new();
        for (found, has_options) in readings {
            match shape.words.get(found) {
                Some(expected) if is_operand(word) => {
                    if could_be(expected) {
                        next.push((found + 1, has_options));
                    }
                }
                _ => next.push((found, has_options)),
            }
            if could_be_option(word) {
                next.push((found, true));
            }
        }
        next.sort_unstable();
        next.dedup();
        readings = next;
    }
    readings.contains(&(shape.words.len(), true))
}

fn is_operand(word: &CommandWord) -> bool {
    matches!(word.usage, Usage::Operand | Usage::PlainOperand)
}

fn could_be_option(word: &CommandWord) -> bool {
    match (word.unknown, word.usage) {
        (None, _) | (_, Usage::PlainOperand) => false,
        (Some(unknown), _) if unknown.splits => true,
        (_, Usage::Value | Usage::Global { .. }) => false,
        _ => {
            let could_be_in_option =
                |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            let start = word.known_start();
            (start.is_empty() || start.starts_with('-'))
                && could_be_in_option(start)
                && could_be_in_option(word.known_end())
        }
    }
}
