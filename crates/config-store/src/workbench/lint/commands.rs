//! Faults in the rules on `bash`.

use std::collections::BTreeMap;

use askgate_core::{Action, Pattern, Surface, is_interpreter, is_shell, takes_code};

use super::{Entry, LintKind, Lints, Subject};
use crate::report::quoted;
use crate::workbench::command_pattern::Unmatchable;

/// Alone, these print the environment, as a shell alone runs its input. That is reason to restrict
/// just that use.
const DIFFERENT_WHEN_BARE: [&str; 5] = ["env", "printenv", "set", "export", "declare"];
/// Words after an interpreter that are followed by code or by the name of some, besides its own
/// options for that.
const BEFORE_CODE: [&str; 5] = ["-lc", "-m", "-", "run", "eval"];

/// A kind, a message and a fix.
type Found = (LintKind, String, String);

pub(super) fn check(subject: &Subject<'_>, lints: &mut Lints<'_>) {
    let (otherwise, deciding) = subject.policy.verdict(Surface::BASH, |_| false);
    let has_catch_all = deciding.is_some_and(|rule| !rule.is_fallback());
    let sorted = subject.on("bash").map(|it| (it.written.pattern, it.written.action)).collect();
    for (index, rule) in subject.rules.iter().enumerate() {
        let hands_out = rule.written.action == Action::Allow && !subject.only_tightens;
        let found = match rule.written.surface {
            "bash" => unmatchable(rule.written.pattern)
                .or_else(|| bare_program(rule, otherwise, subject, &sorted))
                .or_else(|| {
                    let found = open_interpreter(&rule.pattern)?;
                    let matters = hands_out
                        && otherwise != Action::Allow
                        && subject.shadow_of(index).is_none();
                    if matters { Some(found) } else { None }
                }),
            _ if !rule.is_fallback() || !hands_out || has_catch_all => None,
            _ if otherwise == Action::Allow => Some(open_shell()),
            _ => None,
        };
        if let Some((kind, message, fix)) = found {
            lints.add(kind, rule.span(), message, fix);
        }
    }
}

fn open_shell() -> Found {
    let message =
        "\"bash\" has no catch-all, so this fallback allows every command that no rule names";
    let fix = "put \"*\": \"ask\" first under \"bash\", or \"allow\" if you mean it";
    (LintKind::OpenShell, message.into(), fix.into())
}

fn unmatchable(pattern: &str) -> Option<Found> {
    let fault = Unmatchable::of(pattern)?;
    let message =
        format!("{} does not match what it describes: {}", quoted(pattern), fault.cause());
    Some((LintKind::NotOneCommand, message, fault.fix().to_owned()))
}

fn is_plain_word(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '-' | '_'))
}

/// A restriction on a program, perhaps with a subcommand and options, that nothing extends to its
/// arguments.
fn bare_program(
    rule: &Entry<'_>,
    otherwise: Action,
    subject: &Subject<'_>,
    sorted: &BTreeMap<&str, Action>,
) -> Option<Found> {
    let (text, action) = (rule.written.pattern, rule.written.action);
    let words = || text.split(' ').skip(1);
    let is_bare = !text.is_empty()
        && !text.contains(['*', '?'])
        && words().all(is_plain_word)
        && words().filter(|word| !word.starts_with('-')).count() <= 1;
    if action == Action::Allow
        || !is_bare
        || DIFFERENT_WHEN_BARE.contains(&text)
        || !text.contains(' ') && is_shell(text)
    {
        return None;
    }
    let with_arguments = Pattern::new(format!("{text} ?*"));
    let last = subject.covering("bash", &with_arguments).next_back();
    let is_escaped = last.map_or(otherwise, |other| other.written.action) < action;
    // A laxer rule for some of its arguments shows that the exact command was meant.
    let is_meant = [format!("{text} "), format!("{text}*")].iter().any(|start| {
        let from = sorted.range(start.as_str()..);
        from.take_while(|(other, _)| other.starts_with(start)).any(|(_, other)| *other < action)
    });
    let message =
        format!("{} matches only that exact command, so any argument escapes it", quoted(text));
    (is_escaped && !is_meant).then(|| {
        (LintKind::BareProgram, message, format!("write {}", quoted(&format!("{text} *"))))
    })
}

fn open_interpreter(pattern: &Pattern) -> Option<Found> {
    let (program, name) = (opened_interpreter(pattern)?, quoted(pattern.as_str()));
    let mut words = pattern.as_str().split(' ').skip(1);
    if is_shell(program) && words.any(|word| matches!(word, "-c" | "-lc")) {
        let message = format!(
            "{name} reads as if it handed out a shell, but the commands in its text are judged anyway"
        );
        return Some((
            LintKind::OpenInterpreter,
            message,
            "remove it, and allow those commands".into(),
        ));
    }
    let message = format!(
        "{name} lets the agent run any code through {program}, in a policy that restricts commands"
    );
    let fix = "name the program and the script or module that it may run, or make this an ask";
    Some((LintKind::OpenInterpreter, message, fix.into()))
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
    // What an awk program runs or writes is judged, as for sed.
    if !is_interpreter(program) || program.ends_with("awk") {
        return None;
    }
    let admits_code = words.all(|word| BEFORE_CODE.contains(&word) || takes_code(program, word));
    if admits_code { Some(program) } else { None }
}
