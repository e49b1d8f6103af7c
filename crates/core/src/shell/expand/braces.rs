//! Brace expansion, which bash does on a word's text before anything else.

use super::{MAX_EXPANSIONS, Piece};
use crate::shell::budget::Budget;
use crate::shell::syntax::MAX_DEPTH;
use crate::shell::syntax::ast::{Part, Word};

#[derive(Clone, Copy)]
enum Atom<'a> {
    Bare(char),
    Other(&'a Part),
}

impl Atom<'_> {
    fn is(&self, character: char) -> bool {
        matches!(self, Self::Bare(own) if *own == character)
    }

    fn as_bare(&self) -> Option<char> {
        if let Self::Bare(character) = self { Some(*character) } else { None }
    }
}

type Words<'a> = Vec<Vec<Atom<'a>>>;

pub(super) fn could_expand(word: &Word) -> bool {
    let has = |test: fn(&str) -> bool| {
        word.parts.iter().any(|part| matches!(part, Part::Bare(text) if test(text)))
    };
    has(|text| text.contains('{')) && has(|text| text.contains(',') || text.contains(".."))
}

/// Whether `typed` has a range such as `{Z..a}`. A backtick and a backslash lie in it, and bash
/// goes on to act on them.
pub(super) fn spans_both_cases(typed: &str) -> bool {
    let typed = typed.replace("\\\n", "");
    typed.as_bytes().windows(5).any(|window| match window {
        [b'{', low, b'.', b'.', high] => {
            low.is_ascii_alphabetic()
                && high.is_ascii_alphabetic()
                && low.is_ascii_lowercase() != high.is_ascii_lowercase()
        }
        _ => false,
    })
}

/// The words that `word` stands for, or `None` if they are too many to follow.
pub(super) fn expand<'a>(word: &'a Word, budget: &mut Budget) -> Option<Vec<Vec<Piece<'a>>>> {
    let mut atoms = Vec::new();
    for part in &word.parts {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().map(Atom::Bare)),
            other => atoms.push(Atom::Other(other)),
        }
    }
    let words = all(&atoms, budget, 0)?;
    let has_other = atoms.iter().any(|atom| atom.as_bare().is_none());
    if !budget.spend(words.len() * (8 + if has_other { word.span.len() } else { 0 })) {
        return None;
    }
    Some(words.iter().map(|atoms| pieces(atoms)).collect())
}

fn pieces<'a>(atoms: &[Atom<'a>]) -> Vec<Piece<'a>> {
    let runs = atoms.chunk_by(|left, right| left.as_bare().is_some() && right.as_bare().is_some());
    runs.map(|run| match run {
        [Atom::Other(part)] => Piece::Other(part),
        _ => Piece::Bare(run.iter().filter_map(Atom::as_bare).collect::<String>().into()),
    })
    .collect()
}

fn all<'a>(mut rest: &[Atom<'a>], budget: &mut Budget, depth: usize) -> Option<Words<'a>> {
    if depth >= MAX_DEPTH {
        return None;
    }
    let mut words = vec![Vec::new()];
    while let Some((open, close)) = first_braces(rest, budget)? {
        let (before, inside) = (rest.get(..open)?, rest.get(open + 1..close)?);
        let choices = if inside.iter().any(|atom| atom.is(',')) {
            alternatives(inside, budget, depth)?
        } else {
            let text: String = inside.iter().map(Atom::as_bare).collect::<Option<_>>()?;
            sequence(&text, budget)?
                .iter()
                .map(|item| item.chars().map(Atom::Bare).collect())
                .collect()
        };
        let size = |words: &Words<'_>| {
            words.iter().map(|word| word.len() + before.len() + 1).sum::<usize>()
        };
        let cost = size(&words) * choices.len() + size(&choices) * words.len();
        if words.len() * choices.len() > MAX_EXPANSIONS || !budget.spend(cost / 4) {
            return None;
        }
        words = words
            .iter()
            .flat_map(|word| choices.iter().map(move |choice| [word, before, choice].concat()))
            .collect();
        rest = rest.get(close + 1..)?;
    }
    if !budget.spend(words.len() * rest.len() / 4) {
        return None;
    }
    words.iter_mut().for_each(|word| word.extend(rest));
    Some(words)
}

/// The first `{` that a `}` closes after a comma or `..` of its own. The outer `None` is for
/// running out of budget.
fn first_braces(atoms: &[Atom<'_>], budget: &mut Budget) -> Option<Option<(usize, usize)>> {
    let is_at = |index: usize, character| atoms.get(index).is_some_and(|atom| atom.is(character));
    for open in (0..atoms.len()).filter(|&open| is_at(open, '{') && !(open == 0 && is_at(1, '}'))) {
        let (mut level, mut is_divided) = (0_usize, false);
        for (index, atom) in atoms.iter().enumerate().skip(open + 1) {
            match (atom.as_bare(), level) {
                (Some('}'), 0) if is_divided => return Some(Some((open, index))),
                (Some('}'), _) => level = level.saturating_sub(1),
                (Some('{'), _) => level += 1,
                (Some(','), 0) => is_divided = true,
                (Some('.'), 0) => is_divided |= is_at(index + 1, '.') && !is_at(index + 2, '}'),
                _ => {}
            }
        }
        if !budget.spend((atoms.len() - open) / 8) {
            return None;
        }
    }
    Some(None)
}

fn alternatives<'a>(inside: &[Atom<'a>], budget: &mut Budget, depth: usize) -> Option<Words<'a>> {
    let mut level = 0_usize;
    let mut words = Vec::new();
    for alternative in inside.split(|atom| {
        level = (level + usize::from(atom.is('{'))).saturating_sub(usize::from(atom.is('}')));
        level == 0 && atom.is(',')
    }) {
        words.extend(all(alternative, budget, depth + 1)?);
        if words.len() > MAX_EXPANSIONS {
            return None;
        }
    }
    Some(words)
}

/// The items of `{1..9..2}` or `{a..e}`, or the text in its braces if it is neither.
fn sequence(text: &str, budget: &mut Budget) -> Option<Vec<String>> {
    let literal = Some(vec![format!("{{{text}}}")]);
    let (first, last, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [first, last] => (first, last, Ok(1)),
        [first, last, step] => (first, last, step.parse::<i64>()),
        _ => return literal,
    };
    let Ok(step) = step.map(|step| i128::from(step).abs().max(1)) else { return literal };
    let mut range = |first: i128, last: i128| {
        let count = (last - first).abs() / step + 1;
        if count > MAX_EXPANSIONS as i128 || !budget.spend(count as usize) {
            return None;
        }
        Some((0..count).map(move |n| first + n * step * (last - first).signum()))
    };
    match (first.parse::<i64>(), last.parse::<i64>(), first.as_bytes(), last.as_bytes()) {
        (Ok(low), Ok(high), ..) => {
            let is_padded = |end: &str| {
                end.trim_start_matches('-').starts_with('0')
                    && end.trim_start_matches('-').len() > 1
            };
            let width =
                if is_padded(first) || is_padded(last) { first.len().max(last.len()) } else { 0 };
            if width > 32 {
                return None;
            }
            Some(
                range(low.into(), high.into())?.map(|number| format!("{number:0width$}")).collect(),
            )
        }
        (.., &[low], &[high]) if low.is_ascii_alphabetic() && high.is_ascii_alphabetic() => {
            if low.is_ascii_lowercase() != high.is_ascii_lowercase() {
                return None;
            }
            range(low.into(), high.into())?
                .map(|code| Some(char::from(u8::try_from(code).ok()?).into()))
                .collect()
        }
        _ => literal,
    }
}
