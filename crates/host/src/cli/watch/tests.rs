//! The dialog, driven by keys and read off its frames.

use std::sync::Arc;

use askgate_core::*;
use async_channel::Receiver;
use crossterm::event::{KeyCode, KeyEvent};
use unicode_width::UnicodeWidthStr;

use super::dialog::Dialog;
use super::queue::{Ask, Queue};
use super::view::Size;
use crate::Environment;
use crate::cli::style::Style;

const SCREEN: Size = Size { width: 80, height: 24 };

fn dialog(settings: Settings) -> Dialog {
    let environment = Environment::new("/", [("HOME", "/home/me"), ("NO_COLOR", "1")]).unwrap();
    Dialog::new(Queue::new("/home/me"), settings, Style::of(&std::io::stdout(), &environment), None)
}

/// An ask of `session` under a policy that allows `echo` and reading in the project.
fn ask(dialog: &mut Dialog, session: &str, call: &ToolCall) -> Receiver<Answer> {
    let allow = |layer: Layer, (surface, pattern)| layer.with_rule(surface, pattern, Action::Allow);
    let policy = [("bash", "echo *"), ("read", "*")]
        .into_iter()
        .fold(Layer::new(LayerKind::User, "file"), allow);
    let (config, grants) =
        (Arc::new(Arc::new(Config::from_layers([policy]))), Arc::new(SessionRules::in_memory()));
    let decision =
        Gate::new(config, grants, Arc::new(EmptyDisk), Workspace::new("/project", "/home/me"))
            .judge(call);
    let mut request =
        ApprovalRequest::new(format!("{session} {call:?}"), &call.tool, "/project", decision);
    request.command = call.command().map(str::to_owned);
    request.grants = suggest_grants(&request.decision, "/home/me");
    request.requester = Some(Requester::new(session, None));
    let (ask, answer) = Ask::new(request);
    dialog.add(ask);
    answer
}

fn run(dialog: &mut Dialog, command: &str) -> Receiver<Answer> {
    ask(dialog, "one", &ToolCall::bash(command))
}

fn press(dialog: &mut Dialog, keys: &str) {
    for key in keys.chars() {
        let code = match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\x1b' => KeyCode::Esc,
            '\x08' => KeyCode::Backspace,
            '←' => KeyCode::Left,
            key => KeyCode::Char(key),
        };
        dialog.press(KeyEvent::from(code));
    }
}

/// The frame without the underlining of marks.
fn screen(dialog: &mut Dialog, size: Size) -> String {
    dialog.frame(size).lines.join("\n").replace("\x1b[4m", "").replace("\x1b[0m", "")
}

