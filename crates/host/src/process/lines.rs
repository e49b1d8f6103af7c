//! Splits a stream into lines, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;

const CHUNK_BYTES: usize = 256 << 10;

/// A line that reached the limit. It was dropped as it came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Outsize;

pub(crate) type Line<'a> = Result<&'a [u8], Outsize>;

/// Reads lines in rounds: [`wait`](Self::wait) for some, then [`take`](Self::take) each that has
/// arrived.
pub(crate) struct Lines<R> {
    source: R,
    limit: usize,
    /// Holds what has been read from `start` to `end`, and no newline from `start` to `searched`.
    buffer: Vec<u8>,
    start: usize,
    searched: usize,
    end: usize,
    is_dropping: bool,
    has_ended: bool,
}

impl<R: Read> Lines<R> {
    /// Lines of `source` that are shorter than `limit` bytes.
    pub(crate) fn new(source: R, limit: usize) -> Self {
        let buffer = vec![0; CHUNK_BYTES];
        Self {
            source,
            limit,
            buffer,
            start: 0,
            searched: 0,
            end: 0,
            is_dropping: false,
            has_ended: false,
        }
    }

    /// Blocks until there is a line to take. It is false at the end of the stream.
    pub(crate) fn wait(&mut self) -> io::Result<bool> {
        while self.line_end().is_none() {
            if self.has_ended {
                return Ok(false);
            }
            self.make_room();
            match self.source.read(self.buffer.get_mut(self.end..).unwrap_or_default()) {
                Ok(0) => self.has_ended = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(true)
    }

    /// The next line that has arrived, without its newline. This never blocks.
    pub(crate) fn take(&mut self) -> Option<Line<'_>> {
        self.pass_line().map(|place| self.line_at(place))
    }

    /// Every line that has arrived. This never blocks.
    pub(crate) fn take_all(&mut self) -> Vec<Line<'_>> {
        let places: Vec<_> = std::iter::from_fn(|| self.pass_line()).collect();
        places.into_iter().map(|place| self.line_at(place)).collect()
    }

    fn line_at(&self, place: Result<Range<usize>, Outsize>) -> Line<'_> {
        self.buffer.get(place?).ok_or(Outsize)
    }

    fn pass_line(&mut self) -> Option<Result<Range<usize>, Outsize>> {
        let line = self.start..self.line_end()?;
        self.start = self.end.min(line.end + 1);
        self.searched = self.start;
        let is_outsize = std::mem::take(&mut self.is_dropping) || line.len() >= self.limit;
        Some(if is_outsize { Err(Outsize) } else { Ok(line) })
    }

    fn line_end(&mut self) -> Option<usize> {
        let newline = memchr::memchr(b'\n', self.buffer.get(self.searched..self.end)?);
        self.searched = newline.map_or(self.end, |at| self.searched + at);
        let is_last = self.has_ended && (self.start < self.end || self.is_dropping);
        (newline.is_some() || is_last).then_some(self.searched)
    }

    fn make_room(&mut self) {
        if self.is_dropping || self.end - self.start >= self.limit {
            self.is_dropping = true;
            self.start = self.end;
        }
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            (self.start, self.searched) = (0, self.end);
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(self.end + CHUNK_BYTES, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(source: impl Read, limit: usize) -> (Vec<Option<usize>>, usize) {
        let (mut lines, mut lengths) = (Lines::new(source, limit), Vec::new());
        while lines.wait().unwrap() {
            while let Some(line) = lines.take() {
                lengths.push(line.ok().map(<[u8]>::len));
            }
        }
        (lengths, lines.buffer.len())
    }

    #[test]
    fn lines_may_be_empty_split_between_reads_or_unterminated() {
        let source = b"a\n\nb".chain(&b"bb"[..]).chain(&b"\ncccc\ndd"[..]);
        assert_eq!(lengths(source, 4).0, [Some(1), Some(0), Some(3), None, Some(2)]);
        assert_eq!(lengths(io::empty(), 4).0, []);
    }

    #[test]
    fn an_outsize_line_is_dropped_as_it_comes_and_the_next_is_kept() {
        let long = |length: usize| io::repeat(b'x').take(length as u64);
        let source =
            long(20 * CHUNK_BYTES).chain(&b"\n"[..]).chain(long(CHUNK_BYTES + 1)).chain(&b"\n"[..]);
        let (lengths, held) = lengths(source.chain(long(3 * CHUNK_BYTES)), 2 * CHUNK_BYTES);
        assert_eq!((lengths, held), (vec![None, Some(CHUNK_BYTES + 1), None], 2 * CHUNK_BYTES));
    }
}
