//! Words and quotes.

use smallvec::SmallVec;

use super::ast::{Part, Word};
use super::cursor::ByteSet;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use crate::Span;

const ENDS_BARE_TEXT: ByteSet = ByteSet::of(b" \t\n|&;()<>\\'\"$`");
const ENDS_QUOTED_TEXT: ByteSet = ByteSet::of(b"\\\"$`");

/// Where text stands, which decides what quotes and backslashes mean in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    None,
    Double,
    Document,
    /// Unquoted, but inside `${…}`, a pattern's parentheses or a word's brackets.
    Operand,
    /// The pattern of `"${name#pattern}"` and its kin, where quotes work as if there were none
    /// outside.
    QuotedPattern,
    /// The word of `"${name:-word}"`, where single quotes hide nothing and double quotes are
    /// dropped before expansion.
    QuotedOperand,
    /// Like [`Quoting::QuotedOperand`].
    Arithmetic,
    /// Inside single quotes in one of the last two.
    InnerSingle,
    /// Inside double quotes in one of them, where a backslash is dropped before any character.
    InnerDouble,
}

impl Quoting {
    pub(super) fn is_quoted(self) -> bool {
        !matches!(self, Self::None | Self::Operand)
    }

    /// Whether plain text is [`Part::Bare`] and single quotes hide what they hold.
    pub(super) fn is_bare(self) -> bool {
        matches!(self, Self::None | Self::Operand | Self::QuotedPattern)
    }

    pub(super) fn drops_quotes(self) -> bool {
        matches!(
            self,
            Self::QuotedOperand | Self::Arithmetic | Self::InnerSingle | Self::InnerDouble
        )
    }
}

/// Collects a word's parts, and joins neighbouring text of one kind.
#[derive(Default)]
pub(super) struct Parts(SmallVec<[Part; 1]>);

impl Parts {
    pub(super) fn push(&mut self, part: Part) {
        self.0.push(part);
    }

    pub(super) fn bare(&mut self, text: &str) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(Part::Bare(last)) => last.push_str(text),
            _ => self.push(Part::Bare(text.to_owned())),
        }
    }

    /// Empty text counts, since `''` is a word.
    pub(super) fn quoted(&mut self, text: &str) {
        match self.0.last_mut() {
            Some(Part::Quoted(last)) => last.push_str(text),
            _ => self.push(Part::Quoted(text.to_owned())),
        }
    }

    pub(super) fn text(&mut self, text: &str, quoting: Quoting) {
        if quoting.is_bare() {
            self.bare(text);
        } else if !text.is_empty() {
            self.quoted(text);
        }
    }

    pub(super) fn ends_bare_with(&self, endings: &[char]) -> bool {
        matches!(self.0.last(), Some(Part::Bare(text)) if text.ends_with(endings))
    }

    pub(super) fn into_word(self, span: Span) -> Word {
        Word { parts: self.0, span }
    }
}

