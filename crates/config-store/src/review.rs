//! What trusting a project's policy would change.

use askgate_core::{Action, Layer, LayerKind, Rule, Workspace};
use serde::Serialize;

use crate::files::is_projects;
use crate::scope::{self, anchored, key_contains, plain_surface, share_a_surface};
use crate::stack::Base;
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
    /// Whether it says `"extends": "none"`, and so ends the preset and the secrets guard.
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
    let base = Base::beneath(&others);
    let preset = base.preset();
    let guard: Vec<_> = Layer::guard_rules().collect();
    let extends = projects.iter().rev().find_map(|file| file.extends());
    let ends_preset = extends == Some(Base::Nothing) && base != Base::Nothing;
    let mut review =
        TrustReview { trust, pins, ends_preset, rules: Vec::new(), settings: Vec::new() };
    for file in projects {
        let layer = file.layer();
        review.settings.extend(file.settings().iter().map(|setting| ProjectSetting {
            key: setting.key().into(),
            value: setting.value.clone(),
            file: layer.file.to_string(),
        }));
        let below: Vec<_> =
            preset.as_deref().into_iter().chain(users(layer.agent.as_deref())).collect();
        review.rules.extend(layer.rules().filter_map(|rule| {
            let lifts_guard = base != Base::Nothing && rule.names_secret(workspace);
            let guard = if lifts_guard { guard.as_slice() } else { &[] };
            let (replaces, overrides) = replaced_by(rule, layer, &below, guard, workspace);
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

/// What `rule` of `layer` would win over, among the layers `below` and the rules of the `guard`.
fn replaced_by(
    rule: &Rule,
    layer: &Layer,
    below: &[&Layer],
    guard: &[Rule],
    workspace: &Workspace,
) -> (Action, Vec<Rule>) {
    if rule.is_fallback() {
        return (scope::fallback(below), Vec::new());
    }
    let (project, home) = (workspace.project.as_str(), &workspace.home);
    let pattern = anchored(rule, layer.folder().unwrap_or(project));
    let mut overrides = Vec::new();
    let mut reaches_fallback = !plain_surface(&rule.surface).eq("path");
    let earlier_rules: Vec<_> = guard
        .iter()
        .chain(below.iter().flat_map(|layer| layer.rules()))
        .filter(|it| !it.is_fallback())
        .collect();
    for earlier in earlier_rules.into_iter().rev().filter(|earlier| share_a_surface(earlier, rule))
    {
        // A later catch-all never loosens a specific rule.
        if rule.pattern.is_catch_all() && !earlier.pattern.is_catch_all() {
            continue;
        }
        let earlier_pattern = anchored(earlier, project);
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
        std::cmp::Reverse((earlier.action, pattern.contains(&anchored(earlier, project), home)))
    });
    let actions = overrides
        .iter()
        .map(|earlier| earlier.action)
        .chain(reaches_fallback.then(|| scope::fallback(below)));
    (actions.max().unwrap_or(rule.action), overrides)
}
