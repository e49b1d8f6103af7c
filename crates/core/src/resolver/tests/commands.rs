//! Which rule a command meets. Finding the commands is the shell analysis's to test.

use super::Verdict::{self, *};
use super::grants::grant;
use crate::testing::Setup;
use crate::{Coverage, Pattern};

#[track_caller]
fn check(setup: &Setup, rows: &[(Verdict, &[&str])]) {
    for (expected, lines) in rows {
        let calls: Vec<_> = lines.iter().map(|line| format!("bash {line}")).collect();
        super::check(setup, &[(*expected, &Vec::from_iter(calls.iter().map(String::as_str)))]);
    }
}

#[test]
fn some_spellings_match_any_rule_and_others_only_a_restriction() {
    let for_any_rule = [
        "git log",
        "A=1 git log 2>&1",
        "'git'  l\"o\"g -3",
        "g=git; $g log",
        "git --no-pager -C . log",
    ];
    let for_restrictions = ["/usr/bin/git log", "./git log", "git -c a=b log"];
    check(
        &Setup::new("bash: git log * = allow"),
        &[(Allow, &for_any_rule), (Ask, &for_restrictions)],
    );
    check(
        &Setup::new("* = allow; bash: git log * = deny"),
        &[(Deny, &for_any_rule), (Deny, &for_restrictions)],
    );
}

#[test]
fn a_restriction_finds_its_options_in_any_order_cluster_or_place() {
    check(
        &Setup::new(
            "* = allow; bash: rm -rf * = deny; bash: git push --force * = deny; bash: chmod -R 777 * = deny",
        ),
        &[
            (
                Deny,
                &[
                    "rm -fr",
                    "rm --force -r a",
                    "rm a -f -r",
                    "rm -vfr a",
                    "/bin/rm -r a -f",
                    "chmod 777 -vR a",
                    "chmod 777 -R",
                ],
            ),
            (Deny, &["git push a --force", "git -c a=b push -v a --force b"]),
            (Allow, &["rm -r a", "rm -r -- -f", "rmdir -rf a", "chmod -R 755 777"]),
            (
                Allow,
                &["git push --force-with-lease", "git log push --force", "git push -- --force"],
            ),
        ],
    );
    check(&Setup::new("bash: ls -la * = allow"), &[(Allow, &["ls -la"]), (Ask, &["ls -al"])]);
}

#[test]
fn an_ask_that_matches_only_when_rearranged_does_not_replace_a_deny() {
    check(
        &Setup::new("* = allow; bash: rm -rf * = deny; bash: rm -r * = ask"),
        &[(Ask, &["rm -vr a", "rm -r a"]), (Deny, &["rm -rf a", "rm -fr a"])],
    );
}

#[test]
fn operands_outside_the_project_are_also_tried_absolute() {
    check(
        &Setup::new("* = allow; bash: rm -rf /* = deny"),
        &[
            (Allow, &["rm -rf build"]),
            (Deny, &["rm -rf ../a", "rm -fr ~/a", "cd /opt && rm a -r -f"]),
        ],
    );
}

#[test]
fn what_needs_no_allow_passes_only_a_catch_all_that_asks() {
    let lines = ["cd .", "true", "a=1", "export A=1"];
    check(&Setup::new("* = ask"), &[(Allow, &lines), (Ask, &["export", "pwd"])]);
    check(&Setup::new("bash = ask"), &[(Allow, &lines)]);
    check(&Setup::new("bash = deny"), &[(Deny, &lines)]);
    check(&Setup::new("bash: cd * = ask; [project]; bash = ask"), &[(Ask, &["cd ."])]);
}

#[test]
fn sudo_asks_unless_a_specific_rule_allows_it() {
    check(
        &Setup::new("* = allow; bash: sudo apt * = allow; bash: apt purge * = deny"),
        &[(Allow, &["sudo apt update"]), (Ask, &["sudo ls"]), (Deny, &["sudo apt purge a"])],
    );
}

#[test]
fn after_a_change_to_what_runs_no_specific_allow_vouches() {
    check(&Setup::new("bash: ls * = allow"), &[(Allow, &["A=1 ls"]), (Ask, &["PATH=. ls"])]);
    check(
        &Setup::new("* = allow; bash: git * = deny; bash: git log * = allow"),
        &[(Allow, &["PATH=. ls", "git log"]), (Deny, &["PATH=. git log"])],
    );
}

#[test]
fn an_unknown_word_satisfies_an_allow_only_inside_its_trailing_star() {
    check(
        &Setup::new("bash: git log * = allow; bash: make ? = allow; bash: npm * --dry-run = allow"),
        &[
            (Allow, &["git log $x", "git log -n$x a"]),
            (Ask, &["git $x", "git log$x", "make $1", "npm $x --dry-run"]),
        ],
    );
}

