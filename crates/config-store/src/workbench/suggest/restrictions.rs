//! The specific ask and deny rules and the fallbacks that deny, which no suggestion may reach into.
//!
//! To learn what a new allow would win over, a trial rule is put where that allow would go, and
//! core is asked for the verdict.

use std::sync::Arc;

use askgate_core::{Action, Config, Layer, LayerKind, Pattern, Policy, Rule, Surface};
use foldhash::{HashMap, HashSet};

/// How many answers are remembered.
const MOST_ANSWERS: usize = 50_000;
const TRIAL: &str = "trial";

#[derive(Debug)]
pub(super) struct Restrictions {
    home: String,
    /// The layers in each project.
    projects: HashMap<String, Vec<Arc<Layer>>>,
    by_surface: HashMap<String, OnSurface>,
    answers: HashMap<(String, Pattern), bool>,
}

/// What a new allow on one surface could meet.
#[derive(Debug, Default)]
struct OnSurface {
    /// Whether it would lift the fallback of an agent or a project that denies all else.
    lifts_denying_fallback: bool,
    restrictions: HashSet<Restriction>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Restriction {
    /// All that the rule can come to match.
    matched: Pattern,
    /// Whether the new allow would win where both match.
    is_lifted: bool,
}

impl Restrictions {
    pub(super) fn new(home: &str) -> Self {
        let (projects, by_surface, answers) = Default::default();
        Self { home: home.to_owned(), projects, by_surface, answers }
    }

    /// Adds those that hold in one project, for any agent.
    pub(super) fn add(&mut self, config: &Config, project: &str) {
        if !self.projects.contains_key(project) {
            self.projects.insert(project.to_owned(), config.layers.clone());
            self.by_surface.clear();
            self.answers.clear();
        }
    }

    pub(super) fn covered_by(&mut self, surface: &str, pattern: &Pattern) -> bool {
        if self.answers.len() > MOST_ANSWERS {
            self.answers.clear();
        }
        *self.answers.entry((surface.to_owned(), pattern.clone())).or_insert_with(|| {
            let found = self.by_surface.entry(surface.to_owned()).or_insert_with(|| {
                let mut found = OnSurface::default();
                for (project, layers) in &self.projects {
                    found.add(Surface::named(surface), layers, project);
                }
                found
            });
            found.lifts_denying_fallback
                || found.restrictions.iter().any(|it| it.is_met_by(surface, pattern, &self.home))
        })
    }
}

impl OnSurface {
    fn add(&mut self, surface: Surface<'_>, layers: &[Arc<Layer>], project: &str) {
        let users = layers.partition_point(|layer| layer.kind <= LayerKind::User);
        let target = layers.iter().rfind(|layer| layer.kind == LayerKind::User).map(|it| &it.file);
        let trial = Layer::new(LayerKind::User, TRIAL);
        let mut with_trial = layers.to_vec();
        with_trial.insert(users, Arc::new(trial.with_rule(surface.as_str(), TRIAL, Action::Allow)));
        let is_trial = |rule: &Rule| &*rule.origin.file == TRIAL;

        for layer in layers {
            let policy = Policy::new(&with_trial, layer.agent.as_deref());
            if let (Action::Deny, Some(closing)) = policy.verdict(surface, |_| false) {
                self.lifts_denying_fallback |=
                    closing.is_fallback() && policy.verdict(surface, is_trial).0 != Action::Deny;
            }
            for rule in layer.rules().filter(|rule| may_meet(rule, surface)) {
                // In its own file and under its own key, an allow is put before the restrictions.
                let stays_after =
                    Some(&rule.origin.file) == target && *rule.surface == *surface.as_str();
                let is_lifted = !stays_after && {
                    let (_, winner) = policy.verdict(surface, |it| is_trial(it) || it == rule);
                    Surface::named(&rule.surface).overlaps(surface) && winner != Some(rule)
                };
                self.restrictions
                    .insert(Restriction { matched: matched(rule, project), is_lifted });
            }
        }
    }
}

/// Whether `rule` is a specific restriction on something that `surface` judges too.
fn may_meet(rule: &Rule, surface: Surface<'_>) -> bool {
    let own = Surface::named(&rule.surface);
    let is_on_any_path = own.undirected() == Surface::PATH && surface.takes_paths();
    rule.action.restricts()
        && !rule.pattern.is_catch_all()
        && (own.contains(surface) || is_on_any_path)
}

impl Restriction {
    fn is_met_by(&self, surface: &str, pattern: &Pattern, home: &str) -> bool {
        // `*.env` meets every folder and `* --force` every command. Such a rule still wins, and one
        // that is named exactly was judged not to meet it.
        let is_everywhere =
            self.matched.as_str().starts_with(['*', '?']) && !pattern.is_catch_all();
        let is_exact = !pattern.as_str().ends_with('*');
        if !self.is_lifted && (is_everywhere || is_exact) {
            return false;
        }
        self.matched.overlaps(pattern, home)
            || surface == "bash" && self.matched.overlaps(&without_folder(pattern), home)
    }
}

/// `rm *` for `/bin/rm *`.
fn without_folder(command: &Pattern) -> Pattern {
    let text = command.as_str();
    let program = text.split(' ').next().unwrap_or_default();
    let start = program.rfind('/').map_or(0, |slash| slash + 1);
    Pattern::new(text.get(start..).unwrap_or(text))
}

/// A relative path is in the project, and the options of a command are found wherever they stand.
fn matched(rule: &Rule, project: &str) -> Pattern {
    let text = rule.pattern.as_str();
    match text.split_once(" -") {
        _ if text.starts_with(['*', '?']) => rule.pattern.clone(),
        Some((words, _)) if &*rule.surface == "bash" && text.ends_with('*') => {
            Pattern::new(format!("{words} *"))
        }
        _ => rule.absolute_pattern(project),
    }
}
