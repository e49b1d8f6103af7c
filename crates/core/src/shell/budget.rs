/// Bounds the work that is not one pass over the line: repeating a loop, copying a value, listing a
/// folder.
///
/// A unit is about the cost of one byte of command. What cannot be paid for is treated as unknown.
pub(super) struct Budget(usize);

/// Kept for work that has no cheaper stand-in.
const RESERVE: usize = 256 << 10;

/// A longer line is given no more than this beside the rest, since one expansion may take it all.
const MAX_EXTRA: usize = 1 << 20;

/// What it costs to judge a path of this `length` from one more folder. Only a chain of `cd` makes
/// a very long one.
pub(super) fn path_cost(length: usize) -> usize {
    16 + length / 8 + length.saturating_sub(256)
}

impl Budget {
    pub(super) fn for_line(length: usize) -> Self {
        Self(2 * RESERVE + length.min(MAX_EXTRA))
    }

    /// Takes `cost`, or nothing if that much is not left.
    pub(super) fn spend(&mut self, cost: usize) -> bool {
        self.0.checked_sub(cost).inspect(|left| self.0 = *left).is_some()
    }

    /// Whether `cost` is small enough to leave room for what follows.
    pub(super) fn can_spare(&self, cost: usize) -> bool {
        cost.saturating_add(RESERVE) <= self.0
    }
}
