//! When a file's name is unknown, any word that the line could pass along to it is a possible path.

use crate::access::{Certainty, Extent};
use crate::shell::analysis::Analysis;
use crate::shell::expand::{EVALUATED_AGAIN, Globbing, matches_on_disk};
use crate::shell::programs::Program;
use crate::shell::state::Place;
use crate::shell::value::Value;
use crate::{AccessKind, Direction, PathAccess, Span};

/// What looking up one word in one folder costs, beside their lengths.
const LOOKUP_COST: usize = 4;

struct Feed {
    text: String,
    /// In the line.
    span: Span,
    is_name_pattern: bool,
}

/// Every unknown file operand, taken together.
struct Consumer {
    place: Place,
    direction: Direction,
    extent: Extent,
}

#[derive(Default)]
pub(in crate::shell) struct Feeds {
    words: Vec<Feed>,
    consumer: Option<Consumer>,
    /// An unknown word of `test`, which could be `-v` and a subscript.
    tested: Option<Span>,
    /// The commands in which an unknown word could be an option.
    open_to_options: Vec<(Program, Span)>,
}

pub(super) fn holds_subscript_code(text: &str) -> bool {
    text.split_once('[').is_some_and(|(_, subscript)| subscript.contains("$(") || subscript.contains('`'))
}

impl Analysis<'_> {
    pub(in crate::shell) fn feed(&mut self, value: &Value, span: Span) {
        if !value.is_wholly_unknown() {
            self.add_feed(value.text.clone(), span, false);
        }
    }

    /// The lines of a document that could be a list of files.
    pub(in crate::shell) fn feed_lines(&mut self, document: &Value, span: Span) {
        if document.text.lines().all(|line| !line.trim().contains(['=', '(', ';', ':'])) {
            self.feed(document, span);
        }
    }

    /// A pattern for names that `find` would print.
    pub(super) fn feed_name_pattern(&mut self, pattern: String, span: Span) {
        self.add_feed(pattern, span, true);
    }

    fn add_feed(&mut self, text: String, span: Span, is_name_pattern: bool) {
        self.feeds.words.push(Feed { text, span: self.source.locate(span), is_name_pattern });
    }

    pub(super) fn note_unknown_operand(&mut self, direction: Direction, extent: Extent) {
        let place = &self.state.folders.current;
        let consumer = self.feeds.consumer.get_or_insert_with(|| Consumer { place: place.clone(), direction, extent });
        consumer.place.join(place);
        if consumer.direction != direction {
            consumer.direction = Direction::Both;
        }
        if extent != Extent::Itself {
            consumer.extent = extent;
        }
    }

    pub(super) fn note_unknown_test(&mut self, span: Span) {
        self.feeds.tested = Some(self.source.locate(span));
    }

    pub(super) fn note_unknown_option(&mut self, program: Program, span: Span) {
        self.feeds.open_to_options.push((program, self.source.locate(span)));
    }

    fn judge_fed_options(&mut self, words: &[Feed], commands: &[(Program, Span)]) {
        let parts =
            words.iter().filter(|_| !commands.is_empty()).flat_map(|feed| feed.text.split([' ', '\n', '=', '\\']));
        let options: Vec<&str> =
            parts.filter(|word| word.starts_with('-') && word.contains(char::is_alphabetic)).collect();
        for (program, span) in commands.iter().filter(|_| !options.is_empty()) {
            if self.afford(options.len(), *span) && options.iter().any(|option| program.is_armed_by(option)) {
                self.unknown(*span, "the line could hand it an option that writes or runs something");
            }
        }
    }

    pub(in crate::shell) fn judge_feeds(&mut self) {
        let Feeds { words, consumer, tested, open_to_options } = std::mem::take(&mut self.feeds);
        self.judge_fed_options(&words, &open_to_options);
        if let Some(span) = tested.filter(|_| words.iter().any(|feed| holds_subscript_code(&feed.text))) {
            self.unknown(span, EVALUATED_AGAIN);
        }
        let Some(consumer) = consumer else { return };
        let mut seen = foldhash::HashSet::default();
        for feed in &words {
            let spaced = feed.text.replace("\\n", " ").replace("\\t", " ").replace("\\0", " ");
            let parts = spaced.split(|c: char| c.is_whitespace() || matches!(c, '\'' | '"' | ',' | ':' | '=' | ';'));
            for word in parts.chain([feed.text.as_str()]).filter(|word| !word.is_empty()) {
                if seen.insert((word.to_owned(), feed.is_name_pattern)) && !self.judge_feed(word, feed, &consumer) {
                    return self.too_much(feed.span);
                }
            }
        }
    }

    /// Whether there was budget for it.
    fn judge_feed(&mut self, word: &str, feed: &Feed, consumer: &Consumer) -> bool {
        let word = word
            .strip_prefix("~/")
            .map_or_else(|| word.to_owned(), |rest| format!("{}/{rest}", self.disk.workspace().home));
        for (index, base) in consumer.place.candidates.iter().enumerate() {
            if (index > 0 || base.len() > 256) && !self.budget.spend(LOOKUP_COST + (base.len() + word.len()) / 8) {
                return false;
            }
            let globbing = if feed.is_name_pattern { Globbing::Widest } else { Globbing::Plain };
            let is_glob = word.contains(['*', '?', '[']) && !word.contains("**");
            let matched =
                if is_glob { matches_on_disk(self.disk, &mut self.budget, base, &word, globbing) } else { None };
            for path in matched.iter().flatten().chain([&word]) {
                if let Some((path, _)) = PathAccess::locate(self.disk, base, path, consumer.direction) {
                    // A stray `.` or `/` in a message is not worth a prompt about all that lies below it.
                    let extent = if word.contains(char::is_alphanumeric) { consumer.extent } else { Extent::Itself };
                    self.found(
                        AccessKind::Path(PathAccess { certainty: Certainty::Feeding, extent, ..path }),
                        feed.span,
                    );
                }
            }
        }
        true
    }
}
