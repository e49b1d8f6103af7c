//! `kinds.txt` has a heading for each set of kinds, and under it lines whose commands together have
//! that set. A line that only reads has `read`, which is left out beside any other kind.

use crate::kind::sets::{NONE, READ};
use crate::testing::Setup;
use crate::{Kinds, ToolCall};

const DISK: &[&str] = &[
    ".git/HEAD",
    ".git/hooks/pre-commit.sample",
    ".gitignore <- /dist\nnode_modules/\ndata",
    "a.txt",
    "src/a.py",
    "build/kept.c",
    "dist/a.js",
    "web/node_modules/a/b.js",
    "data/train.csv",
    "link -> src",
    "hooked/.git/hooks/pre-commit",
    "husky/.git/config <- [core]\n\thooksPath = .husky",
    "husky/.husky/pre-push",
    "cloned/.git/config <- [core]\nbare = false\n[remote \"origin\"]\nurl = https://example.com/a",
    "armed/.git/config <- [diff \"a\"]\ntextconv = zap",
    "/tmp/repository/.git/HEAD",
];

fn kinds_of(line: &str) -> Kinds {
    let decision = Setup::new("* = allow").on_disk(DISK).gate().judge(&ToolCall::bash(line));
    let each = decision.rulings.iter().filter_map(|ruling| ruling.access.kinds());
    READ.with(each.fold(NONE, Kinds::and))
}

#[test]
fn each_line_has_the_kinds_of_its_heading() {
    let (mut expected, mut faults) = ("", Vec::new());
    for line in include_str!("kinds.txt").lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix("## ") {
            Some(heading) => expected = heading,
            None if kinds_of(line).to_string() == expected => {}
            None => faults.push(format!("{line}: {}, not {expected}", kinds_of(line))),
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