/// The text of a word that has no quote and no expansion.
pub(super) fn bare_text(word: &Word) -> Option<&str> {
    match word.parts.as_slice() {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

impl<'a> Parser<'a> {
    /// The next token, which must be a word.
    pub(super) fn required_word(&mut self, what: &'static str) -> Parsed<Word> {
        self.next_token();
        if self.cursor.in_word() { self.word() } else { Err(self.fault(Problem::Missing(what))) }
    }

    /// The word that starts here, which may be empty.
    pub(super) fn word(&mut self) -> Parsed<Word> {
        let start = self.cursor.position();
        let mut parts = Parts::default();
        self.word_into(&mut parts)?;
        Ok(parts.into_word(self.cursor.span_from(start)))
    }

    /// `word = { text | special | process-substitution }`
    pub(super) fn word_into(&mut self, parts: &mut Parts) -> Parsed<()> {
        self.charge_node()?;
        loop {
            parts.bare(self.cursor.take_raw_while(|byte| !ENDS_BARE_TEXT.has(byte)));
            if !self.cursor.in_word() {
                return Ok(());
            }
            match self.cursor.peek() {
                Some(b'<' | b'>') => parts.push(self.process_substitution()?),
                _ => self.special(parts, Quoting::None)?,
            }
        }
    }

    /// `special = escape | single-quoted | double-quoted | dollar | backticks`. Takes nothing if
    /// none is next.
    pub(super) fn special(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        self.charge_node()?;
        match self.cursor.peek() {
            Some(b'\\') => self.escape(parts, quoting),
            Some(b'\'') if quoting.is_bare() => self.single_quoted(parts, quoting),
            Some(b'\'') if matches!(quoting, Quoting::QuotedOperand | Quoting::Arithmetic) => {
                self.see_through(parts)
            }
            Some(b'"') => self.double_quoted(parts, quoting),
            Some(b'$') => self.dollar(parts, quoting),
            Some(b'`') => self.backticks(parts, quoting),
            _ => Ok(()),
        }
    }

    /// `escape = "\" character`
    fn escape(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        let start = self.cursor.position();
        self.cursor.advance(1);
        let character = self.cursor.take_raw_character();
        let removed = match character {
            // It is text to `bash -c`, and a line continuation in a script.
            "" if quoting == Quoting::None => {
                return Err(Problem::Ambiguous("a backslash at the very end").at(start));
            }
            "$" | "`" | "\\" => true,
            "\"" => quoting != Quoting::Document,
            "}" if quoting == Quoting::QuotedOperand => true,
            _ => quoting.is_bare() || quoting == Quoting::InnerDouble,
        };
        parts.quoted(if removed { character } else { self.cursor.raw_since(start) });
        Ok(())
    }

    /// The text between the single quote that is next and the one after it.
    fn peek_single_quoted(&self) -> Parsed<&'a str> {
        let inside = self.cursor.raw_rest().get(1..).and_then(|rest| rest.split_once('\''));
        inside
            .map(|(inside, _)| inside)
            .ok_or_else(|| self.fault(Problem::Unclosed("a single quote")))
    }

    /// `single-quoted = "'" text "'"`
    fn single_quoted(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        let inside = self.peek_single_quoted()?;
        // Up to bash 4.2, and under `compat42`, these quotes hide nothing in a replacement.
        if quoting == Quoting::QuotedPattern
            && ["`", "$(", "${", "$["].iter().any(|live| inside.contains(live))
        {
            return Err(self.fault(Problem::Ambiguous("a single quote inside `\"${…}\"`")));
        }
        parts.quoted(inside);
        self.cursor.advance(inside.len() + 2);
        Ok(())
    }

    /// Single quotes that bash pairs up to find the end of a construct, and then expands as
    /// ordinary characters.
    fn see_through(&mut self, parts: &mut Parts) -> Parsed<()> {
        let inside = self.peek_single_quoted()?;
        // POSIX mode does not pair them up, and so would see a `}` or a `"` between them.
        let stray_brace = inside.matches('}').count() > inside.matches("${").count();
        if stray_brace || inside.contains('"') || inside.contains("\\\n") {
            return Err(
                self.fault(Problem::Ambiguous("a single quote inside `\"${…}\"` or arithmetic"))
            );
        }
        parts.quoted(self.cursor.take_raw(1));
        let outside = self.cursor;
        self.cursor = outside.limited(inside.len());
        self.quoted_text(parts, Quoting::InnerSingle)?;
        self.cursor = outside;
        self.cursor.advance(inside.len());
        parts.quoted(self.cursor.take_raw(1));
        Ok(())
    }

    /// `double-quoted = '"' quoted-text '"'`
    pub(super) fn double_quoted(&mut self, parts: &mut Parts, outer: Quoting) -> Parsed<()> {
        let start = self.cursor.position();
        self.cursor.advance(1);
        let mut inside = Parts::default();
        self.quoted_text(
            &mut inside,
            if outer.is_bare() { Quoting::Double } else { Quoting::InnerDouble },
        )?;
        if !self.cursor.eat("\"") {
            return Err(Problem::Unclosed("a double quote").at(start));
        }
        parts.push(Part::DoubleQuoted(inside.0.into_vec()));
        Ok(())
    }

    /// `quoted-text = { text | escape | dollar | backticks }`
    fn quoted_text(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        loop {
            parts.text(self.cursor.take_raw_while(|byte| !ENDS_QUOTED_TEXT.has(byte)), quoting);
            match self.cursor.peek() {
                Some(b'"') if quoting == Quoting::Document => parts.quoted(self.cursor.take_raw(1)),
                Some(b'"') | None => return Ok(()),
                Some(_) => self.special(parts, quoting)?,
            }
        }
    }

    /// `expanding-text = quoted-text END`, in which a double quote is text.
    pub(super) fn expanding_text(&mut self) -> Parsed<Word> {
        self.in_document = true;
        let mut parts = Parts::default();
        self.quoted_text(&mut parts, Quoting::Document)?;
        Ok(parts.into_word(self.cursor.span_from(0)))
    }
}
