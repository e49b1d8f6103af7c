use std::sync::Arc;

use crate::testing::{PROJECT, Setup};
use crate::{Action, SandboxMode, ToolCall};

/// Rules in the manner of the standard preset.
fn standard(own: &str) -> Setup {
    let mut setup = Setup::new(own).on_disk(&["/home/me/project/.env", "/home/me/project/a"]);
    let mut preset = crate::Layer::new(crate::LayerKind::Preset, "preset");
    for (surface, pattern, action, defers) in [
        ("*", "*", Action::Ask, true),
        ("bash", "*", Action::Ask, true),
        ("command_kind", "read", Action::Allow, false),
        ("command_kind", "edit", Action::Allow, true),
        ("command_kind", "discard", Action::Ask, false),
    ] {
        let mut rule = preset.rule(surface, pattern, action, 0);
        rule.defers = defers;
        preset.add(rule);
    }
    setup.config.layers.splice(0..0, [crate::Layer::secrets_guard(), preset].map(Arc::new));
    setup.config.settings.sandbox = SandboxMode::Auto;
    setup
}

/// The action, and whether the line is confined.
fn judge(setup: &Setup, line: &str) -> (Action, bool) {
    let call = ToolCall { can_be_confined: true, ..ToolCall::bash(line) };
    let decision = setup.gate().judge(&call);
    (decision.action(), decision.is_confined)
}

const CONFINED: (Action, bool) = (Action::Allow, true);
const FREE: (Action, bool) = (Action::Allow, false);
const ASKS: (Action, bool) = (Action::Ask, false);
const DENIED: (Action, bool) = (Action::Deny, false);

#[test]
fn a_line_is_confined_whole_or_not_at_all() {
    let setup = standard("network: good.test = allow; network: evil.test = deny");
    for (line, expected) in [
        ("make | tail -3", CONFINED),
        ("ls", CONFINED),
        ("cat \"$(make -s name)\".txt", CONFINED),
        ("git status && make", CONFINED),
        ("git status; grep -r TOKEN .", CONFINED),
        ("curl -s localhost:3000/a https://GOOD.test/a", CONFINED),
        ("askgate run -- make", CONFINED),
        ("git status", FREE),
        ("git add a && git checkout b | tail -1", FREE),
        ("git fetch && make", ASKS),
        ("curl localhost other.test", ASKS),
        ("curl \"$URL\"", ASKS),
        ("make ../other/a", ASKS),
        ("make; git reset --hard", ASKS),
        ("tar cf a.tar .", ASKS),
        ("askgate check bash ls", ASKS),
        ("make; cat .env", DENIED),
        ("git fetch; grep -r TOKEN .", DENIED),
        ("curl http://me@evil.test./a", DENIED),
        ("ssh me@evil.test", DENIED),
    ] {
        assert_eq!(judge(&setup, line), expected, "{line}");
    }
}

#[test]
fn the_users_own_word_is_never_answered_or_undone() {
    for (rules, line, expected) in [
        ("bash: make * = allow", "make | tail", FREE),
        ("bash: make * = allow", "make; ./other", CONFINED),
        ("bash: make * = ask", "make", ASKS),
        ("command_kind: run = ask", "make", ASKS),
        ("path: a = deny", "grep -r TOKEN .", DENIED),
    ] {
        assert_eq!(judge(&standard(rules), line), expected, "{rules}: {line}");
    }
    assert_eq!(judge(&standard("").yolo(), "make"), CONFINED);
}

#[test]
fn a_line_is_not_confined_if_git_would_meet_a_wall_in_it() {
    let setup = standard("external_directory: /tmp/* = allow").on_disk(&[
        ".git/refs/heads/main",
        ".git/refs/remotes/origin/main",
        ".git/refs/remotes/up/theirs",
        ".git/packed-refs <- 0a1b refs/remotes/origin/fix\n",
        "/tmp/scratch/",
    ]);
    for (git, expected) in [
        ("git worktree add trees/a", ASKS),
        ("git checkout --track origin/fix", ASKS),
        ("git switch -c new origin/main", ASKS),
        ("git checkout fix", ASKS),
        ("git switch theirs", ASKS),
        ("git branch new origin/fix", ASKS),
        ("git branch -M main", ASKS),
        ("git config user.name me", ASKS),
        ("git init", ASKS),
        ("git worktree list", CONFINED),
        ("git checkout main", CONFINED),
        ("git checkout origin/main", CONFINED),
        ("git checkout -b new main", CONFINED),
        ("git checkout --no-track -b new origin/main", CONFINED),
        ("git config user.name", CONFINED),
        ("git init /tmp/scratch", CONFINED),
        ("cd /tmp/scratch && git init && git config user.name me", CONFINED),
    ] {
        assert_eq!(judge(&setup, &format!("{git} && make")), expected, "{git}");
    }
    assert_eq!(judge(&setup, "git worktree add a && touch a/b"), FREE);
}

#[test]
fn started_at_home_confinement_answers_nothing() {
    let mut setup = standard("");
    setup.workspace.project = setup.workspace.home.clone();
    assert_eq!(judge(&setup, "make"), ASKS);
}

#[test]
fn always_confines_all_that_no_person_lets_out_and_denies_where_it_cannot() {
    let mut setup = standard("bash: make * = allow");
    setup.config.settings.sandbox = SandboxMode::Always;
    assert_eq!(judge(&setup, "make"), CONFINED);
    assert_eq!(judge(&setup, "git push"), (Action::Ask, true));
    assert_eq!(judge(&setup, "askgate unconfined -- git push"), ASKS);
    assert_eq!(setup.gate().judge(&ToolCall::bash("make")).action(), Action::Deny);
}

#[test]
fn each_way_out_needs_a_person_and_lifts_no_deny() {
    let setup =
        standard("* = allow; bash = allow; path: a = deny; network: evil.test = deny").yolo();
    let judge = |line: &str| setup.gate().judge(&ToolCall::bash(format!("askgate {line}")));
    for line in [
        "run --allow-read .env -- make",
        "run --allow-write=b make",
        "run --allow-host good.test -c make",
        "run --allow-env TOKEN -- make",
        "run --allow-read \"$f\" -- make",
        "run $options -- make",
        "run --ticket b",
        "run --project / -- make",
        "--project / run -- make",
        "unconfined make",
    ] {
        assert!(judge(line).needs_person(), "{line}");
    }
    for line in
        ["run --allow-read a -- make", "run --allow-host evil.test make", "unconfined -c 'cat a'"]
    {
        assert_eq!(judge(line).action(), Action::Deny, "{line}");
    }
    assert_eq!(judge("run -- make --allow-read .env.example").action(), Action::Allow);
    assert_eq!(
        judge("run --allow-read .env -- npm test").asks(),
        [format!(
            "let `npm test *` read `{PROJECT}/.env`, which is a secret, now and from now on in this project"
        )]
    );
}
