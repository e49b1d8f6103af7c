//! Lists what a git command discards, from git's files alone.

use std::cmp::Reverse;

use super::calls::Plan;
use super::{Change, Extent, Need};
use crate::Entry;
use crate::path::{Disk, is_within, join};
use crate::tree::untracked_files;

/// A command that loses work.
pub(crate) enum Loss {
    /// One of git's, with the folder that it runs in.
    Git(String, GitLoss),
    /// One that names none of the files that it loses.
    Unnamed,
}

/// Its paths are as they are typed. With none, the whole checkout is meant.
#[derive(Clone)]
pub(crate) enum GitLoss {
    Tracked(Vec<String>),
    Untracked {
        paths: Vec<String>,
        ignored_too: bool,
    },
    /// It deletes a branch, a tag or a stash.
    Refs,
    /// Without force, git only removes one that has no changes, but its ignored files go too.
    Worktree {
        name: String,
        is_forced: bool,
    },
    /// It moves the branch that is checked out, along with its files.
    Commits,
    /// It moves another branch, or drops what git would bring one back from.
    History,
}

impl Plan<'_> {
    pub(super) fn add_loss(&mut self, loss: &Loss) {
        let Loss::Git(folder, loss) = loss else {
            self.gap = Some("askgate cannot tell which files it loses");
            return;
        };
        let (disk, folder) = (self.disk, &self.disk.resolve(folder).target);
        let Some(top) = &disk.checkout_around(folder) else {
            self.gap = Some("its repository cannot be found");
            return;
        };
        let scope = |paths: &[String], whole: &String| match paths {
            [] => vec![whole.clone()],
            _ => paths.iter().map(|path| crate::normalize_path(folder, path)).collect(),
        };
        let common_dir = disk.git_dir(top).map(|it| disk.common_dir(&it)).unwrap_or_default();
        match loss {
            GitLoss::Tracked(paths) => {
                for checkout in with_submodules(disk, top) {
                    self.add_tracked(&checkout, &scope(paths, top));
                    // A checkout of another commit overwrites what stands in its way.
                    self.add_untracked(&checkout, &scope(paths, top), false, Need::Wanted);
                }
            }
            GitLoss::Untracked { paths, ignored_too } => {
                for checkout in with_submodules(disk, top) {
                    self.add_untracked(&checkout, &scope(paths, top), *ignored_too, Need::Required);
                }
            }
            GitLoss::Refs => self.add(common_dir, Extent::Refs, Need::Required),
            GitLoss::Worktree { name, is_forced } => {
                let path = disk.worktree_named(folder, name).unwrap_or_else(|| join(folder, name));
                self.add_worktree(&disk.resolve(&path).target, *is_forced);
            }
            GitLoss::Commits => {
                self.gap.get_or_insert("files are saved, but only `git reflog` keeps the commits");
            }
            GitLoss::History => self.gap = Some("askgate does not save git's history"),
        }
    }

    fn add_worktree(&mut self, top: &str, is_forced: bool) {
        let Some(git_dir) = self.disk.git_dir(top).filter(|it| !is_within(top, it)) else {
            self.gap = Some("its worktree cannot be found");
            return;
        };
        if is_forced {
            self.add(top.to_owned(), Extent::Everything, Need::Required);
            return self.add(git_dir, Extent::Everything, Need::Required);
        }
        self.add_untracked(top, &[top.to_owned()], true, Need::Required);
        self.add(git_dir, Extent::Everything, Need::Wanted);
        self.add(top.to_owned(), Extent::Everything, Need::Wanted);
    }

    /// The changed and the untracked files in `scope`, in the checkout at `top`.
    pub(super) fn add_uncommitted(&mut self, top: &str, scope: &[String]) {
        for file in self.disk.tracked(top).iter().flat_map(|files| files.iter()) {
            let path = join(top, &file.path);
            if scope.iter().any(|it| is_within(it, &path))
                && self.disk.stamp(&path) != Some(file.stamp)
            {
                self.add(path, Extent::Itself, Need::Wanted);
            }
        }
        self.add_untracked(top, scope, false, Need::Wanted);
    }

    /// Git has a copy of each file that is as it was staged, so those are only wanted. The newest
    /// come first, since they are the likeliest to be staged and not committed.
    fn add_tracked(&mut self, top: &str, scope: &[String]) {
        let Some(tracked) = self.disk.tracked(top) else {
            return self.add(top.to_owned(), Extent::Contents, Need::Required);
        };
        let mut files = Vec::from_iter(tracked.iter());
        files.sort_by_key(|file| Reverse(file.stamp.0.get(1).copied()));
        for file in files {
            let path = join(top, &file.path);
            if scope.iter().any(|it| is_within(it, &path)) {
                let is_staged = self.disk.stamp(&path) == Some(file.stamp);
                let need = if is_staged { Need::Wanted } else { Need::Required };
                self.changes.push(Change::new(path, Extent::Itself, need));
            }
        }
    }

    fn add_untracked(&mut self, top: &str, scope: &[String], ignored_too: bool, need: Need) {
        for path in untracked_files(self.disk, top, ignored_too) {
            if scope.iter().any(|it| is_within(it, &path)) {
                self.add(path, Extent::Everything, need);
                continue;
            }
            for inner in scope.iter().filter(|it| is_within(&path, it)) {
                self.add(inner.clone(), Extent::Everything, need);
            }
        }
    }
}

/// The checkout at `top`, and each submodule below it. An option, a setting or `git submodule foreach`
/// can take a command into those.
fn with_submodules(disk: &Disk, top: &str) -> Vec<String> {
    let (mut found, mut rest) = (Vec::new(), vec![top.to_owned()]);
    while let Some(checkout) = rest.pop() {
        let settings = disk.text(&join(&checkout, ".gitmodules")).unwrap_or_default();
        let paths = settings
            .lines()
            .filter_map(|line| line.split_once('='))
            .filter(|(key, _)| key.trim() == "path");
        for (_, path) in paths {
            let inner = disk.resolve(&join(&checkout, path.trim().trim_matches('"'))).target;
            let is_below = inner != checkout && is_within(&checkout, &inner);
            if is_below
                && !found.contains(&inner)
                && disk.entry(&join(&inner, ".git")) != Entry::Missing
            {
                rest.push(inner);
            }
        }
        found.push(checkout);
    }
    found
}
