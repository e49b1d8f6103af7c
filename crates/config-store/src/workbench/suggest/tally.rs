//! Counts which rules each prompt needs, and chooses among them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use askgate_core::{Pattern, shorten};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::candidates::Alternatives;

/// Past this many different sets of rules, the rarer half is forgotten, which can only make a count
/// too low.
const MOST_SETS: usize = 10_000;
/// A prompt that needs more rules than this is not worth them.
const MOST_RULES_IN_A_SET: usize = 5;
const EXAMPLES: usize = 3;
const LONGEST_EXAMPLE: usize = 200;

/// Stands for the widest pattern of the alternatives, and its surface.
type RuleId = u64;
/// The rules that a prompt needs, sorted, and how many prompts need just those.
type Sets = HashMap<Vec<RuleId>, usize>;

#[derive(Debug, Default)]
pub(super) struct Tally {
    rules: HashMap<RuleId, Candidate>,
    sets: Sets,
}

#[derive(Debug)]
struct Candidate {
    /// The patterns that match every access that was seen. The last is the narrowest.
    alternatives: Alternatives,
    examples: Vec<String>,
}

/// An allow rule.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The key to put it under.
    pub surface: String,
    /// What it matches.
    pub pattern: String,
    /// How many of the saved prompts need it. One prompt can need several rules.
    pub prompts: usize,
    /// Commands, paths or names that it answers. They are the agent's text: escape them before
    /// showing them.
    pub examples: Vec<String>,
}

/// When to stop choosing.
#[derive(Clone, Copy, Debug)]
pub struct SuggestLimits {
    /// How many rules there may be.
    pub most_rules: usize,
    /// How many more prompts a rule must save.
    pub fewest_prompts: usize,
}

impl Tally {
    /// Counts a prompt that needs a rule from each of `needs`. Each comes with an example of what
    /// it answers.
    pub(super) fn add(&mut self, needs: Vec<(Alternatives, String)>) {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let id = |rule: &Alternatives| hasher.hash_one((&rule.surface, rule.patterns.first()));
        let needs: Vec<_> =
            needs.into_iter().map(|(rule, example)| (id(&rule), rule, example)).collect();
        let set: BTreeSet<RuleId> = needs.iter().map(|(id, ..)| *id).collect();
        if set.len() > MOST_RULES_IN_A_SET {
            return;
        }
        *self.sets.entry(Vec::from_iter(set)).or_default() += 1;
        for (id, rule, example) in needs {
            match self.rules.get_mut(&id) {
                Some(known) => known.widen(&rule, &example),
                None => drop(self.rules.insert(id, Candidate::new(rule, &example))),
            }
        }
        if self.rules.len() > MOST_SETS || self.sets.len() > MOST_SETS {
            self.forget_rarer_half();
        }
    }

    fn forget_rarer_half(&mut self) {
        let mut counts: Vec<_> = self.sets.values().copied().collect();
        let (_, &mut median, _) = counts.select_nth_unstable(self.sets.len() / 2);
        self.sets.retain(|_, count| *count > median);
        let needed: HashSet<_> = self.sets.keys().flatten().collect();
        self.rules.retain(|id, _| needed.contains(id));
    }

    /// The rules to suggest, best first, and how many prompts they save together.
    pub(super) fn choose(mut self, limits: SuggestLimits, home: &str) -> (Vec<Suggestion>, usize) {
        let (mut lacking, mut chosen) = (self.sets.clone(), Vec::<RuleId>::new());
        while let Some(best) =
            best_set(&lacking, limits.fewest_prompts, limits.most_rules - chosen.len())
        {
            for id in best {
                let inner = self.within(id, home);
                chosen.retain(|earlier| !inner.contains(earlier));
                chosen.push(id);
                self.sets = renamed(self.sets, &inner, Some(id));
                lacking = renamed(lacking, &inner, None);
            }
            lacking.remove(&Vec::new());
        }
        self.sets.retain(|set, _| set.iter().all(|id| chosen.contains(id)));
        let suggestion = |id: &RuleId| {
            let Candidate { alternatives: mut rule, examples } = self.rules.remove(id)?;
            let prompts =
                self.sets.iter().filter(|(set, _)| set.contains(id)).map(|(_, count)| count).sum();
            (prompts > 0).then_some(Suggestion {
                pattern: rule.patterns.pop()?,
                surface: rule.surface,
                prompts,
                examples,
            })
        };
        let mut suggestions: Vec<_> = chosen.iter().filter_map(suggestion).collect();
        suggestions.sort_by_key(|it| (Reverse(it.prompts), it.surface.clone(), it.pattern.clone()));
        (suggestions, self.sets.values().sum())
    }

