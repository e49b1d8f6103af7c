//! The dialog, driven by keys and read off its frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askgate_core::*;
use async_channel::Receiver;
use crossterm::event::{KeyCode, KeyEvent};
use unicode_width::UnicodeWidthStr;

use super::dialog::Dialog;
use super::queue::{Ask, Queue};
use super::view::Size;
use crate::Environment;
use crate::render::style::Style;

mod deliberate;

const SCREEN: Size = Size { width: 80, height: 24 };

/// A dialog, and the time at which a person sits before it.
struct Seat {
    dialog: Dialog,
    now: Instant,
    size: Size,
}

fn dialog(settings: Settings) -> Seat {
    let environment = Environment::new("/", [("HOME", "/home/me"), ("NO_COLOR", "1")]).unwrap();
    let style = Style::of(&std::io::stdout(), &environment);
    let dialog = Dialog::new(Queue::new("/home/me"), settings, style, None);
    Seat { dialog, now: Instant::now(), size: SCREEN }
}

fn with_double_press(is_on: bool) -> Seat {
    let mut settings = Settings::default();
    settings.double_press_to_confirm = is_on;
    dialog(settings)
}

/// An ask of `session` under a policy that allows `echo` and reading in the project.
fn ask(dialog: &mut Seat, session: &str, call: &ToolCall) -> Receiver<Answer> {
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
    dialog.dialog.add(ask);
    answer
}

fn run(dialog: &mut Seat, command: &str) -> Receiver<Answer> {
    ask(dialog, "one", &ToolCall::bash(command))
}

fn wait(seat: &mut Seat, milliseconds: u64) {
    screen(seat, seat.size);
    seat.now += Duration::from_millis(milliseconds);
    seat.dialog.pass_time(seat.now);
}

/// Presses each key, and waits `gap` milliseconds after it.
fn type_at(seat: &mut Seat, gap: u64, keys: &str) {
    for key in keys.chars() {
        let code = match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\x1b' => KeyCode::Esc,
            '\x08' => KeyCode::Backspace,
            '←' => KeyCode::Left,
            key => KeyCode::Char(key),
        };
        seat.dialog.press(KeyEvent::from(code), seat.now);
        wait(seat, gap);
    }
}

/// Presses `keys` deliberately: with a pause before and after.
fn press(seat: &mut Seat, keys: &str) {
    wait(seat, 5000);
    type_at(seat, 150, keys);
    wait(seat, 2000);
}

/// The frame without the underlining of marks.
fn screen(seat: &mut Seat, size: Size) -> String {
    seat.size = size;
    let frame = seat.dialog.frame(size, seat.now);
    seat.dialog.drawn(seat.now);
    frame.lines.join("\n").replace("\x1b[4m", "").replace("\x1b[0m", "")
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
    dialog.dialog.paste("yy", dialog.now);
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
    for key in ["y", "q", "n"] {
        press(&mut dialog, key);
    }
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
    press(&mut dialog, "e");
    press(&mut dialog, "\x08fork\n");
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
fn an_mcp_grant_covers_the_tool_unless_the_whole_server_is_chosen() {
    for ([first, second], expected) in [
        (["s", "s"], (GrantScope::Session, "mcp: exactly db:get_file")),
        (["w", "2"], (GrantScope::Project, "mcp: db:*")),
    ] {
        let (mut dialog, name) = (dialog(Settings::default()), "mcp__db__get_file");
        let call = ToolCall::new(name, McpCall::native(name).map(Operation::Mcp));
        let answer = ask(&mut dialog, "one", &call);
        press(&mut dialog, first);
        assert!(screen(&mut dialog, SCREEN).contains(expected.1));
        press(&mut dialog, second);
        assert_eq!(granted(&answer), (expected.0, vec![expected.1.into()]));
    }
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
    press(&mut dialog, "\t");
    press(&mut dialog, "yy");
    assert_eq!(answers.each_ref().map(Receiver::len), [1, 1, 0, 1]);
}

#[test]
fn keys_meant_for_a_withdrawn_ask_do_not_answer_the_next() {
    let mut dialog = dialog(Settings::default());
    let (withdrawn, next) = (run(&mut dialog, "make"), run(&mut dialog, "rm x"));
    press(&mut dialog, "rpa");
    drop(withdrawn);
    dialog.dialog.drop_withdrawn();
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
    for key in ["g", " ", " ", " ", " ", " ", " "] {
        press(&mut dialog, key);
        seen += &screen(&mut dialog, SCREEN);
    }
    assert!(
        (1..=60).all(|number| seen.contains(&format!("{number} | {}\n", line(number)))),
        "{seen}"
    );
}
