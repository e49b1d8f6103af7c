//! The hard bound on what one line may take.
//!
//! The [`Budget`](super::budget::Budget) bounds work that is repeated, and what it cannot pay for
//! is unknown. That leaves one pass over the line, in which two bytes of text can be a whole
//! command and each wrapper hands all its words on. So whatever allocates in proportion to the text
//! first takes an estimate from the quota. Nothing is given back, which bounds the time as well.
//!
//! A line that runs out is denied as a whole. Calling its rest unknown would turn a deny that
//! stands there into an ask.

use crate::value::Field;

pub(super) const TOO_LARGE: &str =
    "the command is past a limit: following it would take more than 200 MB of memory";

const MAX_BYTES: usize = 200_000_000;

/// A command, a word or a part of one in the syntax tree.
pub(super) const NODE_BYTES: usize = 200;
/// A word of a command, beside its text.
pub(super) const WORD_BYTES: usize = 128;
/// An access and its ruling, beside their text.
pub(super) const ACCESS_BYTES: usize = 512;

/// What one copy of these words takes.
pub(super) fn size_of_fields(fields: &[Field]) -> usize {
    fields.iter().map(|field| WORD_BYTES + field.value.text.len()).sum()
}

/// How many bytes may still be allocated. `None` once more was asked for.
pub(super) struct Quota(Option<usize>);

impl Quota {
    pub(super) fn new() -> Self {
        Self(Some(MAX_BYTES))
    }

    /// Whether that much was left. After one refusal, all else is refused too.
    pub(super) fn take(&mut self, bytes: usize) -> bool {
        self.0 = self.0.and_then(|left| left.checked_sub(bytes));
        self.0.is_some()
    }

    pub(super) fn is_exceeded(&self) -> bool {
        self.0.is_none()
    }
}
