use super::Verdict::*;
use super::{check, judge};
use crate::testing::{HOME, Setup};
use crate::{
    Action, AskedBy, CommandEffects, CommandKind, Coverage, Grant, GrantScope, Kinds,
    suggest_grants,
};

#[test]
fn in_one_layer_a_kind_ranks_between_a_specific_rule_and_the_catch_all() {
    check(
        &Setup::new(
            "command_kind: read = allow; command_kind: edit = ask; bash = deny; bash: cat * = ask; bash: mkdir * = allow",
        ),
        &[
            (Allow, &["bash ls", "bash mkdir a"]),
            (Ask, &["bash cat a", "bash touch a"]),
            (Deny, &["bash make"]),
        ],
    );
}

#[test]
fn the_strictest_of_a_commands_kinds_counts() {
    check(
        &Setup::new("* = ask; command_kind: publish = allow; command_kind: destroy = deny"),
        &[(Allow, &["bash git push"]), (Ask, &["bash npm publish"]), (Deny, &["bash git push -f"])],
    );
}

#[test]
fn a_later_kind_only_tightens_a_specific_rule_and_a_later_catch_all_only_tightens_a_kind() {
    check(
        &Setup::new("bash: cat * = deny; bash: touch * = allow; command_kind: network = deny; command_kind: run = allow; command_kind: install = deny
            [project]; command_kind: read = allow; command_kind: edit = ask; command_kind: install = allow; bash = ask"),
        &[(Deny, &["bash cat a", "bash curl a"]), (Ask, &["bash touch a", "bash make"]), (Allow, &["bash ls", "bash npm i"])],
    );
}

#[test]
fn an_untrusted_layers_kinds_only_tighten() {
    check(
        &Setup::new(
            "bash = ask; bash: make = allow; [project untrusted]; command_kind: read = allow; command_kind: run = deny",
        ),
        &[(Ask, &["bash ls"]), (Deny, &["bash make"])],
    );
}

#[test]
fn a_wildcard_key_is_no_rule_on_kinds() {
    check(
        &Setup::new("bash = ask; command_kind: run = ask; *: r* = allow"),
        &[(Ask, &["bash ls"])],
    );
}

#[test]
fn a_looser_rule_lifts_a_risky_kind_only_if_its_own_words_have_it() {
    for (pattern, lifted, held) in [
        ("git *", "git status", "git push"),
        ("git push *", "git push a", "git push a +b"),
        ("git push --force*", "git push --force a", "git reset --hard"),
        ("gh pr *", "gh pr view", "gh pr create"),
        ("aws s3 *", "aws s3 ls", "aws s3 rb s3://a"),
        ("rm *", "rm a", "rm -r a"),
        ("rm -r *", "rm -r a", "shred a"),
        ("echo *", "echo a", "echo $API_TOKEN"),
        ("echo $API_TOKEN", "ls", "env"),
        ("printenv *", "printenv", "env"),
        ("npx wrangler deploy *", "npx wrangler deploy --env a", "npx vercel"),
    ] {
        for action in ["allow", "ask"] {
            let setup = Setup::new(&format!(
                "command_kind = deny; command_kind: *read = allow; command_kind: edit = allow; command_kind: run = allow; bash: {pattern} = {action}"
            ));
            assert_ne!(
                judge(&setup, &format!("bash {lifted}")).action(),
                Action::Deny,
                "{pattern}"
            );
            check(&setup, &[(Deny, &[&format!("bash {held}")])]);
        }
    }
}

#[test]
fn what_cannot_be_followed_needs_a_person_where_a_kind_is_denied() {
    check(
        &Setup::new("* = allow; command_kind: discard = deny").yolo(),
        &[
            (Person, &["bash $x", "bash git $(cat a)", "bash git reset $(cat a)"]),
            (Allow, &["bash git log $(cat a)"]),
        ],
    );
}

#[test]
fn a_hidden_write_goes_by_the_write_rule_unless_a_rule_names_edit() {
    let lines = ["bash sed -i s/a/b/ a", "bash echo a > b"];
    check(&Setup::new("command_kind: read = allow; write = allow"), &[(Allow, &lines)]);
    check(&Setup::new("command_kind: read = allow"), &[(Ask, &lines)]);
    check(&Setup::new("* = allow; command_kind: edit = deny"), &[(Deny, &lines)]);
}

#[test]
fn a_grants_wildcard_reaches_no_grave_kind_that_the_approved_call_lacked() {
    for (approved, alike, graver) in [
        ("git push origin main", "git push origin other", "git push --force"),
        ("git push --force", "git push --force", "git push --delete a b"),
        ("git checkout main", "git checkout other", "git checkout -- ."),
        ("git clean -n", "git clean -n", "git clean -f"),
        ("npm publish --dry-run", "npm publish --dry-run", "npm publish"),
        ("echo a", "echo b", "echo $API_TOKEN"),
        ("git reset a", "git reset b", "git reset $(cat a)"),
    ] {
        let setup = Setup::new("* = allow; bash = ask; bash: cat * = allow");
        let grants = suggest_grants(&judge(&setup, &format!("bash {approved}")), HOME);
        setup.session.grant(GrantScope::Session, &grants).unwrap();
        check(&setup, &[(Allow, &[&format!("bash {alike}")]), (Ask, &[&format!("bash {graver}")])]);
    }
}

#[test]
fn a_grant_from_a_preset_without_kinds_goes_on_answering() {
    let setup = Setup::new(
        "[preset]; bash = ask; command_kind: publish = ask; command_kind: destroy = ask",
    );
    let asked_by = AskedBy::Rule { surface: "bash".into(), pattern: "*".into(), file: None };
    let grant = Grant::new("bash", None, Coverage::Words("git push".into()), asked_by);
    setup.session.grant(GrantScope::Session, &[grant]).unwrap();
    check(&setup, &[(Allow, &["bash git push a"]), (Ask, &["bash git push -f"])]);
}

#[test]
fn a_user_can_give_a_program_a_kind() {
    let mut setup = Setup::new("command_kind: read = allow; command_kind: release = deny");
    let of = |kind| CommandEffects { kind: Kinds::of(kind), ..CommandEffects::default() };
    let mut site = of(CommandKind::Read);
    site.subcommands.insert("ship".into(), of(CommandKind::Release));
    setup.config.settings.command_effects.insert("site".into(), site);
    check(
        &setup,
        &[
            (Allow, &["bash site status"]),
            (Deny, &["bash site ship"]),
            (Ask, &["bash ./site status"]),
        ],
    );
}

#[test]
fn a_restriction_holds_under_every_name_of_an_option_or_a_subcommand() {
    for (pattern, same, other) in [
        ("rm --recursive *", "rm -vR a", "rm -f a"),
        ("git push --force", "git push -f", "git push -u"),
        ("git push *--force*", "git push origin -f", "git push origin"),
        ("git branch -D *", "git branch --delete --force a", "git branch -d a"),
        ("git branch --force *", "git branch -D a", "git branch a"),
        ("git add *", "git stage a", "git status"),
        ("npm install *", "npm i a", "npm info a"),
        ("npm publish *", "npm pub", "npm pack"),
        ("npm i -g *", "npm install a --global", "npm install a"),
        ("docker rm *", "docker container rm a", "docker image rm a"),
        ("docker container rm *", "docker rm a", "docker rmi a"),
        ("sed -i *", "sed --in-place s/a/b/ a", "sed -n p a"),
    ] {
        let setup = Setup::new(&format!("* = allow; bash: {pattern} = deny"));
        check(&setup, &[(Deny, &[&format!("bash {same}")]), (Allow, &[&format!("bash {other}")])]);
    }
}

#[test]
fn the_projects_own_folders_take_nothing_from_an_allow_for_what_runs_its_code() {
    check(
        &Setup::new("bash: pytest * = allow; bash: git status * = allow").on_disk(&["out -> /opt"]),
        &[
            (
                Allow,
                &[
                    "bash .venv/bin/pytest",
                    "bash PYTHONPATH=src:. pytest",
                    "bash PATH=$PWD/bin:$PATH pytest",
                ],
            ),
            (
                Ask,
                &[
                    "bash out/pytest",
                    "bash PYTHONPATH=src:$x pytest",
                    "bash PYTHONPATH=.. pytest",
                    "bash LD_PRELOAD=a.so pytest",
                    "bash bin/git status",
                    "bash PATH=bin git status",
                ],
            ),
        ],
    );
}
