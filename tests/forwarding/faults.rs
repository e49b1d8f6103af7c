//! Whatever breaks, nothing is allowed that nobody approved, and nothing hangs.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::*;
use crate::harness::BINARY;

const NOBODY: u32 = 65534;

/// Moments from before a process starts until after it has posted or answered, on a fast machine
/// and on a slow one.
fn moments() -> impl Iterator<Item = Duration> {
    (0..24).map(|step| Duration::from_micros(step * step * 80))
}

#[test]
fn with_no_approver_an_ask_is_denied_and_leaves_nothing() {
    let home = asking_home();
    assert_unavailable(ask(&home, "make"), "`askgate watch`");
    assert!(!home.exists(".pi/agent/sessions") && !home.exists(".local/state/askgate/mailbox"));
}

#[test]
fn an_unanswered_ask_times_out_and_is_withdrawn() {
    let home = asking_home();
    home.write(USER_POLICY, r#"{"forwardingTimeoutMs": 100, "permission": {"*": "ask"}}"#);
    let _watcher = watcher(&home);
    assert_unavailable(ask(&home, "make"), "no answer came in 100ms");
    assert_eq!(messages(&home, "requests"), Vec::<String>::new());
}

#[test]
fn a_child_that_is_told_to_stop_logs_its_ask_as_withdrawn() {
    let home = asking_home();
    let mut watcher = watcher(&home);
    let mut asking = ask(&home, "make");
    event(&mut watcher, "request");
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&asking),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    assert_eq!(asking.wait().unwrap().code(), None);
    assert_eq!(home.run(&["log", "--json"]).json()["resolution"], "withdrawn");
}

#[test]
fn a_parent_killed_at_any_moment_before_it_answers_is_a_deny() {
    let home = asking_home();
    let mut asking = Vec::new();
    for (number, moment) in moments().enumerate() {
        let id = format!("parent{number}");
        let parent = Engine::prompting(&home, &id);
        asking.push(
            home.command(&["authorize", "--json", "--parent", &id, "bash", "make"])
                .spawn()
                .unwrap(),
        );
        thread::sleep(moment);
        drop(parent);
    }
    let mut parent = Engine::prompting(&home, "parent");
    let prompted = ask(&home, "make");
    parent.next("prompt");
    drop(parent);
    assert_unavailable(prompted, "the approver went away");
    asking.into_iter().for_each(|asking| assert_unavailable(asking, "`askgate watch`"));
}

#[test]
fn a_parent_killed_while_it_answers_never_allows_a_refusal_or_loses_a_grant() {
    let home = asking_home();
    Engine::prompting(&home, "parent").answered("git fetch", "everywhere");
    for (moment, answer) in moments().take(12).zip(["deny", "everywhere"].into_iter().cycle()) {
        let (mut parent, command) =
            (Engine::prompting(&home, "parent"), format!("tool{}", moment.as_micros()));
        let asking = ask(&home, &command);
        let prompt = parent.next("prompt");
        parent.reply(&prompt, json!({"answer": answer}));
        thread::sleep(moment);
        drop(parent);
        if outcome(asking)["action"] == "allow" {
            assert_eq!((answer, home.run(&["check", "bash", &command]).code), ("everywhere", 0));
        }
    }
    home.run(&["check", "bash", "git fetch"]).success();
}

#[test]
fn a_child_killed_at_any_moment_has_its_prompt_withdrawn_and_its_files_removed() {
    let home = asking_home();
    let mut parent = Engine::prompting(&home, "parent");
    let kill = |mut child: Child| child.kill().and_then(|()| child.wait()).unwrap();
    let prompted = ask(&home, "make");
    let prompt = parent.next("prompt");
    kill(prompted);
    assert_eq!(parent.next("promptWithdrawn")["params"]["id"], prompt["id"]);
    parent.reply(&prompt, json!({"answer": "everywhere"}));

    for moment in moments() {
        let child = ask(&home, "make");
        thread::sleep(moment);
        kill(child);
    }
    eventually(|| messages(&home, "requests").is_empty());
    let survivor = ask(&home, "make last");
    let prompt = parent
        .take(|message| message["method"] == "prompt" && message["params"]["value"] == "make last");
    parent.reply(&prompt, json!({"answer": "once"}));
    assert_eq!(outcome(survivor)["resolution"], "user_approved");
    assert_eq!(parent.count_unread("prompt"), parent.count_unread("promptWithdrawn"));
    assert_eq!(
        (messages(&home, "responses"), home.run(&["check", "bash", "make"]).code),
        (vec![], 3)
    );
}

