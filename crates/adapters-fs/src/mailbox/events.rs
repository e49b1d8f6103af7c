//! File events, as something to wait for.

use std::collections::HashMap;
use std::fs::{File, Permissions};
use std::future::pending;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use askgate_forwarding::Wait;
use event_listener::Event;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::lock;
use super::locked::is_unfinished;
use crate::atomic::create_private_folder;

type ByPath = Mutex<HashMap<PathBuf, Event>>;

/// One watcher for all paths, made at the first wait: Linux gives a user only 128.
#[derive(Default)]
pub(super) struct FileEvents {
    watcher: Mutex<Option<RecommendedWatcher>>,
    by_path: Arc<ByPath>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// A file in this folder comes or goes.
    Folder,
    /// This request is [touched](wake_requester). Watching the folder of responses would wake every
    /// requester for each answer.
    Request,
}

/// Wakes the process that waits on `request`, and no other.
pub(super) fn wake_requester(request: &File) {
    // Setting a mode is an event even if it changes nothing. Should it fail, the requester also
    // looks at intervals.
    let _ = request.set_permissions(Permissions::from_mode(0o600));
}

impl FileEvents {
    /// Never completes if `path` cannot be watched, which leaves the caller to poll.
    pub(super) fn listen(&self, path: &Path, source: Source) -> Wait {
        if let Some(waiters) = lock(&self.by_path).get(path) {
            return Box::pin(waiters.listen());
        }
        let listener = lock(&self.by_path).entry(path.to_owned()).or_default().listen();
        match self.watch(path, source) {
            Ok(()) => Box::pin(listener),
            Err(error) => {
                tracing::debug!(%error, "no file events, so polling");
                lock(&self.by_path).remove(path);
                Box::pin(pending())
            }
        }
    }

    pub(super) fn is_watching(&self) -> bool {
        lock(&self.watcher).is_some()
    }

    pub(super) fn forget(&self, path: &Path) {
        let was_watched = lock(&self.by_path).remove(path).is_some();
        if was_watched && let Some(watcher) = &mut *lock(&self.watcher) {
            // It fails if the watch has ended with its file.
            let _ = watcher.unwatch(path);
        }
    }

    fn watch(&self, path: &Path, source: Source) -> notify::Result<()> {
        let mut slot = lock(&self.watcher);
        let watcher = match &mut *slot {
            Some(watcher) => watcher,
            None => {
                let (by_path, config) =
                    (self.by_path.clone(), Config::default().with_event_kinds(EVENTS));
                slot.insert(RecommendedWatcher::new(move |event| wake(&by_path, event), config)?)
            }
        };
        if source == Source::Folder {
            create_private_folder(path)?;
        }
        watcher.watch(path, RecursiveMode::NonRecursive)
    }
}

const EVENTS: EventKindMask = EventKindMask::MODIFY_NAME
    .union(EventKindMask::MODIFY_META)
    .union(EventKindMask::REMOVE)
    .union(ADDED);
/// inotify reports a file that is renamed into place; kqueue only sees that there is a new one.
const ADDED: EventKindMask =
    if cfg!(target_os = "linux") { EventKindMask::empty() } else { EventKindMask::CREATE };

fn wake(by_path: &ByPath, event: notify::Result<notify::Event>) {
    let Ok(event) = event else { return };
    let mut by_path = lock(by_path);
    for path in event.paths.iter().filter(|path| !is_unfinished(path)) {
        for waiters in
            [Some(path.as_path()), path.parent()].into_iter().filter_map(|path| by_path.get(path?))
        {
            waiters.notify(usize::MAX);
        }
        // A watch ends with what it watches. The next listener starts another.
        if event.kind.is_remove() || by_path.contains_key(path) && !path.exists() {
            by_path.remove(path);
        }
    }
}
