//! The subcommands of git that show, stage or list the files of pathspecs.

use super::pathspec::Pathspec;
use super::searching::pattern;
use super::{MOST_FILTERS, Prints, Walk};
use crate::programs::{Role, Words};
use crate::tree::{Exclusion, Regex, RegexSyntax, Selection, Source, Test, TreeUse};
use crate::value::Value;

/// The options with which `git log` and its kin print a diff.
pub(in crate::programs) const PATCH_OPTIONS: &str = "-p -U -c --cc -W --binary --patch-with-stat \
    --patch-with-raw --remerge-diff --diff-merges --word-diff --color-words --word-diff-regex --check";

/// The files that `pathspecs` name. With none, that is the whole checkout if `all_from_top`, and
/// otherwise the working folder.
fn of_pathspecs<'a>(pathspecs: impl Iterator<Item = &'a Value>, all_from_top: bool) -> Walk {
    let values: Vec<&Value> = pathspecs.collect();
    let parsed: Vec<_> = values.iter().map(|it| Pathspec::parse(&it.text)).collect();
    let includes_nothing = parsed.iter().all(|it| it.is_excluded);
    let starts_at_top =
        includes_nothing && all_from_top || parsed.iter().any(Pathspec::is_elsewhere);
    let tests = |is_excluded: bool| {
        let chosen = parsed.iter().zip(&values).filter(|(it, _)| it.is_excluded == is_excluded);
        Test::any(chosen.map(|(it, value)| {
            if value.unknown.is_some() { Test::Maybe } else { it.test(starts_at_top) }
        }))
    };
    let files = match (parsed.len() > MOST_FILTERS, includes_nothing) {
        (true, _) => Test::Maybe,
        (false, true) => tests(true).negated(),
        (false, false) => Test::all([tests(false), tests(true).negated()]),
    };
    Walk {
        starts_at_top,
        selection: Selection { files, source: Source::Tracked, ..Selection::default() },
        exclusion: Exclusion::Pathspec,
        ..Walk::from([], "")
    }
}

/// Takes in the files that git does not track yet.
fn add_untracked(selection: &mut Selection, ignored_too: bool) {
    selection.source = Source::Both;
    selection.obeys_gitignore = !ignored_too;
    selection.folders = Test::name(".git").negated();
}

fn stages(mut walk: Walk) -> Walk {
    walk.selection.skips_unchanged = true;
    Walk { usage: Some(TreeUse::Copy), ..walk }
}

pub(in crate::programs) fn git_grep(words: &Words<'_>) -> Option<Walk> {
    let operands: Vec<&Value> = words.operands().skip(usize::from(!words.has("-e -f"))).collect();
    let after_dashes = words.after_dashes().map(Iterator::count);
    // Before `--` stand revisions. Without it, a word that does not look like a path may be one.
    let revisions = match after_dashes {
        Some(paths) => operands.len().saturating_sub(paths),
        None if operands.iter().all(|it| it.as_known().is_some_and(|it| words.is_pathspec(it))) => {
            0
        }
        None => operands.len(),
    };
    let mut walk = of_pathspecs(operands.iter().copied().skip(revisions), false);
    let reads_disk = revisions == 0 && !words.has("--cached");
    walk.selection.contents =
        vec![if reads_disk { pattern(words, RegexSyntax::Basic) } else { Regex::unknown() }];
    if words.has("--no-index --untracked --recurse-submodules") || !words.is_understood() {
        let is_standard =
            words.has("--untracked --exclude-standard") && !words.has("--no-exclude-standard");
        add_untracked(&mut walk.selection, !is_standard);
    }
    walk.prints =
        if words.has("-l -L") && revisions == 0 { Prints::Names } else { Prints::NamesAmongText };
    Some(Walk { usage: Some(TreeUse::Show), ..walk })
}

