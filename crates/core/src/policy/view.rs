use std::sync::Arc;

use super::{Layer, LayerKind, Rule};
use crate::Action;

/// What an access is judged on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Surface<'a> {
    Tool(&'a str),
    Path { write: bool },
    External { write: bool },
}

impl<'a> Surface<'a> {
    pub(crate) const BASH: Self = Self::Tool("bash");

    pub(crate) const fn name(self) -> &'a str {
        match self {
            Self::Tool(name) => name,
            Self::Path { .. } => "path",
            Self::External { .. } => "external_directory",
        }
    }

    pub(super) const fn directed_name(self) -> Option<&'static str> {
        match self {
            Self::Tool(_) => None,
            Self::Path { write: false } => Some("path_read"),
            Self::Path { write: true } => Some("path_write"),
            Self::External { write: false } => Some("external_directory_read"),
            Self::External { write: true } => Some("external_directory_write"),
        }
    }
}

/// A choice of layers, read as one policy.
///
/// Layers that may only tighten are handled by judging in several views, with and without them, and
/// keeping the strictest result.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    layers: &'a [Arc<Layer>],
    agent: Option<&'a str>,
    selection: Selection<'a>,
}

#[derive(Clone, Copy)]
enum Selection<'a> {
    /// With or without the untrusted layers, and with at most one of the broken ones.
    Stack {
        untrusted: bool,
        broken: Option<&'a Layer>,
    },
    Preset,
    Managed,
}

/// The outcome of trying the rules of one surface.
pub(crate) struct Contest<'a> {
    pub winner: Option<&'a Arc<Rule>>,
    /// The specific rule that wins, or that would if a later layer's catch-all did not tighten it.
    pub specific: Option<&'a Arc<Rule>>,
}

impl<'a> View<'a> {
    /// Every view that can differ for `agent`, the fullest first. Broken layers are tried one at a
    /// time, so that none can lift what another restricts.
    pub(crate) fn all(
        layers: &'a [Arc<Layer>],
        agent: Option<&'a str>,
    ) -> impl Iterator<Item = Self> {
        let view = move |selection| Self { layers, agent, selection };
        let stacked = move |untrusted: bool| {
            let layers = layers.iter().map(Arc::as_ref);
            layers.filter(move |layer| {
                layer.is_stacked() && layer.applies_to(agent) && (untrusted || layer.trusted)
            })
        };
        let any_untrusted = stacked(true).any(|layer| !layer.trusted);
        let stacks =
            any_untrusted.then_some(true).into_iter().chain([false]).flat_map(move |untrusted| {
                // A broken file is still a file, so leaving it out does not bring the preset back.
                let has_file = stacked(untrusted).next().is_some();
                let broken = stacked(untrusted)
                    .filter(|layer| layer.broken.is_some())
                    .map(Some)
                    .chain([None]);
                broken.map(move |broken| {
                    if has_file {
                        Selection::Stack { untrusted, broken }
                    } else {
                        Selection::Preset
                    }
                })
            });
        let managed = view(Selection::Managed).layers().next().map(|_| Selection::Managed);
        stacks.chain(managed).map(view)
    }

    pub(crate) fn is_managed(self) -> bool {
        matches!(self.selection, Selection::Managed)
    }

    pub(crate) fn layers(self) -> impl DoubleEndedIterator<Item = &'a Layer> {
        self.layers.iter().map(Arc::as_ref).filter(move |layer| {
            let is_selected = match self.selection {
                Selection::Preset => layer.kind == LayerKind::Preset,
                Selection::Managed => layer.kind == LayerKind::Managed,
                Selection::Stack { untrusted, broken } => {
                    layer.is_stacked()
                        && (untrusted || layer.trusted)
                        && (layer.broken.is_none()
                            || broken.is_some_and(|chosen| std::ptr::eq(chosen, *layer)))
                }
            };
            is_selected && layer.applies_to(self.agent)
        })
    }

    /// Whether reading and writing a path could be ruled on differently.
    pub(crate) fn tells_directions_apart(self) -> bool {
        self.layers().any(Layer::has_directed_rules)
    }

    /// The rule that wins on `surface`. `matches` is asked about specific rules only.
    pub(crate) fn winner(
        self,
        surface: Surface<'_>,
        matches: impl FnMut(&Rule) -> bool,
    ) -> Option<&'a Arc<Rule>> {
        self.contest(surface, matches).winner
    }

    /// Like [`winner`](Self::winner), but says which specific rule came closest too.
    pub(crate) fn contest(
        self,
        surface: Surface<'_>,
        mut matches: impl FnMut(&Rule) -> bool,
    ) -> Contest<'a> {
        let mut contest = Contest { winner: None, specific: None };
        for layer in self.layers() {
            for directed in [false, true] {
                match layer
                    .rules_on(surface, directed)
                    .find(|rule| rule.is_catch_all() || matches(rule))
                {
                    None => {}
                    // A later catch-all can tighten an earlier layer's specific rule, but never
                    // loosen it.
                    Some(rule) if rule.is_catch_all() => {
                        contest.winner = contest
                            .specific
                            .filter(|earlier| earlier.action >= rule.action)
                            .or(Some(rule));
                    }
                    Some(rule) => contest = Contest { winner: Some(rule), specific: Some(rule) },
                }
            }
        }
        contest
    }

    pub(crate) fn catch_all(self, surface: Surface<'_>) -> Option<&'a Arc<Rule>> {
        self.winner(surface, |_| false)
    }

    /// The specific rules on `surface` that no catch-all of their own layer overrides.
    pub(crate) fn specific_rules(
        self,
        surface: Surface<'_>,
    ) -> impl Iterator<Item = &'a Arc<Rule>> {
        self.layers().rev().flat_map(move |layer| {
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