#[test]
fn a_corrupt_request_is_refused_even_in_yolo_mode_and_the_next_is_served() {
    let home = asking_home();
    home.write("yolo/askgate/config.json", r#"{"yoloMode": true, "permission": {"*": "ask"}}"#);
    let mut command = home.command(&["serve"]);
    command.env("XDG_CONFIG_HOME", home.path("yolo"));
    let _parent = Engine::spawn(command).started(json!({"sessionId": "parent", "canPrompt": true}));
    let requests: [&[u8]; 4] =
        [b"", b"\xff\xfe\0", br#"{"id":"2","createdAt":1,"requ"#, br#"{"id":"../../x"}"#];
    for (id, request) in requests.into_iter().enumerate() {
        place_request(&home, &id.to_string(), request);
        eventually(|| messages(&home, "requests").is_empty());
        assert_holds(
            &home.read(&format!("{MAILBOX}/responses/{id}.json")),
            &[r#""approved":false"#],
        );
    }
    assert_eq!(outcome(ask(&home, "make"))["action"], "allow");
    assert_eq!(
        home.read(".local/state/askgate/review.jsonl")
            .matches("permission_forwarding.warning")
            .count(),
        4
    );
}

#[test]
fn a_child_whose_request_is_removed_or_answered_with_garbage_is_denied() {
    let home = asking_home();
    let mut watcher = watcher(&home);
    let mut waiting =
        || (ask(&home, "make"), event(&mut watcher, "request")["id"].as_str().unwrap().to_owned());
    let (asking, id) = waiting();
    fs::remove_file(home.path(&format!("{MAILBOX}/requests/{id}.json"))).unwrap();
    assert_unavailable(asking, "was removed unanswered");
    let (asking, id) = waiting();
    home.write(&format!("{MAILBOX}/responses/{id}.json"), r#"{"approved":true"#);
    assert_unavailable(asking, "response is refused");
}

/// `program`, set up as [`Home::command`] would.
fn in_home(home: &Home, program: &str, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(home.path("project")).env_clear().env("HOME", home.root());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The binary, able to make files but not to put a byte in one, as on a full disk. That holds for
/// root too.
fn on_full_disk(home: &Home, args: &[&str]) -> Command {
    in_home(
        home,
        "/bin/sh",
        &[&["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" "$@""#, BINARY], args].concat(),
    )
}

#[test]
fn a_full_disk_at_either_end_is_a_deny() {
    let home = asking_home();
    let mut watcher = ready(on_full_disk(&home, &["watch", "--json"]));
    assert_unavailable(on_full_disk(&home, &authorize("make")).spawn().unwrap(), "cannot write");

    let asking = ask(&home, "make");
    let request = event(&mut watcher, "request");
    watcher.write(json!({"id": request["id"], "answer": "once"}));
    assert_unavailable(asking, "the approver went away");
    assert_holds(event(&mut watcher, "error")["message"].as_str().unwrap(), &["cannot write"]);
}

#[test]
fn a_read_only_folder_at_any_step_is_a_deny_until_it_is_mended() {
    let home = asking_home();
    // Modes do not bind root, and another user may not reach the build folder.
    let (is_root, copy) = (fs::metadata(home.root()).unwrap().uid() == 0, home.path("askgate"));
    assert!(Command::new("cp").args([BINARY, &copy]).status().unwrap().success());
    assert!(
        !is_root
            || Command::new("chown")
                .args(["-R", &NOBODY.to_string(), home.root()])
                .status()
                .unwrap()
                .success()
    );
    let command = |args: &[&str]| {
        let mut command = in_home(&home, &copy, args);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    let ask = || command(&authorize("make")).spawn().unwrap();
    let set_mode = |name: &str, mode| {
        fs::set_permissions(home.path(name), fs::Permissions::from_mode(mode)).unwrap()
    };
    let watch = ["watch", "--json", "--session", "parent"];

    set_mode(".pi/agent", 0o500);
    let refused = crate::harness::feed(&mut command(&watch), "");
    assert_eq!((refused.code, refused.stdout.as_str()), (1, ""));
    assert_holds(&refused.stderr, &["cannot take asks", "Permission denied"]);
    set_mode(".pi/agent", 0o700);

    let mut watcher = ready(command(&watch));
    let (asking, request) = (ask(), event(&mut watcher, "request"));
    let folders = ["requests", "responses"].map(|kind| format!("{MAILBOX}/{kind}"));
    watcher.write(json!({"id": request["id"], "answer": "once"}));
    assert_eq!(outcome(asking)["action"], "allow");
    let (asking, request) = (ask(), event(&mut watcher, "request"));
    folders.iter().for_each(|folder| set_mode(folder, 0o500));
    assert_unavailable(ask(), "Permission denied");
    watcher.write(json!({"id": request["id"], "answer": "once"}));
    assert_unavailable(asking, "the approver went away");

    folders.iter().for_each(|folder| set_mode(folder, 0o700));
    eventually(|| {
        fs::read_dir(home.path(&format!("{MAILBOX}/watchers"))).is_ok_and(|mut found| {
            found.any(|entry| {
                entry.unwrap().path().extension().is_some_and(|extension| extension == "lock")
            })
        })
    });
    let (asking, request) = (ask(), event(&mut watcher, "request"));
    watcher.write(json!({"id": request["id"], "answer": "once"}));
    assert_eq!(outcome(asking)["action"], "allow");
}
