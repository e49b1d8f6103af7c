//! Paths as text, and the file that a path leads to.

mod disk;
mod git_config;
mod lexical;
mod probe;
mod repository;
mod spelling;

pub(crate) use disk::{Disk, Resolved};
pub(crate) use git_config::git_settings;
pub(crate) use lexical::{below, components, file_name, join, parent};
pub use lexical::{is_within, normalize_path, with_tilde};
#[cfg(any(test, feature = "mock"))]
pub use probe::MockPathProbe;
pub use probe::{EmptyDisk, Entry, FileStamp, PathProbe, TrackedFile};
pub use repository::Repository;
pub(crate) use spelling::{composed, folded};
