//! The rules of `.gitignore` and of the files that are written like it.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::lazy::Lazy;
use crate::Entry;
use crate::glob::GlobPattern;
use crate::path::{Disk, below, file_name, join, parent};

/// A rule with more of them is dropped, since each can multiply the work.
const MOST_DOUBLE_STARS: usize = 4;

/// One line of such a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct IgnoreRule {
    /// Without its `!`, and without a `/` at either end.
    pattern: String,
    /// Whether it takes a file back in.
    pub is_negated: bool,
    /// Whether it matches a path from the file's folder, and not a name at any depth.
    is_anchored: bool,
    is_for_folders: bool,
    ignores_case: bool,
    /// One for each name of the pattern, where `None` is `**`.
    #[serde(skip)]
    compiled: Lazy<Vec<Option<GlobPattern>>>,
}

impl IgnoreRule {
    /// `None` for a comment, and for a line that is not followed.
    pub(crate) fn parse(line: &str, ignores_case: bool) -> Option<Self> {
        let line = if line.ends_with("\\ ") { line } else { line.trim_end_matches([' ', '\r']) };
        if line.is_empty()
            || line.starts_with('#')
            || line.matches("**").count() > MOST_DOUBLE_STARS
        {
            return None;
        }
        let pattern = line.strip_prefix('!').unwrap_or(line);
        let without_end = pattern.strip_suffix('/').unwrap_or(pattern);
        Some(Self {
            pattern: without_end.trim_start_matches('/').to_owned(),
            is_negated: line.starts_with('!'),
            is_anchored: without_end.contains('/'),
            is_for_folders: pattern.ends_with('/'),
            ignores_case,
            compiled: Lazy::default(),
        })
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<Self>() + self.pattern.len()
    }

    /// `path` is relative to the rule's folder.
    pub(super) fn matches(&self, path: &str, is_folder: bool) -> bool {
        if self.is_for_folders && !is_folder {
            return false;
        }
        let compile = |name| if name == "**" { None } else { Some(GlobPattern::new(name)) };
        let names = self.compiled.get(|| self.pattern.split('/').map(compile).collect());
        self.fits(names, if self.is_anchored { path } else { file_name(path) })
    }

    fn fits(&self, patterns: &[Option<GlobPattern>], path: &str) -> bool {
        let Some((first, others)) = patterns.split_first() else { return path.is_empty() };
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        match first {
            _ if path.is_empty() => false,
            Some(pattern) => pattern.matches(name, self.ignores_case) && self.fits(others, rest),
            None => others.is_empty() || self.fits(others, path) || self.fits(patterns, rest),
        }
    }
}

/// Which files of rules a program reads.
#[derive(Clone, Copy)]
pub(super) struct IgnoreFiles {
    pub git: bool,
    pub dot_ignore: bool,
}

/// The rules that hold in one folder, from its own files and those above it.
#[derive(Clone, Default)]
pub(super) struct IgnoreStack {
    /// Outermost first.
    git: Vec<Rc<RuleFile>>,
    /// These come before git's.
    others: Vec<Rc<RuleFile>>,
    is_in_repository: bool,
}

struct RuleFile {
    folder: String,
    rules: Vec<IgnoreRule>,
}

impl IgnoreStack {
    /// The rules that the folders above `folder` bring to it.
    pub(super) fn above(disk: &Disk, folder: &str, files: IgnoreFiles) -> Self {
        let mut outer = Vec::new();
        let mut current = folder;
        while current != "/" && (files.git || files.dot_ignore) {
            current = parent(current);
            outer.push(current);
        }
        let mut stack = Self::default();
        for folder in outer.into_iter().rev() {
            stack.enter(disk, folder, files, |name| {
                disk.entry(&join(folder, name)) != Entry::Missing
            });
        }
        stack
    }

    /// Adds the rules of `folder`. `has` says whether a name is in it.
    pub(super) fn enter(
        &mut self,
        disk: &Disk,
        folder: &str,
        files: IgnoreFiles,
        has: impl Fn(&str) -> bool,
    ) {
        let read = |name: &str| {
            let text = disk.text(&join(folder, name))?;
            let lines = text.trim_start_matches('\u{feff}').lines();
            let rules = lines.filter_map(|line| IgnoreRule::parse(line, false)).collect();
            Some(RuleFile { folder: folder.to_owned(), rules }.into())
        };
        if files.git && has(".git") {
            self.is_in_repository = true;
            self.git = read(".git/info/exclude").into_iter().collect();
        }
        if self.is_in_repository && has(".gitignore") {
            self.git.extend(read(".gitignore"));
        }
        for name in [".ignore", ".rgignore"] {
            if files.dot_ignore && has(name) {
                self.others.extend(read(name));
            }
        }
    }

    /// Whether the absolute `path` is ignored, if some rule says either way.
    pub(super) fn verdict(&self, path: &str, is_folder: bool) -> Option<bool> {
        self.others.iter().rev().chain(self.git.iter().rev()).find_map(|file| {
            let relative = below(&file.folder, path)?;
            let rule = file.rules.iter().rfind(|rule| rule.matches(relative, is_folder))?;
            Some(!rule.is_negated)
        })
    }
}

/// Whether git ignores the folder at the absolute, resolved `path`, or one that holds it.
pub(crate) fn is_ignored_by_git(disk: &Disk, path: &str) -> bool {
    let files = IgnoreFiles { git: true, dot_ignore: false };
    let mut folders =
        std::iter::successors(Some(path), |it| Some(parent(it)).filter(|it| *it != "/"));
    let Some(root) = disk.checkout_around(parent(path)) else { return false };
    folders.any(|folder| {
        below(&root, folder).is_some_and(|rest| !rest.is_empty())
            && IgnoreStack::above(disk, folder, files).verdict(folder, true) == Some(true)
    })
}
