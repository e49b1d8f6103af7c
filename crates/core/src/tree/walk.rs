//! Goes through the files of a [`TreeAccess`].

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use foldhash::HashSet;

use super::ignore::{IgnoreFiles, IgnoreStack};
use super::{FileType, Links, Renaming, Selection, Source, TreeAccess};
use crate::Entry;
use crate::path::{Disk, below, file_name, join};

/// The walk was past the bound on one call's work, and stopped.
pub(crate) struct TooLarge;

/// Hands `found` what `judge` says of each selected file, until it breaks.
///
/// `judge` is given a file's absolute path, and whether that is a symlink. It is asked before the
/// costly parts of the selection are tried, and says nothing of nearly every file.
pub(crate) fn walk<T>(
    disk: &Disk,
    tree: &TreeAccess,
    mut judge: impl FnMut(&str, bool) -> Option<T>,
    mut found: impl FnMut(&str, T) -> ControlFlow<()>,
) -> Result<(), TooLarge> {
    let renamings = &tree.selection.renamings;
    if tree.copied_from.is_none() && renamings.is_empty() {
        return walk_root(disk, tree, judge, found);
    }
    let landing = |file: &str| match &tree.copied_from {
        Some(source) => join(&tree.root, below(source, file).unwrap_or(file_name(file))),
        None => Renaming::first_applied(renamings, file).unwrap_or_else(|| file.to_owned()),
    };
    let judge_landing = |file: &str, _| {
        let file = landing(file);
        judge(&file, disk.resolve(&file).through_link)
    };
    let from = TreeAccess {
        root: tree.copied_from.as_ref().unwrap_or(&tree.root).clone(),
        ..tree.clone()
    };
    walk_root(disk, &from, judge_landing, |file, said| found(&landing(file), said))
}

fn walk_root<T>(
    disk: &Disk,
    tree: &TreeAccess,
    judge: impl FnMut(&str, bool) -> Option<T>,
    found: impl FnMut(&str, T) -> ControlFlow<()>,
) -> Result<(), TooLarge> {
    let mut walk = Walk { disk, tree, selection: &tree.selection, judge, found };
    match walk.all() {
        ControlFlow::Break(Stop::TooLarge) => Err(TooLarge),
        _ => Ok(()),
    }
}

enum Stop {
    Enough,
    TooLarge,
}

struct Walk<'a, J, F> {
    disk: &'a Disk,
    tree: &'a TreeAccess,
    selection: &'a Selection,
    judge: J,
    found: F,
}

/// A folder that is still to be listed.
struct Folder {
    path: String,
    spelling: String,
    depth: usize,
    ignores: Rc<IgnoreStack>,
    /// Whether it was selected itself, with all that it holds.
    is_whole: bool,
}

