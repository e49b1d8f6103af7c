//! Finds the few rows that a path could match. Every path of every call meets the table, and nearly
//! all rows differ from it in the first or the last byte of their stem.

use super::table::Secret;

/// A byte's low five bits, which are the same in both letter cases.
const CLASSES: usize = 32;

/// For each class of byte, one bit for each row that allows it at that end.
pub(super) struct Index {
    rows: &'static [Secret],
    by_first: [u128; CLASSES],
    by_last: [u128; CLASSES],
}

#[expect(clippy::indexing_slicing, reason = "a class is in range, and `new` runs at compile time")]
impl Index {
    pub(super) const fn new(rows: &'static [Secret]) -> Self {
        let mut index = Self { rows, by_first: [0; CLASSES], by_last: [0; CLASSES] };
        let mut bit = 0;
        while bit < rows.len() * CLASSES {
            let (row, class) = (bit / CLASSES, bit % CLASSES);
            let stem = rows[row].stem.as_bytes();
            index.by_first[class] |= (allows(stem[0], class) as u128) << row;
            index.by_last[class] |= (allows(stem[stem.len() - 1], class) as u128) << row;
            bit += 1;
        }
        index
    }

    /// In order, the rows whose stem could be the start of `text`.
    pub(super) fn starting(&self, text: &str) -> impl Iterator<Item = &'static Secret> + use<> {
        self.select(text.bytes().next().map_or(0, |first| self.by_first[class_of(first)]))
    }

    /// In order, the rows whose stem could match all of `text`.
    pub(super) fn matching(&self, text: &str) -> impl Iterator<Item = &'static Secret> + use<> {
        let ends = text.bytes().next().zip(text.bytes().next_back());
        self.select(ends.map_or(0, |(first, last)| {
            self.by_first[class_of(first)] & self.by_last[class_of(last)]
        }))
    }

    fn select(&self, mut chosen: u128) -> impl Iterator<Item = &'static Secret> + use<> {
        let rows = self.rows;
        std::iter::from_fn(move || {
            let row = chosen.trailing_zeros() as usize;
            chosen &= chosen.checked_sub(1)?;
            rows.get(row)
        })
    }
}

const fn class_of(byte: u8) -> usize {
    byte as usize % CLASSES
}

const fn allows(expected: u8, class: usize) -> bool {
    expected == b'*' || class_of(expected) == class
}
