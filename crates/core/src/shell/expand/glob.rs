//! Expands a glob against the disk.

use super::MAX_EXPANSIONS;
use crate::Entry;
use crate::glob::GlobPattern;
use crate::path::{Disk, join};
use crate::shell::budget::Budget;

/// What looking into one folder costs, beside its names.
const LISTING_COST: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::shell) enum Globbing {
    Plain,
    /// As in zsh, where `**/` stands for any folders.
    Recursive,
    /// As under `dotglob`, `nocaseglob` and `globstar` together.
    Widest,
}

/// The paths that `pattern` matches from `base`, written as bash would write them. `None` if they
/// are too many.
pub(in crate::shell) fn matches_on_disk(
    disk: &Disk,
    budget: &mut Budget,
    base: &str,
    pattern: &str,
    globbing: Globbing,
) -> Option<Vec<String>> {
    let mut search = Search { disk, budget, base, globbing };
    let mut paths = vec![String::new()];
    let mut components = pattern.split('/').peekable();
    let mut ends_in_literal = false;
    while let Some(component) = components.next() {
        if paths.is_empty() {
            break;
        }
        search.pay(paths.len() * (component.len() + 1))?;
        let separator = if components.peek().is_some() { "/" } else { "" };
        let is_recursive = globbing == Globbing::Widest
            || globbing == Globbing::Recursive && !separator.is_empty();
        if component == "**" && is_recursive {
            paths = search.with_all_below(paths)?;
            if !separator.is_empty() {
                continue;
            }
        }
        let pattern = GlobPattern::new(component);
        let literal = pattern.as_literal();
        ends_in_literal = literal.is_some();
        match literal {
            Some(name) => paths.iter_mut().for_each(|path| path.extend([&name, separator])),
            None => paths = search.step(&paths, &pattern, component.len(), separator)?,
        }
    }
    if ends_in_literal {
        search.pay(paths.len() * LISTING_COST)?;
        paths.retain(|path| {
            let found = disk.resolve(&join(base, path));
            if path.ends_with('/') {
                found.entry == Entry::Folder
            } else {
                found.entry != Entry::Missing
            }
        });
    }
    Some(paths)
}

struct Search<'a> {
    disk: &'a Disk,
    budget: &'a mut Budget,
    base: &'a str,
    globbing: Globbing,
}

impl Search<'_> {
    fn pay(&mut self, cost: usize) -> Option<()> {
        if self.budget.spend(cost) { Some(()) } else { None }
    }

    /// The names in each of `folders` that match, after that folder and before `separator`.
    fn step(
        &mut self,
        folders: &[String],
        pattern: &GlobPattern,
        size: usize,
        separator: &str,
    ) -> Option<Vec<String>> {
        let is_widest = self.globbing == Globbing::Widest;
        let mut found = Vec::new();
        for folder in folders {
            self.pay(LISTING_COST + (self.base.len() + folder.len()) / 8)?;
            let resolved = self.disk.resolve(&join(self.base, folder));
            if resolved.entry != Entry::Folder {
                continue;
            }
            let names = self.disk.list(&resolved.target);
            self.pay(names.len() * (1 + size / 16))?;
            // Before bash 5.2, and in dash, `.?` also matches `..`.
            let parent = (pattern.starts_with_dot() && !separator.is_empty()).then_some("..");
            let visible = names
                .iter()
                .filter(|name| is_widest || pattern.starts_with_dot() || !name.starts_with('.'));
            for name in visible
                .map(String::as_str)
                .chain(parent)
                .filter(|name| pattern.matches(name, is_widest))
            {
                found.push([folder, name, separator].concat());
            }
            if found.len() > MAX_EXPANSIONS {
                return None;
            }
        }
        self.pay(found.len() * 8)?;
        Some(found)
    }

    /// `folders`, and every folder below them that is reached through no link.
    fn with_all_below(&mut self, mut folders: Vec<String>) -> Option<Vec<String>> {
        let mut level = folders.clone();
        while !level.is_empty() && folders.len() <= MAX_EXPANSIONS {
            level = self.step(&level, &GlobPattern::new("*"), 1, "/")?;
            self.pay(level.len() * 8)?;
            level.retain(|path| {
                let (folder, name) = path
                    .trim_end_matches('/')
                    .rsplit_once('/')
                    .unwrap_or((".", path.trim_end_matches('/')));
                let folder = self.disk.resolve(&join(self.base, &format!("{folder}/"))).target;
                self.disk.entry(&join(&folder, name)) == Entry::Folder
            });
            folders.extend(level.iter().cloned());
        }
        level.is_empty().then_some(folders)
    }
}
