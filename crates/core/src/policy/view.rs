//! Which rule wins. This is the one home of precedence.
//!
//! Within a layer the last matching rule wins. Layers stack, lowest first: a preset, the user's
//! files, the project's, and an agent's. A later layer's specific rule replaces what came before,
//! and its catch-all can only tighten an earlier specific rule.
//!
//! Some layers may only tighten: an untrusted project's, a broken file, the managed file. No rule
//! has logic for that. The resolver judges each access in several [`View`]s, with and without those
//! layers, and keeps the strictest result. The price is one pass for each view, and with trusted,
//! whole files there is one view.
//!
//! Say the user has `"rm *": "deny"` and `"git *": "allow"`, and an untrusted project has
//! `"rm *": "allow"` and `"git push *": "ask"`:
//!
//! | View | `rm a` | `git push` |
//! |---|---|---|
//! | user, then project | allow | ask |
//! | user alone | deny | allow |
//! | the strictest | deny | ask |

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Layer, LayerKind, Rule, Surface};
use crate::action::Strictness;
use crate::kind::sets::RISKY;
use crate::{Action, CommandKind};

/// A choice of layers, read as one policy.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    layers: &'a [Arc<Layer>],
    agent: Option<&'a str>,
    selection: Selection<'a>,
}

#[derive(Clone, Copy)]
enum Selection<'a> {
    Stack(Stack<'a>),
    Managed,
}

/// A preset, and files over it. The files that are trusted and whole are in every stack.
#[derive(Clone, Copy)]
struct Stack<'a> {
    preset: Option<&'a Layer>,
    has_guard: bool,
    /// The untrusted layers before this position are included.
    untrusted_until: usize,
    /// The one broken layer that is included.
    broken: Option<&'a Layer>,
}

impl Stack<'_> {
    fn includes(&self, position: usize, layer: &Layer) -> bool {
        layer.is_stacked()
            && (layer.trusted || position < self.untrusted_until)
            && (layer.broken.is_none() || self.broken.is_some_and(|it| std::ptr::eq(it, layer)))
    }
}

/// The rules of one surface that count, among those that match.
#[derive(Default)]
pub(crate) struct Matches<'a> {
    pub winner: Option<&'a Arc<Rule>>,
    /// The specific rule that wins, or that would if a later layer's catch-all did not tighten it.
    pub specific: Option<&'a Arc<Rule>>,
}

impl<'a> Matches<'a> {
    /// Takes in the rules of the next layer, and says whether any of them matched.
    fn enter(
        &mut self,
        layer: &'a Layer,
        surface: Surface<'_>,
        matches: &mut impl FnMut(&Rule) -> bool,
    ) -> bool {
        let mut has_match = false;
        for directed in [false, true] {
            let mut rules = layer.rules_on(surface, directed);
            let Some(rule) = rules.find(|rule| rule.is_catch_all() || matches(rule)) else {
                continue;
            };
            has_match = true;
            if !rule.is_catch_all() {
                self.specific = Some(rule);
            }
            self.winner = self.specific.filter(|it| holds_against(it, rule)).or(Some(rule));
        }
        for floor in layer.floors() {
            let mut on_floor = Self::default();
            on_floor.enter(floor, surface, matches);
            if let Some(rule) = on_floor.specific
                && rule.action.restricts()
                && self.specific.is_none_or(|it| rule.strictness() > it.strictness())
            {
                has_match = true;
                self.specific = Some(rule);
                self.winner =
                    self.winner.filter(|it| it.strictness() > rule.strictness()).or(Some(rule));
            }
        }
        has_match
    }
}

/// Whether `specific` wins over a later, broader rule, which can tighten it but never loosen it. A
/// preset's allow only defers until the user has said what they want.
fn holds_against(specific: &Rule, broader: &Rule) -> bool {
    let gives_way = specific.is_presets()
        && !broader.is_presets()
        && specific.strictness() == Strictness::DeferredAllow;
    specific.strictness() >= broader.strictness() && !gives_way
}

