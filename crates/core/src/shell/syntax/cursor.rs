//! A position in the text. Methods see through line continuations unless their name says `raw`.

use crate::Span;

/// A set of bytes that is tested with one load.
pub(super) struct ByteSet([bool; 256]);

impl ByteSet {
    pub(super) const fn of(mut members: &[u8]) -> Self {
        let mut table = [false; 256];
        while let [member, rest @ ..] = members {
            if let [slot, ..] = table.split_at_mut(*member as usize).1 {
                *slot = true;
            }
            members = rest;
        }
        Self(table)
    }

    pub(super) fn has(&self, byte: u8) -> bool {
        self.0.get(usize::from(byte)) == Some(&true)
    }
}

const METACHARACTERS: ByteSet = ByteSet::of(b" \t\n|&;()<>");

pub(super) fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub(super) fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(starts_name) && text.bytes().all(continues_name)
}

/// Copy it to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    position: usize,
    /// One past the last byte taken, which is before any continuation that `peek` has passed since.
    taken: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, position: 0, taken: 0 }
    }

    /// A cursor at the same place that sees only the next `length` bytes.
    pub(super) fn limited(self, length: usize) -> Self {
        Self { text: self.text.get(..self.position + length).unwrap_or_default(), ..self }
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn span_from(&self, start: usize) -> Span {
        Span::new(start, self.taken.max(start))
    }

    pub(super) fn raw_since(&self, start: usize) -> &'a str {
        self.span_from(start).of(self.text)
    }

    pub(super) fn raw_rest(&self) -> &'a str {
        self.text.get(self.position..).unwrap_or_default()
    }

    fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.position..).unwrap_or_default()
    }

    pub(super) fn advance(&mut self, length: usize) {
        self.position += length;
        self.taken = self.position;
    }

    pub(super) fn take_raw(&mut self, length: usize) -> &'a str {
        let text = self.text.get(self.position..self.position + length).unwrap_or_default();
        if length > 0 {
            self.advance(length);
        }
        text
    }

    /// Takes one character, or nothing at the end.
    pub(super) fn take_raw_character(&mut self) -> &'a str {
        self.take_raw(self.raw_rest().chars().next().map_or(0, char::len_utf8))
    }

    /// `keep` must answer alike for all bytes outside ASCII.
    pub(super) fn take_raw_while(&mut self, keep: impl Fn(u8) -> bool) -> &'a str {
        let bytes = self.bytes();
        self.take_raw(bytes.iter().position(|&byte| !keep(byte)).unwrap_or(bytes.len()))
    }

    pub(super) fn take_while(&mut self, keep: impl Fn(u8) -> bool) -> String {
        let mut text = String::new();
        while self.peek().is_some_and(&keep) {
            text.push_str(self.take_raw_while(&keep));
        }
        text
    }

    #[inline]
    pub(super) fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.text.as_bytes().get(self.position)?;
            if byte != b'\\' || self.text.as_bytes().get(self.position + 1) != Some(&b'\n') {
                return Some(byte);
            }
            self.position += 2;
        }
    }

    pub(super) fn peek_second(mut self) -> Option<u8> {
        self.take_byte()?;
        self.peek()
    }

    pub(super) fn take_byte(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.advance(1);
        Some(byte)
    }

    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        let found = token.bytes().all(|byte| ahead.take_byte() == Some(byte));
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn at(mut self, token: &str) -> bool {
        self.eat(token)
    }

    /// Takes `word` if it is a whole unquoted word.
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(word) && !ahead.in_word();
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn at_word(mut self, word: &str) -> bool {
        self.eat_word(word)
    }

    /// Whether a word starts or goes on here.
    #[inline]
    pub(super) fn in_word(&mut self) -> bool {
        match self.peek() {
            Some(b'<' | b'>') => self.peek_second() == Some(b'('),
            Some(byte) => !METACHARACTERS.has(byte),
            None => false,
        }
    }

    /// Passes blanks without making them part of any span.
    #[inline]
    pub(super) fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.position += 1;
        }
    }

    /// Passes the rest of the line, but not its newline, without making it part of any span.
    pub(super) fn skip_raw_line(&mut self) {
        let rest = self.raw_rest();
        self.position += rest.find('\n').unwrap_or(rest.len());
    }
}
