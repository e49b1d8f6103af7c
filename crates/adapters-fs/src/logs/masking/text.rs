//! Reads words and quoted values from any place in a text that may be shell, JSON, SQL or prose.

use std::cell::Cell;
use std::ops::Range;

/// How much of a value is read to decide whether it is a secret. Without a bound, `key=key=key=…`
/// would take quadratic time.
const GLANCE: usize = 128;

pub(super) struct Text<'a> {
    text: &'a str,
    /// How far quotes have been followed, and where the one that is open there stands.
    quoting: Cell<(usize, Option<usize>)>,
}

impl<'a> Text<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, quoting: Cell::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    /// The byte before `at`. The text starts as if after a newline.
    pub(super) fn byte_before(&self, at: usize) -> u8 {
        at.checked_sub(1).and_then(|at| self.byte(at)).unwrap_or(b'\n')
    }

    pub(super) fn get(&self, range: Range<usize>) -> &'a str {
        let whole = |at| self.text.floor_char_boundary(at);
        self.text.get(whole(range.start)..whole(range.end)).unwrap_or_default()
    }

    pub(super) fn has(&self, at: usize, expected: &str) -> bool {
        self.text.as_bytes().get(at..).is_some_and(|rest| rest.starts_with(expected.as_bytes()))
    }

    pub(super) fn skip(&self, from: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(from..).unwrap_or_default();
        from + rest.iter().take_while(|byte| is_skipped(**byte)).count()
    }

    /// Skips spaces, tabs and line continuations.
    pub(super) fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            at = self.skip(at, |byte| b" \t".contains(&byte));
            if !self.has(at, "\\\n") {
                return at;
            }
            at += 2;
        }
    }

    /// Where the quote stands that is open at `position`. Positions must come in order. Each line
    /// starts afresh, so that an apostrophe in a comment misleads no further.
    pub(super) fn open_quote(&self, position: usize) -> Option<usize> {
        let (mut at, mut open) = self.quoting.get();
        while at < position
            && let Some(byte) = self.byte(at)
        {
            match (byte, open.and_then(|open| self.byte(open))) {
                (b'\n', _) => open = None,
                (b'\\', None | Some(b'"')) => at += 1,
                (b'"' | b'\'', None) => open = Some(at),
                (_, Some(quote)) if quote == byte => open = None,
                _ => {}
            }
            at += 1;
        }
        self.quoting.set((at, open));
        open
    }

    /// The start of the [`value`](Self::value) at `start`, or `None` if it is empty or only names a
    /// variable.
    pub(super) fn glance(&self, start: usize) -> Option<&'a str> {
        let range = self.value_before(start, self.len().min(start + GLANCE));
        let value = self.get(range.clone());
        let is_literal = self.byte_before(range.start) == b'\'' && self.open_quote(start).is_none();
        if value.is_empty() || !is_literal && is_variable(value) { None } else { Some(value) }
    }

    /// The word or quoted text at `start`, without its outer quotes. It ends before anything that a
    /// shell would run.
    pub(super) fn value(&self, start: usize) -> Range<usize> {
        self.value_before(start, self.len())
    }

    fn value_before(&self, start: usize, limit: usize) -> Range<usize> {
        let enclosing = self.open_quote(start).and_then(|at| self.byte(at));
        let start = if self.has(start, "$'") { start + 1 } else { start };
        let marks_end = self.skip(start, is_quoting).min(limit);
        let marks = self.get(start..marks_end);
        let is_followed =
            self.byte(marks_end).is_some_and(|it| !ends_word(it) && !b",}".contains(&it));
        if !marks.contains(['"', '\'']) {
            return start..self.word_end(start, limit, enclosing);
        }
        // In `grep "token=" src` the quote closes a text.
        if !is_followed && marks.bytes().any(|mark| Some(mark) == enclosing) {
            return start..start;
        }
        // Inside other quotes, a quote is spelt `\"`, `''` or `'\''`.
        if marks.len() > 1 && (enclosing.is_some() || marks.starts_with('\\')) {
            let closing = self.get(start..marks_end.min(start + 8));
            let mut rest = marks_end..limit;
            let end = rest.find(|at| self.has(*at, closing) || self.has(*at, "\n"));
            return marks_end..end.unwrap_or(limit);
        }
        let end = self.quoted_end(start, limit);
        let is_closed = self.byte(end) == self.byte(start);
        let goes_on = self.byte(end + 1).is_some_and(|it| is_quoting(it) || is_word(it));
        if is_closed && goes_on && enclosing.is_none() {
            return start + 1..self.word_end(end + 1, limit, None);
        }
        start + 1..end
    }

    /// Where the text ends that the quote at `opening` starts, or where a command starts in it.
    pub(super) fn quoted_end(&self, opening: usize, limit: usize) -> usize {
        let expands = self.has(opening, "\"");
        let has_escapes = expands || self.byte_before(opening) == b'$';
        let mut at = opening + 1;
        while at < limit && self.byte(at) != self.byte(opening) {
            if expands && self.starts_command(at) {
                break;
            }
            at += if has_escapes && self.has(at, "\\") { 2 } else { 1 };
        }
        at.min(limit)
    }

    pub(super) fn starts_command(&self, at: usize) -> bool {
        self.has(at, "`") || self.has(at, "$(")
    }

    fn word_end(&self, start: usize, limit: usize, enclosing: Option<u8>) -> usize {
        let mut at = start;
        while at < limit
            && let Some(byte) = self.byte(at)
        {
            let next = self.byte(at + 1).unwrap_or(b' ');
            at += match byte {
                b'\\' if Some(next) == enclosing => break,
                b'\\' => 2,
                b'"' | b'\'' if enclosing.is_some() || ends_word(next) => break,
                b'"' | b'\'' => {
                    let end = self.quoted_end(at, limit);
                    end - at + usize::from(self.byte(end) == Some(byte))
                }
                b',' if ends_word(next) || is_quoting(next) => break,
                _ if ends_word(byte) || self.starts_command(at) => break,
                _ => 1,
            };
        }
        at.min(limit)
    }
}

/// Whether `byte` can be part of a name, an option or a token.
pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

pub(super) fn is_quoting(byte: u8) -> bool {
    b"\"'\\".contains(&byte)
}

pub(super) fn ends_word(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b"`;&|<>()".contains(&byte)
}

/// Whether `value` is `$NAME` or `${NAME}`, alone or as the start of a path.
pub(super) fn is_variable(value: &str) -> bool {
    let Some(rest) = value.strip_prefix('$') else { return false };
    let name = rest.split('/').next().unwrap_or_default();
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_{}:-".contains(&byte))
        && name.split_once('-').is_none_or(|(_, default)| default == "}")
}
