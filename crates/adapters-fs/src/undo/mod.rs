//! The undo store.
//!
//! ```text
//! undo/v1/calls/<id>.jsonl          one journal for each call
//! undo/v1/objects/<ab>/<cd…>        each content once, named by its SHA-256
//! undo/v1/waiting/<key>             the journal of a call whose end is still to be reported
//! undo/v1/ledger                    the lock, and the count of bytes
//! ```
//!
//! A journal only grows. It says what each path was before the call, and later what it was after.
//! Comparing that with the disk tells the call's changes from those that came since. An object is
//! complete before a line names it, and a line is complete before its file is touched, so a process
//! can be killed at any moment. Nothing waits for the disk itself, which would cost milliseconds for
//! each call: a save may not survive a power cut, and a damaged object is never restored.
//!
//! An undo is a call like any other, with a journal of its own. That is how it loses nothing.
//!
//! Every path is reached from `/` one name at a time, without following a symlink.

mod history;
mod journal;
mod ledger;
mod objects;
mod place;
mod refs;
mod restore;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, fs};

use askgate_core::{Settings, Snapshot, SnapshotOwner, UndoStore};
pub use history::{SavedCall, Step, UndoHistory, UndoPlan};
use journal::{Header, Journal};
pub use restore::Restored;
use sha2::{Digest, Sha256};
use snapshot::FileSnapshot;
pub use state::PathState;

use crate::atomic::{self, Durability};

/// Keeps what calls overwrite or delete in files, and brings it back.
#[derive(Clone)]
pub struct FileUndoStore {
    folder: PathBuf,
    session: Option<String>,
    on_saving: Option<Arc<dyn Fn() + Send + Sync>>,
}

/// How much the store keeps.
#[derive(Clone, Copy)]
struct Limits {
    age: Duration,
    bytes: u64,
}

impl Limits {
    fn of(settings: &Settings) -> Self {
        let age = Duration::from_secs(settings.undo_keep_days.saturating_mul(24 * 60 * 60));
        Self { age, bytes: settings.undo_max_megabytes.saturating_mul(1 << 20) }
    }
}

impl FileUndoStore {
    /// The store in `folder`, which is usually `$XDG_STATE_HOME/askgate/undo`, for the calls of
    /// `session`.
    pub fn new(folder: impl AsRef<Path>, session: Option<&str>) -> Self {
        Self {
            folder: folder.as_ref().join("v1"),
            session: session.map(str::to_owned),
            on_saving: None,
        }
    }

    /// The same store, which calls `announce` before each snapshot, since that can take seconds.
    #[must_use]
    pub fn announcing(self, announce: impl Fn() + Send + Sync + 'static) -> Self {
        Self { on_saving: Some(Arc::new(announce)), ..self }
    }

    /// Notes that the call of the snapshot `id` has ended. If this fails, an undo only cannot tell the
    /// call's changes from later ones.
    pub fn end(&self, id: &str) {
        if let Some(mut journal) = id
            .bytes()
            .all(|it| it.is_ascii_hexdigit())
            .then(|| Journal::reopen(&self.calls(), id).ok())
            .flatten()
        {
            let _ = journal.end();
        }
    }

    /// Has [`end_awaited`](Self::end_awaited), in any process, find the snapshot `id` by `key`.
    pub fn await_end(&self, key: &str, id: &str) {
        let _ = atomic::write_private(&self.waiting(key), id.as_bytes(), Durability::Cached);
    }

    /// As [`end`](Self::end), for the snapshot that waits under `key`, if one does.
    pub fn end_awaited(&self, key: &str) {
        let mark = self.waiting(key);
        if let Ok(id) = fs::read_to_string(&mark)
            && fs::remove_file(mark).is_ok()
        {
            self.end(&id);
        }
    }

    fn waiting(&self, key: &str) -> PathBuf {
        let key = Sha256::digest([self.session.as_deref().unwrap_or_default(), key].join("\0"));
        self.folder.join(format!("waiting/{key:.32x}"))
    }

    fn calls(&self) -> PathBuf {
        self.folder.join("calls")
    }
}

impl UndoStore for FileUndoStore {
    fn snapshot(&self, owner: SnapshotOwner<'_>) -> Box<dyn Snapshot> {
        self.on_saving.iter().for_each(|announce| announce());
        let header = Header::new(self.session.clone(), &owner.call.tool, owner.summary, owner.top);
        Box::new(FileSnapshot::new(self, header, Limits::of(owner.settings)))
    }
}

impl fmt::Debug for FileUndoStore {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("FileUndoStore").field("folder", &self.folder).finish_non_exhaustive()
    }
}
