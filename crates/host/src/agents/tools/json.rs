//! Walks JSON without building it.
//!
//! A `serde_json::Value` takes up to 85 times the memory of its text, and refuses deep nesting and
//! unpaired surrogates, which agents pass on to their tools.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, Visitor};

/// A document with no more tokens than this takes a few megabytes as a `Value`.
pub(crate) const MOST_TOKENS: usize = 100_000;

/// One step through a document. Numbers, booleans and nulls are passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// `[` or `{`.
    Open,
    /// `]` or `}`.
    Close,
    Comma,
    Key(Quoted<'a>),
    String(Quoted<'a>),
}

/// A string as it is written, with its quotes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Quoted<'a>(&'a str);

impl<'a> Quoted<'a> {
    /// Its length as it is written.
    pub(crate) fn len(self) -> usize {
        self.0.len()
    }

    /// The text that it stands for. An unpaired surrogate becomes U+FFFD.
    pub(crate) fn text(self) -> Cow<'a, str> {
        if self.0.contains('\\') {
            let decoded = serde_json::Deserializer::from_str(self.0).deserialize_bytes(LossyText);
            Cow::Owned(decoded.unwrap_or_default())
        } else {
            Cow::Borrowed(self.0.trim_matches('"'))
        }
    }
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // The strict check is ten times as fast.
        Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), Into::into))
    }
}

/// The tokens of `json`, which must already be known to be valid.
pub(crate) fn tokens(json: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            at += 1;
            match json.as_bytes().get(start)? {
                b'[' | b'{' => return Some(Token::Open),
                b']' | b'}' => return Some(Token::Close),
                b',' => return Some(Token::Comma),
                b'"' => {
                    at = end_of_string(json.as_bytes(), at)?;
                    let quoted = Quoted(json.get(start..at)?);
                    let is_key = json.get(at..)?.trim_ascii_start().starts_with(':');
                    return Some(if is_key { Token::Key(quoted) } else { Token::String(quoted) });
                }
                _ => {}
            }
        }
    })
}

/// `json` with each string that `replace` has another text for, or `None` if it has none. It is
/// given the last key before the string, which for a key is empty.
pub(crate) fn with_strings(
    json: &str,
    mut replace: impl FnMut(&str, &str) -> Option<String>,
) -> Option<String> {
    let (mut changed, mut copied, mut last_key) = (String::new(), 0, Cow::Borrowed(""));
    for token in tokens(json) {
        let (quoted, new) = match token {
            Token::Key(key) => {
                last_key = key.text();
                (key, replace("", &last_key))
            }
            Token::String(text) => (text, replace(&last_key, &text.text())),
            _ => continue,
        };
        if let Some(new) = new {
            let start = quoted.0.as_ptr().addr() - json.as_ptr().addr();
            changed.extend([json.get(copied..start)?, &serde_json::Value::from(new).to_string()]);
            copied = start + quoted.len();
        }
    }
    if copied == 0 { None } else { Some(changed + json.get(copied..)?) }
}

/// Whether `json` can be built in memory.
pub(crate) fn is_small(json: &str) -> bool {
    json.len() <= MOST_TOKENS || tokens(json).nth(MOST_TOKENS).is_none()
}

/// The index after the closing quote of the string whose text starts at `at`.
fn end_of_string(json: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', json.get(at..)?)?;
        if json.get(at) == Some(&b'"') {
            return Some(at + 1);
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_strings_are_told_apart_and_decoded() {
        let json = r#"{"a\"" : ["[\\", 1e999, "", {"\u0062": "\ud83d\ude00:"}]}"#;
        let shown = tokens(json).map(|token| match token {
            Token::Open => "(".to_owned(),
            Token::Close => ")".to_owned(),
            Token::Comma => ",".to_owned(),
            Token::Key(key) => format!("{}=", key.text()),
            Token::String(text) => format!("<{}>", text.text()),
        });
        assert_eq!(String::from_iter(shown), "(a\"=(<[\\>,,<>,(b=<\u{1f600}:>)))");
    }

    #[test]
    fn only_the_strings_that_are_replaced_change() {
        let upper = |_: &str, text: &str| text.contains('x').then(|| text.to_uppercase());
        let json = r#"{"x" : [1e999, "\u0061", "x\n"], "b": "\ud800"}"#;
        let expected = r#"{"X" : [1e999, "\u0061", "X\n"], "b": "\ud800"}"#;
        assert_eq!(with_strings(json, upper).as_deref(), Some(expected));
        assert_eq!(with_strings(r#"["a"]"#, upper), None);
    }

    #[test]
    fn an_unpaired_surrogate_hides_nothing_after_it() {
        assert!(Quoted(r#""\ud800/../.env""#).text().ends_with("\u{fffd}/../.env"));
    }
}
