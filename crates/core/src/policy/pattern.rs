use std::fmt;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::text::split_at_ascii;

const WILDCARDS: [char; 2] = ['*', '?'];

/// A rule's pattern: `*` is any text, `?` is one character, and all else is literal. A trailing
/// ` *` is optional, and a leading `~`, `$HOME` or `${HOME}` is the home folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Pattern {
    text: Box<str>,
    /// How many leading bytes stand for the home folder.
    home_length: u8,
    start: Start,
}

/// Up to eight bytes that every matching text begins with. One comparison rules out most rules for
/// most commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Start {
    bytes: u64,
    mask: u64,
}

impl Start {
    pub(crate) fn of(text: &str) -> Self {
        let push = |start: Self, byte: u8| Self {
            bytes: start.bytes << 8 | u64::from(byte),
            mask: start.mask << 8 | 0xff,
        };
        text.bytes().take(8).rev().fold(Self::default(), push)
    }

    /// What is the same in both.
    pub(crate) fn shared_with(self, other: Self) -> Self {
        let same_bytes = (self.bytes ^ other.bytes).trailing_zeros() / 8;
        Self {
            mask: self.mask & other.mask & !u64::MAX.checked_shl(8 * same_bytes).unwrap_or(0),
            ..self
        }
    }
}

impl Pattern {
    /// Any text is a valid pattern.
    pub fn new(text: impl Into<Box<str>>) -> Self {
        let text = text.into();
        let is_home = |home: &str| {
            text.strip_prefix(home).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let home_length =
            [("~", 1), ("$HOME", 5), ("${HOME}", 7)].into_iter().find(|(home, _)| is_home(home));
        let literal = text
            .bytes()
            .take(9)
            .position(|byte| matches!(byte, b'*' | b'?'))
            .and_then(|end| text.get(..end));
        let start = if home_length.is_some() {
            ""
        } else {
            literal.map_or(&*text, |literal| literal.trim_end_matches(' '))
        };
        Self {
            home_length: home_length.map_or(0, |(_, length)| length),
            start: Start::of(start),
            text,
        }
    }

    /// False only if no text that begins with `start` matches.
    pub(crate) fn could_match(&self, start: Start) -> bool {
        (self.start.bytes ^ start.bytes) & self.start.mask & start.mask == 0
    }

    /// The pattern as written.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether this is `*`. Any other pattern is specific.
    pub fn is_catch_all(&self) -> bool {
        &*self.text == "*"
    }

    /// Whether, as a pattern for paths, it starts from a folder that it does not name.
    pub(crate) fn is_relative_path(&self) -> bool {
        self.home_length == 0
            && !self.text.starts_with(['/', '*'])
            && crate::place::Place::named(&self.text).is_none()
    }

    /// Whether the whole of `text` matches. `home` is taken literally.
    pub fn matches(&self, text: &str, home: &str) -> bool {
        self.align(text, home).is_some_and(|(pattern, text)| words_match(pattern, text))
    }

    /// Whether every text that begins with `start` matches.
    pub(crate) fn matches_all_after(&self, start: &str, home: &str) -> bool {
        self.text.ends_with('*')
            && self.align(start, home).is_some_and(|(pattern, text)| wildcard_match(pattern, text))
    }

    /// What follows the home folder, if the pattern starts there.
    pub(crate) fn below_home(&self) -> Option<&str> {
        if self.home_length > 0 { self.text.get(usize::from(self.home_length)..) } else { None }
    }

    /// The text before the first wildcard, and the rest.
    pub(crate) fn split_literal(&self) -> (&str, &str) {
        self.text.split_at(
            self.text
                .bytes()
                .position(|byte| matches!(byte, b'*' | b'?'))
                .unwrap_or(self.text.len()),
        )
    }

    /// The pattern and `text`, each without the home folder if the pattern starts there.
    fn align<'a>(&'a self, text: &'a str, home: &str) -> Option<(&'a str, &'a str)> {
        match self.below_home() {
            Some(rest) if !text.starts_with(['~', '$']) => {
                Some((rest, text.strip_prefix(home.trim_end_matches('/'))?))
            }
            _ => Some((&self.text, text)),
        }
    }
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text.into()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.text)
    }
}

