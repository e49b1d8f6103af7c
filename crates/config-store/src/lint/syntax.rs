//! Patterns written in a syntax that a policy does not have.

use super::{LintKind, Lints, Subject};
use crate::report::quoted;
use crate::scope::takes_paths;

pub(super) fn check(subject: &Subject<'_>, lints: &mut Lints<'_>) {
    for rule in &subject.rules {
        let (surface, pattern) = (rule.written.surface, rule.written.pattern);
        let choices = pattern.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
        let (cause, fix) = match surface {
            "bash" if pattern.starts_with("Bash(") => {
                ("`Bash(…)` is Claude Code's syntax", "write the command alone")
            }
            "bash" if pattern.starts_with('^') => {
                ("it is no regular expression", "drop the `^`, and use `*` for any text")
            }
            "bash" if pattern.starts_with(' ') => {
                ("no command starts with a space", "drop the space")
            }
            _ if takes_paths(surface)
                && choices.is_some_and(|(choices, _)| choices.contains(',')) =>
            {
                ("braces are literal", "write a rule for each choice")
            }
            _ => continue,
        };
        let message = format!("{} does not match what it describes: {cause}", quoted(pattern));
        lints.add(LintKind::ForeignSyntax, rule.span(), message, fix);
    }
}
