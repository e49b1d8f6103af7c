//! The parser's state, and the guards that keep it bounded and in step with bash.

use super::cursor::Cursor;
use super::error::{Fault, Parsed, Problem};
use super::here_documents::PendingDocument;
use super::{MAX_DEPTH, SyntaxErrorKind};
use crate::shell::quota::{NODE_BYTES, Quota};

/// What any text may have read again, beside twice its own length.
const BASE_ALLOWANCE: usize = 32 * 1024;

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    /// Here-documents whose bodies start at the next newline.
    pub pending: Vec<PendingDocument>,
    pub in_substitution: bool,
    /// The innermost substitution has had a here-document.
    pub after_document: bool,
    /// The whole text is a here-document's body.
    pub in_document: bool,
    depth: usize,
    /// Bytes that may still be read a second time. This is what keeps the time linear.
    allowance: usize,
    irregularities: usize,
    quota: &'a mut Quota,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, depth: usize, quota: &'a mut Quota) -> Parsed<Self> {
        if depth > MAX_DEPTH {
            return Err(Fault { kind: SyntaxErrorKind::TooDeep, offset: 0 });
        }
        Ok(Self {
            cursor: Cursor::new(text),
            pending: Vec::new(),
            in_substitution: false,
            after_document: false,
            in_document: false,
            depth,
            allowance: text.len().saturating_mul(2).saturating_add(BASE_ALLOWANCE),
            irregularities: 0,
            quota,
        })
    }

    pub(super) fn fault(&self, problem: Problem) -> Fault {
        problem.at(self.cursor.position())
    }

    /// Pays for one more command, word or part of a word.
    pub(super) fn charge_node(&mut self) -> Parsed<()> {
        if self.quota.take(NODE_BYTES) {
            Ok(())
        } else {
            Err(self.fault(Problem::Unsupported("a script of this size")))
        }
    }

    /// Reads one level deeper. Every cycle of recursion passes through here.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Fault { kind: SyntaxErrorKind::TooDeep, offset: self.cursor.position() });
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    /// Pays for reading the text since `start` again.
    pub(super) fn charge_since(&mut self, start: usize) -> Parsed<()> {
        let left = self.allowance.checked_sub(self.cursor.span_from(start).len());
        self.allowance =
            left.ok_or(Problem::Unsupported("so much nesting of ambiguous brackets").at(start))?;
        Ok(())
    }

    pub(super) fn rewind(&mut self, to: Cursor<'a>) -> Parsed<()> {
        self.charge_since(to.position())?;
        self.cursor = to;
        Ok(())
    }

    /// Notes text that would mislead a reader who only pairs up quotes and parentheses, such as a
    /// comment.
    pub(super) fn note_irregular(&mut self) {
        self.irregularities += 1;
    }

    /// Reads a construct whose end bash finds by pairing up quotes and parentheses, without parsing
    /// the inside.
    pub(super) fn regular<T>(
        &mut self,
        what: &'static str,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let (start, before) = (self.cursor.position(), self.irregularities);
        let value = read(self)?;
        if self.irregularities == before {
            Ok(value)
        } else {
            Err(Problem::Ambiguous(what).at(start))
        }
    }

    /// Passes blanks and a comment, and gives the first byte of the next token.
    #[inline]
    pub(super) fn next_token(&mut self) -> Option<u8> {
        self.cursor.skip_blanks();
        if self.cursor.peek() == Some(b'#') {
            self.note_irregular();
            self.cursor.skip_raw_line();
        }
        self.cursor.peek()
    }

    /// `newlines = { "\n" here-document-bodies }`. Gives their number.
    pub(super) fn newlines(&mut self) -> Parsed<usize> {
        let mut count = 0;
        while self.next_token() == Some(b'\n') {
            self.cursor.advance(1);
            self.here_document_bodies()?;
            count += 1;
        }
        Ok(count)
    }

    /// The fault for a next token that is not `wanted`.
    pub(super) fn unexpected(&mut self, wanted: Problem) -> Fault {
        const OPERATORS: [&str; 12] =
            [";;&", ";;", ";&", ";", "&&", "&", "||", "|", "(", ")", "<", ">"];
        self.next_token();
        let found = self.cursor.keyword().map(|(keyword, _)| keyword.text());
        let found =
            found.or_else(|| OPERATORS.into_iter().find(|operator| self.cursor.at(operator)));
        self.fault(found.map_or(wanted, Problem::Misplaced))
    }

    /// Takes the `)` of `what`, which opened at `start`.
    pub(super) fn close_parenthesis(&mut self, what: &'static str, start: usize) -> Parsed<()> {
        match self.next_token() {
            Some(b')') => {
                self.cursor.advance(1);
                Ok(())
            }
            Some(_) => Err(self.unexpected(Problem::Missing("`)`"))),
            None => Err(Problem::Unclosed(what).at(start)),
        }
    }
}
