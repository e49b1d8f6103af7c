//! Here-documents: their delimiters, and finding the end of their bodies.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::ast::{Part, RedirectKind, Word};
use super::error::{Parsed, Problem};
use super::parser::Parser;

/// Bash's own limit.
const MAX_PENDING: usize = 16;

pub(super) struct PendingDocument {
    delimiter: String,
    strips_tabs: bool,
    expands: bool,
    body: Rc<OnceCell<String>>,
}

impl<'a> Parser<'a> {
    /// `here-document = ( "<<" | "<<-" ) word`, whose body follows the next newline.
    pub(super) fn here_document(&mut self, word: &Word, strips_tabs: bool) -> Parsed<RedirectKind> {
        self.note_irregular();
        if self.pending.len() >= MAX_PENDING {
            return Err(
                Problem::Unsupported("a 17th here-document on one line").at(word.span.start)
            );
        }
        let expands =
            !word.parts.iter().any(|part| matches!(part, Part::Quoted(_) | Part::DoubleQuoted(_)));
        let typed = self.cursor.raw_since(word.span.start);
        let mut delimiter = String::new();
        let understood = unquote(&word.parts, &mut delimiter).is_some()
            && !delimiter.contains(char::is_control)
            // What `$'\u…'` means depends on the locale.
            && (delimiter.is_ascii() || !typed.contains('\\'))
            // Bash prints a substitution and parses it again, which turns `<< -x` into `<<-x`.
            && !(self.in_substitution && delimiter.starts_with('-'));
        if !understood {
            return Err(Problem::Unsupported("this here-document's delimiter").at(word.span.start));
        }
        self.after_document = self.in_substitution;
        let body = Rc::new(OnceCell::new());
        self.pending.push(PendingDocument {
            delimiter,
            strips_tabs,
            expands,
            body: Rc::clone(&body),
        });
        Ok(RedirectKind::HereDocument { expands, body })
    }

    /// `here-document-bodies = { { line } ( delimiter "\n" | END ) }`
    pub(super) fn here_document_bodies(&mut self) -> Parsed<()> {
        let documents = mem::take(&mut self.pending);
        let mut outcome = Ok(());
        for (index, document) in documents.iter().enumerate() {
            self.note_irregular();
            let mut body = String::new();
            outcome = outcome
                .and_then(|()| self.body_into(&mut body, document, index + 1 == documents.len()));
            document.body.get_or_init(|| body);
        }
        outcome
    }

    /// Gives an empty body to those that the text ended before.
    pub(super) fn abandon_here_documents(&mut self) {
        for document in self.pending.drain(..) {
            document.body.get_or_init(String::new);
        }
    }

    fn body_into(
        &mut self,
        body: &mut String,
        document: &PendingDocument,
        last: bool,
    ) -> Parsed<()> {
        while !self.cursor.raw_rest().is_empty() {
            let before = self.cursor;
            let whole = self.body_line(document.expands);
            let line = if document.strips_tabs { whole.trim_start_matches('\t') } else { &whole };
            match line.strip_prefix(&document.delimiter) {
                Some("") => break,
                // In a substitution, bash 5.2 ends the body at any such line. Older versions agree
                // only on `EOF)`.
                Some(rest) if self.in_substitution && rest.contains(')') => {
                    self.cursor = before;
                    if !(last && rest.starts_with(')') && matches!(whole, Cow::Borrowed(_))) {
                        return Err(self.fault(Problem::Ambiguous("the end of this here-document")));
                    }
                    self.cursor.advance(whole.len() - rest.len());
                    break;
                }
                _ => body.extend([line, "\n"]),
            }
        }
        Ok(())
    }

    /// Takes a line and its newline. It is borrowed unless continuations were joined.
    fn body_line(&mut self, joins: bool) -> Cow<'a, str> {
        let mut joined: Option<String> = None;
        loop {
            let rest = self.cursor.raw_rest();
            let line = self.cursor.take_raw(rest.find('\n').unwrap_or(rest.len()));
            let ended = !self.cursor.take_raw_character().is_empty();
            let continues =
                joins && ended && (line.len() - line.trim_end_matches('\\').len()) % 2 == 1;
            if !continues {
                return joined.map_or(Cow::Borrowed(line), |joined| Cow::Owned(joined + line));
            }
            joined.get_or_insert_default().push_str(line.strip_suffix('\\').unwrap_or(line));
        }
    }
}

/// A delimiter is not expanded, so `$name` is text. Bash rewrites the other expansions in ways of
/// its own.
fn unquote(parts: &[Part], delimiter: &mut String) -> Option<()> {
    for part in parts {
        match part {
            Part::Bare(text) | Part::Quoted(text) => delimiter.push_str(text),
            Part::DoubleQuoted(parts) => unquote(parts, delimiter)?,
            Part::Parameter(parameter) if parameter.span.len() == parameter.name.len() + 1 => {
                delimiter.extend(["$", &parameter.name]);
            }
            _ => return None,
        }
    }
    Some(())
}
