//! Searches a line for every form of every secret at once.
//!
//! A hook builds this for each call, and an Aho-Corasick automaton over a few private keys takes
//! longer to build than the whole hook may run. Every form is at least eight bytes long, so each is
//! filed under an *anchor* of eight bytes, and a table of bits rules out nearly every position.

use std::ops::Range;

use super::forms;

/// The length of an anchor, and so of the shortest secret.
pub(super) const SHORTEST: usize = 8;
/// `base64` and PEM break their lines after 64 or 76 characters.
const SHORTEST_WRAPPED_LINE: usize = 60;
const TABLE_BITS: u32 = 16;

#[derive(Default)]
pub(super) struct Matcher {
    forms: Vec<Form>,
    /// Each anchor, with its form and its place in that, sorted.
    anchors: Vec<(u64, usize, usize)>,
    table: Vec<u64>,
    longest: usize,
}

struct Form {
    text: String,
    secret: usize,
    /// Whether a line may break in the middle of it.
    is_wrapped: bool,
}

/// A stretch of a line that gives away the secret of this number.
pub(super) struct Match {
    pub range: Range<usize>,
    pub secret: usize,
}

impl Matcher {
    pub(super) fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let mut matcher = Self::default();
        for (secret, value) in secrets.enumerate() {
            for text in forms::escaped(value) {
                matcher.add(Form { text, secret, is_wrapped: false });
            }
            for text in forms::in_base64(value) {
                matcher.add(Form { text, secret, is_wrapped: true });
            }
        }
        matcher.anchors.sort_unstable();
        matcher
    }

    fn add(&mut self, form: Form) {
        let Some(last) = form.text.len().checked_sub(SHORTEST) else { return };
        self.table.resize(1 << (TABLE_BITS - 6), 0);
        self.longest = self.longest.max(form.text.len());
        let step = if form.is_wrapped { SHORTEST_WRAPPED_LINE / 2 } else { usize::MAX };
        for offset in (0..last.max(1)).step_by(step).chain(form.is_wrapped.then_some(last)) {
            let bytes = form.text.as_bytes().get(offset..).and_then(<[u8]>::first_chunk);
            let anchor = bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes));
            let (word, bit) = place_in_table(anchor);
            self.table.get_mut(word).into_iter().for_each(|word| *word |= bit);
            self.anchors.push((anchor, self.forms.len(), offset));
        }
        self.forms.push(form);
    }

    /// The length of the longest form.
    pub(super) fn longest(&self) -> usize {
        self.longest
    }

    /// Every match in `line`, which has no line break at its end. Matches may overlap.
    pub(super) fn find(&self, line: &[u8]) -> Vec<Match> {
        let mut found = Vec::new();
        if self.forms.is_empty() {
            return found;
        }
        for (at, bytes) in line.array_windows().enumerate() {
            let anchor = u64::from_le_bytes(*bytes);
            let (word, bit) = place_in_table(anchor);
            if self.table.get(word).is_some_and(|word| word & bit != 0) {
                self.try_anchor(anchor, line, at, &mut found);
            }
        }
        found
    }

    #[cold]
    fn try_anchor(&self, anchor: u64, line: &[u8], at: usize, found: &mut Vec<Match>) {
        let first = self.anchors.partition_point(|(other, ..)| *other < anchor);
        let filed = self.anchors.iter().skip(first).take_while(|(other, ..)| *other == anchor);
        for &(_, form, offset) in filed {
            let Some(Form { text, secret, is_wrapped }) = self.forms.get(form) else { continue };
            let range = at.saturating_sub(offset)..line.len().min(at + text.len() - offset);
            let start = offset.saturating_sub(at);
            let is_cut_short = range.end < at + text.len() - offset;
            let may_be_cut = *is_wrapped && (!is_cut_short || line.len() >= SHORTEST_WRAPPED_LINE);
            if (range.len() == text.len() || may_be_cut)
                && line.get(range.clone()) == text.as_bytes().get(start..start + range.len())
            {
                found.push(Match { range, secret: *secret });
            }
        }
    }
}

fn place_in_table(anchor: u64) -> (usize, u64) {
    let hash = anchor.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - TABLE_BITS);
    ((hash >> 6) as usize, 1 << (hash & 63))
}
