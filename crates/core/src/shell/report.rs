use std::hash::BuildHasher;

use foldhash::HashMap;

use crate::access::{Certainty, Extent};
use crate::path::file_name;
use crate::{Access, AccessKind, Direction, Span};

/// Up to this many, a repeat is found by looking at each, and one at another place in the line is
/// kept.
const FEW: usize = 48;

/// The accesses found so far, without the repeats that loops make.
pub(super) struct Report<'a> {
    accesses: &'a mut Vec<Access>,
    /// How many of them are from before the line.
    start: usize,
    by_hash: Option<HashMap<u64, usize>>,
    has_command: bool,
    could_make_repository: bool,
}

impl<'a> Report<'a> {
    pub(super) fn new(accesses: &'a mut Vec<Access>) -> Self {
        let (has_command, could_make_repository) = (false, false);
        Self { start: accesses.len(), accesses, by_hash: None, has_command, could_make_repository }
    }

    pub(super) fn has_command(&self) -> bool {
        self.has_command
    }

    /// Whether the line has written something that could make a folder a git repository.
    pub(super) fn could_make_repository(&self) -> bool {
        self.could_make_repository
    }

    /// Drops all that was found in the line, and reports `kind` for the whole of it.
    pub(super) fn replace_with(self, kind: AccessKind) {
        self.accesses.truncate(self.start);
        self.accesses.push(kind.into());
    }

    /// Whether it was new.
    pub(super) fn push(&mut self, kind: AccessKind, span: Span) -> bool {
        self.has_command |=
            !matches!(kind, AccessKind::Path(_) | AccessKind::Tree(_) | AccessKind::Opening(_));
        if let AccessKind::Path(path) = &kind
            && path.direction != Direction::Read
        {
            self.could_make_repository |= path.extent == Extent::Replaced
                || path.certainty == Certainty::Unnamed
                || matches!(file_name(&path.target), "HEAD" | "config" | "commondir");
        }
        let is_repeat = if self.accesses.len() < FEW {
            self.accesses.iter().any(|access| access.span == Some(span) && access.kind == kind)
        } else {
            let by_hash = self.by_hash.get_or_insert_default();
            let first =
                *by_hash.entry(by_hash.hasher().hash_one(&kind)).or_insert(self.accesses.len());
            self.accesses.get(first).is_some_and(|access| access.kind == kind)
        };
        if !is_repeat {
            self.accesses.push(Access { kind, span: Some(span) });
        }
        !is_repeat
    }
}
