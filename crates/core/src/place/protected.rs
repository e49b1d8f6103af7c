//! Where the gate's own files are: the workspace's protected paths, under each of their names.

use crate::Entry;
use crate::access::Extent;
use crate::path::{Disk, Resolved, file_name, folded, is_within, join, parent};

/// An agent's file can be two folders down.
const DEPTH: usize = 3;

#[derive(Default)]
pub(crate) struct ProtectedPlaces {
    /// Each path, and whether something is there.
    paths: Vec<(String, bool)>,
    /// `folder/*.toml` stands for each name in that folder that ends so.
    endings: Vec<(String, String)>,
}

impl ProtectedPlaces {
    pub(crate) fn find(disk: &Disk) -> Self {
        let mut places = Self::default();
        for named in &disk.workspace().protected {
            let resolved = disk.resolve_named(named);
            if let Some(ending) = file_name(named).strip_prefix('*') {
                places.add_links(disk, parent(&resolved.target), ending, DEPTH);
            }
            places.add(named, resolved);
        }
        places
    }

    fn add(&mut self, named: &str, resolved: Resolved) {
        let written = resolved.through_link.then(|| named.to_owned());
        for path in [resolved.target].into_iter().chain(written) {
            if let Some(ending) = file_name(&path).strip_prefix('*') {
                self.endings.push((parent(&path).to_owned(), ending.to_owned()));
            }
            self.paths.push((path, resolved.entry != Entry::Missing));
        }
    }

    /// A protected name is often a link into a repository of dotfiles.
    fn add_links(&mut self, disk: &Disk, folder: &str, ending: &str, depth: usize) {
        if depth == 0 || disk.resolve(folder).entry != Entry::Folder {
            return;
        }
        for name in disk.list(folder).iter().filter(|name| name.ends_with(ending)) {
            let path = join(folder, name);
            let resolved = disk.resolve(&path);
            self.add_links(disk, &resolved.target, ending, depth - 1);
            if resolved.through_link {
                self.add(&path, resolved);
            }
        }
    }

    /// Whether a write of this `extent` at `touched` changes one of them.
    pub(crate) fn are_changed_by(&self, disk: &Disk, touched: &str, extent: Extent) -> bool {
        let below_touched = || self.paths.iter().filter(|(path, _)| disk.holds(touched, path));
        let (folder, name) = (parent(touched), file_name(touched));
        let has_ending = |(protected, ending): &(String, String)| {
            protected == folder && name.ends_with(ending)
                || disk.workspace().ignores_case
                    && folded(protected) == folded(folder)
                    && folded(name).ends_with(&folded(ending))
        };
        self.paths.iter().any(|(path, _)| disk.holds(path, touched))
            || self.endings.iter().any(has_ending)
            || match extent {
                Extent::Itself => false,
                Extent::Removed => below_touched().any(|(_, exists)| *exists),
                // Copying into the project or the home folder is everyday work. Supplying `.pi` is
                // not.
                Extent::Replaced => {
                    below_touched().next().is_some()
                        && !is_within(touched, disk.project())
                        && !is_within(touched, &disk.workspace().home)
                }
            }
    }
}
