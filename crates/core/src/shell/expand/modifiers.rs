//! `${name%pattern}` and the other ways to derive one value from another.

use super::arithmetic::EVALUATED_AGAIN;
use super::fields::Mode;
use crate::Span;
use crate::glob::GlobPattern;
use crate::shell::analysis::Analysis;
use crate::shell::syntax::ast::{Modifier, Parameter, Word};
use crate::value::{Uncertainty, Value};

enum Edit {
    Trim {
        pattern: GlobPattern,
        is_suffix: bool,
        is_longest: bool,
    },
    Replace {
        text: String,
        with: String,
        count: usize,
    },
    Substring {
        offset: i64,
        length: Option<usize>,
    },
    Case {
        is_upper: bool,
        count: usize,
    },
    /// It depends on something unknown.
    Unknown,
    Unfollowed,
}

impl Analysis<'_> {
    pub(super) fn modify(
        &mut self,
        values: Vec<Value>,
        modifier: &Modifier,
        parameter: &Parameter,
        is_list: bool,
    ) -> Vec<Value> {
        let is_list = is_list
            && (parameter.subscript.is_some() || matches!(parameter.name.as_str(), "@" | "*"));
        let edit = match modifier {
            Modifier::Trim { suffix, longest, pattern } => {
                self.pattern_text(pattern).map_or(Edit::Unknown, |pattern| Edit::Trim {
                    pattern: GlobPattern::new(&pattern),
                    is_suffix: *suffix,
                    is_longest: *longest,
                })
            }
            Modifier::Rewrite(word) => {
                let operator = self
                    .source
                    .slice(Span::new(parameter.span.start, word.span.start))
                    .chars()
                    .next_back();
                self.pattern_text(word).map_or(Edit::Unknown, |text| rewrite(operator, &text))
            }
            Modifier::Substring(word) => {
                self.evaluate(word);
                match substring(self.source.slice(word.span)) {
                    Some(edit) if !is_list => edit,
                    _ => Edit::Unfollowed,
                }
            }
            Modifier::Transform('U') => Edit::Case { is_upper: true, count: usize::MAX },
            Modifier::Transform('L') => Edit::Case { is_upper: false, count: usize::MAX },
            Modifier::Transform(letter) => {
                if *letter == 'P' {
                    self.unknown(parameter.span, EVALUATED_AGAIN);
                }
                Edit::Unfollowed
            }
            Modifier::Default { .. } | Modifier::Names => Edit::Unknown,
        };
        let source = self.source.clone();
        let typed = source.slice(parameter.span);
        let apply = |value: Value| {
            let edited = value.as_known().filter(|text| {
                self.budget.spend(text.len().saturating_mul(text.len() + typed.len()) / 16)
            });
            let uncertainty = match (&edit, value.unknown) {
                (Edit::Trim { .. } | Edit::Substring { .. } | Edit::Case { .. }, Some(_)) => {
                    value.widened()
                }
                (Edit::Unknown, _) | (_, Some(_)) => value.uncertainty.max(Uncertainty::Any),
                _ => Uncertainty::Unfollowed,
            };
            let unknown = || Value::unknown(typed, uncertainty).splitting(is_list);
            edited.and_then(|text| edit.apply(text)).map_or_else(unknown, Value::known)
        };
        values.into_iter().map(apply).collect()
    }

    fn pattern_text(&mut self, word: &Word) -> Option<String> {
        let draft = self.maybe(|this| this.draft(word, Mode::Single, false));
        draft
            .value
            .unknown
            .is_none()
            .then(|| draft.pattern(|character| character.is_ascii_punctuation()))
    }
}

/// `text` is what follows the `operator`, which is `/`, `^` or `,`.
fn rewrite(operator: Option<char>, text: &str) -> Edit {
    let doubled = operator.and_then(|operator| text.strip_prefix(operator));
    let (text, count) = doubled.map_or((text, 1), |rest| (rest, usize::MAX));
    match operator {
        Some(operator @ ('^' | ',')) if text.is_empty() => {
            Edit::Case { is_upper: operator == '^', count }
        }
        Some('/') if !text.starts_with(['#', '%', '/']) && !text.contains(['&', '~']) => {
            let mut is_quoted = false;
            let ends_pattern = |character: char| {
                let was_quoted = std::mem::replace(&mut is_quoted, false);
                is_quoted = character == '\\' && !was_quoted;
                character == '/' && !was_quoted
            };
            let (pattern, with) = text.split_once(ends_pattern).unwrap_or((text, ""));
            match (GlobPattern::new(pattern).as_literal(), GlobPattern::new(with).as_literal()) {
                (Some(text), Some(with)) if !text.is_empty() && with.len() < 256 => {
                    Edit::Replace { text, with, count }
                }
                _ => Edit::Unfollowed,
            }
        }
        _ => Edit::Unfollowed,
    }
}

fn substring(typed: &str) -> Option<Edit> {
    // A leading zero makes a number octal.
    let number = |text: &str| {
        text.trim().parse::<i64>().ok().filter(|number| number.to_string() == text.trim())
    };
    Some(match typed.split_once(':') {
        Some((offset, length)) => Edit::Substring {
            offset: number(offset)?,
            length: Some(number(length)?.try_into().ok()?),
        },
        None => Edit::Substring { offset: number(typed)?, length: None },
    })
}

impl Edit {
    fn apply(&self, text: &str) -> Option<String> {
        match self {
            Self::Trim { pattern, is_suffix, is_longest } => {
                let cuts = text.char_indices().map(|(index, _)| index).chain([text.len()]);
                let halves = cuts.filter_map(|cut| text.split_at_checked(cut));
                let mut left = halves.filter_map(|(head, tail)| {
                    let (trimmed, kept) = if *is_suffix { (tail, head) } else { (head, tail) };
                    pattern.matches(trimmed, false).then_some(kept)
                });
                Some(
                    if is_suffix == is_longest { left.next() } else { left.next_back() }
                        .unwrap_or(text)
                        .to_owned(),
                )
            }
            Self::Replace { text: old, with, count } => Some(text.replacen(old, with, *count)),
            // What a character is depends on the locale.
            Self::Substring { .. } | Self::Case { .. } if !text.is_ascii() => None,
            Self::Substring { offset, length } => {
                let start =
                    if *offset < 0 { i64::try_from(text.len()).ok()? + offset } else { *offset };
                Some(
                    text.chars()
                        .skip(start.try_into().unwrap_or(usize::MAX))
                        .take(length.unwrap_or(usize::MAX))
                        .collect(),
                )
            }
            Self::Case { is_upper, count } => {
                let (head, tail) = text.split_at_checked(text.len().min(*count))?;
                Some(
                    if *is_upper { head.to_ascii_uppercase() } else { head.to_ascii_lowercase() }
                        + tail,
                )
            }
            Self::Unknown | Self::Unfollowed => None,
        }
    }
}
