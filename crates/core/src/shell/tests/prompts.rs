use super::{Verdict, check_verdicts};

const ALLOWLIST: &str =
    "* = ask; bash: * = ask; bash: ls * = allow; bash: git log * = allow; bash: uv run * = allow";

#[test]
fn what_does_nothing_by_itself_needs_no_allow() {
    check_verdicts(
        ALLOWLIST,
        Verdict::Allow,
        &[
            "",
            "# a comment",
            "a=1; export B=2; declare -r c=3; unset a; set -euo pipefail; : ; true; [ -n a ]; wait",
            "f() { local a=$1; shift; ls; return; }; f; f",
            "if a=1; then f() { ls; }; else f() { ls -l; }; fi; f",
            "f() { ls; }; export -f f; bash -c f",
            "nice -n 5 timeout -s KILL 5 /usr/bin/env A=1 command ls",
            "eval ls; trap ls EXIT; bash <<< ls",
            "git -C sub --no-pager log",
            "PATH=. true; ls",
            "uv run anything",
        ],
    );
}

#[test]
fn nothing_else_rides_on_that() {
    check_verdicts(
        ALLOWLIST,
        Verdict::Ask,
        &[
            "env",
            "set",
            "export -p",
            "typeset a=1",
            "./env ls",
            "bash script.sh",
            "source script.sh",
            "true && f() { ls; }; f",
            "f() { ls; }; unset f; f",
            "f() { ls; }; command f",
            "f() { ls; }; bash -c f",
            "'ls -l'",
            "git --git-dir=sub log",
            "git -C $d log",
            "export PATH=.; ls",
            "HOME=sub git log",
            "env LD_PRELOAD=a ls",
            "unset PATH; ls",
        ],
    );
}

#[test]
fn a_rule_that_steers_to_a_project_tool_does_not_stop_that_tool() {
    let policy = "* = allow; bash: python * = deny; bash: rm * = deny";
    check_verdicts(policy, Verdict::Allow, &["uv run python a.py"]);
    check_verdicts(policy, Verdict::Deny, &["uv run rm a", "uv run sh -c 'rm a'"]);
}

#[test]
fn only_a_person_lets_an_agent_change_the_gate() {
    let policy = "* = allow";
    check_verdicts(
        policy,
        Verdict::Person,
        &[
            "askgate trust",
            "~/bin/askgate --project . config set yoloMode true",
            "askgate suggest --apply",
            "askgate $a",
            "env askgate watch --json",
            "npx askgate uninstall pi",
        ],
    );
    check_verdicts(
        policy,
        Verdict::Allow,
        &["askgate explain bash 'askgate trust'", "askgate grants list", "askgate trust --help"],
    );
}
