//! Redirects.

use super::assignments::is_plain_variable;
use super::ast::{Descriptor, Part, Redirect, RedirectKind, Word};
use super::cursor::Cursor;
use super::error::{Parsed, Problem};
use super::parser::Parser;
use super::words::bare_text;

/// Each stands before those that it starts with.
const OPERATORS: [&str; 12] =
    [">&", ">>", ">|", ">", "<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>"];

impl Cursor<'_> {
    /// Whether a redirect's operator is next, given that no word is.
    pub(super) fn at_redirect(mut self) -> bool {
        matches!(self.peek(), Some(b'<' | b'>')) || self.at("&>")
    }
}

impl Parser<'_> {
    /// `descriptor = digits | "{" name "}"`, if `word`, which was just read, is one and an operator
    /// touches it.
    #[inline]
    pub(super) fn descriptor(&mut self, word: &Word) -> Parsed<Option<Descriptor>> {
        if matches!(self.cursor.peek(), Some(b'<' | b'>')) { as_descriptor(word) } else { Ok(None) }
    }

    /// The redirects of a compound command.
    pub(super) fn trailing_redirects(&mut self) -> Parsed<Vec<Redirect>> {
        let mut redirects = Vec::new();
        loop {
            self.next_token();
            let mut descriptor = None;
            if self.cursor.in_word() {
                if redirects.is_empty() && self.cursor.keyword().is_some() {
                    return Ok(redirects);
                }
                let word = self.word()?;
                if self.descriptor(&word)?.is_none() {
                    return Err(Problem::Missing("`;` or a newline").at(word.span.start));
                }
                descriptor = Some(word);
            } else if !self.cursor.at_redirect() {
                return Ok(redirects);
            }
            redirects.push(self.redirect(descriptor.as_ref(), false)?);
        }
    }

    /// `redirect = [ descriptor ] operator word`
    ///
    /// When the command so far is `only_redirects`, bash looks for an assignment even in the
    /// target.
    pub(super) fn redirect(
        &mut self,
        descriptor: Option<&Word>,
        only_redirects: bool,
    ) -> Parsed<Redirect> {
        let start = descriptor.map_or(self.cursor.position(), |word| word.span.start);
        let descriptor = descriptor.map(as_descriptor).transpose()?.flatten();
        let operator =
            OPERATORS.into_iter().find(|operator| self.cursor.eat(operator)).unwrap_or_default();
        let duplicates = matches!(operator, "<&" | ">&");
        self.next_token();
        // Bash ends the word after the dash, so `>&-x` runs `x`.
        let joined_to_dash = duplicates && self.cursor.at("-") && !self.cursor.at_word("-");
        if joined_to_dash || (only_redirects && self.cursor.at_assignment()) {
            return Err(self.fault(Problem::Ambiguous("the target of this redirect")));
        }
        let target = self.required_word("the target of a redirect")?;
        match self.descriptor(&target)? {
            None => {}
            Some(Descriptor::Number(_)) if duplicates => {}
            Some(_) => {
                return Err(Problem::Missing("the target of a redirect").at(target.span.start));
            }
        }
        let kind = match operator {
            "<" => RedirectKind::Read(target),
            "<>" => RedirectKind::ReadWrite(target),
            "<&" => RedirectKind::DuplicateInput(target),
            ">&" => RedirectKind::DuplicateOutput(target),
            "<<<" => RedirectKind::HereString(target),
            "<<" | "<<-" => self.here_document(&target, operator == "<<-")?,
            _ => RedirectKind::Write(target),
        };
        Ok(Redirect { descriptor, kind, span: self.cursor.span_from(start) })
    }
}

fn as_descriptor(word: &Word) -> Parsed<Option<Descriptor>> {
    if let Some(text) = bare_text(word) {
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            // A number too large for C's `int` is an ordinary word.
            return Ok(text
                .parse::<i32>()
                .ok()
                .map(|number| Descriptor::Number(number.unsigned_abs())));
        }
        let inside = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
        if let Some(variable) = inside.filter(|text| is_plain_variable(text)) {
            return Ok(Some(Descriptor::Variable(variable.to_owned())));
        }
    }
    match (word.parts.first(), word.parts.last()) {
        (Some(Part::Bare(first)), Some(Part::Bare(last)))
            if first.starts_with('{') && last.ends_with("]}") =>
        {
            Err(Problem::Unsupported("an expression in the subscript of a descriptor")
                .at(word.span.start))
        }
        _ => Ok(None),
    }
}