/// [`wildcard_match`], where a trailing ` *` is optional.
pub(crate) fn words_match(pattern: &str, text: &str) -> bool {
    wildcard_match(pattern, text)
        || pattern.strip_suffix(" *").is_some_and(|stem| wildcard_match(stem, text))
}

/// Matches `*` and `?` and nothing else. The literal start, end and middle settle nearly every case
/// without building a matcher.
pub(crate) fn wildcard_match(pattern: &str, text: &str) -> bool {
    let is_literal_match =
        |(expected, found): &(u8, u8)| expected == found && !matches!(expected, b'*' | b'?');
    let start = pattern.bytes().zip(text.bytes()).take_while(is_literal_match).count();
    let (Some(pattern), Some(text)) = (pattern.get(start..), text.get(start..)) else {
        return false;
    };
    if !pattern.starts_with(WILDCARDS) {
        return pattern.is_empty() && text.is_empty();
    }
    let end = pattern.bytes().rev().zip(text.bytes().rev()).take_while(is_literal_match).count();
    let (Some(pattern), Some(text)) =
        (pattern.get(..pattern.len() - end), text.get(..text.len() - end))
    else {
        return false;
    };
    if pattern == "*" {
        return true;
    }
    let literals = split_at_ascii(pattern, |byte| matches!(byte, b'*' | b'?'));
    pattern.ends_with(WILDCARDS)
        && literals.filter(|it| !it.is_empty()).all(|literal| text.contains(literal))
        && WildMatch::new(pattern).matches(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn naive(pattern: &[char], text: &[char]) -> bool {
        match pattern.split_first() {
            None => text.is_empty(),
            Some(('*', rest)) => (0..=text.len()).any(|skipped| naive(rest, &text[skipped..])),
            Some((expected, rest)) => {
                text.first().is_some_and(|found| *expected == '?' || expected == found)
                    && naive(rest, &text[1..])
            }
        }
    }

    fn characters(most: usize) -> impl Strategy<Value = Vec<char>> {
        prop::collection::vec(
            prop::sample::select(vec!['a', 'b', 'é', 'ĩ', 'è', '/', '\n', '*', '*', '?']),
            0..most,
        )
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(20_000))]

        #[test]
        fn the_fast_matcher_agrees_with_a_naive_one(pattern in characters(6), text in characters(7)) {
            let fast = wildcard_match(&String::from_iter(&pattern), &String::from_iter(&text));
            prop_assert_eq!(fast, naive(&pattern, &text));
        }

        #[test]
        fn no_match_is_ruled_out_by_its_start(pattern in "[ab~/é *?]{0,11}", other in "[ab ]{0,9}", fill in "[ab]?") {
            let text = pattern.trim_end_matches(" *").replace('*', &fill).replace('?', "a").replacen("~/", "/h/", 1);
            let (pattern, start) = (Pattern::new(pattern), Start::of(&text));
            let is_kept = pattern.could_match(start) && pattern.could_match(start.shared_with(Start::of(&other)));
            prop_assert!(is_kept || !pattern.matches(&text, "/h"));
        }
    }

    #[test]
    fn a_trailing_star_is_optional_only_as_a_word() {
        let pattern = Pattern::new("git *");
        assert!(pattern.matches("git", "/h") && pattern.matches("git log", "/h"));
        assert!(!pattern.matches("gitk", "/h"));
        assert!(pattern.matches_all_after("git ", "/h") && !pattern.matches_all_after("git", "/h"));
    }

    #[test]
    fn the_home_folder_is_never_a_wildcard() {
        for text in ["~/a/*", "$HOME/a/*", "${HOME}/a/*"] {
            assert!(Pattern::new(text).matches("/h*/a/b", "/h*"));
            assert!(!Pattern::new(text).matches("/home/a/b", "/h*"));
        }
        assert!(!Pattern::new("~x").matches("/hx", "/h"));
        assert!(Pattern::new("~/a").matches("/a", "/"));
    }
}
