//! When a file's name is unknown, any word that the line could pass along to it is a possible path.

use crate::access::{Certainty, Extent};
use crate::programs::{Program, ScriptReader};
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::shell::expand::{EVALUATED_AGAIN, Globbing, matches_on_disk};
use crate::shell::state::Place;
use crate::value::{Uncertainty, Value};
use crate::{AccessKind, Direction, PathAccess, Span};

/// What looking up one word in one folder costs, beside their lengths.
const LOOKUP_COST: usize = 4;
const MAX_TAILS: usize = 8;

struct SourceWord {
    text: String,
    /// In the line.
    span: Span,
    is_name_pattern: bool,
}

/// Every unknown file operand, taken together.
struct Sink {
    place: Place,
    direction: Direction,
    extent: Extent,
}

#[derive(Default)]
pub(in crate::shell) struct DataFlow {
    words: Vec<SourceWord>,
    sink: Option<Sink>,
    /// An unknown word of `test`, which could be `-v` and a subscript.
    tested: Option<Span>,
    /// The commands in which an unknown word could be an option.
    open_to_options: Vec<(Program, Span)>,
    /// The scripts of sed and awk that have an unknown part.
    open_scripts: Vec<(ScriptReader, Value, Span)>,
    /// What follows the unknown folder in operands such as `$d/.ssh/config`.
    tails: Vec<String>,
}

pub(super) fn holds_subscript_code(text: &str) -> bool {
    text.split_once('[')
        .is_some_and(|(_, subscript)| subscript.contains("$(") || subscript.contains('`'))
}

/// To sed, any name or message that starts with `e`, `r` or `w` would be a command.
fn looks_like_code(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default().trim_end_matches(':');
    let is_message = first.len() > 1 && first.chars().all(char::is_alphabetic);
    !is_message && text.contains([' ', '\t', '\n', ';', '(', '|', '>'])
}

