//! Finds the commands of a `sed` script that reach files or run programs, and the word that
//! GNU's sed would not take for the script.

use super::reading::could_be_option;
use super::{Change, Embedded, Role, Words};
use crate::value::Value;

/// The table reads `sed -i '' WORD` as BSD does, with an empty suffix and then the script. To GNU's
/// sed the script is empty and WORD is a file, which it writes again, or empties if it is quiet.
pub(super) fn script_as_file(words: &Words<'_>) -> Vec<Change> {
    let is_empty = |index: usize| words.fields.get(index).is_some_and(|it| it.value.is(""));
    if !words.given("-i").any(|option| is_empty(option.index + 1)) {
        return Vec::new();
    }
    let Some(script) = words.operands_with(&[Role::Sed]).next() else { return Vec::new() };
    let could_hide_flag = |word: &Value| {
        could_be_option(word) && (*word != script || word.splits())
            || word.unknown.is_some() && word.known_start().starts_with('-')
    };
    // A known word only counts if a file has that name. An unknown one could be any file, which is
    // only worth a prompt where that could be emptied.
    let counts = script.unknown.is_none()
        || words.has("-n")
        || words.fields.iter().any(|field| could_hide_flag(&field.value));
    if counts { vec![Change::File(script, Role::EditedOrExpression)] } else { Vec::new() }
}

pub(crate) fn sed_effects(script: &str) -> Vec<Embedded> {
    let mut effects = Vec::new();
    let mut script = Script(script);
    // Sed runs nothing of a script that it cannot parse, but it has opened the files named so far.
    while script.command(&mut effects).is_some() {}
    effects
}

struct Script<'a>(&'a str);

impl<'a> Script<'a> {
    fn take(&mut self) -> Option<char> {
        let mut rest = self.0.chars();
        let first = rest.next();
        self.0 = rest.as_str();
        first
    }

    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self
            .0
            .split_at_checked(self.0.find(is_end).unwrap_or(self.0.len()))
            .unwrap_or_default();
        self.0 = rest;
        taken
    }

    fn rest_of_line(&mut self) -> String {
        self.take_until(|character| character == '\n').trim_start().to_owned()
    }

    /// `command = { address | "," | "!" } letter argument`
    fn command(&mut self, effects: &mut Vec<Embedded>) -> Option<()> {
        match self.take()? {
            '/' => self.delimited('/', true)?,
            '\\' => self.take().and_then(|delimiter| self.delimited(delimiter, true))?,
            's' => {
                let delimiter = self.take()?;
                self.delimited(delimiter, true)?;
                self.delimited(delimiter, false)?;
                if self.take_until(|flag| !"gpiImMe0123456789 \t".contains(flag)).contains('e') {
                    effects.push(Embedded::UnknownCommand);
                }
            }
            'y' => {
                let delimiter = self.take()?;
                self.delimited(delimiter, false)?;
                self.delimited(delimiter, false)?;
            }
            'r' | 'R' => effects.push(Embedded::Read(self.rest_of_line())),
            'w' | 'W' => effects.push(Embedded::Write(self.rest_of_line())),
            'e' => effects.push(match self.rest_of_line() {
                command if command.is_empty() || command.contains('\\') => Embedded::UnknownCommand,
                command => Embedded::Command(command),
            }),
            'a' | 'i' | 'c' => {
                while let Some(character) = self.take().filter(|character| *character != '\n') {
                    if character == '\\' {
                        self.take();
                    }
                }
            }
            '#' => drop(self.rest_of_line()),
            'b' | 't' | 'T' | ':' | 'v' => {
                self.0 = self.0.trim_start_matches([' ', '\t']);
                self.take_until(|character| character == ';' || character.is_whitespace());
            }
            other
                if other.is_ascii_digit()
                    || other.is_whitespace()
                    || "{}!;,$~+=IMdDgGhHlLnNpPqQxzF".contains(other) => {}
            _ => return None,
        }
        Some(())
    }

    /// Takes text up to and with `delimiter`. In a regular expression, brackets hide it.
    fn delimited(&mut self, delimiter: char, is_regex: bool) -> Option<()> {
        loop {
            match self.take()? {
                character if character == delimiter => return Some(()),
                '\\' => drop(self.take()),
                '[' if is_regex => self.bracket()?,
                _ => {}
            }
        }
    }

    fn bracket(&mut self) -> Option<()> {
        self.0 = self.0.strip_prefix('^').unwrap_or(self.0);
        self.0 = self.0.strip_prefix(']').unwrap_or(self.0);
        loop {
            match (self.take()?, self.0.chars().next()) {
                (']', _) => return Some(()),
                ('[', Some(mark @ (':' | '.' | '='))) => {
                    self.0 = self.0.get(1..)?.split_once(&format!("{mark}]"))?.1
                }
                _ => {}
            }
        }
    }
}
