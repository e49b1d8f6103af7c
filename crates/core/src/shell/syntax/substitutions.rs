//! What follows a `$`, and the three ways to put a command in a word.

use std::mem;

use super::ast::{Construct, List, Part, Word};
use super::cursor::continues_name;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::{Parts, Quoting};

impl Parser<'_> {
    /// `dollar = "$" [ command-substitution | arithmetic | parameter | ansi-c-quoted |
    /// double-quoted ]`
    pub(super) fn dollar(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        let start = self.cursor.position();
        self.cursor.advance(1);
        let in_quotes = matches!(
            quoting,
            Quoting::Double | Quoting::Document | Quoting::InnerSingle | Quoting::InnerDouble
        );
        let part = match self.cursor.peek() {
            Some(b'(') => self.dollar_parenthesis(start),
            Some(b'{') => self.nested(|parser| parser.braced_parameter(start, quoting)),
            Some(b'[') => self.bracket_expansion(start, quoting),
            Some(b'\'') if !in_quotes => return self.ansi_c_quoted(parts, start, quoting),
            Some(b'"') if quoting.is_bare() => return self.double_quoted(parts, quoting),
            Some(byte) if continues_name(byte) || b"@*#?-$!".contains(&byte) => {
                self.bare_parameter(start, quoting)
            }
            // Once the quotes are dropped, `"$"(x)` and `"$\(x)"` are substitutions.
            Some(b'"' | b'\\') if quoting.drops_quotes() => {
                Err(Problem::Ambiguous("this `$`").at(start))
            }
            _ => {
                parts.text("$", quoting);
                return Ok(());
            }
        };
        parts.push(part?);
        Ok(())
    }

    fn dollar_parenthesis(&mut self, start: usize) -> Parsed<Part> {
        if self.cursor.at("((")
            && let Some(arithmetic) = self.arithmetic_expansion(start)?
        {
            return Ok(arithmetic);
        }
        let body = self.substitution_body("`$(`", start)?;
        Ok(Part::Substitution { body, span: self.cursor.span_from(start) })
    }

    /// `process-substitution = ( "<" | ">" ) substitution-body`
    pub(super) fn process_substitution(&mut self) -> Parsed<Part> {
        let start = self.cursor.position();
        let output = self.cursor.take_byte() == Some(b'>');
        Ok(Part::Process { body: self.substitution_body("a process substitution", start)?, output })
    }

    /// `substitution-body = "(" list ")"`. Here-documents from outside wait until it is over.
    fn substitution_body(&mut self, what: &'static str, start: usize) -> Parsed<List> {
        self.charge_node()?;
        self.cursor.eat("(");
        let outer_documents = mem::take(&mut self.pending);
        let was_inside = mem::replace(&mut self.in_substitution, true);
        let was_after_document = mem::take(&mut self.after_document);
        let body = if self.cursor.at("(") {
            self.regular("this `((`", |parser| parser.nested(Self::substituted_list))
        } else {
            self.nested(Self::substituted_list)
        };
        (self.in_substitution, self.after_document) = (was_inside, was_after_document);
        let unread = mem::replace(&mut self.pending, outer_documents);
        let body = body?;
        self.close_parenthesis(what, start)?;
        if !unread.is_empty() {
            return Err(Problem::Ambiguous(
                "a here-document whose body is outside its substitution",
            )
            .at(start));
        }
        Ok(body)
    }

    fn substituted_list(&mut self) -> Parsed<List> {
        self.next_token();
        let first = self.cursor;
        let list = self.optional_list()?;
        // Bash 5.2 takes this `time` for a program while it looks for the end, and for the keyword
        // when it runs it.
        if first.at_word("time") && !starts_with_plain_words(&list) {
            return Err(
                Problem::Ambiguous("`time` at the start of a substitution").at(first.position())
            );
        }
        Ok(list)
    }

    /// ``backticks = "`" { text | escape } "`"``
    pub(super) fn backticks(&mut self, parts: &mut Parts, quoting: Quoting) -> Parsed<()> {
        let start = self.cursor.position();
        self.cursor.advance(1);
        let mut text = String::new();
        loop {
            text.push_str(self.cursor.take_raw_while(|byte| !matches!(byte, b'`' | b'\\')));
            match self.cursor.take_raw_character() {
                "`" => break,
                "" => return Err(Problem::Unclosed("a backtick").at(start)),
                _ => {}
            }
            match (self.cursor.take_raw_character(), quoting) {
                ("\n", _) => {}
                (escaped @ ("$" | "`" | "\\"), _) | (escaped @ "\"", Quoting::Double) => {
                    text.push_str(escaped)
                }
                ("\"", _) if quoting.drops_quotes() || quoting == Quoting::QuotedPattern => {
                    return Err(Problem::Ambiguous("`\\\"` inside these backticks").at(start));
                }
                (other, _) => text.extend(["\\", other]),
            }
        }
        if !is_regular(self.cursor.raw_since(start)) {
            self.note_irregular();
        }
        parts.push(Part::Backticks { text, span: self.cursor.span_from(start) });
        Ok(())
    }
}

/// Whether the first command reads the same as the arguments of a program.
fn starts_with_plain_words(list: &List) -> bool {
    let first = list.first().and_then(|and_or| and_or.first.commands.first());
    let Some(Construct::Simple { assignments, words }) = first.map(|command| &command.kind) else {
        return false;
    };
    let has_array = |word: &Word| matches!(word.parts.last(), Some(Part::Array(_)));
    let subscripted =
        |word: &Word| matches!(word.parts.first(), Some(Part::Bare(text)) if text.contains('['));
    !(assignments
        .iter()
        .any(|assignment| assignment.subscript.is_some() || has_array(&assignment.value))
        || words.iter().any(has_array)
        || words.first().is_some_and(subscripted))
}

/// Whether the quotes and parentheses of `text` plainly pair up.
fn is_regular(text: &str) -> bool {
    let (mut open, mut quote) = (0_usize, None);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (Some(closer), _) if closer == byte => quote = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (Some(_), b'(' | b'{' | b'`') => return false,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(') => open += 1,
            (None, b')') if open == 0 => return false,
            (None, b')') => open -= 1,
            _ => {}
        }
    }
    open == 0 && quote.is_none()
}
