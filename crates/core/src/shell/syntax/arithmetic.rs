//! Arithmetic, and telling `((` from two parentheses.

use super::ast::{Construct, Part, Word};
use super::enclosed::Closer;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::{Parts, Quoting};

impl Parser<'_> {
    /// `double-parentheses = "((" arithmetic "))"`. Gives the inside and its number of semicolons,
    /// or takes nothing if the inner parenthesis closes alone.
    fn double_parentheses(&mut self) -> Parsed<Option<(Word, usize)>> {
        let before = self.cursor;
        self.cursor.eat("((");
        let start = self.cursor.position();
        let mut parts = Parts::default();
        let semicolons = self.regular("this `((`", |parser| {
            parser.enclosed(&mut parts, Quoting::Arithmetic, Closer::Parenthesis)
        })?;
        let expression = parts.into_word(self.cursor.span_from(start));
        self.cursor.advance(1);
        if self.cursor.raw_rest().starts_with("\\\n") {
            return Err(Problem::Ambiguous("this `((`").at(start));
        }
        if self.cursor.eat(")") {
            return Ok(Some((expression, semicolons)));
        }
        self.rewind(before)?;
        Ok(None)
    }

    /// `arithmetic-command = double-parentheses`, or else a subshell that starts with another.
    pub(super) fn arithmetic_command(&mut self) -> Parsed<Construct> {
        match self.double_parentheses()? {
            Some((expression, _)) => Ok(Construct::Arithmetic(expression)),
            None => self.regular("this `((`", Self::subshell),
        }
    }

    /// `for-header = "((" arithmetic ";" arithmetic ";" arithmetic "))"`
    pub(super) fn for_header(&mut self) -> Parsed<Word> {
        let start = self.cursor.position();
        match self.double_parentheses()? {
            Some((header, 2)) => Ok(header),
            _ => Err(Problem::Malformed("the header of `for ((`").at(start)),
        }
    }

    /// `arithmetic-expansion = "$" double-parentheses`, after the `$` at `start`.
    pub(super) fn arithmetic_expansion(&mut self, start: usize) -> Parsed<Option<Part>> {
        let inside = self.nested(Self::double_parentheses)?;
        Ok(inside.map(|(expression, _)| Part::Arithmetic {
            expression: expression.into(),
            span: self.cursor.span_from(start),
        }))
    }

    /// `bracket-expansion = "$[" arithmetic "]"`, after the `$` at `start`.
    pub(super) fn bracket_expansion(&mut self, start: usize, quoting: Quoting) -> Parsed<Part> {
        self.cursor.eat("[");
        let expression = self.nested(|parser| {
            parser.regular("this `$[`", |parser| {
                parser.enclosed_word(Quoting::Arithmetic, Closer::Bracket)
            })
        })?;
        self.charge_since(start)?;
        // Bash finds the end by counting brackets, and does not see `$[` at all when it looks for a
        // closing quote.
        let inside = self.cursor.raw_since(expression.span.start);
        let miscounted = inside.contains(['[', ']'])
            && (inside.contains(['\'', '"', '`', '\\']) || !pairs_up(inside));
        if miscounted || (quoting != Quoting::None && inside.contains(['"', '\''])) {
            return Err(Problem::Ambiguous("this `$[`").at(start));
        }
        self.cursor.advance(1);
        Ok(Part::Arithmetic { expression: expression.into(), span: self.cursor.span_from(start) })
    }

    /// `subscript = [ "[" arithmetic "]" ]`
    pub(super) fn subscript(&mut self) -> Parsed<Option<Word>> {
        if !self.cursor.eat("[") {
            return Ok(None);
        }
        let subscript = self.enclosed_word(Quoting::Arithmetic, Closer::Bracket)?;
        self.cursor.advance(1);
        Ok(Some(subscript))
    }
}

fn pairs_up(text: &str) -> bool {
    let open = text.bytes().try_fold(0_usize, |open, byte| match byte {
        b'[' => Some(open + 1),
        b']' => open.checked_sub(1),
        _ => Some(open),
    });
    open == Some(0)
}
