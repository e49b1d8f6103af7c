//! Keeps secrets, and what a file is to hold, out of the logs.
//!
//! A text is always masked whole and cut afterwards, since the sign of a secret can follow it: the
//! `@` after a URL's password, or the `docker login` after `echo hunter2 |`. Three things are
//! hidden:
//!
//! - a secret that its name, place or shape gives away ([`secrets`])
//! - literal input that a command hands to a file or to a password prompt ([`input`])
//! - any stretch of an earlier secret of the same record ([`remembered`]). A reason or a grant
//!   quotes a command expanded, in part or cut short, and there the sign may be gone.
//!
//! None of this uses the shell parser. It has to work on lines that the parser refuses, on commands
//! quoted inside others, and on text that is no shell at all. Each step is linear in the text.

mod input;
#[cfg(feature = "review-log")]
mod preview;
mod remembered;
mod secrets;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;

use remembered::Remembered;

const MASK: &str = "[masked]";
/// Stands for what a file is to hold.
const CONTENT: &str = "[content]";

/// Masks the texts of one record. Give it the call first, and then the texts that quote the call.
#[derive(Default)]
pub(super) struct Masker {
    remembered: Remembered,
    has_masked: bool,
}

/// A stretch of a text that is not logged.
#[derive(Clone)]
struct Hidden {
    range: Range<usize>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Secret,
    /// What a file is to hold, where a verdict could rest on it.
    Content,
    /// What a file is to hold, where the call gets the same verdict without it.
    InertContent,
}

impl Masker {
    /// Whether something was hidden that a verdict could rest on.
    #[cfg(any(test, feature = "review-log"))]
    pub(super) fn has_masked(&self) -> bool {
        self.has_masked
    }

