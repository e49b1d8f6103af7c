//! The specific ask and deny rules and the fallbacks that deny, which no suggestion may reach into.

use std::sync::Arc;

use askgate_core::{
    Action, Config, FileTool, Layer, LayerKind, Pattern, Rule, Workspace, normalize_path,
};
use foldhash::{HashMap, HashSet};

/// How many answers are remembered.
const MOST_ANSWERS: usize = 50_000;

pub(super) struct Restrictions {
    home: String,
    /// The file that a new rule goes into.
    target: Option<String>,
    projects: HashSet<String>,
    all: HashSet<Restriction>,
    /// For each agent or project that is denied all that no rule names, the keys whose catch-all
    /// keeps that fallback from applying. Under any other key, a new allow would lift it.
    closed_but_for: HashSet<Vec<Pattern>>,
    answers: HashMap<(String, Pattern), bool>,
}

#[derive(PartialEq, Eq, Hash)]
struct Restriction {
    surface: Pattern,
    /// All that the rule can come to match.
    reach: Pattern,
    /// Whether it stands before the place where a new allow goes, so that the allow would lift it.
    is_earlier: bool,
}

impl Restrictions {
    pub(super) fn new(config: &Config, workspace: &Workspace) -> Self {
        let last_of_users = config.layers.iter().rfind(|layer| layer.kind == LayerKind::User);
        let mut restrictions = Self {
            home: workspace.home.clone(),
            target: last_of_users.map(|layer| layer.file.to_string()),
            projects: HashSet::default(),
            all: HashSet::default(),
            closed_but_for: HashSet::default(),
            answers: HashMap::default(),
        };
        restrictions.add(config, workspace);
        restrictions
    }

    /// Adds those that hold in one project, for any agent.
    pub(super) fn add(&mut self, config: &Config, workspace: &Workspace) {
        if self.projects.contains(&workspace.project) {
            return;
        }
        self.projects.insert(workspace.project.clone());
        let rules = config.layers.iter().flat_map(|layer| layer.rules());
        for rule in
            rules.filter(|rule| rule.action != Action::Allow && !rule.pattern.is_catch_all())
        {
            let is_earlier = rule.origin.layer <= LayerKind::User
                && self.target.as_deref() != Some(&rule.origin.file);
            let (surface, reach) = (Pattern::new(&*rule.surface), reach(rule, &workspace.project));
            self.all.insert(Restriction { surface, reach, is_earlier });
        }
        let denies_by_default = |layer: &&Arc<Layer>| {
            layer.rules().any(|it| it.is_fallback() && it.action == Action::Deny)
        };
        for closed in config.layers.iter().filter(denies_by_default) {
            // A preset's catch-all does not count, since a file's fallback tightens it.
            let beside = config
                .layers
                .iter()
                .filter(|it| it.kind == LayerKind::User || Arc::ptr_eq(it, closed));
            let catch_alls = beside
                .flat_map(|it| it.rules())
                .filter(|it| it.pattern.is_catch_all() && !it.is_fallback());
            self.closed_but_for
                .insert(catch_alls.map(|rule| Pattern::new(&*rule.surface)).collect());
        }
    }

    pub(super) fn covered_by(&mut self, surface: &str, pattern: &Pattern) -> bool {
        let names = |key: &Pattern| key.matches(surface, "") || key.as_str() == undirected(surface);
        if undirected(surface) != "path"
            && self.closed_but_for.iter().any(|keys| !keys.iter().any(names))
        {
            return true;
        }
        if self.answers.len() > MOST_ANSWERS {
            self.answers.clear();
        }
        let is_covered = || {
            self.all
                .iter()
                .any(|restriction| restriction.is_covered_by(surface, pattern, &self.home))
        };
        *self.answers.entry((surface.to_owned(), pattern.clone())).or_insert_with(is_covered)
    }
}

impl Restriction {
    fn is_covered_by(&self, surface: &str, pattern: &Pattern, home: &str) -> bool {
        let key = self.surface.as_str();
        let is_on_surface = self.surface.matches(surface, "") || key == undirected(surface);
        let would_be_lifted = is_on_surface && (self.is_earlier || key != surface);
        if !(is_on_surface || undirected(key) == "path" && takes_paths(surface)) {
            return false;
        }
        // `*.env` meets every folder and `* --force` every command. Such a rule still wins, and one
        // that is named exactly was judged not to meet it.
        let is_everywhere = self.reach.as_str().starts_with(['*', '?']) && !pattern.is_catch_all();
        let is_exact = !pattern.as_str().ends_with('*');
        let other_spelling = || {
            pattern
                .as_str()
                .split(' ')
                .next()?
                .rfind('/')
                .and_then(|at| pattern.as_str().get(at + 1..))
        };
        let without_folder = other_spelling().filter(|_| surface == "bash").map(Pattern::new);
        (would_be_lifted || !is_everywhere && !is_exact)
            && [pattern]
                .into_iter()
                .chain(&without_folder)
                .any(|pattern| self.reach.overlaps(pattern, home))
    }
}

/// A relative path is in the project, and the options of a command are found wherever they stand.
fn reach(rule: &Rule, project: &str) -> Pattern {
    let text = rule.pattern.as_str();
    match text.split_once(" -") {
        _ if text.starts_with(['*', '?']) => rule.pattern.clone(),
        _ if takes_paths(&rule.surface) && !text.starts_with(['/', '~', '$']) => {
            Pattern::new(normalize_path(project, text))
        }
        Some((words, _)) if &*rule.surface == "bash" && text.ends_with('*') => {
            Pattern::new(format!("{words} *"))
        }
        _ => rule.pattern.clone(),
    }
}

/// `path` for `path_read`, and so on. Any other surface is itself.
pub(super) fn undirected(surface: &str) -> &str {
    let plain = surface.strip_suffix("_read").or_else(|| surface.strip_suffix("_write"));
    plain.filter(|plain| matches!(*plain, "path" | "external_directory")).unwrap_or(surface)
}

pub(super) fn takes_paths(surface: &str) -> bool {
    matches!(undirected(surface), "path" | "external_directory")
        || FileTool::named(surface).is_some()
}
