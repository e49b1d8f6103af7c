//! What trusting a project's policy would change.

use askgate_core::{Action, Layer, LayerKind, Pattern, Rule, Workspace, normalize_path};
use serde::Serialize;

use crate::files::is_projects;
use crate::scope::{self, key_contains, takes_paths};
use crate::{Pins, PolicyFile, Trust};

/// A project's policy, as a person should see it before trusting it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TrustReview {
    /// How it stands now.
    pub trust: Trust,
    /// The content that was reviewed, for [`ConfigStore::pin`](crate::ConfigStore::pin).
    pub pins: Pins,
    /// Whether it takes the place of the built-in preset, and so of the preset's denies.
    pub ends_preset: bool,
    /// Each allow, and each ask that could lift a deny.
    pub rules: Vec<Loosening>,
    /// Its settings, which count only with trust.
    pub settings: Vec<ProjectSetting>,
}

/// A project's rule that could loosen the user's policy.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Loosening {
    /// The rule.
    pub rule: Rule,
    /// The one agent that it is for.
    pub agent: Option<String>,
    /// The strictest verdict that it was found to replace. Another spelling of a command or a path
    /// may hide one.
    pub replaces: Action,
    /// The stricter rules that it would win over, strictest first.
    pub overrides: Vec<Rule>,
}

/// A setting in a project's file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProjectSetting {
    /// Its key.
    pub key: String,
    /// Its value.
    pub value: serde_json::Value,
    /// The file's path.
    pub file: String,
}

pub(crate) fn review(
    trust: Trust,
    pins: Pins,
    files: &[&PolicyFile],
    workspace: &Workspace,
) -> TrustReview {
    let (projects, others): (Vec<&PolicyFile>, Vec<_>) =
        files.iter().partition(|file| is_projects(file.layer().kind));
    let users = |agent: Option<&str>| -> Vec<&Layer> {
        let applies = |layer: &&Layer| {
            layer.kind == LayerKind::User
                || layer.agent.is_some() && layer.agent.as_deref() == agent
        };
        others.iter().map(|file| file.layer()).filter(applies).collect()
    };
    let preset = crate::preset::built_in();
    let ends_preset = !projects.is_empty() && users(None).is_empty();
    let mut review =
        TrustReview { trust, pins, ends_preset, rules: Vec::new(), settings: Vec::new() };
    for file in projects {
        let layer = file.layer();
        review.settings.extend(file.settings().iter().map(|setting| ProjectSetting {
            key: setting.key.into(),
            value: setting.value.clone(),
            file: layer.file.to_string(),
        }));
        let mut below = users(layer.agent.as_deref());
        if below.is_empty() {
            below.push(preset.layer());
        }
        review.rules.extend(layer.rules().filter_map(|rule| {
            let (replaces, overrides) = replaced_by(rule, &below, workspace);
            let agent = layer.agent.clone();
            (rule.action == Action::Allow || replaces > rule.action).then(|| Loosening {
                rule: rule.clone(),
                agent,
                replaces,
                overrides,
            })
        }));
    }
    review
}

fn replaced_by(rule: &Rule, below: &[&Layer], workspace: &Workspace) -> (Action, Vec<Rule>) {
    if rule.is_fallback() {
        return (scope::fallback(below), Vec::new());
    }
    let (pattern, home) = (anchored(rule, workspace), &workspace.home);
    let mut overrides = Vec::new();
    let mut reaches_fallback = !plain_surface(&rule.surface).eq("path");
    let earlier_rules: Vec<_> =
        below.iter().flat_map(|layer| layer.rules()).filter(|it| !it.is_fallback()).collect();
    for earlier in earlier_rules.into_iter().rev().filter(|earlier| share_a_surface(earlier, rule))
    {
        // A later catch-all never loosens a specific rule.
        if rule.pattern.is_catch_all() && !earlier.pattern.is_catch_all() {
            continue;
        }
        let earlier_pattern = anchored(earlier, workspace);
        if earlier.action > rule.action && earlier_pattern.overlaps(&pattern, home) {
            overrides.push(earlier.clone());
        }
        let covers_surface = key_contains(&earlier.surface, &rule.surface)
            || *earlier.surface == *plain_surface(&rule.surface);
        if covers_surface && earlier_pattern.contains(&pattern, home) {
            reaches_fallback = false;
            break;
        }
    }
    // `*.env` meets every folder's rule, but those that it wholly replaces say the most.
    overrides.sort_by_cached_key(|earlier| {
        std::cmp::Reverse((earlier.action, pattern.contains(&anchored(earlier, workspace), home)))
    });
    let actions = overrides
        .iter()
        .map(|earlier| earlier.action)
        .chain(reaches_fallback.then(|| scope::fallback(below)));
    (actions.max().unwrap_or(rule.action), overrides)
}

fn plain_surface(surface: &str) -> &str {
    ["path", "external_directory"]
        .into_iter()
        .find(|plain| surface.starts_with(&format!("{plain}_")))
        .unwrap_or(surface)
}

fn share_a_surface(one: &Rule, two: &Rule) -> bool {
    let within = |one: &str, two: &str| key_contains(one, two) || one == plain_surface(two);
    within(&one.surface, &two.surface) || within(&two.surface, &one.surface)
}

/// The rule's pattern, made absolute if it is a path from the project.
fn anchored(rule: &Rule, workspace: &Workspace) -> Pattern {
    let text = rule.pattern.as_str();
    if takes_paths(&rule.surface) && !text.starts_with(['*', '/', '~', '$']) {
        Pattern::new(normalize_path(&workspace.project, text))
    } else {
        rule.pattern.clone()
    }
}
