//! Grants among real processes.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use crate::engine::{Engine, bash};
use crate::harness::{BINARY, Home, USER_POLICY, assert_holds};

pub(crate) const STATE: &str = ".local/state/askgate";
const RULES: &str =
    r#"{"*": "ask", "bash": {"git push --force *": "deny", "git push origin main": "ask"}}"#;

fn check(home: &Home, options: &[&str], command: &str) -> i32 {
    home.run(&[&["check", "bash", command], options].concat()).code
}

fn listed(home: &Home) -> Vec<String> {
    let grants = home.run(&["grants", "list", "--json"]).success().json();
    grants
        .as_array()
        .unwrap()
        .iter()
        .map(|grant| grant["text"].as_str().unwrap().to_owned())
        .collect()
}

/// A prompting engine that is started through the shell line `launcher`, in which `"$@"` is its
/// command.
fn engine_under(home: &Home, launcher: &str) -> Engine {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", launcher, "sh", BINARY, "serve"]).current_dir(home.path("project"));
    command.env_clear().env("HOME", home.root()).stdin(Stdio::piped()).stdout(Stdio::piped());
    Engine::spawn(command).started(json!({"sessionId": "one", "canPrompt": true}))
}

/// An engine whose writes fail past 512 bytes of a file, as on a disk that fills up.
pub(crate) fn engine_on_full_disk(home: &Home) -> Engine {
    engine_under(home, r#"trap '' XFSZ; ulimit -f 1; exec "$@""#)
}

#[test]
fn a_grant_is_seen_at_once_never_lifts_a_deny_and_ends_at_shutdown() {
    let home = Home::with_rules(RULES);
    let (mut engine, mut twin) = (Engine::prompting(&home, "one"), Engine::prompting(&home, "one"));
    assert_eq!(twin.call("check", bash("git push b"))["action"], "ask");
    engine.answered("git push a", "session");

    let session = ["--session", "one"];
    assert_eq!(engine.call("check", bash("git push b"))["origin"], "session");
    assert_eq!(twin.call("check", bash("git push b"))["action"], "allow");
    assert_eq!(check(&home, &session, "git push b"), 0);
    home.run(&["explain", "--session", "one", "bash", "git push b"]).success();
    home.run(&["authorize", "--session", "one", "bash", "git push b"]).success();
    assert_eq!(
        [check(&home, &[], "git push b"), check(&home, &["--session", "two"], "git push b")],
        [3, 3]
    );
    assert_eq!(
        [
            check(&home, &session, "git push --force"),
            check(&home, &session, "git push origin main")
        ],
        [4, 3]
    );

    twin.close();
    engine.call("reload", json!({}));
    assert_eq!(check(&home, &session, "git push b"), 0);
    engine.call("shutdown", json!({}));
    assert_eq!((check(&home, &session, "git push b"), listed(&home)), (3, vec![]));
}

#[test]
fn saved_grants_outlast_the_session_until_they_are_revoked() {
    let home = Home::with_rules(RULES);
    let policy = home.write("other/file", "").read(USER_POLICY);
    let mut engine = Engine::prompting(&home, "one");
    engine.answered("make here", "project");
    engine.answered("make anywhere", "everywhere");
    engine.call("shutdown", json!({}));
    let verdicts = |options: &[&str]| {
        ["make here", "make anywhere"].map(|command| check(&home, options, command))
    };
    assert_eq!((verdicts(&[]), verdicts(&["--project", "../other"])), ([0, 0], [3, 0]));
    assert_eq!(home.read(USER_POLICY), policy);

    let elsewhere = home.run(&["grants", "list", "--project", "../other"]).success().stdout;
    let (id, rest) = elsewhere.split_once(' ').unwrap();
    assert_eq!(rest.trim(), "bash: make anywhere *  (everywhere)");
    let refused = home.run(&["grants", "revoke", id, "nonesuch"]);
    assert_eq!((refused.code, verdicts(&[])), (1, [0, 0]));
    assert_holds(&refused.stderr, &["nonesuch"]);
    home.run(&["grants", "revoke", "--all", "--session", "one"]).success();
    home.run(&["grants", "revoke", id]).success();
    assert_eq!(verdicts(&[]), [0, 3]);
    home.run(&["grants", "revoke", "--all"]).success();
    assert_eq!(verdicts(&[]), [3, 3]);
}

#[test]
fn a_read_grant_covers_writing_only_if_the_person_says_so() {
    let home = Home::with_rules(r#"{"*": "allow", "external_directory": "ask"}"#);
    let mut engine = Engine::prompting(&home, "one");
    for (folder, answer, expected) in
        [("/srv/a", "session", "ask"), ("/srv/b", "sessionBoth", "allow")]
    {
        let id = engine
            .send("authorize", json!({"tool": "read", "input": {"path": format!("{folder}/x")}}));
        let prompt = engine.next("prompt");
        engine.reply(&prompt, json!({"answer": answer}));
        engine.result(id);
        let write = json!({"tool": "write", "input": {"path": format!("{folder}/y")}});
        assert_eq!(engine.call("check", write)["action"], expected);
    }
}

#[test]
fn writers_that_are_killed_at_any_step_lose_no_stored_grant() {
    let home = Home::with_rules(RULES);
    let kill_writers = |writer: u64| {
        let rounds = (0..12).map(|round| {
            let mut engine = Engine::prompting(&home, "one");
            let command = format!("make kept{writer}x{round}");
            assert_eq!(
                engine.answered(&command, "everywhere")["resolution"],
                "user_approved_always"
            );
            engine.send("authorize", bash(&format!("make doomed{writer}x{round}")));
            let prompt = engine.next("prompt");
            engine.reply(&prompt, json!({"answer": "everywhere"}));
            std::thread::sleep(Duration::from_micros(round * round * 30));
            format!("bash: {command} *")
        });
        rounds.collect::<Vec<_>>()
    };
    let kept = std::thread::scope(|scope| {
        [0, 1, 2, 3]
            .map(|writer| scope.spawn(move || kill_writers(writer)))
            .map(|thread| thread.join().unwrap())
    });
    let stored = listed(&home);
    assert_eq!(
        kept.concat().into_iter().filter(|grant| !stored.contains(grant)).collect::<Vec<_>>(),
        [""; 0]
    );
    assert_eq!(check(&home, &[], "make other"), 3);
}

#[test]
fn where_nothing_can_be_written_a_yes_holds_once_and_stored_grants_stay() {
    let home = Home::with_rules(RULES);
    Engine::prompting(&home, "zero").answered("make kept", "everywhere");
    let folder = home.path(&format!("{STATE}/grants"));
    let read_only = || {
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o500)).unwrap();
        let is_root = fs::metadata(&folder).unwrap().uid() == 0;
        engine_under(
            &home,
            if is_root {
                r#"exec setpriv --bounding-set=-dac_override "$@""#
            } else {
                r#"exec "$@""#
            },
        )
    };
    for start in [&|| engine_on_full_disk(&home), &read_only as &dyn Fn() -> Engine] {
        let (mut engine, command) = (start(), format!("make {}", "x".repeat(1100)));
        let outcome = engine.answered(&command, "everywhere");
        assert_eq!(outcome["resolution"], "user_approved");
        assert_holds(outcome["reason"].as_str().unwrap(), &["could not be kept", &folder]);
        assert_eq!(engine.answered(&command, "deny")["action"], "deny");
        assert_eq!(engine.call("authorize", bash("make kept"))["action"], "allow");
        assert_eq!(listed(&home), ["bash: make kept *"]);
    }
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();
}
