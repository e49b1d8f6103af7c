//! Gathers expanded text into words, splitting where bash would.

use std::ops::Range;

use crate::value::{Uncertainty, Value};

const BLANKS: [char; 3] = [' ', '\t', '\n'];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The words of a command.
    Words,
    /// One word, as after `name=`.
    Single,
    /// One word, in which an unknown number is written as 0.
    Arithmetic,
}

/// A word whose globs have not been expanded yet.
#[derive(Default)]
pub(super) struct Draft {
    pub value: Value,
    /// The stretches of its text that were not quoted.
    live: Vec<Range<usize>>,
}

impl Draft {
    pub(super) fn is_glob(&self) -> bool {
        let mut live = self
            .live
            .iter()
            .filter_map(|range| self.value.text.get(range.clone()))
            .flat_map(str::bytes);
        let mut is_open = false;
        live.any(|byte| {
            is_open |= byte == b'[';
            matches!(byte, b'*' | b'?') || is_open && byte == b']'
        })
    }

    /// Its text, with a backslash before each quoted character that `is_special`.
    pub(super) fn pattern(&self, is_special: impl Fn(char) -> bool) -> String {
        let mut live = self.live.iter().peekable();
        let mut pattern = String::with_capacity(self.value.text.len());
        for (index, character) in self.value.text.char_indices() {
            while live.next_if(|range| range.end <= index).is_some() {}
            if is_special(character) && !live.peek().is_some_and(|range| range.contains(&index)) {
                pattern.push('\\');
            }
            pattern.push(character);
        }
        pattern
    }
}

pub(super) struct Drafts {
    pub mode: Mode,
    done: Vec<Draft>,
    /// `None` between words. Quotes with nothing in them start a word.
    current: Option<Draft>,
}

impl Drafts {
    pub(super) fn new(mode: Mode) -> Self {
        Self { mode, done: Vec::new(), current: None }
    }

    pub(super) fn quoted(&mut self, text: &str) {
        self.current.get_or_insert_default().value.text.push_str(text);
    }

    pub(super) fn bare(&mut self, text: &str) {
        if !text.is_empty() {
            let Draft { value, live } = self.current.get_or_insert_default();
            live.push(value.text.len()..value.text.len() + text.len());
            value.text.push_str(text);
        }
    }

    /// Unquoted text that an expansion gave.
    pub(super) fn split(&mut self, text: &str) {
        if self.mode != Mode::Words {
            return self.bare(text);
        }
        for (index, word) in text.split(BLANKS).enumerate() {
            if index > 0 {
                self.end_word();
            }
            self.bare(word);
        }
    }

    /// The result of an expansion. If it already splits, it is a list of unknown length.
    pub(super) fn expanded(&mut self, value: &Value, is_quoted: bool) {
        let add_known = if is_quoted { Self::quoted } else { Self::split };
        add_known(self, value.known_start());
        let Some(unknown) = value.unknown else { return };
        let typed = value.text.get(unknown.start..unknown.end).unwrap_or_default();
        let current = &mut self.current.get_or_insert_default().value;
        let extends_a_name = current.text.ends_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if self.mode == Mode::Arithmetic && value.uncertainty < Uncertainty::Any && !extends_a_name
        {
            current.text.push('0');
        } else {
            let splits = self.mode == Mode::Words
                && value.uncertainty > Uncertainty::Number
                && (unknown.splits || !is_quoted);
            let uncertainty =
                if self.mode == Mode::Arithmetic { Uncertainty::Any } else { value.uncertainty };
            current.push(&Value {
                between: value.between.clone(),
                provenance: value.provenance.clone(),
                ..Value::unknown(typed, uncertainty).splitting(splits)
            });
        }
        add_known(self, value.known_end());
    }

    /// An unquoted variable in zsh, whose known text is neither split nor taken for a glob.
    pub(super) fn unsplit(&mut self, value: &Value) {
        if !value.text.is_empty() {
            self.expanded(&value.clone().splitting(true), true);
        }
    }

    /// What stands between two elements of `"$@"`.
    pub(super) fn next_element(&mut self) {
        if self.mode == Mode::Words { self.end_word() } else { self.quoted(" ") }
    }

    fn end_word(&mut self) {
        self.done.extend(self.current.take());
    }

    pub(super) fn into_words(self) -> impl Iterator<Item = Draft> {
        self.done.into_iter().chain(self.current)
    }

    pub(super) fn into_single(self) -> Draft {
        self.current.unwrap_or_default()
    }
}
