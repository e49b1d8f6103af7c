//! A policy that was written by copying a preset, as `askgate init` once did.

use askgate_core::Rule;

use super::{LintKind, Lints};
use crate::document::Node;
use crate::{PolicyFile, Preset};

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
    let is_copied = |rule: &&Rule| {
        file.layer().rules().any(|own| {
            own.action == rule.action && own.surface == rule.surface && own.pattern == rule.pattern
        })
    };
    let layer = preset.layer();
    100 * layer.rules().filter(is_copied).count() / layer.rules().count()
}
