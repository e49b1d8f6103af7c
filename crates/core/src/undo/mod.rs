//! Works out what a call would overwrite or delete, so that an [`UndoStore`] can save it first.
//!
//! A call that is not confined is saved before it runs, from what its accesses say. That list errs
//! on the side of more files: `git reset --hard` lists every file that git tracks, and which of them
//! really changed is found out afterwards. A confined call needs no guess, since each file is saved
//! as the command first touches it.
//!
//! | Module | Lists |
//! |---|---|
//! | `calls` | the files of a call's accesses |
//! | `git` | what a git command discards |
//! | `at_risk` | what an archive, or a glob over new files, could replace |
//! | `confined` | the files of a confined command's attempt |
//!
//! Saving changes no verdict, with one exception: a change that only the preset allowed asks if it
//! cannot be saved.

mod at_risk;
mod calls;
mod confined;
mod git;
mod port;

pub(crate) use calls::save_before;
pub(crate) use confined::RunSaver;
pub(crate) use git::{GitLoss, Loss};
pub use port::{Change, Extent, Need, Snapshot, SnapshotOwner, Undo, UndoStore};

use crate::path::{Disk, components, is_within};
use crate::place::{Place, is_build_output};

/// Whether nobody would miss what is at the resolved `path`.
fn is_disposable(disk: &Disk, path: &str) -> bool {
    let is_device = ["/dev/", "/proc/", "/sys/"].iter().any(|it| path.starts_with(it));
    is_device && !is_within(disk.top(), path)
        || components(path).any(|name| name == "__pycache__")
        || Place::Temporary.holds(disk, path)
        || is_build_output(disk, path)
}
