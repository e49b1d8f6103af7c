//! Adds rules to the user's policy, or to the project's.

use anyhow::Context;
use askgate_config_store::{NewRule, Target, Trust};
use askgate_core::{Surface, Workspace, normalize_path};

use crate::{CodingAgent, Environment, Host};

pub(super) const NOT_TRUSTED: &str =
    "The project's policy can only tighten yours until you review it with `askgate trust`.";

/// Where rules went.
pub(super) struct Added {
    pub file: String,
    /// The rules, as they now stand there.
    pub rules: Vec<NewRule>,
    /// Whether an allow among them counts.
    pub is_trusted: bool,
}

/// A project's rules go to the repository's root, so that they hold wherever an agent starts.
pub(super) fn project_root(workspace: &Workspace) -> &str {
    workspace.repository.as_ref().map_or(&workspace.project, |it| &it.root)
}

pub(super) fn add(
    host: &Host,
    environment: &Environment,
    target: Target,
    mut rules: Vec<NewRule>,
) -> anyhow::Result<Added> {
    if target == Target::User {
        let file = host.config().add_rules(target, &rules)?;
        return Ok(Added { file, rules, is_trusted: true });
    }
    let workspace = host.workspace();
    let root = project_root(workspace);
    for rule in &mut rules {
        let is_relative = !rule.pattern.starts_with(['*', '/', '~', '$']);
        if let Some(repository) = workspace.repository.as_ref().filter(|it| it.start != it.root)
            && is_relative
            && Surface::named(&rule.surface).takes_paths()
        {
            let absolute = normalize_path(&repository.start, &rule.pattern);
            let below_root = absolute.strip_prefix(&format!("{root}/"));
            rule.pattern = below_root.unwrap_or(&absolute).to_owned();
        }
    }
    let host = Host::open(environment, CodingAgent::DEFAULT, root);
    // The person's own change needs no review, but what somebody else wrote there still does.
    let is_trusted = matches!(host.config().trust(), Trust::NoPolicy | Trust::Trusted);
    let file = host.config().add_rules(target, &rules)?;
    if is_trusted {
        let review = host.config().review_trust(host.workspace());
        host.trust(&review).context("the rules were added, but cannot be trusted")?;
    }
    Ok(Added { file, rules, is_trusted })
}
