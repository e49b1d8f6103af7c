//! Why text is refused.

use thiserror::Error;

use super::MAX_DEPTH;
use super::ast::List;

#[derive(Debug, Error)]
#[error("{kind}")]
pub(crate) struct SyntaxError {
    pub kind: SyntaxErrorKind,
    pub offset: usize,
    /// The complete top-level commands before the fault. Bash runs earlier lines before it meets an
    /// error.
    pub before: List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub(crate) enum SyntaxErrorKind {
    #[error("it is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("{0}")]
    Invalid(Problem),
}

/// Holds only fixed words, so a message never repeats the command's own text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub(crate) enum Problem {
    #[error("{0} is never closed")]
    Unclosed(&'static str),
    #[error("{0} is missing")]
    Missing(&'static str),
    #[error("`{0}` is out of place")]
    Misplaced(&'static str),
    #[error("{0} is not valid")]
    Malformed(&'static str),
    #[error("{0} can be read in more than one way")]
    Ambiguous(&'static str),
    #[error("{0} is not supported")]
    Unsupported(&'static str),
}

impl Problem {
    pub(super) fn at(self, offset: usize) -> Fault {
        Fault { kind: SyntaxErrorKind::Invalid(self), offset }
    }
}

#[derive(Debug)]
pub(super) struct Fault {
    pub kind: SyntaxErrorKind,
    pub offset: usize,
}

impl Fault {
    pub(super) fn after(self, before: List) -> SyntaxError {
        SyntaxError { kind: self.kind, offset: self.offset, before }
    }
}

pub(super) type Parsed<T> = Result<T, Fault>;
