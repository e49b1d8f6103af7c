//! What a person has refused.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use askgate_core::{Access, AccessKind, Action, Decision, Direction, ToolCall};

use super::candidates::{MOST_WORDS, folders_of, site};
use super::restrictions::takes_paths;
use crate::history::judges::Judge;
use crate::history::{Record, from_home};

const FILTER_WORDS: usize = 1 << 21;
const BEFORE_A_COMMAND: [&str; 9] =
    ["if", "then", "elif", "else", "while", "until", "do", "{", "!"];

/// Every pattern that could be suggested and would match something refused.
///
/// It is a Bloom filter, so that any number fit. Its rare error holds a suggestion back, and never
/// lets one through.
pub(super) struct Refusals {
    bits: Vec<u64>,
    home: String,
    /// Tools that were refused on an input that the log does not hold.
    tools: BTreeSet<String>,
}

impl Refusals {
    pub(super) fn new(home: &str) -> Self {
        Self { bits: vec![0; FILTER_WORDS], home: home.to_owned(), tools: BTreeSet::new() }
    }

    /// Adds all in the refused `record` that the policy does not allow.
    pub(super) fn add(&mut self, record: &Record, judge: &mut Judge) {
        match judge.judge(record) {
            Some((_, decision)) => self.add_held(&decision),
            None if record.tool() == "mcp" => self.insert("mcp", record.subject()),
            None => drop(self.tools.insert(record.tool().to_owned())),
        }
        // What is left of a line that was cut may not parse, so each piece that could be a command
        // is taken for one.
        let lines = record.command.iter().chain(&record.part).filter(|_| record.gap().is_some());
        for piece in
            lines.flat_map(|line| line.split(['\n', ';', '&', '|', '(', ')', '`', '<', '…']))
        {
            let words = piece.split_whitespace().skip_while(|word| BEFORE_A_COMMAND.contains(word));
            let command = Vec::from_iter(words).join(" ").replace(['\'', '"', '\\'], "");
            self.add_held(&judge.decide(&ToolCall::bash(command)));
        }
    }

    fn add_held(&mut self, decision: &Decision) {
        let held = decision.rulings.iter().filter(|ruling| ruling.action() != Action::Allow);
        held.for_each(|ruling| self.add_access(&ruling.access));
    }

    pub(super) fn covered_by(&self, surface: &str, pattern: &str) -> bool {
        let has = |class| {
            let (at, bits) = place(class, pattern);
            self.bits.get(at).is_some_and(|word| word & bits == bits)
        };
        self.tools.contains(surface)
            || match surface {
                // Who may not read a file may not change it either.
                _ if takes_paths(surface) => {
                    has("read") || (surface == "edit" || surface.ends_with("write")) && has("write")
                }
                _ => has(surface),
            }
    }

    fn add_access(&mut self, access: &Access) {
        match &access.kind {
            AccessKind::Command(command) => {
                for (text, _) in command.known_starts().chain([(command.resolved(), true)]) {
                    self.add_command(text);
                }
            }
            AccessKind::Path(path) => {
                let class = if path.direction() == Direction::Write { "write" } else { "read" };
                let folders =
                    folders_of(path).chain([path.path()]).map(|folder| format!("{folder}/*"));
                for pattern in folders.chain([path.path().to_owned()]) {
                    self.insert(class, &from_home(&pattern, &self.home));
                }
            }
            AccessKind::Mcp(_) => self.insert("mcp", &access.subject()),
            AccessKind::Skill { name } => self.insert("skill", name),
            AccessKind::Tool { name, value } => {
                let patterns =
                    value.iter().flat_map(|value| site(value).into_iter().chain([value.clone()]));
                patterns.chain(["*".to_owned()]).for_each(|pattern| self.insert(name, &pattern));
            }
            _ => {}
        }
    }

    fn add_command(&mut self, text: &str) {
        self.insert("bash", text);
        let mut start = String::new();
        for word in text.split(' ').take(MOST_WORDS) {
            start.extend([word, " "]);
            self.insert("bash", &format!("{start}*"));
        }
    }

    fn insert(&mut self, class: &str, pattern: &str) {
        let (at, bits) = place(class, pattern);
        self.bits.get_mut(at).into_iter().for_each(|word| *word |= bits);
    }
}

/// Four bits of one word, so that a lookup touches memory once.
fn place(class: &str, pattern: &str) -> (usize, u64) {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    // One MCP tool goes by `a-b:c`, `a_b:c` and `a_b_c`.
    let hash = match class {
        "mcp" => hasher.hash_one((class, pattern.replace(['-', ':'], "_"))),
        _ => hasher.hash_one((class, pattern)),
    };
    (
        (hash >> 32) as usize % FILTER_WORDS,
        (0..4).fold(0, |bits, at| bits | 1 << ((hash >> (6 * at)) % 64)),
    )
}
