//! Prose, pastes and held keys, which must approve nothing.

use super::*;

fn is_approved(answer: &Receiver<Answer>) -> bool {
    matches!(answer.try_recv(), Ok(Answer::Once | Answer::Granted { .. }))
}

#[test]
fn no_prose_approves_at_any_pace_wherever_in_it_the_ask_opens() {
    let sentences =
        ["the tests pass", "cd app\n", "ssh a\nyes, add", "happy\n\nsay", "apple", "go away", "my"];
    for (sentence, double_press) in sentences.iter().flat_map(|it| [(it, true), (it, false)]) {
        for gap in [0, 40, 150, 450, 1000] {
            for opens_at in 0..sentence.len() {
                let mut seat = with_double_press(double_press);
                let (before, after) = sentence.split_at(opens_at);
                type_at(&mut seat, gap, before);
                let answer = run(&mut seat, "make");
                wait(&mut seat, if before.is_empty() { 5000 } else { 450 });
                type_at(&mut seat, gap, after);
                wait(&mut seat, 5000);
                assert!(!is_approved(&answer), "{before:?} {after:?} {gap} {double_press}");
            }
        }
    }
}

#[test]
fn no_held_key_approves_whatever_its_delay_and_rate() {
    for (key, double_press) in ["y", "s"].iter().flat_map(|it| [(it, true), (it, false)]) {
        for (delay, interval) in [(150, 15), (250, 33), (660, 40), (500, 500), (1000, 100)] {
            let mut seat = with_double_press(double_press);
            let answers = [run(&mut seat, "make a"), run(&mut seat, "rm b")];
            wait(&mut seat, 5000);
            type_at(&mut seat, delay, key);
            type_at(&mut seat, interval, &key.repeat(30));
            wait(&mut seat, 5000);
            assert!(answers.iter().all(Receiver::is_empty), "{key} {delay} {double_press}");
        }
    }
}

#[test]
fn a_deliberate_yes_takes_half_a_second_and_a_pasted_one_never_counts() {
    let mut seat = with_double_press(true);
    let answer = run(&mut seat, "make");
    wait(&mut seat, 400);
    type_at(&mut seat, 0, "yy");
    assert!(screen(&mut seat, SCREEN).contains("Typing is ignored"));
    wait(&mut seat, 1500);
    assert!(answer.is_empty());
    assert!(screen(&mut seat, SCREEN).contains("press a key twice"));
    type_at(&mut seat, 150, "yy");
    wait(&mut seat, 350);
    assert!(is_approved(&answer));
}

#[test]
fn no_key_counts_for_an_ask_that_has_not_been_read() {
    let mut seat = with_double_press(true);
    let answers = [run(&mut seat, "make a"), run(&mut seat, "rm b"), run(&mut seat, "rm c")];
    wait(&mut seat, 5000);
    type_at(&mut seat, 150, "yy");
    wait(&mut seat, 350);
    type_at(&mut seat, 150, "yy");
    press(&mut seat, "\tyy");
    assert_eq!(answers.each_ref().map(Receiver::len), [1, 0, 0]);
}

#[test]
fn a_resize_takes_a_yes_back_and_a_pane_that_hides_the_call_takes_only_a_no() {
    let mut seat = with_double_press(true);
    let answer = run(&mut seat, "make it");
    wait(&mut seat, 5000);
    type_at(&mut seat, 150, "yy");
    screen(&mut seat, Size { width: 80, height: 23 });
    wait(&mut seat, 5000);
    assert!(answer.is_empty());
    assert!(screen(&mut seat, Size { width: 80, height: 5 }).contains("Too small"));
    press(&mut seat, "nn");
    assert_eq!(answer.try_recv(), Ok(Answer::Refused { reason: None }));

    for (width, height) in [5, 20, 40, 80].iter().flat_map(|it| (1..=24).map(move |h| (*it, h))) {
        let mut seat = with_double_press(true);
        let answer = run(&mut seat, "make it");
        let is_shown = screen(&mut seat, Size { width, height }).contains("| make it");
        press(&mut seat, "yy");
        let is_approved = is_approved(&answer);
        assert!(is_shown || !is_approved, "{width}x{height}");
        assert!(is_approved || width < 40 || height < 10, "{width}x{height}");
    }
}
