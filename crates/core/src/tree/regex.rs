//! The regular expressions of `grep` and its kin, put into the `regex` crate's syntax.
//!
//! Wherever programs could differ on what a pattern means, it is not translated, and so may match
//! anything.

use regex::RegexBuilder;
use serde::{Deserialize, Serialize};

use super::lazy::Lazy;

const LONGEST_PATTERN: usize = 4096;
const MAX_COMPILED_BYTES: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RegexSyntax {
    Fixed,
    Basic,
    Extended,
    /// That of ripgrep, Perl and JavaScript, as far as they agree.
    Perl,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Regex {
    /// `None` if it is not followed.
    source: Option<String>,
    #[serde(skip)]
    compiled: Lazy<Option<regex::Regex>>,
}

impl Regex {
    pub(crate) fn unknown() -> Self {
        Self { source: None, compiled: Lazy::default() }
    }

    /// Matches a line that any of `patterns` does. As to `grep`, each line of one is a pattern.
    pub(crate) fn any_of<'a>(
        patterns: impl IntoIterator<Item = &'a str>,
        syntax: RegexSyntax,
    ) -> Self {
        let lines = patterns.into_iter().flat_map(|pattern| pattern.split('\n'));
        let mut source = String::new();
        for line in lines {
            let Some(translated) = translate(line, syntax) else { return Self::unknown() };
            source.reserve(translated.len() + "|(?:)".len());
            source.extend([if source.is_empty() { "(?:" } else { "|(?:" }, &translated, ")"]);
            if source.len() > LONGEST_PATTERN {
                return Self::unknown();
            }
        }
        Self { source: Some(source), compiled: Lazy::default() }
    }

    pub(crate) fn ignoring_case(self) -> Self {
        self.between("(?i)", "")
    }

    pub(crate) fn matching_whole_words(self) -> Self {
        self.between("(?:^|[^0-9A-Za-z_])", "(?:[^0-9A-Za-z_]|$)")
    }

    pub(crate) fn matching_whole_lines(self) -> Self {
        self.between("^", "$")
    }

    pub(super) fn weight(&self) -> usize {
        self.source.as_ref().map_or(0, String::len)
    }

    fn between(self, before: &str, after: &str) -> Self {
        let source = self.source.map(|source| format!("{before}(?:{source}){after}"));
        Self { source, compiled: Lazy::default() }
    }

    /// `None` if it is not known.
    pub(super) fn matches(&self, text: &str) -> Option<bool> {
        let source = self.source.as_deref()?;
        let compile = || {
            RegexBuilder::new(source).multi_line(true).size_limit(MAX_COMPILED_BYTES).build().ok()
        };
        Some(self.compiled.get(compile).as_ref()?.is_match(text))
    }
}

fn translate(pattern: &str, syntax: RegexSyntax) -> Option<String> {
    if pattern.len() > LONGEST_PATTERN {
        return None;
    }
    if syntax == RegexSyntax::Fixed {
        return Some(regex::escape(pattern));
    }
    let is_basic = syntax == RegexSyntax::Basic;
    let (mut out, mut rest) = (String::with_capacity(pattern.len()), pattern);
    while let Some(character) = take(&mut rest) {
        match character {
            '[' => out.push_str(&bracket(&mut rest, syntax)?),
            '\\' => match take(&mut rest)? {
                operator @ ('(' | ')' | '|' | '{' | '}' | '+' | '?') if is_basic => {
                    out.push(operator)
                }
                class @ ('w' | 'W' | 's' | 'S' | 'b' | 'B') => out.extend(['\\', class]),
                class @ ('d' | 'D' | 't' | 'r' | 'n') if syntax == RegexSyntax::Perl => {
                    out.extend(['\\', class])
                }
                edge @ ('<' | '>') if syntax != RegexSyntax::Perl => out.extend(['\\', edge]),
                '<' | '>' | '`' | '\'' => return None,
                other if other.is_alphanumeric() => return None,
                other => out.push_str(&regex::escape(&other.to_string())),
            },
            '(' | ')' | '|' | '{' | '}' | '+' | '?' if is_basic => out.extend(['\\', character]),
            '^' if is_basic && !is_at_start(&out) => out.push_str("\\^"),
            '$' if is_basic
                && !(rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|")) =>
            {
                out.push_str("\\$")
            }
            '*' if is_at_start(&out) || out.ends_with('^') => return None,
            // POSIX reads `a+?` as `(a+)?`, and `(?i)` is no flag there.
            '?' if syntax != RegexSyntax::Perl && out.ends_with(['*', '+', '}', '(']) => {
                return None;
            }
            '?' if out.ends_with('(') && !rest.starts_with(':') && !rest.starts_with("i)") => {
                return None;
            }
            other => out.push(other),
        }
    }
    let has_lazy_basic =
        is_basic && ["+?", "}?", "(?"].iter().any(|it| out.contains(it) && pattern.contains("\\?"));
    if has_lazy_basic { None } else { Some(out) }
}

/// Whether what follows `out` starts the pattern, a group or an alternative.
fn is_at_start(out: &str) -> bool {
    out.is_empty() || out.ends_with(['(', '|']) && !out.ends_with("\\(") && !out.ends_with("\\|")
}

fn take(rest: &mut &str) -> Option<char> {
    let mut characters = rest.chars();
    let first = characters.next();
    *rest = characters.as_str();
    first
}

/// Translates what follows a `[`, up to its `]`.
fn bracket(rest: &mut &str, syntax: RegexSyntax) -> Option<String> {
    let mut out = String::from("[");
    if let Some(after) = rest.strip_prefix('^') {
        (out, *rest) = ("[^".to_owned(), after);
    }
    let start = out.len();
    loop {
        match take(rest)? {
            ']' if out.len() > start => return Some(out + "]"),
            '[' => {
                let (name, after) = rest.strip_prefix(':')?.split_once(":]")?;
                out.extend(["[:", name, ":]"]);
                *rest = after;
            }
            '\\' if syntax == RegexSyntax::Perl => match take(rest)? {
                escaped if "wWsSdDtrn".contains(escaped) || escaped.is_ascii_punctuation() => {
                    out.extend(['\\', escaped])
                }
                _ => return None,
            },
            // Some programs take it for a member, and some for an escape.
            '\\' => return None,
            '-' if out.ends_with('-') => return None,
            '&' | '~' if syntax == RegexSyntax::Perl && rest.starts_with(['&', '~']) => {
                return None;
            }
            member @ ('&' | '~' | ']') => out.extend(['\\', member]),
            member => out.push(member),
        }
    }
}