impl<T, J, F> Walk<'_, J, F>
where
    J: FnMut(&str, bool) -> Option<T>,
    F: FnMut(&str, T) -> ControlFlow<()>,
{
    fn all(&mut self) -> ControlFlow<Stop> {
        let TreeAccess { root, spelling, .. } = self.tree;
        if self.disk.resolve(root).entry == Entry::File {
            if self.selection.files.may_pass(spelling, FileType::File) {
                self.offer(root, false, || true)?;
            }
            return ControlFlow::Continue(());
        }
        // The whole machine is past the bound, and it is no use finding that out.
        if root == "/" && self.selection.max_depth.is_none_or(|depth| depth > 2) {
            return ControlFlow::Break(Stop::TooLarge);
        }
        if self.selection.source == Source::Untracked {
            return self.on_disk(true);
        }
        let has_index = self.selection.source != Source::Disk && self.tracked()?;
        match self.selection.source {
            Source::Tracked if has_index => ControlFlow::Continue(()),
            // Without an index, any file could be a tracked one.
            source => self.on_disk(source == Source::Disk || has_index),
        }
    }

    /// Goes through git's index, and says whether there is one.
    fn tracked(&mut self) -> ControlFlow<Stop, bool> {
        let Some(checkout) = self.disk.checkout_around(&self.tree.root) else {
            return ControlFlow::Continue(false);
        };
        let Some(files) = self.disk.tracked(&checkout) else { return ControlFlow::Continue(false) };
        self.pay(files.len())?;
        let start = below(&checkout, &self.tree.root).unwrap_or_default();
        for file in files.iter() {
            let relative =
                if start.is_empty() { Some(&*file.path) } else { below(start, &file.path) };
            let Some(relative) = relative else { continue };
            let file_type = if file.is_link { FileType::Link } else { FileType::File };
            let is_followed = !file.is_link || self.selection.links > Links::None;
            let (selection, spelling) = (self.selection, spelt(&self.tree.spelling, relative));
            if is_followed && selection.files.may_pass(&spelling, file_type) {
                let is_kept = || is_overridden(selection, &spelling, false) != Some(true);
                self.offer(&join(&checkout, &file.path), file.is_link, is_kept)?;
            }
        }
        ControlFlow::Continue(true)
    }

    fn on_disk(&mut self, obeys_ignores: bool) -> ControlFlow<Stop> {
        let TreeAccess { root, spelling, selection, .. } = self.tree;
        let files = IgnoreFiles {
            git: obeys_ignores && selection.obeys_gitignore,
            dot_ignore: obeys_ignores && selection.obeys_dot_ignore,
        };
        let mut queue = VecDeque::from([Folder {
            path: root.clone(),
            spelling: spelling.clone(),
            depth: 0,
            ignores: IgnoreStack::above(self.disk, root, files).into(),
            is_whole: self.is_taken_whole(spelling),
        }]);
        if selection.may_skip_root && !selection.folders.may_pass(spelling, FileType::Folder) {
            queue.retain(|root| root.is_whole);
        }
        let mut linked = HashSet::default();
        while let Some(mut folder) = queue.pop_front() {
            if !folder.is_whole && selection.max_depth.is_some_and(|most| folder.depth >= most) {
                continue;
            }
            let entries = self.disk.entries(&folder.path);
            self.pay(entries.len() + 1)?;
            let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
            if (files.git || files.dot_ignore)
                && [".git", ".gitignore", ".ignore", ".rgignore"].into_iter().any(has)
            {
                Rc::make_mut(&mut folder.ignores).enter(self.disk, &folder.path, files, has);
            }
            for (name, entry) in &entries {
                queue.extend(self.visit(&folder, name, entry, &mut linked)?);
            }
        }
        ControlFlow::Continue(())
    }

    /// Gives the folder to list later, if the entry is one.
    fn visit(
        &mut self,
        folder: &Folder,
        name: &str,
        entry: &Entry,
        linked: &mut HashSet<String>,
    ) -> ControlFlow<Stop, Option<Folder>> {
        let selection = self.selection;
        let is_link = matches!(entry, Entry::Link(_));
        if is_link && selection.links == Links::None {
            return ControlFlow::Continue(None);
        }
        let (path, spelling) = (join(&folder.path, name), spelt(&folder.spelling, name));
        let target = if is_link { Some(self.disk.resolve(&path)) } else { None };
        let is_folder = *target.as_ref().map_or(entry, |it| &it.entry) == Entry::Folder;
        if !is_folder || is_link && selection.links < Links::All {
            let file_type = if is_link && selection.links < Links::All {
                FileType::Link
            } else {
                FileType::File
            };
            if !is_folder && (folder.is_whole || selection.files.may_pass(&spelling, file_type)) {
                self.offer(&path, is_link, || {
                    folder.is_whole || !is_skipped(selection, folder, &path, &spelling, false)
                })?;
            }
            return ControlFlow::Continue(None);
        }
        let is_whole = folder.is_whole || self.is_taken_whole(&spelling);
        let is_entered = is_whole || selection.folders.may_pass(&spelling, FileType::Folder);
        if !is_entered || !folder.is_whole && is_skipped(selection, folder, &path, &spelling, true)
        {
            return ControlFlow::Continue(None);
        }
        let path = match target {
            Some(target) if !linked.insert(target.target.clone()) => {
                return ControlFlow::Continue(None);
            }
            Some(target) => {
                if let Some(verdict) = (self.judge)(&path, true) {
                    (self.found)(&path, verdict).map_break(|()| Stop::Enough)?;
                }
                target.target
            }
            None => path,
        };
        let (depth, ignores) = (folder.depth + 1, folder.ignores.clone());
        ControlFlow::Continue(Some(Folder { path, spelling, depth, ignores, is_whole }))
    }

    fn is_taken_whole(&self, spelling: &str) -> bool {
        self.selection.takes_whole_folders
            && self.selection.files.may_pass(spelling, FileType::Folder)
    }

    fn offer(
        &mut self,
        path: &str,
        is_link: bool,
        is_kept: impl Fn() -> bool,
    ) -> ControlFlow<Stop> {
        /// Opening a file costs about as much as listing this many names.
        const OPENING_COST: usize = 20;
        let Some(verdict) = (self.judge)(path, is_link) else { return ControlFlow::Continue(()) };
        if !is_kept() {
            return ControlFlow::Continue(());
        }
        if self.selection.skips_unchanged && self.disk.is_as_staged(path) {
            return ControlFlow::Continue(());
        }
        if self.selection.source == Source::Untracked && self.disk.staged(path).is_some() {
            return ControlFlow::Continue(());
        }
        self.pay(OPENING_COST)?;
        // What is not plain text could match in any way.
        let rules_out = |regex: &super::Regex| {
            self.disk.text(path).and_then(|text| regex.matches(&text)) == Some(false)
        };
        if self.selection.contents.iter().any(rules_out) {
            return ControlFlow::Continue(());
        }
        (self.found)(path, verdict).map_break(|()| Stop::Enough)
    }

    fn pay(&self, entries: usize) -> ControlFlow<Stop> {
        if self.disk.pay_for_walking(entries) {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(Stop::TooLarge)
        }
    }
}

/// Whether overrides, ignore files or being hidden leave an entry out. They rank in that order, as
/// they do in ripgrep.
fn is_skipped(
    selection: &Selection,
    folder: &Folder,
    path: &str,
    spelling: &str,
    is_folder: bool,
) -> bool {
    if let Some(is_left_out) = is_overridden(selection, spelling, is_folder) {
        return is_left_out;
    }
    let is_unhidden = !is_folder && selection.tests_unhide;
    let is_hidden = selection.skips_hidden && !is_unhidden && file_name(path).starts_with('.');
    folder.ignores.verdict(path, is_folder).unwrap_or(is_hidden)
}

/// Whether the overrides leave an entry out, if they say either way. They are written the other way
/// round from ignore rules: a plain one takes a file in.
fn is_overridden(selection: &Selection, spelling: &str, is_folder: bool) -> Option<bool> {
    let relative = spelling.trim_start_matches("./").trim_start_matches('/');
    match selection.overrides.iter().rfind(|rule| rule.matches(relative, is_folder)) {
        Some(rule) => Some(rule.is_negated),
        None if !is_folder && selection.overrides.iter().any(|rule| !rule.is_negated) => Some(true),
        None => None,
    }
}

/// `name` below a folder that a program spells `folder`, which is empty for one that it leaves out.
fn spelt(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { join(folder, name) }
}