#[test]
fn an_unknown_word_asks_where_it_could_complete_a_restriction() {
    check(
        &Setup::new(
            "* = allow; bash: git push * = ask; bash: gh repo delete * = deny; bash: npm publish = deny",
        ),
        &[
            (Ask, &["git $x", "git \"$x\" a", "git pu\"$x\"", "git -C . $x"]),
            (
                Person,
                &["gh $x", "gh repo \"$x\"", "gh \"$x\" delete", "gh \"$option\" repo delete"],
            ),
            (Person, &["npm \"$x\"", "npm publish $x"]),
            (
                Allow,
                &[
                    "git log $x",
                    "git l$x",
                    "git \"$x\".c",
                    "gh pr $x",
                    "gh \"$x\"",
                    "gh \"$x\" view",
                ],
            ),
            (Allow, &["npm \"$x\" a", "npm publish a$x"]),
        ],
    );
}

#[test]
fn an_unknown_word_could_be_a_missing_option_or_the_subcommand_before_one() {
    check(
        &Setup::new("* = allow; bash: rm -rf * = deny; bash: git push --force * = deny"),
        &[
            (
                Person,
                &[
                    "rm \"$x\"",
                    "rm a -r $x",
                    "rm ./$x",
                    "git push a \"$x\"",
                    "git \"$x\" a --force",
                ],
            ),
            (Person, &["git \"$option\" push --force", "git \"$x\" a \"$y\""]),
            (
                Allow,
                &[
                    "rm -- \"$x\"",
                    "rm \"./$x\"",
                    "git push \"a$x\"",
                    "git \"$x\" a",
                    "git log \"$x\" --force",
                ],
            ),
        ],
    );
}

#[test]
fn a_restriction_that_would_not_win_is_no_reason_to_ask() {
    for later in [
        "bash: git * = allow",
        "bash: git push * = allow",
        "bash = allow",
        "[project]; bash: git p* = allow",
    ] {
        check(
            &Setup::new(&format!("* = allow; bash: git push * = deny; {later}")),
            &[(Allow, &["git $x"])],
        );
    }
    for later in [
        "bash: git push a * = allow",
        "[project]; bash = allow",
        "[project untrusted]; bash: git * = allow",
    ] {
        check(
            &Setup::new(&format!("* = allow; bash: git push * = deny; {later}")),
            &[(Person, &["git $x"])],
        );
    }
}

#[test]
fn a_possible_path_meets_specific_path_rules_alone() {
    check(
        &Setup::new("* = allow; path: *.env = deny; path: *.key = ask; [project]; path = deny"),
        &[(Allow, &["tool word"]), (Ask, &["tool a.key"]), (Deny, &["tool a.env", "tool ./word"])],
    );
}

#[test]
fn a_hidden_write_meets_write_or_else_the_looser_of_the_fallback_and_the_shell() {
    for (policy, expected) in [
        ("* = deny; bash = allow", Allow),
        ("* = allow; bash = ask", Allow),
        ("* = deny; bash = ask", Ask),
        ("* = ask", Ask),
        ("* = allow; write = ask", Ask),
        ("bash = allow; write: b = deny", Allow),
        ("bash = allow; write: a = deny", Deny),
    ] {
        check(&Setup::new(&format!("{policy}; bash: ls = allow")), &[(expected, &["ls > a"])]);
    }
}

#[test]
fn a_grant_vouches_for_no_more_than_an_allow_rule_would() {
    for coverage in
        [Coverage::Words("git log".into()), Coverage::Pattern(Pattern::new("git log *"))]
    {
        let setup = Setup::new("bash: git log -p * = ask; bash: git log --all * = deny");
        grant(&setup, "bash git log", &coverage);
        check(
            &setup,
            &[
                (Allow, &["git log -3", "'git' --no-pager log", "git log -- \"$x\""]),
                (
                    Ask,
                    &[
                        "git logs",
                        "./git log",
                        "PATH=. git log",
                        "git -c a=b log",
                        "git log -p",
                        "git log; git gc",
                    ],
                ),
                (Person, &["git log $x"]),
                (Deny, &["git log --all"]),
            ],
        );
    }
}

#[test]
fn an_exact_grant_tells_apart_commands_that_differ() {
    let setup = Setup::new("external_directory = allow");
    let line = "bash rm 'a b' '*'";
    grant(&setup, line, &Coverage::exactly(&super::judge(&setup, line).rulings[0].access));
    check(
        &setup,
        &[
            (Allow, &["rm a\\ b \"*\""]),
            (Ask, &["rm a b '*'", "rm 'a b' c", "cd /etc && rm 'a b' '*'"]),
        ],
    );
}
