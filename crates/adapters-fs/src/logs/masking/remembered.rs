//! Finds again, anywhere in a text, what was hidden before.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;

/// A longer text is remembered as all its stretches of this many bytes, so that it is also found
/// cut short, escaped, or joined to other text.
const STRETCH: usize = 10;
const MOST_STRETCHES: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Remembered {
    stretches: HashSet<Box<[u8]>>,
    lengths: BTreeSet<usize>,
}

impl Remembered {
    /// A shorter secret would match ordinary text.
    pub(super) const SHORTEST: usize = 4;
    /// In the call itself, a short word is more likely a program than the secret again.
    pub(super) const SHORTEST_IN_A_CALL: usize = 6;

    /// Whether more was hidden than can be remembered.
    pub(super) fn is_incomplete(&self) -> bool {
        self.stretches.len() >= MOST_STRETCHES
    }

    /// Remembers `text` as it is typed and as a shell would unquote it. A short one counts only if
    /// it `is_secret`.
    pub(super) fn add(&mut self, text: &str, is_secret: bool) {
        for form in [text, &text.replace(['\'', '"', '\\'], "")] {
            let length = form.len().min(STRETCH);
            if length < if is_secret { Self::SHORTEST } else { STRETCH } {
                continue;
            }
            self.lengths.insert(length);
            for stretch in form.as_bytes().windows(length) {
                if self.is_incomplete() {
                    return;
                }
                if !self.stretches.contains(stretch) {
                    self.stretches.insert(stretch.into());
                }
            }
        }
    }

    /// Where `text` holds a remembered stretch of at least `shortest` bytes.
    pub(super) fn find(&self, text: &str, shortest: usize) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for &length in self.lengths.range(shortest..) {
            for (start, stretch) in text.as_bytes().windows(length).enumerate() {
                if !self.stretches.contains(stretch) {
                    continue;
                }
                match found.last_mut() {
                    Some(last) if last.contains(&start) => last.end = last.end.max(start + length),
                    _ => found.push(start..start + length),
                }
            }
        }
        found
    }
}