    /// The rules that `id` makes needless, itself among them: `tool sub *` beside `tool *`.
    fn within(&self, id: RuleId, home: &str) -> HashSet<RuleId> {
        let narrowest = |rule: &Candidate| {
            Pattern::new(rule.alternatives.patterns.last().map_or("", String::as_str))
        };
        let Some((outer, pattern)) = self.rules.get(&id).map(|rule| (rule, narrowest(rule))) else {
            return [id].into_iter().collect();
        };
        let is_within = |rule: &Candidate| {
            rule.alternatives.surface == outer.alternatives.surface
                && pattern.contains(&narrowest(rule), home)
        };
        self.rules
            .iter()
            .filter(|(_, rule)| is_within(rule))
            .map(|(id, _)| *id)
            .chain([id])
            .collect()
    }
}

impl Candidate {
    fn new(rule: Alternatives, example: &str) -> Self {
        let mut candidate = Self { alternatives: rule, examples: Vec::new() };
        candidate.remember(example);
        candidate
    }

    fn widen(&mut self, seen: &Alternatives, example: &str) {
        let shared = self
            .alternatives
            .patterns
            .iter()
            .zip(&seen.patterns)
            .take_while(|(own, other)| own == other)
            .count();
        // The call that widens a rule is the one that shows why it is so wide.
        if shared < self.alternatives.patterns.len() {
            self.examples.truncate(EXAMPLES - 1);
        }
        self.alternatives.patterns.truncate(shared);
        self.remember(example);
    }

    fn remember(&mut self, example: &str) {
        if self.examples.len() < EXAMPLES {
            let example = shorten(example, LONGEST_EXAMPLE).into_owned();
            if !example.is_empty() && !self.examples.contains(&example) {
                self.examples.push(example);
            }
        }
    }
}

/// The set of at most `room` rules that saves the most prompts per rule. Sets are weighed whole,
/// since `git add *` saves nothing alone for one who always commits in the same line.
fn best_set(lacking: &Sets, fewest_prompts: usize, room: usize) -> Option<Vec<RuleId>> {
    let saved_by = |set: &[RuleId]| -> usize {
        let subset = |mask: usize| {
            set.iter()
                .enumerate()
                .filter(|(at, _)| mask >> at & 1 == 1)
                .map(|(_, id)| *id)
                .collect::<Vec<_>>()
        };
        (1..1 << set.len()).filter_map(|mask| lacking.get(&subset(mask))).sum()
    };
    let weighed = lacking.keys().filter(|set| set.len() <= room).map(|set| (saved_by(set), set));
    let worthy = weighed.filter(|(saved, set)| *saved >= fewest_prompts.saturating_mul(set.len()));
    let best = worthy.max_by(|(saved, set), (other_saved, other)| {
        (saved * other.len())
            .cmp(&(other_saved * set.len()))
            .then_with(|| (other.len(), other).cmp(&(set.len(), set)))
    });
    best.map(|(_, set)| set.clone())
}

/// `sets` with each of `old` replaced by `new`, or dropped.
fn renamed(mut sets: Sets, old: &HashSet<RuleId>, new: Option<RuleId>) -> Sets {
    let touched: Vec<_> = sets.extract_if(|set, _| set.iter().any(|id| old.contains(id))).collect();
    for (set, count) in touched {
        let set: BTreeSet<_> = set.into_iter().filter(|id| !old.contains(id)).chain(new).collect();
        *sets.entry(Vec::from_iter(set)).or_default() += count;
    }
    sets
}
