//! Programs that copy, pack or compare whole folders.

use super::{Walk, none_of};
use crate::programs::{Role, Words};
use crate::tree::{Exclusion, FileType, Links, Selection, Test, TreeUse};
use crate::value::Value;

fn copies(roots: impl Iterator<Item = Value>) -> Walk {
    Walk { roots: roots.collect(), usage: Some(TreeUse::Copy), ..Walk::default() }
}

/// Leaves out the files and folders whose name or path fits one of the patterns of `--exclude`.
fn excluding(mut walk: Walk, words: &Words<'_>) -> Walk {
    // These change what a pattern means, or which of several wins.
    if !words.has("--include --filter --anchored --no-wildcards --include-from") {
        let test = |pattern: &str| match pattern.trim_end_matches('/') {
            name if name.len() < pattern.len() => {
                Test::all([Test::name(name), Test::Is(FileType::Folder)])
            }
            path if path.contains('/') => Test::path(path),
            name => Test::name(name),
        };
        walk.selection.files = none_of(words.values("--exclude"), test);
        walk.selection.folders = walk.selection.files.clone();
    }
    Walk { exclusion: Exclusion::Exclude, ..walk }
}

/// `cp`, `mv`, `ln`, `rsync` and their kin.
pub(in crate::programs) fn copy(words: &Words<'_>) -> Option<Walk> {
    let needs_option = matches!(words.program(), "cp" | "scp" | "rsync" | "install");
    if needs_option && words.is_understood() && !words.has("-r -a") {
        return None;
    }
    let roles = [Role::Read, Role::Both, Role::Move, Role::Linked, Role::Transferred];
    let is_local = |it: &Value| {
        words.program() == "cp"
            || !it.known_start().split('/').next().is_some_and(|first| first.contains(':'))
    };
    let mut walk = copies(words.operands_with(&roles).filter(is_local));
    if words.has("-L") || words.program() == "scp" {
        walk.selection.links = Links::All;
    }
    Some(if words.program() == "rsync" { excluding(walk, words) } else { walk })
}

/// A cloud's `cp` and `sync`, whose last operand is where the files go.
pub(in crate::programs) fn upload(words: &Words<'_>) -> Option<Walk> {
    let sources = words.operands().take(words.count().saturating_sub(1));
    Some(copies(sources.cloned()))
}

pub(in crate::programs) fn tar(words: &Words<'_>) -> Option<Walk> {
    if words.has("-x -t") && !words.has("-c -r -u") {
        return None;
    }
    let mut walk = excluding(copies(words.operands().cloned()), words);
    if words.has("-h") {
        walk.selection.links = Links::All;
    }
    Some(walk)
}

pub(in crate::programs) fn zip(words: &Words<'_>) -> Option<Walk> {
    if !words.has("-r -R") {
        return None;
    }
    let mut walk = copies(words.operands().skip(1).cloned());
    if words.has("-R") {
        walk.roots.push(Value::known("."));
    }
    walk.selection.links = Links::All;
    walk.selection.files = none_of(words.values("-x"), |it| {
        Test::any([Test::path(it), Test::path(format!("./{it}"))])
    });
    Some(walk)
}

pub(in crate::programs) fn compress(words: &Words<'_>) -> Option<Walk> {
    if words.has("-r") { Some(copies(words.operands().cloned())) } else { None }
}

pub(in crate::programs) fn diff(words: &Words<'_>) -> Option<Walk> {
    if words.has("-q") && words.is_understood() {
        return None;
    }
    let is_recursive = words.has("-r") || !words.is_understood();
    let selection = Selection {
        links: Links::All,
        max_depth: if is_recursive { None } else { Some(1) },
        ..Selection::default()
    };
    let roots = words.operands().cloned().chain(words.values("--from-file --to-file")).collect();
    let walk = Walk { roots, selection, usage: Some(TreeUse::Show), ..Walk::default() };
    Some(excluding(walk, words))
}
