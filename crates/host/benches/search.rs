//! The time to judge a search of a large tree, beside the time of the search itself.

#![allow(clippy::indexing_slicing, clippy::unwrap_used, reason = "a benchmark")]

mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const FILES: usize = 200_000;
const FILES_IN_A_FOLDER: usize = 20;
const RUNS: usize = 7;

fn main() {
    let home = tempfile::tempdir().unwrap();
    let project = home.path().join("project");
    lay_out(&project);
    for line in ["grep -rn orderId .", "rg orderId .", "rg -t py orderId .", "git grep orderId"] {
        let mut search = Command::new("bash");
        search.args(["-c", line]).current_dir(&project).env("HOME", home.path());
        let mut check = support::askgate(home.path(), &["check", "bash", line]);
        let (mut searching, mut judging) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            searching.push(time(&mut search));
            judging.push(time(&mut check));
        }
        println!("{line:20} search {:8.1?}  askgate {:8.1?}", median(searching), median(judging));
    }
}

/// A repository of small files with a secret at its root, and one line for each search to find.
fn lay_out(project: &Path) {
    let text = "export const total = (items) => items.length;\n".repeat(20);
    for number in 0..FILES / FILES_IN_A_FOLDER {
        let folder = project.join(format!("package{}/module{}", number / 100, number % 100));
        fs::create_dir_all(&folder).unwrap();
        for file in 0..FILES_IN_A_FOLDER {
            fs::write(folder.join(format!("file{file}.ts")), &text).unwrap();
        }
    }
    fs::write(project.join("order.py"), "orderId = 1\n").unwrap();
    fs::write(project.join(".env"), "API_TOKEN=dummy\n").unwrap();
    fs::write(project.join(".gitignore"), ".env\nnode_modules/\n*.log\n").unwrap();
    for arguments in [["init", "--quiet"], ["add", "--all"]] {
        time(Command::new("git").args(arguments).current_dir(project));
    }
}

/// The command must succeed, so a search has found its line and askgate has allowed it.
fn time(command: &mut Command) -> Duration {
    let start = Instant::now();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status().unwrap();
    assert!(status.success(), "{command:?}");
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.swap_remove(times.len() / 2)
}
