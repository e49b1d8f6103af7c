/// What is at a path, its last component not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// Nothing.
    Missing,
    /// Anything that is neither a folder nor a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link, with its text.
    Link(String),
    /// It could not be found out.
    Unreadable,
}

/// Looks at the disk. Every path is absolute.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait PathProbe: Send + Sync {
    /// What is at `path`.
    fn entry(&self, path: &str) -> Entry;

    /// The names in `folder`, in any order, or none if it cannot be listed. Bytes that are not
    /// UTF-8 become U+FFFD.
    fn list(&self, folder: &str) -> Vec<String>;

    /// The text of the regular file at `path`, if it is UTF-8 of at most `most_bytes`. A probe that
    /// gives none finds no linked worktree, and no `.pem` or `.npmrc` harmless.
    fn text(&self, path: &str, most_bytes: u64) -> Option<String> {
        let _ = (path, most_bytes);
        None
    }
}

/// A disk with nothing on it, for judging paths as text alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct EmptyDisk;

impl PathProbe for EmptyDisk {
    fn entry(&self, _path: &str) -> Entry {
        Entry::Missing
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}
