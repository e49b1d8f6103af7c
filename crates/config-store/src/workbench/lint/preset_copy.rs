//! A policy that was written by copying a preset, as `askgate init` once did.

use askgate_core::{Layer, Rule, Surface};

use super::{LintKind, Lints};
use crate::document::Node;
use crate::{PolicyFile, Preset};

/// Nobody writes out so many of the secrets guard's own patterns by hand.
const COPIED_SECRETS: usize = 12;

pub(super) fn check(file: &PolicyFile, root: &Node<'_>, lints: &mut Lints<'_>) {
    let permission = root.members().iter().find(|member| member.key == "permission");
    let (Some(permission), None) = (permission, file.extends()) else { return };
    let shares = Preset::ALL.iter().map(|preset| (percent_copied(*preset, file), preset.name()));
    // Its owner will have changed some rules since, and so will the preset.
    let Some((75.., name)) = shares.max_by_key(|(share, _)| *share) else { return };
    lints.add(
        LintKind::PresetCopy,
        permission.key_span,
        format!(
            "this is a copy of the {name} preset, so later fixes to the preset do not reach it"
        ),
        format!("add \"extends\": \"{name}\", and keep only the rules that you added or changed"),
    );
}

fn percent_copied(preset: Preset, file: &PolicyFile) -> usize {
    let is_copied = |rule: &Rule| {
        file.layer().rules().any(|own| {
            (own.action, own.defers) == (rule.action, rule.defers)
                && own.surface == rule.surface
                && own.pattern == rule.pattern
        })
    };
    // The files that `init` wrote list secrets and commands, where a preset names kinds.
    let lists_secrets = Layer::guard_rules().filter(is_copied).count() >= COPIED_SECRETS;
    let is_kind = |rule: &Rule| Surface::named(&rule.surface) == Surface::COMMAND_KIND;
    let layer = preset.layer();
    let expected = || layer.rules().filter(|rule| !(lists_secrets && is_kind(rule)));
    100 * expected().filter(|rule| is_copied(rule)).count() / expected().count()
}