impl Analysis<'_> {
    pub(in crate::shell) fn add_source(&mut self, value: &Value, span: Span) {
        if !value.is_wholly_unknown() && !self.quota.is_exceeded() {
            self.push_source(value.text.clone(), span, false);
        }
    }

    /// The lines of a document that could be a list of files.
    pub(in crate::shell) fn add_source_lines(&mut self, document: &Value, span: Span) {
        if document.text.lines().all(|line| !line.trim().contains(['=', '(', ';', ':'])) {
            self.add_source(document, span);
        }
    }

    /// A pattern for names that `find` would print.
    pub(super) fn add_name_pattern(&mut self, pattern: String, span: Span) {
        self.push_source(pattern, span, true);
    }

    fn push_source(&mut self, text: String, span: Span, is_name_pattern: bool) {
        if self.quota.take(size_of::<SourceWord>() + text.len()) {
            self.data_flow.words.push(SourceWord {
                text,
                span: self.source.locate(span),
                is_name_pattern,
            });
        }
    }

    pub(super) fn note_unknown_operand(&mut self, direction: Direction, extent: Extent) {
        let place = &self.state.folders.current;
        let sink = self.data_flow.sink.get_or_insert_with(|| Sink {
            place: place.clone(),
            direction,
            extent,
        });
        sink.place.join(place);
        if sink.direction != direction {
            sink.direction = Direction::Both;
        }
        if extent != Extent::Itself {
            sink.extent = extent;
        }
    }

    pub(super) fn note_unknown_test(&mut self, span: Span) {
        self.data_flow.tested = Some(self.source.locate(span));
    }

    pub(super) fn note_unknown_option(&mut self, program: Program, span: Span) {
        self.data_flow.open_to_options.push((program, self.source.locate(span)));
    }

    pub(super) fn note_open_script(&mut self, reader: ScriptReader, script: &Value, span: Span) {
        if script.uncertainty >= Uncertainty::Any {
            self.data_flow.open_scripts.push((reader, script.clone(), self.source.locate(span)));
        }
    }

    /// The unknown folder before `tail` could be the home folder, or one that the line passes
    /// along.
    pub(super) fn note_below_unknown_folder(&mut self, tail: &str, span: Span) {
        self.push_source(format!("~{tail}"), span, false);
        if self.data_flow.tails.len() < MAX_TAILS
            && self.data_flow.tails.iter().all(|known| known != tail)
        {
            self.data_flow.tails.push(tail.to_owned());
        }
    }

    fn connect_to_scripts(
        &mut self,
        words: &[SourceWord],
        scripts: &[(ScriptReader, Value, Span)],
    ) {
        for (effects_of, script, span) in scripts {
            let own = effects_of(&script.filled_with("1")).len();
            let places = 1 + script.between.matches('\0').count();
            let cost =
                words.iter().map(|source| script.text.len() + places * source.text.len()).sum();
            let mut texts = words.iter().filter(|source| looks_like_code(&source.text));
            if !self.afford(cost, *span) {
                return;
            }
            if texts.any(|source| effects_of(&script.filled_with(&source.text)).len() > own) {
                self.unknown(
                    *span,
                    "the line could add to its script something that runs or names a file",
                );
            }
        }
    }

    fn connect_to_options(&mut self, words: &[SourceWord], commands: &[(Program, Span)]) {
        if commands.is_empty() {
            return;
        }
        let parts = words.iter().flat_map(|source| source.text.split([' ', '\n', '=', '\\']));
        let options: Vec<&str> = parts
            .filter(|word| word.starts_with('-') && word.contains(char::is_alphabetic))
            .collect();
        if options.is_empty() {
            return;
        }
        for (program, span) in commands {
            if self.afford(options.len(), *span)
                && options.iter().any(|option| program.is_armed_by(option))
            {
                self.unknown(
                    *span,
                    "the line could hand it an option that writes or runs something",
                );
            }
        }
    }

    pub(in crate::shell) fn connect_sources(&mut self) {
        let DataFlow { words, sink, tested, open_to_options, open_scripts, tails } =
            std::mem::take(&mut self.data_flow);
        self.connect_to_scripts(&words, &open_scripts);
        self.connect_to_options(&words, &open_to_options);
        if let Some(span) = tested
            && words.iter().any(|source| holds_subscript_code(&source.text))
        {
            self.unknown(span, EVALUATED_AGAIN);
        }
        let Some(sink) = sink else { return };
        let mut seen = foldhash::HashSet::default();
        for source in &words {
            let spaced = source.text.replace("\\n", " ").replace("\\t", " ").replace("\\0", " ");
            let parts = spaced.split(|c: char| {
                c.is_whitespace() || matches!(c, '\'' | '"' | ',' | ':' | '=' | ';')
            });
            for word in parts.chain([source.text.as_str()]).filter(|word| !word.is_empty()) {
                if !seen.insert((word.to_owned(), source.is_name_pattern)) {
                    continue;
                }
                let could_be_folder = !source.is_name_pattern && word.contains(['/', '.']);
                let tails = if could_be_folder { tails.as_slice() } else { &[] };
                let mut below = tails.iter().map(|tail| [word, tail].concat());
                if !self.connect_source(word, source, &sink)
                    || !below.all(|path| {
                        self.budget.spend(path_cost(path.len()))
                            && self.connect_source(&path, source, &sink)
                    })
                {
                    return self.too_much(source.span);
                }
            }
        }
    }

    /// Whether there was budget for it.
    fn connect_source(&mut self, word: &str, source: &SourceWord, sink: &Sink) -> bool {
        let word = word.strip_prefix("~/").map_or_else(
            || word.to_owned(),
            |rest| format!("{}/{rest}", self.disk.workspace().home),
        );
        if self.quota.is_exceeded() {
            return false;
        }
        for (index, base) in sink.place.candidates.iter().enumerate() {
            if (index > 0 || base.len() > 256)
                && !self.budget.spend(LOOKUP_COST + (base.len() + word.len()) / 8)
            {
                return false;
            }
            let globbing = if source.is_name_pattern { Globbing::Widest } else { Globbing::Plain };
            let is_glob = word.contains(['*', '?', '[']) && !word.contains("**");
            let matched = if is_glob {
                matches_on_disk(self.disk, &mut self.budget, base, &word, globbing)
            } else {
                None
            };
            for path in matched.iter().flatten().chain([&word]) {
                if let Some((path, _)) = PathAccess::locate(self.disk, base, path, sink.direction) {
                    // A stray `.` or `/` in a message is not worth a prompt about all that lies
                    // below it.
                    let extent = if word.contains(char::is_alphanumeric) {
                        sink.extent
                    } else {
                        Extent::Itself
                    };
                    self.found(
                        AccessKind::Path(PathAccess {
                            certainty: Certainty::Indirect,
                            extent,
                            ..path
                        }),
                        source.span,
                    );
                }
            }
        }
        true
    }
}
