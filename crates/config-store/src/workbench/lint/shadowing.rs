//! Rules that never win.

use super::{LintKind, Lints, Subject};
use crate::report::quoted;

pub(super) fn check(subject: &Subject<'_>, lints: &mut Lints<'_>) {
    for (index, entry) in subject.rules.iter().enumerate() {
        let Some(shadow) = subject.shadow_of(index) else { continue };
        let (rule, later) = (entry.written, shadow.written);
        let (name, later_name) = (quoted(&rule.member.key), quoted(&later.member.key));
        let place = format!("{later_name} on line {}", later.member.line);
        if rule.action == later.action && (rule.reason.is_none() || rule.reason == later.reason) {
            lints.add(
                LintKind::Redundant,
                entry.span(),
                format!("{name} is redundant: {place} covers it"),
                "it can go",
            );
            continue;
        }
        let message = format!(
            "{name} never applies: {place} matches all that it does, and the last match wins"
        );
        let fix = if entry.covers(later.surface, &shadow.pattern, &subject.workspace.home) {
            "the two match the same: remove one".to_owned()
        } else if rule.action < later.action {
            format!("remove it, or move it after {later_name} if it is meant as an exception")
        } else {
            format!("move it after {later_name}")
        };
        lints.add(LintKind::Shadowed, entry.span(), message, fix);
    }
}
