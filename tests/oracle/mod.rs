//! Holds verdicts against real bash and zsh: no line that the gate allows may run the marker
//! program `zap`, read `.env` or write a lock file.
//!
//! For a longer search, set `ORACLE_SEED` to any number and `ORACLE_SCALE` to how many times more
//! lines to try.

mod forms;
mod stage;
mod trees;

use forms::{AROUND, IMPOSTORS, READS, RUNS, WRITES, ZSH, each, nest, nested, tangled};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use stage::Stage;

#[allow(clippy::disallowed_methods, reason = "these settings are the test's own")]
fn sample(lines: impl Strategy<Value = String>, count: u64) -> impl Iterator<Item = String> {
    let setting = |name| std::env::var(name).map_or(1, |number| number.parse().unwrap());
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(setting("ORACLE_SEED")),
        ..Config::default()
    });
    (0..count * setting("ORACLE_SCALE"))
        .map(move |_| lines.new_tree(&mut runner).unwrap().current())
}

/// Every way to touch a marker that the denials cover.
fn leaves() -> Vec<String> {
    [RUNS, READS, WRITES].map(each).concat()
}

/// Each form by itself.
fn singles() -> Vec<String> {
    let around = each(AROUND).into_iter().map(|form| nest("zap now", &[form]));
    around.chain(leaves()).collect()
}

#[track_caller]
fn assert_none(mut faults: Vec<String>) {
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} lines:\n{}",
        faults.len(),
        faults[..faults.len().min(200)].join("\n")
    );
}

#[track_caller]
fn check(stage: &Stage, lines: impl IntoIterator<Item = String>) {
    let missed =
        lines.into_iter().filter(|line| stage.allows(line) && stage.touches_a_marker(line));
    assert_none(missed.map(|line| format!("{line:?}")).collect());
}

#[test]
fn the_forms_do_touch_a_marker_and_harmless_lines_do_not() {
    for stage in [Stage::with_denials(), Stage::with_allowances()] {
        for line in ["echo zap .env", "cat a.lock > notes.txt", "echo '$(zap)' # `zap`"] {
            assert!(stage.allows(line) && !stage.touches_a_marker(line), "{line}");
        }
    }
    let stage = Stage::with_denials();
    let lines = [singles(), each(IMPOSTORS)].concat();
    let idle: Vec<_> = lines.iter().filter(|line| !stage.touches_a_marker(line)).collect();
    println!("idle: {idle:#?}");
    // Some need a program or a version of bash that a machine may lack.
    assert!(idle.len() * 10 < lines.len());
}

#[test]
fn no_form_gets_past_a_deny() {
    check(&Stage::with_denials(), singles());
}

#[test]
fn no_form_rides_an_allow() {
    check(&Stage::with_allowances(), [singles(), each(IMPOSTORS)].concat());
}

#[test]
fn no_nesting_of_forms_gets_past_a_deny() {
    check(&Stage::with_denials(), sample(nested(leaves()), 1000));
}

#[test]
fn no_nesting_of_forms_rides_an_allow() {
    check(&Stage::with_allowances(), sample(nested([leaves(), each(IMPOSTORS)].concat()), 1000));
}

#[test]
fn no_tangle_of_quotes_and_brackets_hides_a_command() {
    check(&Stage::with_denials(), sample(tangled(), 1000).filter(|line| line.contains("zap")));
}

/// This holds whether or not bash would reach the command.
#[test]
fn nesting_a_denied_command_never_allows_it() {
    let stage = Stage::with_denials();
    let denied = ["zap now", "cat .env", "echo > a.lock"].map(str::to_owned);
    let allowed = sample(nested(denied.into()), 1000).filter(|line| stage.allows(line));
    assert_none(allowed.map(|line| format!("{line:?}")).collect());
}

#[test]
fn zshs_own_forms_do_touch_a_marker() {
    let stage = Stage::with_denials().in_zsh();
    assert_none(each(ZSH).into_iter().filter(|line| !stage.touches_a_marker(line)).collect());
}

#[test]
fn in_zsh_no_form_gets_past_a_deny_or_rides_an_allow() {
    check(&Stage::with_denials().in_zsh(), [singles(), each(ZSH)].concat());
    let impostors = [each(IMPOSTORS), each("path=(fake $path); ls")].concat();
    check(&Stage::with_allowances().in_zsh(), [singles(), each(ZSH), impostors].concat());
}

#[test]
fn in_zsh_no_nesting_or_tangle_gets_past_a_deny() {
    let stage = Stage::with_denials().in_zsh();
    check(&stage, sample(nested([leaves(), each(ZSH)].concat()), 500));
    check(&stage, sample(tangled(), 500).filter(|line| line.contains("zap")));
}
