//! Assignments and arrays.

use super::ast::{Assignment, Part, Word};
use super::cursor::{Cursor, continues_name, is_name, starts_name};
use super::enclosed::Closer;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::{Parts, Quoting, bare_text};

impl Cursor<'_> {
    /// Whether a name is next, followed by `=`, `+=` or `[`.
    pub(super) fn at_assignment(mut self) -> bool {
        if !self.peek().is_some_and(starts_name) {
            return false;
        }
        while self.peek().is_some_and(continues_name) {
            self.take_raw_while(continues_name);
        }
        matches!(self.peek(), Some(b'=' | b'[')) || self.at("+=")
    }
}

impl Parser<'_> {
    /// `assignment = name [ "[" arithmetic "]" ] ( "=" | "+=" ) ( array | [ word ] )`
    ///
    /// Takes nothing if no `=` follows the subscript.
    pub(super) fn assignment(&mut self, scalar_only: bool) -> Parsed<Option<Assignment>> {
        // It takes about as much room as a command and a pipeline together.
        self.charge_node()?;
        self.charge_node()?;
        let before = self.cursor;
        let name = self.cursor.take_while(continues_name);
        if scalar_only && self.cursor.at("[") {
            return Err(
                self.fault(Problem::Ambiguous("a subscript after an assignment and a redirect"))
            );
        }
        let subscript = self.subscript()?;
        let append = self.cursor.eat("+=");
        if !append && !self.cursor.eat("=") {
            self.rewind(before)?;
            return Ok(None);
        }
        let start = self.cursor.position();
        let value = if !scalar_only && self.cursor.at("(") {
            Word { parts: [self.array()?].into(), span: self.cursor.span_from(start) }
        } else {
            self.word()?
        };
        Ok(Some(Assignment {
            name,
            subscript,
            append,
            value,
            span: self.cursor.span_from(before.position()),
        }))
    }

    /// `subscripted-word = [ name ] "[" text "]" [ word ]`, where blanks and operators between the
    /// brackets are text.
    pub(super) fn subscripted_word(&mut self) -> Parsed<Word> {
        let start = self.cursor.position();
        let mut parts = Parts::default();
        parts.bare(&self.cursor.take_while(continues_name));
        parts.bare(self.cursor.take_raw(1));
        self.enclosed(&mut parts, Quoting::Operand, Closer::Bracket)?;
        parts.bare(self.cursor.take_raw(1));
        self.word_into(&mut parts)?;
        Ok(parts.into_word(self.cursor.span_from(start)))
    }

    /// `array-operand = name [ "[" text "]" ] ( "=" | "+=" ) array`, of which `word` is all before
    /// the array.
    pub(super) fn array_operand(&mut self, word: &mut Word) -> Parsed<()> {
        if self.cursor.at("(") && bare_text(word).is_some_and(is_assignment_target) {
            word.parts.push(self.array()?);
            word.span = self.cursor.span_from(word.span.start);
        }
        Ok(())
    }

    /// `array = "(" { subscripted-word | word | "\n" } ")"`
    fn array(&mut self) -> Parsed<Part> {
        let start = self.cursor.position();
        self.cursor.eat("(");
        let mut elements = Vec::new();
        loop {
            match self.next_token() {
                Some(b'\n') if self.pending.is_empty() => self.cursor.advance(1),
                Some(b'\n') => {
                    return Err(
                        self.fault(Problem::Ambiguous("a here-document that starts in an array"))
                    );
                }
                Some(b'[') => elements.push(self.subscripted_word()?),
                _ if self.cursor.in_word() => elements.push(self.word()?),
                _ => break,
            }
        }
        self.close_parenthesis("an array", start)?;
        if self.cursor.in_word() {
            return Err(self.fault(Problem::Unsupported("text joined to the end of an array")));
        }
        if self.in_substitution {
            self.charge_since(start)?;
            // Some releases of bash 5.2 do not let it quote the next character.
            if self
                .cursor
                .raw_since(start)
                .split('\\')
                .skip(1)
                .any(|after| !after.starts_with('\n'))
            {
                return Err(
                    Problem::Ambiguous("a backslash in an array in a substitution").at(start)
                );
            }
        }
        Ok(Part::Array(elements))
    }
}

fn is_assignment_target(text: &str) -> bool {
    text.strip_suffix("+=").or_else(|| text.strip_suffix('=')).is_some_and(is_plain_variable)
}

/// Whether `text` is a name, or a name with a subscript of letters and digits.
pub(super) fn is_plain_variable(text: &str) -> bool {
    match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        Some((name, subscript)) => {
            is_name(name) && !subscript.is_empty() && subscript.bytes().all(continues_name)
        }
        None => is_name(text),
    }
}