/// Where its output is filtered, a diff is only held against the denied files that a wildcard or
/// magic picks out. One that is named plainly is judged as any path is.
pub(in crate::programs) fn git_diff(words: &Words<'_>) -> Option<Walk> {
    if words.has("--name-only --name-status") {
        let prints = if words.has("--name-only") { Prints::Names } else { Prints::NamesAmongText };
        let paths = words.after_dashes().into_iter().flatten();
        return Some(Walk { prints, ..of_pathspecs(paths, false) });
    }
    let shown: Vec<Value> = words.operands_with(&[Role::Revision]).collect();
    if words.has("--no-index") {
        return Some(Walk { usage: Some(TreeUse::Show), ..Walk::from(shown, "") });
    }
    let is_pattern = |it: &&Value| {
        it.as_known().is_some_and(|it| it.contains(['*', '?', '[']) || it.starts_with([':']))
    };
    let patterns: Vec<&Value> = shown.iter().filter(is_pattern).collect();
    if patterns.iter().all(|it| Pathspec::parse(&it.text).is_excluded || it.is(":/")) {
        return whole_diff(words);
    }
    Some(Walk { usage: Some(TreeUse::Show), ..of_pathspecs(patterns.into_iter(), false) })
}

/// The files that a diff could show, if the command prints one.
fn whole_diff(words: &Words<'_>) -> Option<Walk> {
    let subcommand = words.subcommand();
    let is_summary = words.has("--stat --numstat --shortstat --summary --raw --dirstat -s --quiet");
    let shows_files = subcommand == "show" && words.operands().all(|it| it.text.contains(':'));
    let is_by_default = matches!(subcommand, "diff" | "show" | "range-diff")
        && !is_summary
        && !(shows_files && words.count() > 0);
    if !is_by_default && !words.has(PATCH_OPTIONS) {
        return None;
    }
    let is_path = |it: &&Value| it.as_known().is_some_and(|it| words.is_pathspec(it));
    let paths: Vec<&Value> = match words.after_dashes() {
        Some(paths) => paths.collect(),
        None => words.operands().filter(is_path).filter(|it| !it.text.starts_with("..")).collect(),
    };
    let is_of_checkout =
        subcommand == "diff" && paths.len() == words.count() && !words.has("--cached");
    let mut walk = of_pathspecs(paths.into_iter(), true);
    walk.selection.skips_unchanged = is_of_checkout;
    Some(Walk { usage: Some(TreeUse::Show), is_diff: true, ..walk })
}

pub(in crate::programs) fn git_names(words: &Words<'_>) -> Option<Walk> {
    let subcommand = words.subcommand();
    let skipped = usize::from(subcommand == "ls-tree");
    let mut walk = of_pathspecs(words.operands().skip(skipped), subcommand == "status");
    if subcommand == "status" || words.has("--others") {
        let is_standard = subcommand == "status" || words.has("--exclude-standard");
        add_untracked(&mut walk.selection, !is_standard || words.has("--ignored"));
    }
    walk.selection.skips_unchanged =
        subcommand == "status" || words.has("--modified --others") && !words.has("--cached");
    let is_plain = match subcommand {
        "ls-files" => !words.has("-s -t -v -f -u --format --eol --full-name --recurse-submodules"),
        _ => words.has("--name-only") && !words.has("--full-name --full-tree"),
    };
    Some(Walk { prints: if is_plain { Prints::Names } else { Prints::NamesAmongText }, ..walk })
}

pub(in crate::programs) fn git_add(words: &Words<'_>) -> Option<Walk> {
    if words.has("-n") || words.count() == 0 && words.is_understood() && !words.has("-A -u -p") {
        return None;
    }
    let mut walk = of_pathspecs(words.operands(), true);
    if !words.has("-u -p") {
        add_untracked(&mut walk.selection, words.has("-f"));
    }
    Some(stages(walk))
}

pub(in crate::programs) fn git_commit(words: &Words<'_>) -> Option<Walk> {
    if words.has("-a") || words.count() > 0 {
        Some(stages(of_pathspecs(words.operands(), true)))
    } else {
        None
    }
}

/// A stash of untracked files puts them where `git show` prints them.
pub(in crate::programs) fn git_stash(words: &Words<'_>) -> Option<Walk> {
    if words.operand(0) == "show" || words.operand(0) == "list" {
        return whole_diff(words);
    }
    if !words.has("-u -a") {
        return None;
    }
    let mut walk = of_pathspecs(words.after_dashes().into_iter().flatten(), true);
    add_untracked(&mut walk.selection, words.has("-a"));
    Some(stages(walk))
}

pub(in crate::programs) fn git_archive(words: &Words<'_>) -> Option<Walk> {
    if words.subcommand() != "archive" {
        return None;
    }
    Some(Walk { usage: Some(TreeUse::Copy), ..of_pathspecs(words.operands().skip(1), false) })
}