impl<'a> View<'a> {
    /// Every view that can differ for `agent`, the fullest first.
    pub(crate) fn all(layers: &'a [Arc<Layer>], agent: Option<&'a str>) -> SmallVec<[Self; 1]> {
        let applying = || {
            let positioned = layers.iter().map(Arc::as_ref).enumerate();
            positioned.filter(move |(_, layer)| layer.applies_to(agent))
        };
        let of_kind = |kind| applying().map(|(_, layer)| layer).rfind(|layer| layer.kind == kind);
        let (preset, managed) = (of_kind(LayerKind::Preset), of_kind(LayerKind::Managed));
        let has_guard = of_kind(LayerKind::Guard).is_some();
        let files = || applying().filter(|(_, layer)| layer.is_stacked());

        // Untrusted layers are dropped from the last, and broken ones are tried one at a time, so
        // that none of them can lift what another restricts.
        let untrusted = files().filter(|(_, layer)| !layer.trusted).map(|(position, _)| position);
        let mut views = SmallVec::new();
        let mut add = |selection| views.push(Self { layers, agent, selection });
        for untrusted_until in [layers.len()].into_iter().chain(untrusted.rev()) {
            let broken = files().filter(|(position, layer)| {
                layer.broken.is_some() && (layer.trusted || *position < untrusted_until)
            });
            for broken in broken.map(|(_, layer)| Some(layer)).chain([None]) {
                let stack = Stack { preset, has_guard, untrusted_until, broken };
                let included = files().filter(|(position, layer)| stack.includes(*position, layer));
                let proposed = included.rev().find_map(|(_, it)| it.proposed_preset.as_deref());
                add(Selection::Stack(Stack { preset: proposed.or(preset), ..stack }));
                if let Some(proposed) = managed.and_then(|it| it.proposed_preset.as_deref()) {
                    add(Selection::Stack(Stack { preset: Some(proposed), ..stack }));
                }
            }
        }
        if managed.is_some() {
            add(Selection::Managed);
        }
        views
    }

    pub(crate) fn is_managed(self) -> bool {
        matches!(self.selection, Selection::Managed)
    }

    pub(crate) fn has_guard(self) -> bool {
        matches!(self.selection, Selection::Stack(stack) if stack.has_guard)
    }

