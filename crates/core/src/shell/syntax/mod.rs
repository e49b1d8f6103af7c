//! Bash's grammar. Knows nothing of programs, paths or policy.
//!
//! Bash reads most text twice: once to find where a construct ends, and again, by other rules, to
//! expand it. Text on which the two readings (or two versions of bash) can differ is refused.

mod ansi_c;
mod arithmetic;
mod assignments;
pub(crate) mod ast;
mod commands;
mod compound;
mod conditional;
mod cursor;
mod enclosed;
mod error;
mod here_documents;
mod keywords;
mod parameters;
mod parser;
mod redirects;
mod simple;
mod substitutions;
#[cfg(test)]
mod tests;
mod words;

use ast::{List, Word};
use error::{Fault, Problem};
pub(crate) use error::{SyntaxError, SyntaxErrorKind};
use parser::Parser;

use super::quota::Quota;

/// How many substitutions, compound commands, `${` and parentheses in `[[` may stand inside one
/// another.
pub(crate) const MAX_DEPTH: usize = 64;

/// Parses a script. `depth` is the nesting that the caller has already used.
pub(super) fn parse(text: &str, depth: usize, quota: &mut Quota) -> Result<List, SyntaxError> {
    let (readable, rest) = split_readable(text);
    let mut list = List::new();
    let outcome =
        Parser::new(readable, depth, quota).and_then(|mut parser| parser.script(&mut list));
    match rest.and(outcome) {
        Ok(()) => Ok(list),
        Err(fault) => Err(fault.after(list)),
    }
}

/// Parses the body of a here-document that expands: `$`, backticks and backslashes are live, and
/// quotes are text.
pub(super) fn parse_expansions(
    text: &str,
    depth: usize,
    quota: &mut Quota,
) -> Result<Word, SyntaxError> {
    let (readable, rest) = split_readable(text);
    rest.and_then(|()| Parser::new(readable, depth, quota)?.expanding_text())
        .map_err(|fault| fault.after(List::new()))
}

/// Bash cannot hold a NUL, and marks quoted text with `\x01`, which it does not always tell from a
/// typed one.
fn split_readable(text: &str) -> (&str, Result<(), Fault>) {
    let Some(end) = memchr::memchr2(0, 1, text.as_bytes()) else { return (text, Ok(())) };
    let readable = text.get(..end).unwrap_or_default();
    (readable, Err(Problem::Unsupported("a NUL or Ctrl-A character").at(end)))
}
