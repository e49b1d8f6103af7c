//! Clears what dead processes left behind. Whatever cannot be removed is harmless, so errors are
//! ignored.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use askgate_forwarding::{MessageKind, Role};

use super::folder::{Folder, entries};
use super::locked::{is_locked, is_unfinished};

/// pi-permission-system holds no lock, and stops waiting for a response after ten minutes.
const STALE_AFTER: Duration = Duration::from_secs(60 * 60);

pub(super) fn sweep(folder: &Folder, now: SystemTime) {
    let [requests, responses] =
        [MessageKind::Request, MessageKind::Response].map(|kind| folder.messages(kind));
    let presences = [Role::Session, Role::Watcher].map(|role| folder.approvers(role));
    let is_stale = |path: &Path| {
        let age = fs::metadata(path)
            .and_then(|file| file.modified())
            .ok()
            .and_then(|at| now.duration_since(at).ok());
        age.is_some_and(|age| age > STALE_AFTER)
    };
    if !presences.iter().any(|path| path.is_dir()) && !is_stale(&folder.0) {
        // It may be in use by the original, which does not expect its new folders to vanish.
        return;
    }
    for presence in &presences {
        remove_where(presence, |path| !is_locked(path) && (!is_unfinished(path) || is_stale(path)));
    }
    remove_where(&requests, |path| !is_locked(path) && is_stale(path));
    remove_where(&responses, |path| {
        is_stale(path) && !requests.join(path.file_name().unwrap_or_default()).exists()
    });

    let parts = || presences.iter().chain([&requests, &responses]);
    if parts().all(|path| entries(path).is_ok_and(|found| found.is_empty())) {
        for path in parts().chain([&folder.0]) {
            let _ = fs::remove_dir(path);
        }
    }
}

fn remove_where(folder: &Path, is_left_over: impl Fn(&Path) -> bool) {
    for path in entries(folder).unwrap_or_default().iter().filter(|path| is_left_over(path)) {
        let _ = fs::remove_file(path);
    }
}
