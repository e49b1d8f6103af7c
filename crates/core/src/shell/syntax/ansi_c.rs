//! `$'…'`.

use super::ast::Part;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::{Parts, Quoting};

/// Inside `${…}` and arithmetic, bash may paste the decoded text back unquoted and read it again.
const LIVE_WHEN_PASTED: &[u8] = b"$`\\\"'{}()[]<>";

impl Parser<'_> {
    /// `ansi-c-quoted = "$'" { text | "\" character } "'"`, after the `$` at `start`.
    pub(super) fn ansi_c_quoted(
        &mut self,
        parts: &mut Parts,
        start: usize,
        quoting: Quoting,
    ) -> Parsed<()> {
        self.cursor.advance(1);
        let inside = self.cursor.position();
        loop {
            self.cursor.take_raw_while(|byte| !matches!(byte, b'\'' | b'\\'));
            match self.cursor.take_raw_character() {
                "'" => break,
                "" => return Err(Problem::Unclosed("a single quote").at(start)),
                _ if self.cursor.take_raw_character() == "'" => self.note_irregular(),
                _ => {}
            }
        }
        let typed = self.cursor.raw_since(inside).strip_suffix('\'').unwrap_or_default();
        let mut bytes = decode(typed.as_bytes());
        if quoting != Quoting::None
            && (self.in_document
                || bytes.is_empty()
                || bytes.iter().any(|byte| *byte == 0 || LIVE_WHEN_PASTED.contains(byte)))
        {
            return Err(Problem::Ambiguous("`$'…'` in this place").at(start));
        }
        bytes.truncate(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
        match str::from_utf8(&bytes) {
            Ok(text) => parts.quoted(text),
            Err(_) => parts.push(Part::Bytes(self.cursor.span_from(start))),
        }
        Ok(())
    }
}

fn decode(mut rest: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(rest.len());
    while let [byte, after @ ..] = rest {
        rest = after;
        match if *byte == b'\\' { decode_escape(rest, &mut decoded) } else { None } {
            Some(after) => rest = after,
            None => decoded.push(*byte),
        }
    }
    decoded
}

/// Decodes what follows a backslash and gives the rest, or nothing if it is no escape.
fn decode_escape<'a>(text: &'a [u8], decoded: &mut Vec<u8>) -> Option<&'a [u8]> {
    let (value, rest) = match text {
        [b'a', rest @ ..] => (0x07, rest),
        [b'b', rest @ ..] => (0x08, rest),
        [b'e' | b'E', rest @ ..] => (0x1b, rest),
        [b'f', rest @ ..] => (0x0c, rest),
        [b'n', rest @ ..] => (0x0a, rest),
        [b'r', rest @ ..] => (0x0d, rest),
        [b't', rest @ ..] => (0x09, rest),
        [b'v', rest @ ..] => (0x0b, rest),
        [byte @ (b'\\' | b'\'' | b'"' | b'?'), rest @ ..] => (u32::from(*byte), rest),
        [b'0'..=b'7', ..] => number(text, 8, 3)?,
        [b'x', b'{', rest @ ..] => {
            let (value, rest) = number(rest, 16, usize::MAX).unwrap_or((0, rest));
            (value, rest.strip_prefix(b"}").unwrap_or(rest))
        }
        [b'x', rest @ ..] => number(rest, 16, 2)?,
        [b'c', b'?', rest @ ..] => (0x7f, rest),
        [b'c', b'\\', b'\\', rest @ ..] => (0x1c, rest),
        [b'c', byte, rest @ ..] => (u32::from(byte & 0x1f), rest),
        [letter @ (b'u' | b'U'), rest @ ..] => {
            let (value, rest) = number(rest, 16, if *letter == b'u' { 4 } else { 8 })?;
            match char::from_u32(value) {
                Some(character) => decoded.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                // No UTF-8 holds this byte, so the whole becomes `Part::Bytes`.
                None => decoded.push(0xff),
            }
            return Some(rest);
        }
        _ => return None,
    };
    let [low_byte, ..] = value.to_le_bytes();
    decoded.push(low_byte);
    Some(rest)
}

/// Reads from one to `most` digits.
fn number(text: &[u8], radix: u32, most: usize) -> Option<(u32, &[u8])> {
    let digits = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = digits.fold((0_u32, 0), |(value, count), digit| {
        (value.wrapping_mul(radix).wrapping_add(digit), count + 1)
    });
    if count > 0 { Some((value, text.get(count..)?)) } else { None }
}
