//! Tells a deliberate answer from prose, a paste or a held key.
//!
//! A terminal delivers all of these as the same bytes, so only their timing differs. An answer
//! stands alone: there is a pause before it, its keys come at a hand's pace, and a pause follows.
//!
//! | Input | Why it is no answer |
//! |---|---|
//! | `the tests pass` | No pause comes before `ss` |
//! | `ssh`, or a held `y` | No pause follows the second key |
//! | A pasted `yy` | The keys come at the same instant |
//! | `yy`, meant for the last ask | This one has only just been drawn |
//!
//! The price is that a yes takes effect half a second after its last key. The pauses grow with the
//! gaps between the person's own keys, so a slow typist is as safe as a fast one.
//!
//! Pi's dialog keeps the same rule, with the same figures, in `pi/keyboard.ts`.

use std::time::{Duration, Instant};

/// Nobody reads a question and answers it sooner than this.
const READING_TIME: Duration = Duration::from_millis(400);
/// Keys that are closer together were not pressed by a hand.
const SHORTEST_GAP: Duration = Duration::from_millis(25);
/// A held key has begun to repeat by this time.
const REPEAT_DELAY: Duration = Duration::from_millis(1100);
/// Typing has ended after a pause within these bounds.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1500);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// The pause after a single key, which says nothing yet of the typist's pace.
const FIRST_PAUSE: Duration = Duration::from_millis(2500);
/// A yes of two keys waits within these bounds for a key that would take it back.
pub(super) const SHORTEST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// When keys were pressed and the question was drawn. It reads no clock.
#[derive(Default)]
pub(super) struct Keyboard {
    drawn_at: Option<Instant>,
    /// The last few keys of the text that is being typed.
    typed: Vec<Instant>,
    /// No answer may begin before this.
    busy_until: Option<Instant>,
}

impl Keyboard {
    /// The screen no longer shows what a key would answer.
    pub(super) fn question_changed(&mut self) {
        self.drawn_at = None;
    }

    pub(super) fn question_drawn(&mut self, now: Instant) {
        self.drawn_at.get_or_insert(now);
    }

    /// Notes a key or a paste that is no part of an answer.
    pub(super) fn note_text(&mut self, at: Instant) {
        if !self.is_busy(at) {
            self.typed.clear();
        }
        self.typed.push(at);
        self.typed.drain(..self.typed.len().saturating_sub(4));
        let gaps = self.typed.iter().zip(self.typed.iter().skip(1));
        let pause = match gaps.map(|(earlier, later)| later.duration_since(*earlier)).max() {
            Some(gap) => (gap * 3).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
            None => FIRST_PAUSE,
        };
        self.busy_until = Some(at + pause);
    }

    /// Notes a key that had its effect at once, but may be held or may begin a word.
    pub(super) fn note_command(&mut self, at: Instant) {
        if self.is_typing(at) {
            self.note_text(at);
        } else {
            self.typed.clear();
            self.busy_until = Some(at + REPEAT_DELAY);
        }
    }

    pub(super) fn is_typing(&self, now: Instant) -> bool {
        self.is_busy(now) && !self.typed.is_empty()
    }

    fn is_busy(&self, now: Instant) -> bool {
        self.busy_until.is_some_and(|until| now < until)
    }

    /// From when an answer may begin, once the question has been drawn.
    pub(super) fn ready_at(&self) -> Option<Instant> {
        let read_at = self.drawn_at? + READING_TIME;
        Some(self.busy_until.map_or(read_at, |until| until.max(read_at)))
    }

    pub(super) fn is_ready(&self, now: Instant) -> bool {
        self.ready_at().is_some_and(|ready_at| ready_at <= now)
    }
}

/// When a yes takes effect if no other key comes, given the times of its last key and of the one
/// before. `None` if no hand pressed them.
pub(super) fn takes_effect_at(previous: Option<Instant>, last: Instant) -> Option<Instant> {
    match previous.map(|previous| last.duration_since(previous)) {
        None => Some(last + REPEAT_DELAY),
        Some(gap) if gap < SHORTEST_GAP => None,
        Some(gap) => Some(last + (gap * 2).clamp(SHORTEST_WAIT, LONGEST_WAIT)),
    }
}
