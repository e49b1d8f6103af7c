//! Paths as text, and the file that a path leads to.

mod disk;
mod lexical;
mod probe;

pub(crate) use disk::{Disk, Resolved};
pub use lexical::normalize_path;
pub(crate) use lexical::{below, components, file_name, is_within, join, parent};
#[cfg(any(test, feature = "mock"))]
pub use probe::MockPathProbe;
pub use probe::{EmptyDisk, Entry, PathProbe};
