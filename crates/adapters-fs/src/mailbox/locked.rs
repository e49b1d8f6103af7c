//! Files that show that their writer is alive.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::atomic::start_private;

/// A file that is locked from before it has its name until this is dropped, which removes it.
pub(super) struct LockedFile {
    path: PathBuf,
    _lock: File,
}

impl LockedFile {
    pub(super) fn create(path: &Path, content: &[u8]) -> io::Result<Self> {
        let mut file = start_private(path.parent().ok_or(io::ErrorKind::IsADirectory)?)?;
        file.write_all(content)?;
        Self::finish(file, path.to_owned())
    }

    pub(super) fn named_at_random(folder: &Path) -> io::Result<Self> {
        let file = start_private(folder)?;
        let name = file.path().file_stem().unwrap_or_default().to_string_lossy();
        let path = folder.join(format!("{}.lock", name.trim_start_matches('.')));
        Self::finish(file, path)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    fn finish(file: NamedTempFile, path: PathBuf) -> io::Result<Self> {
        file.as_file().lock()?;
        Ok(Self { _lock: file.persist(&path)?, path })
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        // A file that stays behind is unlocked, which says the same.
        let _ = fs::remove_file(&self.path);
    }
}

/// Whether a live process holds `path`. The probe is a shared lock, so that probes never see each
/// other.
pub(super) fn is_locked(path: &Path) -> bool {
    // Opening a named pipe would wait for a writer.
    path.is_file()
        && File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether `path` is being written, or its writer died before naming it.
pub(super) fn is_unfinished(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "tmp")
}
