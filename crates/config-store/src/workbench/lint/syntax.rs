//! Patterns written in a syntax that a policy does not have.

use askgate_core::Surface;

use super::{LintKind, Lints, Subject};
use crate::report::quoted;
use crate::slips::restriction_in_claudes_syntax;

pub(super) fn check(subject: &Subject<'_>, lints: &mut Lints<'_>) {
    for rule in &subject.rules {
        let (surface, pattern) = (rule.written.surface, rule.written.pattern);
        if let Some((surface, meant)) = restriction_in_claudes_syntax(&rule.written).first() {
            // `npm run db:*` is a pattern of askgate's too.
            if !pattern.ends_with(":*") || !pattern.contains(' ') {
                let text = if pattern == "*" { rule.written.surface } else { pattern };
                let message =
                    format!("{} is Claude Code's syntax, and is guessed at", quoted(text));
                let fix = format!("write {} under \"{surface}\"", quoted(meant));
                lints.add(LintKind::ForeignSyntax, rule.span(), message, fix);
            }
            continue;
        }
        let choices = pattern.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
        let (cause, fix) = match surface {
            "bash" if pattern.starts_with("Bash(") => {
                ("`Bash(…)` is Claude Code's syntax", "write the command alone")
            }
            "bash" if pattern.starts_with('^') => {
                ("it is no regular expression", "drop the `^`, and use `*` for any text")
            }
            "bash" if pattern.ends_with(":*") && !pattern.contains(' ') => {
                ("`:*` is Claude Code's syntax", "write ` *` in its place")
            }
            _ if Surface::named(surface).takes_paths()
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