    /// Masks a text of the call itself, such as a URL.
    pub(super) fn call<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        self.line(text, &[])
    }

    /// Masks a command line whose commands stand at `commands`, in order. No text of several lines
    /// that is hidden takes one of those with it, so the log still shows all that would run.
    pub(super) fn line<'a>(&mut self, text: &'a str, commands: &[Range<usize>]) -> Cow<'a, str> {
        let hidden = Self::find(text, commands);
        self.learn(text, &hidden);
        self.hide(text, hidden, Remembered::SHORTEST_IN_A_CALL)
    }

    /// As [`line`](Self::line), but what a file is to hold stays.
    #[cfg(feature = "review-log")]
    pub(super) fn secrets_alone<'a>(
        &mut self,
        text: &'a str,
        commands: &[Range<usize>],
    ) -> Cow<'a, str> {
        let mut hidden = found_in(text);
        // Text of several lines could hide what would run.
        hidden.retain(|it| {
            it.kind == Kind::Secret
                && !commands
                    .iter()
                    .any(|command| it.range.start < command.start && command.start < it.range.end)
        });
        self.learn(text, &hidden);
        self.hide(text, hidden, Remembered::SHORTEST_IN_A_CALL)
    }

    /// Masks the stretch `part` of `command`, with all that the rest of the command gives away.
    #[cfg(any(test, feature = "review-log"))]
    pub(super) fn part<'a>(
        &mut self,
        command: &'a str,
        commands: &[Range<usize>],
        part: Range<usize>,
    ) -> Cow<'a, str> {
        let mut hidden = Self::find(command, commands);
        hidden.retain(|it| it.range.start < part.end && part.start < it.range.end);
        for Hidden { range, .. } in &mut hidden {
            *range = range.start.saturating_sub(part.start)..range.end.min(part.end) - part.start;
        }
        self.hide(command.get(part).unwrap_or_default(), hidden, Remembered::SHORTEST_IN_A_CALL)
    }

    /// Masks a text that may quote the call, such as a reason.
    pub(super) fn quotation<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        if self.remembered.is_incomplete() {
            return Cow::Borrowed(MASK);
        }
        let mut hidden = found_in(text);
        self.learn(text, &hidden);
        hidden.extend(cut_words(text).map(Hidden::secret));
        self.hide(text, hidden, Remembered::SHORTEST)
    }

    /// What is hidden in a text of the call.
    fn find(text: &str, commands: &[Range<usize>]) -> Vec<Hidden> {
        let mut all = Vec::new();
        let mut commands = commands.iter().peekable();
        let mut commands_end = 0;
        for Hidden { mut range, mut kind } in merged(found_in(text)) {
            let has_lines = text.get(range.clone()).is_some_and(|it| it.contains('\n'));
            while let Some(command) = commands.next_if(|it| it.start < range.start) {
                commands_end = commands_end.max(command.end);
            }
            let holds_command = commands.peek().is_some_and(|it| it.start < range.end);
            if kind == Kind::InertContent && (holds_command || commands_end > range.start) {
                kind = Kind::Content;
            }
            // A secret on one line ends before anything that a shell would run.
            let may_hold_commands = kind == Kind::Content || kind == Kind::Secret && has_lines;
            while may_hold_commands
                && let Some(command) = commands.next_if(|it| it.start < range.end)
            {
                if command.start < range.start {
                    continue;
                }
                let shown = command.start..command.end.min(range.end);
                all.push(Hidden { range: range.start..shown.start, kind });
                for inner in found_in(text.get(shown.clone()).unwrap_or_default()) {
                    let range = shown.start + inner.range.start..shown.start + inner.range.end;
                    all.push(Hidden { range, ..inner });
                }
                range.start = shown.end;
            }
            all.push(Hidden { range, kind });
        }
        all
    }

    fn learn(&mut self, text: &str, hidden: &[Hidden]) {
        for Hidden { range, kind } in hidden.iter().filter(|it| it.kind != Kind::InertContent) {
            self.has_masked = true;
            let stretch = text.get(range.clone()).unwrap_or_default();
            self.remembered.add(stretch, *kind == Kind::Secret);
        }
    }

    /// `text` without `hidden`, and without what is remembered and at least `shortest` bytes long.
    fn hide<'a>(
        &mut self,
        text: &'a str,
        mut hidden: Vec<Hidden>,
        shortest: usize,
    ) -> Cow<'a, str> {
        hidden.extend(self.remembered.find(text, shortest).into_iter().map(Hidden::secret));
        let hidden = merged(hidden);
        if hidden.is_empty() {
            return Cow::Borrowed(text);
        }
        let (mut shown, mut from) = (String::new(), 0);
        for Hidden { range, kind } in hidden {
            let start = text.floor_char_boundary(range.start);
            shown += text.get(from..start).unwrap_or_default();
            shown += if kind == Kind::Secret { MASK } else { CONTENT };
            from = text.ceil_char_boundary(range.end);
        }
        Cow::Owned(shown + text.get(from..).unwrap_or_default())
    }
}

impl Hidden {
    fn secret(range: Range<usize>) -> Self {
        Self { range, kind: Kind::Secret }
    }
}

fn found_in(text: &str) -> Vec<Hidden> {
    let mut hidden = input::find(text);
    hidden.extend(secrets::find(text).into_iter().map(Hidden::secret));
    hidden
}

/// `hidden` in order, with each stretch that overlaps an earlier one made part of it.
fn merged(mut hidden: Vec<Hidden>) -> Vec<Hidden> {
    hidden.retain(|it| !it.range.is_empty());
    hidden.sort_by_key(|it| it.range.start);
    hidden.dedup_by(|later, earlier| {
        if later.range.start >= earlier.range.end {
            return false;
        }
        if later.range.end > earlier.range.end && earlier.kind == Kind::InertContent {
            earlier.kind = Kind::Content;
        }
        earlier.range.end = earlier.range.end.max(later.range.end);
        true
    });
    hidden
}

/// The words that were cut short before they reached the log. What is left of one cannot be told
/// from the start of a secret.
fn cut_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('…').map(|(end, _)| {
        let before = text.get(..end).unwrap_or_default();
        let rest = before.trim_end_matches(|it: char| !it.is_whitespace() && it != '…');
        rest.len()..end
    })
}
