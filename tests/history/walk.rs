//! Runs the commands of docs/workbench.md in an empty home, and holds the page to what they print.

use std::path::Path;
use std::process::{Command, Stdio};

use super::*;
use crate::harness::BINARY;

const PAGE: &str = include_str!("../../docs/workbench.md");

/// Each command of the page's `console` blocks, with the output that stands under it.
fn steps() -> impl Iterator<Item = (&'static str, &'static str)> {
    let blocks = PAGE.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    blocks
        .flat_map(|block| block.split("\n$ ").skip(1))
        .map(|step| step.split_once('\n').unwrap_or((step, "")))
}

/// `text` without the digits of its times and of the line numbers in its policy files.
fn steady(text: &str) -> String {
    let word = |word: &str| {
        let is_time =
            word.len() >= 8 && word.chars().all(|it| it.is_ascii_digit() || "-:".contains(it));
        word.chars()
            .filter(|it| !it.is_ascii_digit() || !is_time && !word.contains(".json:"))
            .collect::<String>()
    };
    text.trim_end()
        .split_inclusive([' ', '\n'])
        .map(|it| word(it.trim_end()) + it.split_at(it.trim_end().len()).1)
        .collect()
}

#[test]
fn the_walk_prints_what_the_page_says() {
    let home = Home::new();
    let mut watcher = Engine::spawn(home.command(&["watch", "--json"]));
    watcher.take(|line| line["event"] == "ready");
    let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
    assert!(steps().count() > 10);
    for (command, expected) in steps() {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(home.path("project"));
        shell
            .env_clear()
            .envs([("HOME", home.root()), ("PATH", &path)])
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        let running = shell.spawn().unwrap();
        if let Some((_, key)) = command.split_once("# answer ") {
            let id = watcher.take(|line| line["event"] == "request")["id"].take();
            watcher.write(json!({"id": id, "answer": if key == "yes" { "once" } else { "deny" }}));
        }
        let printed = String::from_utf8(running.wait_with_output().unwrap().stdout).unwrap();
        let printed = printed.replace(home.root(), "/home/me");
        // Whether commands can be confined depends on the kernel.
        let common = |text: &str| {
            let lines = text.lines().filter(|line| !line.contains("run confined"));
            steady(&Vec::from_iter(lines).join("\n"))
        };
        assert_eq!(common(&printed), common(expected), "\n$ {command}\n{printed}");
    }
}
