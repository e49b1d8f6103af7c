//! Keeps the store within its limits.
//!
//! Measuring the store takes too long for each call. So each save adds its bytes to the ledger, a
//! file of 8-byte numbers after the time of the last sweep, and a sweep starts it afresh. The ledger
//! is also the lock: those who save or restore share it, and a sweep has it alone.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Limits;
use super::journal::Record;
use super::objects::{Objects, on_disk};
use super::state::PathState;
use crate::atomic;
use crate::lock::{lock_within, share_within};

const BETWEEN_SWEEPS: Duration = Duration::from_secs(6 * 60 * 60);
const MOST_ENTRIES: usize = 8192;
const PATIENCE: Duration = Duration::from_secs(20);
/// A sweep that cannot have the lock is left to a later call.
const PATIENCE_OF_SWEEP: Duration = Duration::from_millis(200);

/// The ledger, locked against a sweep.
pub(super) struct Ledger {
    store: PathBuf,
    file: File,
}

impl Ledger {
    pub(super) fn open(store: &Path) -> io::Result<Self> {
        let open = || {
            File::options()
                .read(true)
                .append(true)
                .create(true)
                .mode(0o600)
                .open(store.join("ledger"))
        };
        let file = match open() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                atomic::create_private_folder(store).and_then(|()| open())
            }
            opened => opened,
        }?;
        share_within(&file, PATIENCE)?;
        Ok(Self { store: store.to_owned(), file })
    }

    /// Counts `added` bytes, and sweeps if it is time to. A failure only leaves that to a later call.
    pub(super) fn close(mut self, added: u64, limits: Limits) {
        if self.is_due(added, limits).unwrap_or(true)
            && self.file.unlock().and_then(|()| lock_within(&self.file, PATIENCE_OF_SWEEP)).is_ok()
        {
            let numbers = [now().as_secs(), sweep(&self.store, limits)].map(u64::to_le_bytes);
            let _ = self.file.set_len(0).and_then(|()| self.file.write_all(numbers.as_flattened()));
        }
    }

    fn is_due(&mut self, added: u64, limits: Limits) -> io::Result<bool> {
        let mut bytes = Vec::new();
        self.file.write_all(&added.to_le_bytes())?;
        self.file.rewind().and_then(|()| self.file.read_to_end(&mut bytes))?;
        let mut numbers = bytes.as_chunks().0.iter().map(|it| u64::from_le_bytes(*it));
        let swept = Duration::from_secs(numbers.next().unwrap_or_default());
        Ok(now().abs_diff(swept) > BETWEEN_SWEEPS
            || numbers.len() > MOST_ENTRIES
            || numbers.fold(0, u64::saturating_add) > limits.bytes)
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Drops the calls that are too old or do not fit, and gives the size of the rest.
fn sweep(store: &Path, limits: Limits) -> u64 {
    let list = |name| fs::read_dir(store.join(name)).into_iter().flatten().flatten();
    let age = |found: &fs::Metadata| {
        found.modified().ok().and_then(|it| it.elapsed().ok()).unwrap_or_default()
    };
    let mut journals =
        Vec::from_iter(list("calls").filter_map(|it| Some((it.path(), it.metadata().ok()?))));
    journals.sort_by_key(|(_, found)| Reverse(found.modified().ok()));
    // Some room is made, so that the next call need not sweep again.
    let room = limits.bytes / 10 * 9;
    let (mut kept, mut total, mut is_full) = (HashSet::new(), 0, false);
    for (path, found) in journals {
        let mut own = HashMap::new();
        for before in Record::read(&path).into_iter().flat_map(|it| it.before.into_values()) {
            if let PathState::File { content, size, .. } = before.state
                && !kept.contains(&content)
            {
                own.insert(content, on_disk(size));
            }
        }
        let size = on_disk(found.len()) + own.values().sum::<u64>();
        is_full |= total > 0 && total + size > room;
        let is_in_use = || File::open(&path).is_ok_and(|file| file.try_lock().is_err());
        if (is_full || age(&found) > limits.age) && !is_in_use() && fs::remove_file(&path).is_ok() {
            continue;
        }
        total += size;
        kept.extend(own.into_keys());
    }
    let objects = Objects::new(store);
    let unused = objects.all().filter(|(hash, _)| !kept.contains(hash)).map(|(_, path)| path);
    let stale = list("waiting").filter(|it| it.metadata().is_ok_and(|it| age(&it) > limits.age));
    for path in unused.chain(stale.map(|it| it.path())) {
        let _ = fs::remove_file(path);
    }
    total
}
