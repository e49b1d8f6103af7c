//! `[[ … ]]`.

use super::ast::{Construct, Test, Word};
use super::enclosed::Closer;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::{Parts, Quoting, bare_text};

const UNARY_LETTERS: &[u8] = b"abcdefghknoprstuvwxzGLNORS";
const BINARY_OPERATORS: [&str; 13] =
    ["==", "=", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-nt", "-ot", "-ef"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    Plain,
    Pattern,
    Regex,
}

impl Parser<'_> {
    /// `conditional = "[[" condition "]]"`, after the `[[`.
    pub(super) fn conditional(&mut self) -> Parsed<Construct> {
        let mut tests = Vec::new();
        self.condition(&mut tests)?;
        self.expect_keyword("]]", "`]]`")?;
        Ok(Construct::Conditional(tests))
    }

    /// `condition = term { ( "&&" | "||" ) term }`
    fn condition(&mut self, tests: &mut Vec<Test>) -> Parsed<()> {
        loop {
            self.term(tests)?;
            if !self.cursor.eat("&&") && !self.cursor.eat("||") {
                return Ok(());
            }
        }
    }

    /// `term = newlines { "!" newlines } ( "(" condition ")" newlines | test )`
    fn term(&mut self, tests: &mut Vec<Test>) -> Parsed<()> {
        self.newlines()?;
        while self.cursor.eat_word("!") {
            if self.cursor.at("(") {
                // With extglob on this is a pattern, in which `#` starts no comment.
                self.regular("`!(`", |parser| parser.parenthesised_condition(tests))?;
                return self.newlines().map(drop);
            }
            self.newlines()?;
        }
        if self.cursor.at("(") {
            self.parenthesised_condition(tests)?;
        } else {
            tests.push(self.test()?);
        }
        self.newlines().map(drop)
    }

    fn parenthesised_condition(&mut self, tests: &mut Vec<Test>) -> Parsed<()> {
        let start = self.cursor.position();
        self.cursor.eat("(");
        self.nested(|parser| parser.condition(tests))?;
        self.close_parenthesis("a parenthesis", start)
    }

    /// `test = unary-operator word | word binary-operator word | word`
    fn test(&mut self) -> Parsed<Test> {
        let left = self.test_operand(Operand::Plain)?;
        if let Some(operator) = bare_text(&left)
            && matches!(operator.as_bytes(), [b'-', letter] if UNARY_LETTERS.contains(letter))
        {
            return Ok(Test::Unary {
                operator: operator.to_owned(),
                operand: self.test_operand(Operand::Plain)?,
            });
        }
        if matches!(self.next_token(), Some(b'&' | b'|' | b')')) || self.cursor.at_word("]]") {
            return Ok(Test::NotEmpty(left));
        }
        let operator = if self.cursor.in_word() {
            BINARY_OPERATORS.into_iter().find(|operator| self.cursor.eat_word(operator))
        } else {
            ["<", ">"].into_iter().find(|operator| self.cursor.eat(operator))
        };
        let operator =
            operator.ok_or_else(|| self.fault(Problem::Missing("an operator or `]]`")))?;
        if matches!(operator, "<" | ">") && matches!(self.cursor.peek(), Some(b'<' | b'>')) {
            return Err(self.unexpected(Problem::Missing("an operand")));
        }
        let right = self.test_operand(match operator {
            "=~" => Operand::Regex,
            "==" | "=" | "!=" => Operand::Pattern,
            _ => Operand::Plain,
        })?;
        Ok(Test::Binary { left, operator: operator.to_owned(), right })
    }

    /// `pattern = { word | ( "?" | "*" | "+" | "@" | "!" ) "(" text ")" }`
    /// `regex = { word | "|" | "(" text ")" }`
    fn test_operand(&mut self, kind: Operand) -> Parsed<Word> {
        self.next_token();
        let start = self.cursor.position();
        let mut parts = Parts::default();
        loop {
            self.word_into(&mut parts)?;
            match (self.cursor.peek(), kind) {
                (Some(b'|'), Operand::Regex) => {}
                (Some(b'('), Operand::Regex) => self.pattern_group(&mut parts)?,
                (Some(b'('), Operand::Pattern)
                    if parts.ends_bare_with(&['?', '*', '+', '@', '!']) =>
                {
                    self.pattern_group(&mut parts)?;
                }
                _ => break,
            }
            parts.bare(self.cursor.take_raw(1));
        }
        let word = parts.into_word(self.cursor.span_from(start));
        if word.parts.is_empty() || bare_text(&word) == Some("]]") {
            return Err(Problem::Missing("an operand").at(start));
        }
        if self.descriptor(&word)?.is_some() {
            return Err(Problem::Malformed("a redirect inside `[[`").at(start));
        }
        Ok(word)
    }

    /// Reads from a `(` up to its `)`.
    fn pattern_group(&mut self, parts: &mut Parts) -> Parsed<()> {
        parts.bare(self.cursor.take_raw(1));
        self.regular("this pattern", |parser| {
            parser.enclosed(parts, Quoting::Operand, Closer::Parenthesis)
        })
        .map(drop)
    }
}
