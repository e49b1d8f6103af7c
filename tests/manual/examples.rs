//! Runs each page's `console` blocks in an empty home, and holds the page to what they print.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::engine::Engine;
use crate::harness::{BINARY, Home};

/// A line that stands for any number of lines.
const GAP: &str = "…";

/// Each command, with the output that stands under it.
fn steps(page: &str) -> Vec<(&str, &str)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let steps = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    steps.map(|step| step.split_once('\n').unwrap_or((step, ""))).collect()
}

/// The lines of `text`, without what differs from one run or one kernel to the next.
fn steady(text: &str) -> Vec<String> {
    let word = |word: &str| {
        let is_time =
            word.len() >= 8 && word.chars().all(|it| it.is_ascii_digit() || "-:".contains(it));
        let keeps_digits = !is_time && !word.contains(".json:");
        word.chars().filter(|it| keeps_digits || !it.is_ascii_digit()).collect::<String>()
    };
    let lines = text.trim_end().lines().filter(|line| !line.contains("run confined"));
    lines.map(|line| Vec::from_iter(line.trim_end().split(' ').map(word)).join(" ")).collect()
}

fn fits(expected: &[String], printed: &[String]) -> bool {
    match expected.split_first() {
        None => printed.is_empty(),
        Some((line, rest)) if line == GAP => {
            (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..]))
        }
        Some((line, rest)) => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

/// The first command of `page` that prints something else, with what it prints.
fn first_difference(page: &str) -> Option<String> {
    let home = Home::new();
    let is_confining = page.contains("\n$ askgate run ");
    if is_confining && !home.command(&["run", "--probe"]).output().unwrap().status.success() {
        eprintln!("skipped a page: this kernel cannot confine");
        return None;
    }
    let mut watcher = Engine::spawn(home.command(&["watch", "--json"]));
    watcher.take(|line| line["event"] == "ready");
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    steps(page).into_iter().find_map(|(command, expected)| {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(home.path("project"));
        shell.env_clear().envs([("HOME", home.root()), ("PATH", &path)]);
        let running = shell.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        if let Some((_, key)) = command.split_once("# answer ") {
            let id = watcher.take(|line| line["event"] == "request")["id"].take();
            watcher.write(json!({"id": id, "answer": if key == "yes" { "once" } else { "deny" }}));
        }
        let printed = String::from_utf8(running.wait_with_output().unwrap().stdout).unwrap();
        let printed = printed.replace(home.root(), "/home/me");
        (!fits(&steady(expected), &steady(&printed))).then(|| format!("$ {command}\n{printed}"))
    })
}

#[test]
fn every_example_prints_what_its_page_says() {
    let mut pages = super::pages();
    pages.retain(|(_, text)| !steps(text).is_empty());
    assert!(pages.len() > 3);
    let differences = Vec::from_iter(pages.iter().filter_map(|(file, text)| {
        Some(format!("{}:\n{}", file.display(), first_difference(text)?))
    }));
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn a_wrong_example_is_found() {
    let page = |output| format!("```console\n$ printf 'a\\nb\\nc\\n'\n{output}\n```");
    assert_eq!(first_difference(&page("a\n…")), None);
    assert!(first_difference(&page("a\n…\nb")).is_some());
}
