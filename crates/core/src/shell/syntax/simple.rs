//! Simple commands.

use super::ast::{Assignment, Command, Construct, Redirect, Word};
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::bare_text;

#[derive(Default)]
struct Elements {
    assignments: Vec<Assignment>,
    words: Vec<Word>,
    redirects: Vec<Redirect>,
    /// A redirect has followed an assignment, after which bash stops reading subscripts and arrays
    /// as such.
    interrupted: bool,
    /// The command is `declare` or its kin, and nothing but words has followed.
    takes_arrays: bool,
}

impl Elements {
    fn only_redirects(&self) -> bool {
        !self.redirects.is_empty() && self.assignments.is_empty() && self.words.is_empty()
    }
}

impl Parser<'_> {
    /// `simple = { assignment | redirect } { word | redirect }`, with at least one of them.
    pub(super) fn simple(&mut self) -> Parsed<Command> {
        let start = self.cursor.position();
        let mut elements = Elements::default();
        loop {
            self.next_token();
            if self.cursor.in_word() {
                self.simple_word(&mut elements)?;
            } else if self.cursor.at_redirect() {
                self.simple_redirect(None, &mut elements)?;
            } else {
                break;
            }
        }
        let Elements { assignments, words, redirects, .. } = elements;
        if assignments.is_empty() && words.is_empty() && redirects.is_empty() {
            return Err(self.unexpected(Problem::Missing("a command")));
        }
        Ok(Command {
            kind: Construct::Simple { assignments, words },
            redirects,
            span: self.cursor.span_from(start),
        })
    }

    fn simple_word(&mut self, elements: &mut Elements) -> Parsed<()> {
        let first = elements.words.is_empty();
        // Bash prints a substitution and parses it again, which turns `>f ! x` into `! x >f`.
        if elements.only_redirects() && self.cursor.keyword().is_some() {
            return Err(self.fault(Problem::Ambiguous("a reserved word after a redirect")));
        }
        if elements.takes_arrays && matches!(self.cursor.peek(), Some(b'<' | b'>')) {
            elements.takes_arrays = false;
        }
        let mut word = if first && self.cursor.at_assignment() {
            if let Some(assignment) = self.assignment(elements.interrupted)? {
                elements.assignments.push(assignment);
                return Ok(());
            }
            self.subscripted_word()?
        } else {
            self.word()?
        };
        if self.descriptor(&word)?.is_some() {
            return self.simple_redirect(Some(&word), elements);
        }
        if first {
            elements.takes_arrays = !elements.interrupted
                && matches!(
                    bare_text(&word),
                    Some(
                        "alias"
                            | "declare"
                            | "eval"
                            | "export"
                            | "let"
                            | "local"
                            | "readonly"
                            | "typeset"
                    )
                );
        } else if elements.takes_arrays {
            self.array_operand(&mut word)?;
        }
        elements.words.push(word);
        Ok(())
    }

    fn simple_redirect(
        &mut self,
        descriptor: Option<&Word>,
        elements: &mut Elements,
    ) -> Parsed<()> {
        let redirect = self.redirect(descriptor, elements.only_redirects())?;
        elements.redirects.push(redirect);
        elements.interrupted = !elements.assignments.is_empty();
        elements.takes_arrays = false;
        Ok(())
    }
}