    /// The layers that hold its rules, lowest first.
    pub(crate) fn layers(self) -> impl DoubleEndedIterator<Item = &'a Layer> {
        let preset = match self.selection {
            Selection::Stack(stack) => stack.preset,
            Selection::Managed => None,
        };
        let files = self.layers.iter().enumerate().filter(move |(position, layer)| {
            let is_selected = match self.selection {
                Selection::Stack(stack) => stack.includes(*position, layer),
                Selection::Managed => layer.kind == LayerKind::Managed,
            };
            is_selected && layer.applies_to(self.agent)
        });
        preset.into_iter().chain(files.map(|(_, layer)| layer.as_ref()))
    }

    /// Whether it leaves out an untrusted layer.
    pub(crate) fn omits_untrusted(self) -> bool {
        matches!(self.selection, Selection::Stack(it) if it.untrusted_until < self.layers.len())
    }

    /// Whether reading and writing a path could be ruled on differently.
    pub(crate) fn tells_directions_apart(self) -> bool {
        self.layers().any(Layer::has_directed_rules)
    }

    pub(crate) fn has_relative_restrictions(self) -> bool {
        self.layers().any(Layer::has_relative_restrictions)
    }

    /// The rule that wins on `surface`. `matches` is asked about specific rules only.
    pub(crate) fn winner(
        self,
        surface: Surface<'_>,
        matches: impl FnMut(&Rule) -> bool,
    ) -> Option<&'a Arc<Rule>> {
        self.matching(surface, matches).winner
    }

    /// Like [`winner`](Self::winner), but says which specific rule came closest too.
    pub(crate) fn matching(
        self,
        surface: Surface<'_>,
        mut matches: impl FnMut(&Rule) -> bool,
    ) -> Matches<'a> {
        let mut found = Matches::default();
        let mut is_presets = false;
        for layer in self.layers() {
            if found.enter(layer, surface, &mut matches) {
                is_presets = layer.kind == LayerKind::Preset;
            }
        }
        if is_presets && !matches!(surface, Surface::Path(_)) {
            found.winner = found.winner.map(|rule| self.over_preset(rule));
        }
        found
    }

    /// Where no file has a rule, a file's fallback is its word, and may tighten the preset's
    /// `rule`.
    fn over_preset(self, rule: &'a Arc<Rule>) -> &'a Arc<Rule> {
        match self.fallback() {
            (_, Some(fallback))
                if !fallback.is_presets() && fallback.strictness() > rule.strictness() =>
            {
                fallback
            }
            _ => rule,
        }
    }

    pub(crate) fn has_kind_rules(self) -> bool {
        self.layers().any(Layer::has_kind_rules)
    }

    /// The `command_kind` rule that holds for `kind`.
    pub(crate) fn kind_rule(self, kind: CommandKind) -> Option<&'a Arc<Rule>> {
        if !self.has_kind_rules() {
            return None;
        }
        self.winner(Surface::COMMAND_KIND, |rule| rule.pattern.matches(kind.as_str(), ""))
    }

    /// Whether a preset lets commands edit files. The user has then not said so, and what they
    /// restrict on `write` and `edit` must hold for those commands too.
    pub(crate) fn preset_allows_edits(self) -> bool {
        let rule = self.kind_rule(CommandKind::Edit);
        rule.is_some_and(|rule| rule.is_presets() && rule.action == Action::Allow)
    }

    /// The rule that wins for a command of `kind`, which the specific `bash` rules that `matches`
    /// picks match.
    ///
    /// A kind's rule ranks between the two sorts of `bash` rule. Against a specific one it is like
    /// a catch-all, and against a catch-all it is like a specific one. For a risky kind, a looser
    /// specific rule only wins if it `names_kind`.
    pub(crate) fn command_winner(
        self,
        kind: CommandKind,
        mut matches: impl FnMut(&Rule) -> bool,
        names_kind: impl Fn(&Rule) -> bool,
    ) -> Option<&'a Arc<Rule>> {
        let (mut by_words, mut by_kind) = (Matches::default(), Matches::default());
        let mut is_kind = |rule: &Rule| rule.pattern.matches(kind.as_str(), "");
        let stricter = |first: Option<&'a Arc<Rule>>, second: Option<&'a Arc<Rule>>| {
            first.filter(|first| second.is_none_or(|it| holds_against(first, it))).or(second)
        };
        // What a later catch-all cannot loosen.
        let mut settled = None;
        let (mut winner, mut is_presets) = (None, false);
        for layer in self.layers() {
            let earlier = by_words.specific.map(Arc::as_ptr);
            let has_words = by_words.enter(layer, Surface::BASH, &mut matches);
            let has_kind = by_kind.enter(layer, Surface::COMMAND_KIND, &mut is_kind);
            if by_words.specific.map(Arc::as_ptr) != earlier {
                (settled, winner) = (by_words.specific, by_words.winner);
            } else if has_kind {
                settled = stricter(by_words.specific, by_kind.winner);
                winner = settled;
            } else if has_words {
                winner = stricter(settled, by_words.winner);
            } else {
                continue;
            }
            is_presets = layer.kind == LayerKind::Preset;
        }
        if let (Some(rule), Some(kind_rule)) = (winner, by_kind.winner)
            && RISKY.contains(kind)
            && kind_rule.strictness() > rule.strictness()
            && !names_kind(rule)
        {
            return Some(kind_rule);
        }
        if is_presets { winner.map(|rule| self.over_preset(rule)) } else { winner }
    }

    /// The last specific rule on `surface` that `matches`, even if a catch-all follows it.
    pub(crate) fn last_specific(
        self,
        surface: Surface<'_>,
        mut matches: impl FnMut(&Rule) -> bool,
    ) -> Option<&'a Arc<Rule>> {
        let mut rules = self
            .layers()
            .rev()
            .flat_map(|layer| layer.rules_on(surface, true).chain(layer.rules_on(surface, false)));
        rules.find(|rule| !rule.is_catch_all() && matches(rule))
    }

    pub(crate) fn catch_all(self, surface: Surface<'_>) -> Option<&'a Arc<Rule>> {
        self.winner(surface, |_| false)
    }

    /// The specific rules on `surface` that no catch-all of their own layer overrides.
    pub(crate) fn specific_rules(
        self,
        surface: Surface<'_>,
    ) -> impl Iterator<Item = &'a Arc<Rule>> {
        let layers = self.layers().rev().flat_map(|layer| layer.floors().iter().chain([layer]));
        layers.flat_map(move |layer| {
            [true, false].into_iter().flat_map(move |directed| {
                layer.rules_on(surface, directed).take_while(|rule| !rule.is_catch_all())
            })
        })
    }

    /// A specific rule on `surface` that says `action`, and that no later rule with the same
    /// pattern replaces.
    pub(crate) fn rule_in_force(
        self,
        surface: Surface<'_>,
        action: Action,
    ) -> Option<&'a Arc<Rule>> {
        self.specific_rules(surface).filter(|rule| rule.action == action).find(|candidate| {
            self.winner(surface, |rule| rule.pattern == candidate.pattern)
                .is_some_and(|rule| rule.action == action)
        })
    }

    /// What applies on `surface` when none of its rules matches. `path` only filters what other
    /// surfaces allow, so the fallback has no say there.
    pub(crate) fn otherwise(self, surface: Surface<'_>) -> (Action, Option<&'a Arc<Rule>>) {
        if matches!(surface, Surface::Path(_)) { (Action::Allow, None) } else { self.fallback() }
    }

    /// What applies when no rule matches, and the rule that says so.
    pub(crate) fn fallback(self) -> (Action, Option<&'a Arc<Rule>>) {
        if self.is_managed() {
            return (Action::Allow, None);
        }
        let last_of = |view: Self| view.layers().rev().find_map(Layer::fallback);
        let own = last_of(self);
        let action = own.map_or(Action::Ask, |rule| rule.action);
        match last_of(Self { selection: Selection::Managed, ..self }) {
            Some(managed) if managed.action.restricts() && managed.action >= action => {
                (managed.action, Some(managed))
            }
            _ => (action, own),
        }
    }
}
