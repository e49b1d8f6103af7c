//! Properties of every entry of the table.

use std::collections::BTreeSet;

use super::model::{Effect, Program};
use super::table::{PARTS, Table};
use super::{each_name, program_at};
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

#[test]
fn a_name_belongs_to_one_option_and_an_alias_to_a_listed_subcommand() {
    for (words, program) in entries() {
        let groups = program.all_options().flat_map(|(_, options)| options.split(' '));
        for group in groups.filter(|group| group.contains('|')) {
            for name in each_name(group) {
                assert_eq!(program.option(name).unwrap().names, group, "{words} {name}");
            }
        }
        // An option has a bit for each row, and a subcommand may be given its parent's rows too.
        assert!(2 * program.all_options().count() <= u64::BITS as usize, "{words}");
        for names in program.aliases.iter().filter(|names| !names.contains(' ')) {
            assert!(each_name(names).all(|name| program.lists_subcommand(name)), "{words} {names}");
        }
    }
}

#[test]
fn an_option_has_the_same_effects_under_each_of_its_names() {
    let mut faults = BTreeSet::new();
    for (words, parent) in entries() {
        let table = parent.subcommands.iter();
        let below = table.flat_map(|it| it.names.iter().map(|name| it.get(name).unwrap()));
        for program in below.map(|it| it.below(parent)).chain([*parent]) {
            let effects = |name| {
                let each = program.effects_of(program.option(name).unwrap());
                BTreeSet::from_iter(each.map(|effect| format!("{effect:?}")))
            };
            for group in program.all_options().flat_map(|(_, options)| options.split(' ')) {
                let first = each_name(group).next().unwrap();
                if each_name(group).any(|name| effects(name) != effects(first)) {
                    faults.insert(format!("{words} {group}"));
                }
            }
        }
    }
    assert_eq!(faults, BTreeSet::new());
}

/// Each long option that `help` lists, with whether it must have a value.
fn options_in(help: &str) -> Vec<(&str, bool)> {
    let is_heading =
        |line: &&str| line.trim_start().starts_with('-') && !line.starts_with("         ");
    let mut options = Vec::new();
    for line in help.lines().filter(is_heading) {
        let Some(start) = line.find(" --") else { continue };
        let heading = line.get(start + 1..).unwrap().split("  ").next().unwrap();
        let (name, after) =
            heading.split_at(heading.find([' ', '=', ',', '[', '\t']).unwrap_or(heading.len()));
        let value = after.strip_prefix(' ').and_then(|it| it.split(' ').next()).unwrap_or_default();
        let has_value = value.starts_with('<')
            || !value.is_empty() && value.chars().all(|c| c.is_ascii_uppercase());
        if !after.starts_with('[') {
            options.push((name, has_value || after.starts_with('=')));
        }
    }
    options
}

/// An option that is wrongly thought to take a value hides the file after it. One that is wrongly
/// thought to take none moves each operand up a place, as it would the script of `sed -l 5`.
#[test]
#[allow(clippy::disallowed_types, reason = "the installed programs are the oracle")]
fn the_table_agrees_with_the_help_of_the_reading_programs_that_are_installed() {
    use std::process::{Command, Stdio};

    const PROGRAMS: &str = "base64 basename cat cksum cmp column comm cut date df diff du expand fmt fold \
        grep head hexdump iconv id join ls md5sum nl od paste readlink realpath rg sed seq shuf sort stat \
        tac tail tee tr uname uniq wc";
    let (mut checked, mut faults) = (0, Vec::new());
    for name in PROGRAMS.split(' ') {
        let Ok(output) =
            Command::new(name).arg("--help").env("LC_ALL", "C").stdin(Stdio::null()).output()
        else {
            continue;
        };
        let (program, help) = (program_at(name), String::from_utf8_lossy(&output.stdout));
        for (option, takes_value) in options_in(&help) {
            let Some(listed) = program.option(option) else { continue };
            let effects = || program.effects_of(listed);
            let takes_next =
                effects().any(|it| matches!(it, Effect::Takes(_) | Effect::TakesTwo(..)));
            let may_take_next = takes_next || effects().any(|it| it == Effect::TakesNumber);
            let has_places = program.operands.len() > 1;
            let is_wrong = if takes_value { has_places && !may_take_next } else { takes_next };
            let is_also_listed_with_value = options_in(&help).contains(&(option, true));
            if is_wrong && (takes_value || !is_also_listed_with_value) {
                faults.push(format!("{name} {option}"));
            }
            checked += 1;
        }
    }
    assert_eq!(faults, [""; 0]);
    assert!(checked > 100 || cfg!(target_os = "macos"), "{checked}");
}