fn granted(answer: &Receiver<Answer>) -> (GrantScope, Vec<String>) {
    match answer.try_recv() {
        Ok(Answer::Granted { scope, grants }) => {
            (scope, grants.iter().map(ToString::to_string).collect())
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn an_answer_takes_the_same_key_twice_in_a_row() {
    let mut dialog = dialog(Settings::default());
    let answer = run(&mut dialog, "make");
    press(&mut dialog, "ynsy\x1byj");
    dialog.paste("yy");
    assert!(answer.is_empty());
    press(&mut dialog, "yy");
    assert_eq!(answer.try_recv(), Ok(Answer::Once));
    assert!(screen(&mut dialog, SCREEN).contains("allowed once: [project] run make"));
}

#[test]
fn the_users_keys_apply_and_a_shared_key_refuses() {
    let mut settings = Settings::default();
    settings.double_press_to_confirm = false;
    (settings.permission_dialog_keys.approve, settings.permission_dialog_keys.approve_session) =
        ('q', 'n');
    let mut dialog = dialog(settings);
    let answers = [run(&mut dialog, "make a"), run(&mut dialog, "make b")];
    press(&mut dialog, "yqn");
    assert_eq!(
        answers.map(|answer| answer.try_recv().unwrap()),
        [Answer::Once, Answer::Refused { reason: None }]
    );
}

#[test]
fn a_reason_and_an_edited_grant_reach_the_agent() {
    let mut dialog = dialog(Settings::default());
    let (refused, allowed) = (run(&mut dialog, "make"), run(&mut dialog, "git push origin"));
    press(&mut dialog, "rnot yyét←\x08e\n");
    assert_eq!(refused.try_recv(), Ok(Answer::Refused { reason: Some("not yyet".into()) }));
    press(&mut dialog, "e\x08fork\n");
    assert!(
        screen(&mut dialog, SCREEN).contains("(but not this call again):\n  - bash: git push fork")
    );
    press(&mut dialog, "ap");
    assert_eq!(granted(&allowed), (GrantScope::Project, vec!["bash: git push fork".into()]));
}

#[test]
fn reading_and_writing_is_shown_before_it_is_granted() {
    let mut dialog = dialog(Settings::default());
    let answer = ask(&mut dialog, "one", &ToolCall::file(FileTool::Read, "/srv/data/a"));
    let both = "external_directory (read and write): /srv/data/*";
    press(&mut dialog, "b");
    assert!(screen(&mut dialog, SCREEN).contains(both));
    press(&mut dialog, "b");
    assert_eq!(granted(&answer), (GrantScope::Session, vec![both.into()]));
}

#[test]
fn a_grant_clears_the_waiting_asks_that_it_covers_in_its_scope() {
    let mut dialog = dialog(Settings::default());
    let calls =
        [("one", "git add a"), ("one", "git add b"), ("two", "git add c"), ("one", "git rm d")];
    let answers =
        calls.map(|(session, command)| ask(&mut dialog, session, &ToolCall::bash(command)));
    press(&mut dialog, "ss");
    assert_eq!(answers.each_ref().map(Receiver::len), [1, 1, 0, 0]);
    press(&mut dialog, "\tyy");
    assert_eq!(answers.each_ref().map(Receiver::len), [1, 1, 0, 1]);
}

#[test]
fn keys_meant_for_a_withdrawn_ask_do_not_answer_the_next() {
    let mut dialog = dialog(Settings::default());
    let (withdrawn, next) = (run(&mut dialog, "make"), run(&mut dialog, "rm x"));
    press(&mut dialog, "rpa");
    drop(withdrawn);
    dialog.drop_withdrawn();
    press(&mut dialog, "ss\n");
    assert!(next.is_empty());
    press(&mut dialog, "nn");
    assert_eq!(next.try_recv(), Ok(Answer::Refused { reason: None }));
}

#[test]
fn no_call_and_no_size_breaks_the_frame_or_reaches_the_terminal() {
    let many: String = (0..40).map(|number| format!("rm f{number}; ")).collect();
    for command in
        ["rm '\x1b[2J\r\x07\u{9b}\u{202e}'", &format!("rm {}", "日本".repeat(300)), &many]
    {
        for (width, height) in [(80, 24), (40, 10), (200, 60), (1, 1), (7, 3)] {
            let mut dialog = dialog(Settings::default());
            let _answers = [
                run(&mut dialog, command),
                ask(&mut dialog, "\x1b]0;x\x07", &ToolCall::bash(command)),
            ];
            for keys in ["", "G", "m", "\t", "e", "\x1bs"] {
                press(&mut dialog, keys);
                let screen = screen(&mut dialog, Size { width, height });
                assert_eq!(screen.split('\n').count(), height);
                let is_fit =
                    |row: &str| escape_controls(row) == row && (row.width() <= width || width < 40);
                assert!(screen.split('\n').all(is_fit), "{screen}");
            }
        }
    }
}

#[test]
fn a_long_command_opens_at_what_asks_and_all_of_it_can_be_reached() {
    let line = |number| {
        if [31, 58].contains(&number) { format!("rm f{number}") } else { format!("echo {number}") }
    };
    let mut dialog = dialog(Settings::default());
    let _answer = run(&mut dialog, &(1..=60).map(line).collect::<Vec<_>>().join("\n"));
    let mut seen = screen(&mut dialog, SCREEN);
    for part in
        ["> 31 | rm f31", "of 60, 1 asking below", "run `rm f58`", "exactly rm f58", "y once"]
    {
        assert!(seen.contains(part), "{part} is not in\n{seen}");
    }
    for key in ["g", " ", " ", " ", " ", " "] {
        press(&mut dialog, key);
        seen += &screen(&mut dialog, SCREEN);
    }
    assert!(
        (1..=60).all(|number| seen.contains(&format!("{number} | {}\n", line(number)))),
        "{seen}"
    );
}
