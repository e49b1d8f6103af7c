//! Questions about a policy that need no call. Each is answered by the code that judges calls, so
//! that no other crate has to know how rules take precedence.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use super::{Layer, LayerKind, Rule, Surface, View};
use crate::{Action, Workspace};

/// The layers that hold for one agent, to ask questions of.
///
/// ```
/// use askgate_core::{Action, Config, Layer, LayerKind, Surface};
///
/// let user = Layer::new(LayerKind::User, "user").with_rule("bash", "git *", Action::Allow);
/// let project = Layer::new(LayerKind::Project, "project").with_rule("bash", "*", Action::Deny);
/// let config = Config::from_layers([user, project]);
///
/// // A later catch-all tightens an earlier specific rule.
/// let (action, rule) = config.policy(None).verdict(Surface::BASH, |_| true);
/// assert_eq!((action, &*rule.unwrap().origin.file), (Action::Deny, "project"));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Policy<'a> {
    layers: &'a [Arc<Layer>],
    agent: Option<&'a str>,
}

/// A rule, in the list of [`Policy::rules`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ListedRule<'a> {
    /// The rule.
    pub rule: &'a Rule,
    /// The layer that holds it.
    pub layer: &'a Layer,
    /// Whether a later rule with the same surface and pattern takes its place.
    pub is_replaced: bool,
}

/// What a new rule would win over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overridden {
    /// The strictest verdict that it was found to replace. Another spelling of a command or a path
    /// may hide one.
    pub action: Action,
    /// The stricter rules that it would win over, strictest first.
    pub rules: Vec<Rule>,
}

impl<'a> Policy<'a> {
    /// Those of `layers`, lowest first, that hold for `agent`.
    pub fn new(layers: &'a [Arc<Layer>], agent: Option<&'a str>) -> Self {
        Self { layers, agent }
    }

    /// Its layers, lowest first.
    pub fn layers(self) -> impl DoubleEndedIterator<Item = &'a Layer> {
        self.layers.iter().map(Arc::as_ref).filter(move |layer| layer.applies_to(self.agent))
    }

    /// The rules of all its layers, lowest first.
    pub fn rules(self) -> Vec<ListedRule<'a>> {
        let mut listed: Vec<ListedRule<'a>> = Vec::new();
        let mut positions = HashMap::new();
        for layer in self.layers() {
            for rule in layer.rules() {
                if !layer.only_tightens()
                    && let Some(at) = positions.insert((&rule.surface, &rule.pattern), listed.len())
                    && let Some(earlier) = listed.get_mut(at)
                {
                    earlier.is_replaced = true;
                }
                listed.push(ListedRule { rule, layer, is_replaced: false });
            }
        }
        listed
    }

    /// What it says on `surface` of something that just those specific rules match which `matches`
    /// picks, and the rule that says so. The secrets guard is left out.
    pub fn verdict(
        self,
        surface: Surface<'_>,
        matches: impl Fn(&Rule) -> bool,
    ) -> (Action, Option<&'a Rule>) {
        let verdicts = self.views().map(|view| match view.winner(surface, &matches) {
            Some(rule) => (rule.action, Some(rule)),
            None => view.otherwise(surface),
        });
        // Of equal verdicts the first counts, which is that of the fullest view.
        let strictest = verdicts.min_by_key(|(action, _)| Reverse(*action));
        strictest.map_or((Action::Ask, None), |(action, rule)| (action, rule.map(Arc::as_ref)))
    }

    /// What it says on `surface` where no specific rule matches.
    pub fn baseline(self, surface: Surface<'_>) -> Action {
        self.verdict(surface, |_| false).0
    }

    /// What it says where no rule matches at all.
    pub fn fallback(self) -> Action {
        self.views().map(|view| view.fallback().0).max().unwrap_or(Action::Ask)
    }

    /// What `rule` would win over if it stood in a trusted layer after all of these.
    pub fn overridden_by(self, rule: &Rule, workspace: &Workspace) -> Overridden {
        if rule.is_fallback() {
            return Overridden { action: self.fallback(), rules: Vec::new() };
        }
        let (surface, home) = (Surface::named(&rule.surface), &workspace.home);
        let absolute = |rule: &Rule| rule.absolute_pattern(&workspace.project);
        let pattern = absolute(rule);
        let mut guard = Vec::new();
        if self.layers().any(|it| it.kind == LayerKind::Guard) && rule.names_secret(workspace) {
            guard.extend(Layer::guard_rules());
        }
        let liftable = self.layers().filter(|layer| layer.kind != LayerKind::Managed);
        let earlier_rules: Vec<_> = guard.iter().chain(liftable.flat_map(Layer::rules)).collect();

        let (mut rules, mut reaches_fallback) = (Vec::new(), surface.undirected() != Surface::PATH);
        for earlier in earlier_rules.into_iter().rev() {
            let earlier_surface = Surface::named(&earlier.surface);
            // A later catch-all never loosens a specific rule.
            let is_out_of_reach = rule.is_catch_all() && !earlier.is_catch_all();
            if earlier.is_fallback() || is_out_of_reach || !earlier_surface.overlaps(surface) {
                continue;
            }
            let earlier_pattern = absolute(earlier);
            if earlier.action > rule.action && earlier_pattern.overlaps(&pattern, home) {
                rules.push(earlier.clone());
            }
            if earlier_surface.contains(surface) && earlier_pattern.contains(&pattern, home) {
                reaches_fallback = false;
                break;
            }
        }
        // `*.env` meets every folder's rule, but those that it wholly replaces say the most.
        rules.sort_by_cached_key(|it| Reverse((it.action, pattern.contains(&absolute(it), home))));
        let mut action = rules.first().map(|strictest| strictest.action);
        if reaches_fallback {
            action = action.max(Some(self.fallback()));
        }
        Overridden { action: action.unwrap_or(rule.action), rules }
    }

    fn views(self) -> impl Iterator<Item = View<'a>> {
        View::all(self.layers, self.agent).into_iter()
    }
}
