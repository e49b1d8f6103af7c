//! Finds the rules that could cover a pattern, so that lint need not compare every pair.
//!
//! A rule covers a pattern only if it matches that pattern's own text. That text then holds each of
//! the rule's literal pieces, so a rule is filed under its rarest piece.

use aho_corasick::AhoCorasick;
use foldhash::HashMap;

use super::Entry;

const WILDCARDS: [char; 2] = ['*', '?'];
const HOMES: [&str; 3] = ["~", "$HOME", "${HOME}"];

pub(super) struct Index<'a> {
    pieces: Vec<String>,
    /// `None` if there are too many pieces for it, and then each is taken to be present.
    finder: Option<AhoCorasick>,
    /// Positions among the rules, by surface and piece. Wildcard surfaces are all under `*`.
    filed: HashMap<(&'a str, String), Vec<usize>>,
}

/// What a text that `pattern` matches must hold, without what only says where a path starts.
fn pieces_of(pattern: &str) -> impl Iterator<Item = &str> {
    let rest = HOMES.iter().chain(&["./"]).find_map(|start| pattern.strip_prefix(start));
    let rest = rest.unwrap_or(pattern);
    rest.strip_suffix(" *").unwrap_or(rest).split(WILDCARDS).filter(|piece| !piece.is_empty())
}

impl<'a> Index<'a> {
    pub(super) fn of(rules: &[Entry<'a>]) -> Self {
        let mut counts = HashMap::<&str, usize>::default();
        for piece in rules.iter().flat_map(|rule| pieces_of(rule.pattern.as_str())) {
            *counts.entry(piece).or_default() += 1;
        }
        let mut filed = HashMap::<_, Vec<_>>::default();
        for (position, rule) in rules.iter().enumerate() {
            let rarity = |piece: &&str| (counts.get(piece).copied(), usize::MAX - piece.len());
            let piece = pieces_of(rule.pattern.as_str()).min_by_key(rarity).unwrap_or_default();
            let surface = rule.written.surface;
            let surface = if surface.contains(WILDCARDS) { "*" } else { surface };
            filed.entry((surface, piece.to_owned())).or_default().push(position);
        }
        let mut pieces = Vec::from_iter(filed.keys().map(|(_, piece)| piece.clone()));
        pieces.retain(|piece| !piece.is_empty());
        pieces.sort_unstable();
        pieces.dedup();
        Self { finder: AhoCorasick::new(&pieces).ok(), pieces, filed }
    }

    /// In order, the positions of the rules that could cover `pattern` on `surface`.
    pub(super) fn candidates(&self, surface: &str, pattern: &str, home: &str) -> Vec<usize> {
        let below_home = HOMES.iter().find_map(|start| pattern.strip_prefix(start));
        let expanded = below_home.map(|rest| [home.trim_end_matches('/'), rest].concat());
        let text = [pattern, &expanded.unwrap_or_default()].join("\n");
        let present: Vec<_> = match &self.finder {
            Some(finder) => {
                let found = finder.find_overlapping_iter(&text);
                found.filter_map(|it| self.pieces.get(it.pattern().as_usize())).collect()
            }
            None => self.pieces.iter().collect(),
        };
        let mut positions = Vec::new();
        for piece in present.into_iter().chain([&String::new()]) {
            for surface in [surface, "*"] {
                positions.extend(self.filed.get(&(surface, piece.clone())).into_iter().flatten());
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}
