//! Which files a recursive command goes through, by its own options and filters.
//!
//! Each function here is named in the table, and turns a command's words into a [`Walk`], or into
//! each [`Change`] that it makes. A filter that is not understood is left out, so a walk can only be
//! too wide.

mod changing;
mod copying;
mod find;
mod git;
mod git_changes;
mod pathspec;
mod searching;

pub(super) use changing::{Compression, attributes, removed_by_glob, untar, unzip, zip_away};
pub(super) use copying::{compress, copy, diff, tar, upload, zip};
pub(super) use find::{fd, find, ls};
pub(super) use git::{
    PATCH_OPTIONS, git_add, git_archive, git_commit, git_diff, git_grep, git_names, git_stash,
};
pub(super) use git_changes::{
    git_checkout, git_checkout_index, git_clean, git_reset, git_restore, git_rm, git_stash_away,
    git_worktree,
};
pub(super) use searching::{grep, other_search, ripgrep};
pub(crate) use searching::{overrides, type_test};

use super::Role;
use crate::tree::{Exclusion, Regex, Selection, Test, TreeAccess, TreeUse};
use crate::value::Value;

/// More filters than this are not followed, since each is tried on every file.
const MOST_FILTERS: usize = 64;

/// What makes a word a pattern, to a program that expands those itself.
const WILDCARDS: [char; 4] = ['*', '?', '[', '\\'];

/// Something that a command changes, beyond what the roles of its words say.
pub(crate) enum Change {
    File(Value, Role),
    Tree(Box<Walk>),
}

impl From<Walk> for Change {
    fn from(walk: Walk) -> Self {
        Self::Tree(Box::new(walk))
    }
}

#[derive(Default)]
pub(crate) struct Walk {
    /// The words that name where it starts. An empty one is the working folder, which the program
    /// leaves out of the paths that it prints.
    pub roots: Vec<Value>,
    /// Whether it starts from the top of the checkout instead.
    pub starts_at_top: bool,
    /// Whether a root is a worktree of git's, for which the end of its path will do.
    pub names_worktree: bool,
    pub selection: Selection,
    /// Whether it is only known at run time which of those files are meant.
    pub is_run_time: bool,
    /// What it does with the files in a folder, if it opens them at all.
    pub usage: Option<TreeUse>,
    pub exclusion: Exclusion,
    pub prints: Prints,
    /// Whether it shows the files in a diff, from which a filter can take the denied ones.
    pub is_diff: bool,
    /// Whether it prints the names in a folder without that folder, as `ls` does.
    pub leaves_folders_out: bool,
    /// Whether, given no folder, it searches a pipe if it has one.
    pub prefers_input: bool,
    /// The lines of its input that it passes on, if it is a filter.
    pub lines: Option<Test>,
}

/// What a walking command prints.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Prints {
    #[default]
    Other,
    /// The selected paths, and nothing else.
    Names,
    /// Text from which such paths can be cut.
    NamesAmongText,
}

impl Walk {
    /// Its access to the folder `root`, which the command calls `spelling`.
    pub(crate) fn tree_at(&self, root: String, spelling: &str, usage: TreeUse) -> TreeAccess {
        TreeAccess {
            root,
            spelling: spelling.to_owned(),
            selection: self.selection.clone(),
            usage,
            is_run_time: self.is_run_time,
            exclusion: self.exclusion,
            copied_from: None,
        }
    }

    /// `roots`, or else the working folder, which the program spells `default`.
    fn from(roots: impl IntoIterator<Item = Value>, default: &str) -> Self {
        let mut roots: Vec<Value> = roots.into_iter().collect();
        if roots.is_empty() {
            roots.push(Value::known(default));
        }
        Self { roots, ..Self::default() }
    }

    /// What must match in a file for the command to show anything of it.
    pub(crate) fn contents(&self) -> &[Regex] {
        &self.selection.contents
    }
}

/// The folder that holds all that `glob` can match, with its last `/`.
fn folder_before_wildcard(glob: &str) -> &str {
    let literal = glob.split(WILDCARDS).next().unwrap_or_default();
    literal.rfind('/').and_then(|slash| glob.get(..=slash)).unwrap_or_default()
}

/// `make` of a known value.
fn test_of(value: &Value, make: impl FnOnce(&str) -> Test) -> Test {
    value.as_known().map_or(Test::Maybe, make)
}

/// Passes what no one of `patterns` names.
fn none_of(patterns: impl Iterator<Item = Value>, make: impl Fn(&str) -> Test) -> Test {
    Test::any(patterns.take(MOST_FILTERS).map(|pattern| test_of(&pattern, &make))).negated()
}

/// `a/b` for `./a//b/`. A walk spells its paths so, and a pattern must do the same to match them.
fn without_empty_steps(path: &str) -> String {
    let steps = Vec::from_iter(path.split('/').filter(|it| !matches!(*it, "" | ".")));
    let root = if path.starts_with('/') { "/" } else { "" };
    [root, &steps.join("/")].concat()
}
