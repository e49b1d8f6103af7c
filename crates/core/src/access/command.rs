use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Kinds;

/// A simple command that bash would run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "super::serialized::Command", into = "super::serialized::Command")]
pub struct CommandAccess {
    /// Each different text that a rule is tried on. The first is the command as typed.
    pub(crate) spellings: Vec<Spelling>,
    /// The program and its arguments, expanded. An assignment has none.
    pub(crate) words: Vec<CommandWord>,
    pub(crate) treatment: Treatment,
    pub(crate) kinds: Kinds,
    /// What else it could do, depending on words that are only known at run time.
    pub(crate) possible_kinds: Kinds,
    pub(crate) synonyms: Vec<Synonym>,
    /// The assignments so far that change what a program's name runs, such as `PATH=.`.
    pub(crate) environment: Option<Arc<str>>,
    /// Whether a pipe, a file or a here-document is its input.
    pub(crate) is_fed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Treatment {
    Ordinary,
    /// Passes where only a catch-all or the fallback asks.
    NeedsNoAllow,
    /// Asks unless a specific rule allows it.
    Privileged,
    /// Changes or approves something in the gate itself.
    ChangesTheGate,
    /// An ordinary one that would meet a wall if it were confined.
    Unconfinable,
}

/// An option or a subcommand that a rule may know by another name than the command does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Synonym {
    /// All its names, parted by `|`.
    pub names: Cow<'static, str>,
    /// The words that stand for it.
    pub words: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spelling {
    pub text: String,
    /// Where the first unknown part starts.
    pub unknown_from: Option<usize>,
    pub scope: RuleScope,
}

/// Which rules a spelling is tried on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum RuleScope {
    AnyRule,
    Restrictions,
    /// Ask and deny rules too, but options were dropped to make it, so an ask that it matches
    /// overrides no deny.
    Rearranged,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CommandWord {
    /// After expansion, with the unknown parts as they were typed.
    pub text: String,
    pub unknown: Option<UnknownPart>,
    pub usage: Usage,
    /// The word as an absolute path, if it is a relative one that lies outside the project.
    pub absolute: Option<String>,
    /// Whether it follows an option that may or may not take a value.
    pub could_be_value: bool,
}

/// The stretch of a word's text from its first unknown part to its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnknownPart {
    pub start: usize,
    pub end: usize,
    /// Whether it can become any number of words.
    pub splits: bool,
}

/// What a word is to its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    /// The program, a subcommand or an operand.
    Operand,
    /// An operand that cannot be taken for an option, as after `--`.
    PlainOperand,
    /// One option, which is the whole word or what precedes its `=`.
    Option,
    /// One-letter options, in the word's first `length` bytes.
    Cluster { length: usize },
    /// The value of the option before it, or `--`.
    Value,
    /// An option that precedes the subcommand, or its value.
    Global { harmless: bool },
}

impl Spelling {
    /// The text before the first unknown part.
    pub(crate) fn known(&self) -> &str {
        self.unknown_from.and_then(|end| self.text.get(..end)).unwrap_or(&self.text)
    }
}

impl CommandWord {
    /// The text before the first unknown part.
    pub(crate) fn known_start(&self) -> &str {
        self.unknown.and_then(|unknown| self.text.get(..unknown.start)).unwrap_or(&self.text)
    }

    /// The text after the last unknown part.
    pub(crate) fn known_end(&self) -> &str {
        self.unknown.and_then(|unknown| self.text.get(unknown.end..)).unwrap_or(&self.text)
    }
}

impl CommandAccess {
    /// The command as it was typed, without leading assignments and redirects.
    pub fn typed(&self) -> &str {
        self.spellings.first().map_or("", |spelling| &spelling.text)
    }

    /// The command after quote removal and expansion, as far as it is known.
    pub fn resolved(&self) -> &str {
        self.spellings
            .get(1)
            .filter(|spelling| spelling.scope == RuleScope::AnyRule)
            .map_or(self.typed(), |found| &found.text)
    }

    /// The program's name without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| crate::path::file_name(&word.text))
    }

    /// What it does.
    pub fn kinds(&self) -> Kinds {
        self.kinds
    }

    /// Whether some word is only known at run time.
    pub fn has_unknown(&self) -> bool {
        self.words.iter().any(|word| word.unknown.is_some())
    }

    /// Whether it is `sudo` or its kin.
    pub fn is_privileged(&self) -> bool {
        self.treatment == Treatment::Privileged
    }

    /// Each text that a specific allow or a grant is tried on, up to its first unknown part, and
    /// whether that is all of it. There is none after an assignment that changes what runs.
    pub fn known_starts(&self) -> impl Iterator<Item = (&str, bool)> {
        let spellings = if self.environment.is_none() { self.spellings.as_slice() } else { &[] };
        spellings
            .iter()
            .filter(|spelling| spelling.scope == RuleScope::AnyRule)
            .map(|spelling| (spelling.known(), spelling.unknown_from.is_none()))
    }

    /// Text that is the same for two commands only if they do the same: expanded, quoted where that
    /// tells words apart, with outside operands absolute, and after any assignment that changes
    /// what runs.
    pub(crate) fn exact(&self) -> String {
        if self.words.is_empty() {
            return self.typed().to_owned();
        }
        let is_plain =
            |character: char| character.is_alphanumeric() || "_-+=:,./@%^".contains(character);
        let words = self.words.iter().map(|word| {
            match (word.absolute.as_ref().unwrap_or(&word.text), word.unknown) {
                (text, Some(UnknownPart { splits: true, .. })) => text.clone(),
                (text, Some(_)) => format!("\"{text}\""),
                (text, None) if !text.is_empty() && text.chars().all(is_plain) => text.clone(),
                (text, None) => format!("'{}'", text.replace('\'', "'\\''")),
            }
        });
        self.environment.iter().map(ToString::to_string).chain(words).collect::<Vec<_>>().join(" ")
    }
}
