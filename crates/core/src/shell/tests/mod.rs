//! What the analysis makes of a line. That real bash agrees is tested at the composition root.

mod expansion;
mod folders;
mod kinds;
mod limits;
mod operands;
mod programs;
mod prompts;
mod values;

use crate::access::{Certainty, PathUser};
use crate::resolver::tests::Verdict;
use crate::testing::{HOME, PROJECT, Setup};
use crate::{Access, AccessKind, Direction, ToolCall};

const OPEN: &str = "* = allow; bash: * = allow; bash: zap * = deny; path: *.env = deny";
const DISK: &[&str] = &[
    ".env",
    "a.txt",
    "b.txt",
    "sub/",
    "sub/c.txt",
    "sub/deep/",
    "out -> ../elsewhere",
    "../elsewhere/",
];

fn accesses(line: &str) -> Vec<Access> {
    let decision = Setup::new(OPEN).on_disk(DISK).gate().judge(&ToolCall::bash(line));
    decision.rulings.iter().map(|ruling| ruling.access.clone()).collect()
}

/// The words of the last command that has any, joined by `|`.
fn last_words(line: &str) -> String {
    let words = |access: Access| match access.kind {
        AccessKind::Command(command) if !command.words.is_empty() => Some(command.words),
        _ => None,
    };
    let words = accesses(line).into_iter().filter_map(words).next_back().unwrap();
    let shown = words.iter().map(|word| {
        if word.unknown.is_some() { format!("<{}>", word.text) } else { word.text.clone() }
    });
    shown.collect::<Vec<_>>().join("|")
}

/// Each path as `r`, `w` or `rw`, with `!` for a hidden write, `?` for a possible path and `*` for
/// an unnamed one.
fn paths(line: &str) -> String {
    let shown = |access: Access| {
        let AccessKind::Path(path) = access.kind else { return None };
        let direction = match path.direction {
            Direction::Read => "r",
            Direction::Write => "w",
            Direction::Both => "rw",
        };
        let hidden = if path.user == PathUser::HiddenWrite { "!" } else { "" };
        let certainty = match path.certainty {
            Certainty::Certain => "",
            Certainty::Possible => "?",
            Certainty::Unnamed => "*",
            Certainty::Indirect => return None,
        };
        let name = path
            .target
            .replace(&format!("{PROJECT}/"), "")
            .replace(PROJECT, ".")
            .replace(HOME, "~");
        Some(format!("{direction}{hidden}{certainty} {name}"))
    };
    accesses(line).into_iter().filter_map(shown).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check_each(observe: fn(&str) -> String, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter(|(line, expected)| observe(line) != *expected);
    let faults: Vec<_> = wrong
        .map(|(line, expected)| format!("{line:?} gives {:?}, not {expected:?}", observe(line)))
        .collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[track_caller]
fn check_verdicts(policy: &str, expected: Verdict, lines: &[&str]) {
    let gate = Setup::new(policy).on_disk(DISK).gate();
    let fault = |line: &&str| {
        let decision = gate.judge(&ToolCall::bash(*line));
        let shown = crate::shorten(line, 120);
        (Verdict::of(&decision) != expected)
            .then(|| format!("{shown:?} should be {expected:?}, but: {}", decision.reason()))
    };
    let faults: Vec<_> = lines.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
