//! How two patterns relate, decided from the patterns themselves and not from samples.

use foldhash::{HashSet, HashSetExt};

use super::Pattern;

/// Many `?` after a `*` can make the search exponential. Past this, containment is not claimed.
const MAX_STATES: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Literal(char),
    One,
    Any,
}

impl Pattern {
    /// Whether this matches every text that `other` matches.
    pub fn contains(&self, other: &Self, home: &str) -> bool {
        // A pattern's own text is one of the texts that it matches, which settles most pairs.
        let is_possible = match other.below_home() {
            Some(rest) => self.matches(&[home.trim_end_matches('/'), rest].concat(), home),
            None => self.matches(other.as_str(), home),
        };
        is_possible
            && other.readings(home).iter().all(|inner| all_contained(inner, &self.readings(home)))
    }

    /// Whether some text matches both this and `other`.
    pub fn overlaps(&self, other: &Self, home: &str) -> bool {
        let (start, other_start) =
            (self.split_literal().0.trim_end(), other.split_literal().0.trim_end());
        let is_possible = start.starts_with(other_start)
            || other_start.starts_with(start)
            || self.below_home().or(other.below_home()).is_some();
        is_possible
            && self
                .readings(home)
                .iter()
                .any(|one| other.readings(home).iter().any(|two| intersect(one, two)))
    }

    /// The pattern with the home folder filled in, and again without its optional ending.
    fn readings(&self, home: &str) -> Vec<Vec<Piece>> {
        let (start, rest) = self
            .below_home()
            .map_or(("", self.as_str()), |rest| (home.trim_end_matches('/'), rest));
        let piece = |character| match character {
            '*' => Piece::Any,
            '?' => Piece::One,
            other => Piece::Literal(other),
        };
        let pieces =
            |rest: &str| start.chars().map(Piece::Literal).chain(rest.chars().map(piece)).collect();
        [Some(rest), rest.strip_suffix(" *")].into_iter().flatten().map(pieces).collect()
    }
}

/// Runs every reading of the outer pattern on all that `inner` can spell. The hardest thing that a
/// wildcard of `inner` can spell is a character which no literal equals, so no other is tried.
fn all_contained(inner: &[Piece], outer: &[Vec<Piece>]) -> bool {
    let start: Vec<_> = outer.iter().flat_map(|reading| with_stars_skipped(reading)).collect();
    let (mut pending, mut seen) = (vec![(inner, start)], HashSet::new());
    while let Some((inner, states)) = pending.pop() {
        if !seen.insert((inner.len(), states.iter().map(identity).collect::<Vec<_>>())) {
            continue;
        }
        match inner.split_first() {
            _ if seen.len() > MAX_STATES => return false,
            None if states.iter().any(|rest| rest.is_empty()) => {}
            None => return false,
            Some((Piece::Any, rest)) => {
                pending.extend([(inner, step(&states, Piece::One)), (rest, states)])
            }
            Some((piece, rest)) => pending.push((rest, step(&states, *piece))),
        }
    }
    true
}

/// What is left of each pattern after it takes one character: a literal, or `One` for a character
/// that equals none.
fn step<'a>(states: &[&'a [Piece]], taken: Piece) -> Vec<&'a [Piece]> {
    let advance = |state: &&'a [Piece]| match state.split_first()? {
        (Piece::Any, _) => Some(*state),
        (expected, rest) => (*expected == Piece::One || *expected == taken).then_some(rest),
    };
    let mut next: Vec<_> = states.iter().filter_map(advance).flat_map(with_stars_skipped).collect();
    next.sort_unstable_by_key(identity);
    next.dedup_by_key(|state| identity(state));
    next
}

fn with_stars_skipped(pieces: &[Piece]) -> impl Iterator<Item = &[Piece]> {
    std::iter::successors(Some(pieces), |rest| rest.strip_prefix(&[Piece::Any]))
}

fn identity(state: &&[Piece]) -> (usize, usize) {
    (state.as_ptr().addr(), state.len())
}

fn intersect(one: &[Piece], two: &[Piece]) -> bool {
    let (mut pending, mut seen) = (vec![(one, two)], HashSet::new());
    while let Some((one, two)) = pending.pop() {
        if !seen.insert((one.len(), two.len())) {
            continue;
        }
        match (one.split_first(), two.split_first()) {
            (None, None) => return true,
            (Some((Piece::Any, rest)), Some((_, other)))
            | (Some((_, rest)), Some((Piece::Any, other))) => {
                pending.extend([(rest, two), (one, other)]);
            }
            (Some((Piece::Any, rest)), None) => pending.push((rest, two)),
            (None, Some((Piece::Any, other))) => pending.push((one, other)),
            (Some((Piece::Literal(left), _)), Some((Piece::Literal(right), _)))
                if left != right => {}
            (Some((_, rest)), Some((_, other))) => pending.push((rest, other)),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Every text of up to 7 characters, over the patterns' literals and one more.
    fn texts() -> Vec<String> {
        let longer = |texts: &Vec<String>| {
            Some(
                texts
                    .iter()
                    .flat_map(|text| ['a', ' ', 'z'].map(|last| format!("{text}{last}")))
                    .collect(),
            )
        };
        std::iter::successors(Some(vec![String::new()]), longer).take(8).flatten().collect()
    }

    fn pattern() -> impl Strategy<Value = Pattern> {
        prop::collection::vec(prop::sample::select(vec!['a', ' ', '*', '*', '?']), 0..5)
            .prop_map(|characters| Pattern::new(String::from_iter(characters)))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(150))]

        #[test]
        fn both_relations_agree_with_trying_every_text(outer in pattern(), inner in pattern()) {
            let mut matched = texts();
            matched.retain(|text| inner.matches(text, "/h"));
            prop_assert_eq!(outer.contains(&inner, "/h"), matched.iter().all(|text| outer.matches(text, "/h")));
            prop_assert_eq!(outer.overlaps(&inner, "/h"), matched.iter().any(|text| outer.matches(text, "/h")));
        }
    }

    #[test]
    fn containment_knows_the_optional_ending_and_the_home_folder() {
        let contains =
            |outer: &str, inner: &str| Pattern::new(outer).contains(&Pattern::new(inner), "/h");
        assert!(
            contains("git *", "git") && contains("git*", "git *") && !contains("git *", "git*")
        );
        assert!(!contains("git ?*", "git *") && contains("*?", "?*") && !contains("a?", "a*"));
        assert!(contains("~/*", "$HOME/a/*") && contains("/h/*", "~/a") && contains("~/*", "/h/a"));
    }
}
