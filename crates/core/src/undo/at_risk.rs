//! Saves, as far as that is cheap, the files that a call could replace though nobody can name them
//! beforehand. None of them is required, so they never cause a prompt.

use foldhash::HashSet;

use super::calls::Plan;
use super::{Extent, Need, is_disposable};
use crate::access;
use crate::glob::GlobPattern;
use crate::kind::sets::READING;
use crate::path::{file_name, join, parent};
use crate::{Access, AccessKind, Direction, Entry, PathAccess};

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];

impl Plan<'_> {
    /// All that lies in `folders`, which are of one checkout. What git has no copy of comes first,
    /// since the room is small.
    pub(super) fn add_at_risk(&mut self, mut folders: Vec<String>) {
        folders.retain(|folder| !is_disposable(self.disk, folder));
        if let Some(top) = folders.first().and_then(|it| self.disk.checkout_around(it)) {
            self.add_uncommitted(&top, &folders);
        }
        folders.into_iter().for_each(|folder| self.add(folder, Extent::Contents, Need::Wanted));
    }

    /// A glob can match a file that the line has made by then, so `make && cp out/* src` could
    /// replace any of `src/*`. `accesses` are those of the line with its globs left as they are.
    pub(super) fn add_late_matches(&mut self, accesses: &[Access]) {
        let mut seen = HashSet::from_iter(self.changes.iter().map(|it| it.path.clone()));
        let (mut could_be_late, mut has_made_files) = (false, false);
        for access in accesses {
            match &access.kind {
                AccessKind::Command(_) => could_be_late = has_made_files,
                // A file that is removed is the match itself, so it is either new or saved.
                AccessKind::Path(path)
                    if could_be_late
                        && is_written(path)
                        && path.extent != access::Extent::Removed =>
                {
                    let mut matches = self.matches_of(&path.target);
                    matches.retain(|it| seen.insert(it.clone()));
                    self.add_matches(matches, path.extent);
                }
                _ => {}
            }
            has_made_files |= could_make_files(access);
        }
    }

    fn matches_of(&self, glob: &str) -> Vec<String> {
        if !file_name(glob).contains(WILDCARDS) {
            return Vec::new();
        }
        let (folder, pattern) = (parent(glob), GlobPattern::new(file_name(glob)));
        let is_match = |name: &&String| {
            (pattern.starts_with_dot() || !name.starts_with('.')) && pattern.matches(name, false)
        };
        self.disk.list(folder).iter().filter(is_match).map(|name| join(folder, name)).collect()
    }

    fn add_matches(&mut self, matches: Vec<String>, extent: access::Extent) {
        let (folders, files): (Vec<_>, Vec<_>) =
            matches.into_iter().partition(|it| self.disk.entry(it) == Entry::Folder);
        files.into_iter().for_each(|file| self.add(file, Extent::Itself, Need::Wanted));
        if extent == access::Extent::Replaced {
            self.add_at_risk(folders);
        }
    }
}

fn is_written(path: &PathAccess) -> bool {
    path.is_certain() && path.is_edited_by_command
}

fn could_make_files(access: &Access) -> bool {
    match &access.kind {
        AccessKind::Path(path) => path.direction != Direction::Read,
        AccessKind::Command(command) => !command.kinds.without(READING).is_empty(),
        AccessKind::Unknown { .. } => true,
        _ => false,
    }
}
