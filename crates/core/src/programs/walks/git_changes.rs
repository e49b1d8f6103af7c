//! The subcommands of git that replace or delete the files of pathspecs.

use super::pathspec::Pathspec;
use super::{Change, MOST_FILTERS, WILDCARDS, Walk, folder_before_wildcard, none_of};
use crate::kind::sets::DISCARD;
use crate::programs::Words;
use crate::tree::{Exclusion, Glob, Selection, Source, Test, TreeUse};
use crate::value::Value;

fn tracked() -> Selection {
    Selection { source: Source::Tracked, ..Selection::default() }
}

/// The tracked files that differ from what was last staged.
fn changed() -> Selection {
    Selection { skips_unchanged: true, ..tracked() }
}

fn with_untracked(selection: Selection, source: Source, ignored_too: bool) -> Selection {
    let folders = Test::name(".git").negated();
    Selection { source, obeys_gitignore: !ignored_too, folders, ..selection }
}

/// One walk over `selection` for each of `pathspecs`, or for `default` if they only leave files out.
/// One that is not known is left to its role, which judges it as any such word.
fn each_of(
    words: &Words<'_>,
    pathspecs: &[&Value],
    default: &str,
    selection: &Selection,
) -> Vec<Walk> {
    // The pathspecs in a file could be any.
    let has_list = words.has("--pathspec-from-file");
    let pathspecs = if has_list { &[] } else { pathspecs };
    let known = pathspecs.iter().filter_map(|it| it.as_known());
    let (excluded, mut included): (Vec<_>, Vec<_>) =
        known.map(Pathspec::parse).partition(|it| it.is_excluded);
    if excluded.len() == pathspecs.len() {
        included.push(Pathspec::parse(default));
    }
    let usable = excluded.iter().filter(|it| it.is_plain_exclusion).take(MOST_FILTERS);
    let kept = Test::any(usable.map(|it| it.test(false))).negated();
    let walk = |mut pathspec: Pathspec| {
        pathspec.is_from_top = pathspec.is_from_top && !(words.exists)(".git");
        let path = pathspec.path.as_str();
        let ignores_case = pathspec.ignores_case || words.has("--icase-pathspecs");
        let mut walk = Walk {
            starts_at_top: pathspec.is_from_top,
            selection: selection.clone(),
            usage: Some(TreeUse::Alter),
            is_run_time: has_list,
            ..Walk::from([], path)
        };
        if pathspec.is_pattern() || ignores_case && !path.is_empty() {
            let root = if ignores_case { "" } else { folder_before_wildcard(path) };
            let glob = |text: String| Test::Path(Glob::new(text.replace("**/", "*"), ignores_case));
            let files = Test::any([glob(format!("{path}/*")), glob(path.to_owned())]);
            walk.roots = vec![Value::known(root)];
            walk.selection = walk.selection.narrowed(files);
        }
        // An exclusion starts from the working folder, and these paths are not spelt from there.
        if !pathspec.is_elsewhere() && !pathspecs.is_empty() {
            walk.selection = walk.selection.narrowed(kept.clone());
            walk.exclusion = Exclusion::Pathspec;
        }
        walk
    };
    included.into_iter().map(walk).collect()
}

fn trees(walks: Vec<Walk>) -> Vec<Change> {
    walks.into_iter().map(Change::from).collect()
}

/// A pattern stands for its files as one of the shell's does. A plain path has a role of its own.
pub(in crate::programs) fn git_rm(words: &Words<'_>) -> Vec<Change> {
    let is_plain =
        |it: &Value| !it.text.starts_with(':') && !Pathspec::parse(&it.text).is_pattern();
    let has_list = words.has("--pathspec-from-file");
    if words.has("--cached -n")
        || words.operands().all(is_plain) && !has_list && !words.has("--icase-pathspecs")
    {
        return Vec::new();
    }
    let mut walks = each_of(words, &Vec::from_iter(words.operands()), ":/", &tracked());
    if !has_list {
        walks.iter_mut().for_each(|walk| walk.usage = Some(TreeUse::Change));
    }
    trees(walks)
}

