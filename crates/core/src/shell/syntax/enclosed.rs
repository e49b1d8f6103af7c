//! Text that runs to a closing bracket, in which blanks and operators are ordinary characters.

use super::ast::Word;
use super::cursor::ByteSet;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::{Parts, Quoting};

const ENDS_TEXT: ByteSet = ByteSet::of(b"\\'\"$`()[]}<>;#");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Closer {
    /// The first `}`: a bare `{` opens nothing.
    Brace,
    Bracket,
    Parenthesis,
}

impl Closer {
    fn opener(self) -> &'static str {
        match self {
            Self::Brace => "`${`",
            Self::Bracket => "`[`",
            Self::Parenthesis => "a parenthesis",
        }
    }
}

impl Parser<'_> {
    pub(super) fn enclosed_word(&mut self, quoting: Quoting, closer: Closer) -> Parsed<Word> {
        let start = self.cursor.position();
        let mut parts = Parts::default();
        self.enclosed(&mut parts, quoting, closer)?;
        Ok(parts.into_word(self.cursor.span_from(start)))
    }

    /// `enclosed = { text | special | process-substitution }`, up to `closer`, which is left as the
    /// next raw byte. Gives the number of bare semicolons.
    pub(super) fn enclosed(
        &mut self,
        parts: &mut Parts,
        quoting: Quoting,
        closer: Closer,
    ) -> Parsed<usize> {
        let start = self.cursor.position();
        let (mut parentheses, mut brackets, mut semicolons) = (0_usize, 0_usize, 0);
        let mut after_blank = false;
        loop {
            let text = self.cursor.take_raw_while(|byte| !ENDS_TEXT.has(byte));
            parts.text(text, quoting);
            after_blank =
                text.bytes().next_back().map_or(after_blank, |byte| byte.is_ascii_whitespace());
            let byte = self
                .cursor
                .peek()
                .ok_or(Problem::Unclosed(closer.opener()).at(start.saturating_sub(1)))?;
            match byte {
                b'}' if closer == Closer::Brace => break,
                b']' if closer == Closer::Bracket && brackets == 0 => break,
                b')' if closer == Closer::Parenthesis && parentheses == 0 => break,
                b'}' if closer == Closer::Bracket => {
                    return Err(self.fault(Problem::Ambiguous("`}` inside `[…]`")));
                }
                b'[' => brackets += 1,
                b']' => brackets = brackets.saturating_sub(1),
                b'(' => parentheses += 1,
                b')' if parentheses > 0 => parentheses -= 1,
                b')' => self.note_irregular(),
                b';' => semicolons += 1,
                // When bash looks again for the end of `$((`, it takes this for a comment.
                b'#' if after_blank
                    && (quoting, closer) != (Quoting::Operand, Closer::Parenthesis) =>
                {
                    self.note_irregular();
                }
                b'<' | b'>' if (quoting, closer) != (Quoting::Arithmetic, Closer::Parenthesis) => {
                    self.angle_brackets(parts, quoting)?;
                    continue;
                }
                b'#' | b'}' | b'<' | b'>' => {}
                _ => {
                    self.special(parts, quoting)?;
                    continue;
                }
            }
            after_blank = false;
            parts.text(self.cursor.take_raw(1), quoting);
        }
        if parentheses > 0 {
            self.note_irregular();
        }
        Ok(semicolons)
    }

    /// A run of `<` and `>`, which is text unless a `(` follows.
    fn angle_brackets(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        let start = self.cursor.position();
        let ambiguous = Problem::Ambiguous("a process substitution in this place").at(start);
        if quoting.is_bare() && self.cursor.in_word() {
            parts.push(self.process_substitution()?);
            self.charge_since(start)?;
            // Older versions of bash would end a `${` there.
            return if self.cursor.raw_since(start).contains('}') {
                Err(ambiguous)
            } else {
                Ok(())
            };
        }
        parts.text(&self.cursor.take_while(|byte| matches!(byte, b'<' | b'>')), quoting);
        if self.cursor.at("(") { Err(ambiguous) } else { Ok(()) }
    }
}
