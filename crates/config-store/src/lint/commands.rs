//! Faults in the rules on `bash`.

use askgate_core::{Action, Pattern, is_interpreter};

use super::{Entry, LintKind, Lints, Subject};
use crate::command_pattern::Unmatchable;
use crate::report::quoted;
use crate::scope;

/// Alone, these print the environment or run their input, which is reason to restrict just that use.
const DIFFERENT_WHEN_BARE: [&str; 9] = ["env", "printenv", "set", "export", "declare", "sh", "bash", "zsh", "dash"];
/// Words after an interpreter that are followed by code, or by the name of some.
const BEFORE_CODE: [&str; 12] = ["-c", "-lc", "-e", "-E", "-p", "-r", "-m", "-", "--eval", "--print", "run", "eval"];

pub(super) fn check(subject: &Subject<'_>, lints: &mut Lints<'_>) {
    let catch_all = scope::catch_all(subject.stack, "bash");
    let otherwise = catch_all.map_or_else(|| scope::fallback(subject.stack), |rule| rule.action);
    for (index, rule) in subject.rules.iter().enumerate() {
        let (written, name) = (rule.written, quoted(rule.written.pattern));
        if rule.is_fallback() && written.action == Action::Allow {
            if catch_all.is_none() && otherwise == Action::Allow && !subject.only_tightens {
                let message = "\"bash\" has no catch-all, so this fallback allows every command that no rule names";
                lints.add(
                    LintKind::OpenShell,
                    rule.span(),
                    message,
                    "put \"*\": \"ask\" first under \"bash\", or \"allow\" if you mean it",
                );
            }
        } else if written.surface != "bash" {
        } else if let Some(fault) = Unmatchable::of(written.pattern) {
            let message = format!("{name} does not match the line that it describes: {}", fault.cause());
            lints.add(LintKind::NotOneCommand, rule.span(), message, fault.fix());
        } else if let Some(program) = written.pattern.strip_suffix(":*").filter(|it| is_plain_word(it)) {
            let message = format!("{name} is Claude Code's spelling, and here the colon is literal");
            lints.add(LintKind::NotOneCommand, rule.span(), message, format!("write \"{program} *\""));
        } else if is_escaped_by_any_argument(rule, otherwise, subject) {
            let message = format!("{name} matches only that exact command, so any argument escapes it");
            lints.add(
                LintKind::BareProgram,
                rule.span(),
                message,
                format!("write {}", quoted(&format!("{} *", written.pattern))),
            );
        } else if written.action == Action::Allow
            && otherwise != Action::Allow
            && !subject.only_tightens
            && let Some(program) = opened_interpreter(&rule.pattern)
            && subject.shadow_of(index).is_none()
        {
            let message = format!(
                "{name} lets the agent run any code through {program}, although other commands {}",
                if otherwise == Action::Ask { "ask" } else { "are denied" }
            );
            lints.add(
                LintKind::OpenInterpreter,
                rule.span(),
                message,
                "name the program and the script or module that it may run, or make this an ask",
            );
        }
    }
}

fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
}

/// A restriction on a program, perhaps with a subcommand and options, that nothing extends to its arguments.
fn is_escaped_by_any_argument(rule: &Entry<'_>, otherwise: Action, subject: &Subject<'_>) -> bool {
    let (text, action) = (rule.written.pattern, rule.written.action);
    let mut words = text.split(' ').skip(1);
    let is_bare = !text.contains(['*', '?'])
        && words.clone().all(is_plain_word)
        && words.by_ref().filter(|word| !word.starts_with('-')).count() <= 1;
    if action <= otherwise || !is_bare || text.is_empty() || DIFFERENT_WHEN_BARE.contains(&text) {
        return false;
    }
    let (with_arguments, home) = (Pattern::new(format!("{text} ?*")), &subject.workspace.home);
    // A laxer rule for some of its arguments shows that the exact command was meant.
    !subject.on("bash").any(|other| match other.written.action >= action {
        true => other.covers("bash", &with_arguments, home),
        false => other.written.pattern.strip_prefix(text).is_some_and(|rest| rest.starts_with([' ', '*'])),
    })
}

/// The interpreter to which `pattern` admits any code.
fn opened_interpreter(pattern: &Pattern) -> Option<&str> {
    let text = pattern.as_str();
    // As in `* --help`, which also matches `python -c CODE --help`.
    if text.starts_with("* ") {
        return Some("any program");
    }
    let mut words = text.strip_suffix('*')?.split_whitespace();
    let program = words.next()?.trim_end_matches('*');
    (is_interpreter(program) && words.all(|word| BEFORE_CODE.contains(&word))).then_some(program)
}
