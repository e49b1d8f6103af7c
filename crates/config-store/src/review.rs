//! What trusting a project's policy would change.

use std::collections::BTreeMap;

use askgate_core::{Action, Overridden, Rule, Workspace};
use serde::Serialize;

use crate::files::{Files, is_projects};
use crate::stack::{Base, combine};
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
    /// That content, by the same names.
    #[serde(skip)]
    pub texts: BTreeMap<String, String>,
    /// The pins that are stored now.
    #[serde(skip)]
    pub earlier_pins: Pins,
    /// Whether it says `"extends": "none"`, and so ends the preset and the secrets guard.
    pub ends_preset: bool,
    /// Each allow, and each ask that defers or could lift a deny.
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

impl Loosening {
    /// Whether it was found to loosen something, and is not only one more allow.
    pub fn is_looser(&self) -> bool {
        self.replaces > self.rule.action || self.rule.defers
    }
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

pub(crate) fn review(files: &Files, workspace: &Workspace) -> TrustReview {
    let (projects, others): (Vec<&PolicyFile>, Vec<_>) =
        files.policies_to_review().partition(|file| is_projects(file.layer().kind));
    let below = combine(&others);
    let base = Base::beneath(&others);
    let extends = projects.iter().rev().find_map(|file| file.extends());
    let ends_preset = extends == Some(Base::Nothing) && base != Base::Nothing;
    let mut review = TrustReview {
        trust: files.trust(),
        pins: files.present_pins(),
        texts: files.present_texts(),
        earlier_pins: files.stored_pins().clone(),
        ends_preset,
        rules: Vec::new(),
        settings: Vec::new(),
    };
    for file in projects {
        let layer = file.layer();
        review.settings.extend(file.settings().iter().map(|setting| ProjectSetting {
            key: setting.key().into(),
            value: setting.value.clone(),
            file: layer.file.to_string(),
        }));
        for rule in layer.rules() {
            let agent = layer.agent.clone();
            let Overridden { action: replaces, rules: overrides, .. } =
                below.policy(agent.as_deref()).overridden_by(rule, workspace);
            if rule.action == Action::Allow || replaces > rule.action || rule.defers {
                review.rules.push(Loosening { rule: rule.clone(), agent, replaces, overrides });
            }
        }
    }
    review
}
