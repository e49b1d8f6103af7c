use std::io;

/// A policy file larger than this is broken.
pub const MAX_POLICY_BYTES: u64 = 4 << 20;

/// A number that changes when a file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp(pub u64);

/// What a file held when it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileText {
    /// Its text, with any byte-order mark. Bytes that are not text become U+FFFD.
    pub text: String,
    /// Its stamp, unless it could still change without getting a new one. It is then read again at
    /// each refresh.
    pub stamp: Option<FileStamp>,
}

impl FileText {
    /// A file with this text and stamp.
    pub fn new(text: impl Into<String>, stamp: Option<FileStamp>) -> Self {
        Self { text: text.into(), stamp }
    }
}

/// Reads and writes policy files. Every path is absolute.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait ConfigSource: Send + Sync {
    /// The file at `path`, or nothing if there is none. One over [`MAX_POLICY_BYTES`] is an error.
    fn read(&self, path: &str) -> io::Result<Option<FileText>>;

    /// The stamp of what is at `path`, if anything can be seen there.
    fn stamp(&self, path: &str) -> Option<FileStamp>;

    /// The names in `folder`, in any order. What is missing or no folder has none.
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;

    /// Puts `text` at `path` all at once, if the file still holds `expected`, or is still missing
    /// for `None`. Returns whether it did.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the lifetime named")]
    fn replace<'a>(&self, path: &str, expected: Option<&'a str>, text: &str) -> io::Result<bool>;
}
