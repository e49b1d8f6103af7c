//! `askgate watch` and `askgate trust` on a terminal, where only a deliberate key approves.

use super::*;
use crate::pty::Pty;

const READY: &str = "To answer, press a key";

#[test]
fn watch_rings_takes_a_deliberate_answer_and_restores_the_screen() {
    let home = asking_home();
    let mut watch = Pty::spawn(home.command(&["watch"]), "yy");
    watch.shows("Waiting for asks");
    let asking = ask(&home, "make");
    watch.shows("\x07");
    watch.shows(READY);
    watch.type_at(200, "yy");
    assert_eq!(outcome(asking)["resolution"], "user_approved");
    watch.send("q");
    watch.shows("\x1b[?1049l");
    assert!(watch.succeeds());
}

fn watch_ignores_prose_pastes_and_held_keys(double_press: bool) {
    let home = asking_home();
    let policy = json!({"permission": {"*": "ask"}, "doublePressToConfirm": double_press});
    home.write(USER_POLICY, policy.to_string());
    let mut watch = Pty::spawn(home.command(&["watch"]), "");
    watch.shows("Waiting for asks");
    let asking = [ask(&home, "make a"), ask(&home, "rm b")];
    watch.shows("ask 1 of 2");
    let inputs: [fn(&mut Pty); 5] = [
        |watch| watch.type_at(80, "cd app\rthe tests pass"),
        |watch| watch.type_at(150, "apple"),
        |watch| watch.send("yy"),
        |watch| watch.send("\x1b[200~yy\x1b[201~"),
        |watch| {
            watch.type_at(500, "y");
            watch.type_at(30, &"y".repeat(20));
        },
    ];
    watch.shows(READY);
    for input in inputs {
        input(&mut watch);
        watch.shows("Typing is ignored");
        watch.shows(READY);
    }
    watch.send("q");
    for asking in asking {
        assert_unavailable(asking, "went away");
    }
    assert_eq!(home.run(&["grants", "list", "--json"]).json(), json!([]));
}

#[test]
fn watch_takes_only_a_deliberate_double_press() {
    watch_ignores_prose_pastes_and_held_keys(true);
}

#[test]
fn watch_takes_only_a_deliberate_single_press() {
    watch_ignores_prose_pastes_and_held_keys(false);
}

#[test]
fn trust_takes_no_answer_that_was_typed_ahead_or_pasted() {
    let home = asking_home();
    home.write("project/.askgate/config.json", r#"{"permission": {"bash": {"make": "allow"}}}"#);
    let mut trust = Pty::spawn(home.command(&["trust"]), "y\n");
    for paste in ["y\r", "\x1b[200~y\r\x1b[201~"] {
        trust.shows("Ignored");
        trust.shows("Trust this policy?");
        thread::sleep(Duration::from_millis(500));
        trust.send(paste);
    }
    trust.shows("Ignored");
    assert_eq!(home.run(&["check", "bash", "make"]).code, 3);
    trust.answer("Trust this policy?", "y");
    assert!(trust.succeeds());
    assert_eq!(home.run(&["check", "bash", "make"]).code, 0);
}
