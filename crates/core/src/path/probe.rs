use super::join;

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

/// A file in git's index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrackedFile {
    /// From the top of the checkout.
    pub path: String,
    /// Whether it is a symlink.
    pub is_link: bool,
    /// What the file was like when it was staged.
    pub stamp: FileStamp,
}

impl TrackedFile {
    /// One entry of the index.
    pub fn new(path: String, is_link: bool, stamp: FileStamp) -> Self {
        Self { path, is_link, stamp }
    }
}

/// Numbers that change when a file does, such as its size and its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp(pub [u32; 3]);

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

    /// Each name in `folder`, with what is there. A search of a large tree is judged faster by a
    /// probe that learns both at once.
    fn entries(&self, folder: &str) -> Vec<(String, Entry)> {
        let with_entry = |name: String| {
            let entry = self.entry(&join(folder, &name));
            (name, entry)
        };
        self.list(folder).into_iter().map(with_entry).collect()
    }

    /// The files in the git index at `index`. With a probe that gives none, any file may be
    /// tracked.
    fn tracked(&self, index: &str) -> Option<Vec<TrackedFile>> {
        let _ = index;
        None
    }

    /// The stamp of the file at `path`, to compare with that of a [`TrackedFile`].
    fn stamp(&self, path: &str) -> Option<FileStamp> {
        let _ = path;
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
