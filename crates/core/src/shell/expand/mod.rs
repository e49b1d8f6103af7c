//! Turns a typed word into the words that a program gets, and runs the commands that stand in it.

mod arithmetic;
mod braces;
mod fields;
mod glob;
mod modifiers;
mod parameter;
mod substitution;
mod tilde;

use std::borrow::Cow;
use std::rc::Rc;

pub(super) use arithmetic::EVALUATED_AGAIN;
use fields::{Draft, Drafts, Mode};
pub(super) use glob::{Globbing, matches_on_disk};

use super::analysis::Analysis;
use super::quota::size_of_fields;
use super::syntax::ast::{Part, Word};
use crate::Span;
use crate::programs::Dialect;
use crate::value::{Field, Origin, Uncertainty, Value, continues_name, is_name};

const MAX_EXPANSIONS: usize = 10_000;

/// A part of a word, once its braces are expanded.
enum Piece<'a> {
    Bare(Cow<'a, str>),
    Other(&'a Part),
}

fn pieces(word: &Word) -> Vec<Piece<'_>> {
    word.parts
        .iter()
        .map(|part| {
            if let Part::Bare(text) = part { Piece::Bare(text.into()) } else { Piece::Other(part) }
        })
        .collect()
}

/// The text of a word that has nothing to expand, as most have not.
fn plain_text(word: &Word) -> Option<&str> {
    match word.parts.as_slice() {
        [Part::Bare(text)]
            if !text.bytes().any(|byte| matches!(byte, b'{' | b'~' | b'*' | b'?' | b'[')) =>
        {
            Some(text)
        }
        [Part::Quoted(text)] => Some(text),
        [Part::DoubleQuoted(parts)] => {
            if let [Part::Quoted(text)] = parts.as_slice() {
                Some(text)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// Whether `word` starts with an unquoted `name=`, `name+=` or `name[`.
pub(super) fn looks_like_assignment(word: &Word) -> bool {
    let Some(Part::Bare(text)) = word.parts.first() else { return false };
    text.split_once(['=', '['])
        .is_some_and(|(name, _)| is_name(name.strip_suffix('+').unwrap_or(name)))
}

impl Analysis<'_> {
    /// Adds the words that `word` becomes as a word of a command.
    pub(super) fn expand_word(&mut self, word: &Word, fields: &mut Vec<Field>) {
        if !self.quota.is_exceeded() {
            let before = fields.len();
            self.add_fields(word, fields);
            self.quota.take(size_of_fields(fields.get(before..).unwrap_or_default()));
        }
    }

    fn add_fields(&mut self, word: &Word, fields: &mut Vec<Field>) {
        self.check_zsh_word(word);
        if let Some(text) = plain_text(word) {
            return fields.push(Field::new(Value::known(text), word.span));
        }
        let alternatives = if braces::could_expand(word) {
            braces::expand(word, &mut self.budget)
        } else {
            Some(vec![pieces(word)])
        };
        let Some(alternatives) = alternatives else {
            self.expand_single(word);
            if braces::spans_both_cases(self.source.slice(word.span)) {
                self.unknown(word.span, "its braces give a backtick or a backslash");
            }
            return fields.push(self.unfollowed(word.span));
        };
        if alternatives.len() > 1
            && alternatives.iter().any(|pieces| self.forms_new_expansion(pieces))
        {
            self.unknown(word.span, "its braces put together a `$` expansion");
        }
        for pieces in alternatives {
            let mut drafts = Drafts::new(Mode::Words);
            self.add_pieces(&pieces, looks_like_assignment(word), &mut drafts);
            for draft in drafts.into_words() {
                self.expand_glob(draft, word.span, fields);
            }
        }
    }

    /// `word` where bash neither splits nor globs it.
    pub(super) fn expand_single(&mut self, word: &Word) -> Value {
        plain_text(word).map_or_else(|| self.draft(word, Mode::Single, false).value, Value::known)
    }

    /// `word` as a variable's value, where `~` is also live after a colon.
    pub(super) fn expand_assigned(&mut self, word: &Word) -> Value {
        self.check_zsh_word(word);
        plain_text(word).map_or_else(|| self.draft(word, Mode::Single, true).value, Value::known)
    }

    /// An operand `name=value` of `declare` and its kin. Only its braces make several words of it.
    pub(super) fn expand_declared(&mut self, word: &Word, fields: &mut Vec<Field>) {
        if braces::could_expand(word) {
            self.expand_word(word, fields);
        } else {
            fields.push(Field::new(self.expand_assigned(word), word.span));
        }
    }

    /// The elements of `( … )`. With a subscript among them, their order is not followed.
    pub(super) fn expand_array(&mut self, words: &[Word]) -> Vec<Value> {
        let mut fields = Vec::new();
        let mut is_keyed = false;
        for word in words {
            if matches!(word.parts.first(), Some(Part::Bare(text)) if text.starts_with('[')) {
                let element = self.expand_single(word);
                let key = element.text.rsplit_once(']').map_or("", |(key, _)| key);
                if key.contains(['$', '`']) && element.uncertainty != Uncertainty::Number {
                    self.unknown(word.span, EVALUATED_AGAIN);
                } else {
                    self.evaluate_text(&Value::known(key), word.span);
                }
                let value =
                    element.after(element.known_start().rfind("]=").map_or(0, |end| end + 2));
                fields.push(Field::new(value, word.span));
                is_keyed = true;
            } else {
                self.expand_word(word, &mut fields);
            }
        }
        fields.iter().for_each(|field| self.add_source(&field.value, field.span));
        let mut values: Vec<Value> = fields.into_iter().map(|field| field.value).collect();
        if is_keyed {
            values.insert(0, Value::unknown("…", Uncertainty::Inherited).splitting(true));
        }
        values
    }

    fn draft(&mut self, word: &Word, mode: Mode, is_assignment: bool) -> Draft {
        let mut drafts = Drafts::new(mode);
        self.add_pieces(&pieces(word), is_assignment, &mut drafts);
        drafts.into_single()
    }

    fn add_pieces(&mut self, pieces: &[Piece<'_>], is_assignment: bool, drafts: &mut Drafts) {
        for (index, piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Bare(text) if text.contains('~') => {
                    let place = tilde::Place {
                        starts_word: index == 0,
                        ends_word: index + 1 == pieces.len(),
                        is_assignment,
                    };
                    self.add_with_tildes(text, place, drafts);
                }
                Piece::Bare(text) => drafts.bare(text),
                Piece::Other(part) => self.add_part(part, false, drafts),
            }
        }
    }

    fn add_part(&mut self, part: &Part, is_quoted: bool, drafts: &mut Drafts) {
        let value = match part {
            Part::Bare(text) if !is_quoted => return drafts.split(text),
            Part::Bare(text) | Part::Quoted(text) => return drafts.quoted(text),
            Part::Bytes(span) => Value::unknown(self.source.slice(*span), Uncertainty::Unfollowed),
            Part::DoubleQuoted(parts) if parts.is_empty() => return drafts.quoted(""),
            Part::DoubleQuoted(parts) => {
                return parts.iter().for_each(|part| self.add_part(part, true, drafts));
            }
            Part::Parameter(parameter) => {
                return self.deeper(|this| this.add_parameter(parameter, is_quoted, drafts));
            }
            Part::Substitution { body, span } => self.substitute(body, *span),
            Part::Backticks { text, span } => self.substitute_backticks(text, *span),
            Part::Process { body, output } => {
                return drafts.quoted(self.substitute_process(body, *output));
            }
            Part::Arithmetic { expression, span } => {
                self.check_zsh_arithmetic(*span);
                self.deeper(|this| this.evaluate(expression));
                Value::unknown(self.source.slice(*span), Uncertainty::Number)
            }
            Part::Array(words) => {
                let elements = Value::joined(&self.expand_array(words));
                drafts.quoted("(");
                drafts.expanded(&elements, true);
                return drafts.quoted(")");
            }
        };
        drafts.expanded(&value, is_quoted);
    }

    /// Braces are expanded as text, so `$a{b,c}` reads `$ab`, and `{$,}x` reads `$x`.
    fn forms_new_expansion(&self, pieces: &[Piece<'_>]) -> bool {
        let has_dollar =
            |piece: &Piece<'_>| matches!(piece, Piece::Bare(text) if text.contains('$'));
        pieces.iter().any(has_dollar)
            || pieces.windows(2).any(|pair| match pair {
                [Piece::Other(Part::Parameter(parameter)), Piece::Bare(next)] => {
                    !self.source.slice(parameter.span).ends_with('}')
                        && next.starts_with(continues_name)
                }
                _ => false,
            })
    }

    fn expand_glob(&mut self, draft: Draft, span: Span, fields: &mut Vec<Field>) {
        if !draft.is_glob() {
            return fields.push(Field::new(draft.value, span));
        }
        let origin = Origin::Glob(Rc::from(draft.value.text.as_str()));
        if draft.value.unknown.is_some() || self.keeps_globs {
            return fields.push(Field { value: draft.value, span, origin });
        }
        let pattern = draft.pattern(|character| "*?[]\\!^-".contains(character));
        let globbing = match self.frame.dialect {
            _ if self.state.has_odd_globs => Globbing::Widest,
            Dialect::Zsh => Globbing::Recursive,
            Dialect::Bash | Dialect::Posix => Globbing::Plain,
        };
        let mut paths = Vec::new();
        for base in self.state.folders.current.candidates.iter() {
            match matches_on_disk(self.disk, &mut self.budget, base, &pattern, globbing) {
                Some(found) => paths.extend(found),
                None => return fields.push(self.unfollowed(span)),
            }
        }
        paths.sort_unstable();
        paths.dedup();
        // It may also stay as it is, or under `nullglob` vanish.
        let rest = match globbing {
            Globbing::Widest => {
                Some(Value::unknown(&draft.value.text, Uncertainty::Inherited).splitting(true))
            }
            Globbing::Plain | Globbing::Recursive => None,
        };
        let unmatched = paths.is_empty().then_some(draft.value);
        let values = rest.into_iter().chain(paths.into_iter().map(Value::known)).chain(unmatched);
        fields.extend(values.map(|value| Field { value, span, origin: origin.clone() }));
    }

    fn unfollowed(&self, span: Span) -> Field {
        Field::new(
            Value::unknown(self.source.slice(span), Uncertainty::Unfollowed).splitting(true),
            span,
        )
    }
}