pub(in crate::programs) fn git_restore(words: &Words<'_>) -> Vec<Change> {
    if !words.kinds().overlaps(DISCARD) {
        return Vec::new();
    }
    let selection = if words.has("-s -S") { tracked() } else { changed() };
    trees(each_of(words, &Vec::from_iter(words.operands()), ":/", &selection))
}

pub(in crate::programs) fn git_checkout(words: &Words<'_>) -> Vec<Change> {
    let operands = Vec::from_iter(words.operands());
    let commits = match words.after_dashes() {
        Some(paths) => operands.len().saturating_sub(paths.count()),
        None => usize::from(operands.first().is_some_and(|it| !words.is_pathspec(&it.text))),
    };
    let pathspecs = operands.get(commits..).unwrap_or_default();
    if pathspecs.is_empty() && !words.has("-p --pathspec-from-file") {
        return if words.has("-f") { git_reset(words) } else { Vec::new() };
    }
    trees(each_of(words, pathspecs, ":/", &if commits > 0 { tracked() } else { changed() }))
}

/// A subcommand that, where it discards, takes back every change in the checkout.
pub(in crate::programs) fn git_reset(words: &Words<'_>) -> Vec<Change> {
    if words.has("--hard -f") { trees(each_of(words, &[], ":/", &changed())) } else { Vec::new() }
}

pub(in crate::programs) fn git_checkout_index(words: &Words<'_>) -> Vec<Change> {
    let replaces_all = words.has("-f") && words.has("-a") && !words.has("--prefix");
    if replaces_all { trees(each_of(words, &[], ".", &changed())) } else { Vec::new() }
}

pub(in crate::programs) fn git_clean(words: &Words<'_>) -> Vec<Change> {
    if !words.kinds().overlaps(DISCARD) {
        return Vec::new();
    }
    let mut selection = with_untracked(Selection::default(), Source::Untracked, words.has("-x -X"));
    // Under `-X`, these are what it deletes. One with a `!` takes an earlier one back.
    let spares = !words.has("-X") && words.values("-e").all(|it| !it.text.starts_with('!'));
    if spares {
        selection.files = none_of(words.values("-e"), |pattern| {
            let is_literal = !pattern.contains(WILDCARDS);
            if is_literal && pattern.contains('/') {
                Test::path(pattern)
            } else {
                Test::name(pattern)
            }
        });
        selection.folders = Test::all([selection.folders, selection.files.clone()]);
    }
    // It deletes an untracked folder whole, even if a pathspec leaves out a file in it.
    let pathspecs =
        Vec::from_iter(words.operands().filter(|it| !Pathspec::parse(&it.text).is_excluded));
    let mut walks = each_of(words, &pathspecs, ".", &selection);
    for walk in &mut walks {
        walk.exclusion = if spares { Exclusion::Exclude } else { Exclusion::None };
    }
    trees(walks)
}

/// A stash takes its changes out of the checkout.
pub(in crate::programs) fn git_stash_away(words: &Words<'_>) -> Vec<Change> {
    let after_dashes = words.after_dashes().map(Vec::from_iter);
    let has_verb = words.count() > after_dashes.as_ref().map_or(0, Vec::len);
    let pathspecs = match words.operand(0) {
        _ if !has_verb => after_dashes.unwrap_or_default(),
        "push" => words.operands().skip(1).collect(),
        "save" => Vec::new(),
        _ => return Vec::new(),
    };
    let mut selection = changed();
    if words.has("-u -a") {
        selection = with_untracked(selection, Source::Both, words.has("-a"));
    }
    trees(each_of(words, &pathspecs, ":/", &selection))
}

/// The committed files of a worktree that is removed are copies, so only the others count.
pub(in crate::programs) fn git_worktree(words: &Words<'_>) -> Vec<Change> {
    if words.operand(0) != "remove" {
        return Vec::new();
    }
    let selection = with_untracked(changed(), Source::Both, true);
    let roots = words.operands().skip(1).cloned().collect();
    let usage = Some(TreeUse::Remove);
    vec![Change::from(Walk { roots, selection, usage, names_worktree: true, ..Walk::default() })]
}
