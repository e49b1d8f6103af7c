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
/// Layers that may only tighten are handled by judging in several views, with and without them, and keeping the
/// strictest result.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    layers: &'a [Arc<Layer>],
    agent: Option<&'a str>,
    selection: Selection,
}

#[derive(Clone, Copy)]
enum Selection {
    Stack { untrusted: bool, broken: bool },
    Preset,
    Managed,
}

impl<'a> View<'a> {
    /// Every view that can differ for `agent`, the fullest first.
    pub(crate) fn all(layers: &'a [Arc<Layer>], agent: Option<&'a str>) -> impl Iterator<Item = Self> {
        let view = move |selection| Self { layers, agent, selection };
        let is_empty = move |selection| view(selection).layers().next().is_none();
        let fullest = view(Selection::Stack { untrusted: true, broken: true });
        let any_untrusted = fullest.layers().any(|layer| !layer.trusted);
        let any_broken = fullest.layers().any(|layer| layer.broken.is_some());
        let stacks = [(true, true), (false, true), (true, false), (false, false)]
            .into_iter()
            .filter(move |&(untrusted, broken)| (untrusted || any_untrusted) && (broken || any_broken))
            .map(move |(untrusted, broken)| {
                // A broken file is still a file, so leaving it out does not bring the preset back.
                let no_file = is_empty(Selection::Stack { untrusted, broken: true });
                view(if no_file { Selection::Preset } else { Selection::Stack { untrusted, broken } })
            });
        stacks.chain((!is_empty(Selection::Managed)).then(|| view(Selection::Managed)))
    }

    pub(crate) fn is_managed(self) -> bool {
        matches!(self.selection, Selection::Managed)
    }

    pub(crate) fn layers(self) -> impl DoubleEndedIterator<Item = &'a Layer> {
        self.layers.iter().map(Arc::as_ref).filter(move |layer| {
            let is_selected = match (self.selection, layer.kind) {
                (Selection::Preset, kind) => kind == LayerKind::Preset,
                (Selection::Managed, kind) => kind == LayerKind::Managed,
                (Selection::Stack { .. }, LayerKind::Preset | LayerKind::Managed) => false,
                (Selection::Stack { untrusted, broken }, _) => {
                    (untrusted || layer.trusted) && (broken || layer.broken.is_none())
                }
            };
            is_selected && (layer.agent.is_none() || layer.agent.as_deref() == self.agent)
        })
    }

    /// The rule that wins on `surface`. `matches` is asked about specific rules only.
    pub(crate) fn winner(self, surface: Surface<'_>, mut matches: impl FnMut(&Rule) -> bool) -> Option<&'a Arc<Rule>> {
        let (mut winner, mut specific) = (None, None::<&Arc<Rule>>);
        for layer in self.layers() {
            for directed in [false, true] {
                match layer.rules_on(surface, directed).find(|rule| rule.is_catch_all() || matches(rule)) {
                    None => {}
                    // A later catch-all can tighten an earlier layer's specific rule, but never loosen it.
                    Some(rule) if rule.is_catch_all() => {
                        winner = specific.filter(|earlier| earlier.action >= rule.action).or(Some(rule));
                    }
                    Some(rule) => (winner, specific) = (Some(rule), Some(rule)),
                }
            }
        }
        winner
    }

    pub(crate) fn catch_all(self, surface: Surface<'_>) -> Option<&'a Arc<Rule>> {
        self.winner(surface, |_| false)
    }

    /// The specific rules on `surface` that no catch-all of their own layer overrides.
    pub(crate) fn specific_rules(self, surface: Surface<'_>) -> impl Iterator<Item = &'a Arc<Rule>> {
        self.layers().rev().flat_map(move |layer| {
            [true, false]
                .into_iter()
                .flat_map(move |directed| layer.rules_on(surface, directed).take_while(|rule| !rule.is_catch_all()))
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
            Some(managed) if managed.action > action => (managed.action, Some(managed)),
            _ => (action, own),
        }
    }
}
