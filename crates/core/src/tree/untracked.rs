//! The files that git does not track.

use foldhash::HashSet;

use super::ignore::{IgnoreFiles, IgnoreStack};
use crate::Entry;
use crate::path::{Disk, below, join};

/// Those in the checkout at `top`. A folder with no tracked file in it stands for all that it holds.
pub(crate) fn untracked_files(disk: &Disk, top: &str, ignored_too: bool) -> Vec<String> {
    let tracked = disk.tracked(top).unwrap_or_default();
    let files = HashSet::from_iter(tracked.iter().map(|file| file.path.as_str()));
    let mut folders = HashSet::default();
    for file in &files {
        folders.extend(file.match_indices('/').filter_map(|(at, _)| file.get(..at)));
    }
    let rules = IgnoreFiles { git: !ignored_too, dot_ignore: false };
    let (mut found, mut rest) = (Vec::new(), vec![(top.to_owned(), IgnoreStack::default())]);
    while let Some((folder, mut ignores)) = rest.pop() {
        let entries = disk.entries(&folder);
        ignores
            .enter(disk, &folder, rules, |wanted| entries.iter().any(|(name, _)| name == wanted));
        for (name, entry) in entries.iter().filter(|(name, _)| name != ".git") {
            let (path, is_folder) = (join(&folder, name), *entry == Entry::Folder);
            let relative = below(top, &path).unwrap_or_default();
            if is_folder && folders.contains(relative) {
                rest.push((path, ignores.clone()));
            } else if !files.contains(relative) && ignores.verdict(&path, is_folder) != Some(true) {
                found.push(path);
            }
        }
    }
    found
}
