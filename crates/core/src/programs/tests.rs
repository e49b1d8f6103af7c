//! Properties of every entry of the table.

use std::collections::BTreeSet;

use super::model::Program;
use super::table::{PARTS, Table};
use crate::testing::{HOME, Setup};
use crate::{Action, GrantScope, ToolCall, suggest_grants};

/// Each entry, with the words that lead to it.
pub(super) fn entries() -> Vec<(String, &'static Program)> {
    fn add(table: &Table, before: &str, all: &mut Vec<(String, &'static Program)>) {
        for name in table.names {
            let (words, program) = (format!("{before}{name}"), table.get(name).unwrap());
            if let Some(subcommands) = program.subcommands {
                add(subcommands, &format!("{words} "), all);
            }
            all.push((words, program));
        }
    }
    let mut all = Vec::new();
    for part in PARTS {
        add(part, "", &mut all);
    }
    all
}

#[test]
fn no_name_is_listed_twice() {
    let mut seen = BTreeSet::new();
    for (words, _) in entries() {
        assert!(seen.insert(words.clone()), "{words}");
    }
    assert!(seen.len() > 400);
}

#[test]
fn a_grant_for_a_script_never_covers_other_code() {
    let launchers =
        entries().into_iter().filter(|(_, it)| it.runs_operands() || it.interpreter.is_some());
    for (words, _) in launchers {
        for between in ["", "--", "a"] {
            let call = |code| ToolCall::bash(format!("{words} {between} python {code}"));
            let setup = Setup::new("* = allow; bash = ask");
            let other = || setup.gate().judge(&call("-c 'print(1)'")).action();
            let before = other();
            let grants = suggest_grants(&setup.gate().judge(&call("x.py")), HOME);
            setup.session.grant(GrantScope::Session, &grants).unwrap();
            // What a runner starts has its own arguments, which a grant for it covers.
            let is_argument =
                between == "a" && grants.iter().all(|it| it.to_string().ends_with(" a *"));
            assert!(
                other() != Action::Allow || before == Action::Allow || is_argument,
                "{grants:?}"
            );
        }
    }
}
