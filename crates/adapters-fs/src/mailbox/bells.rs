//! Wakes those who wait on a folder when a file in it comes or goes.

use std::collections::HashMap;
use std::future::pending;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use askgate_forwarding::Wait;
use event_listener::Event;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::held::is_unfinished;
use super::lock;
use crate::atomic::create_private_folder;

type ByFolder = Mutex<HashMap<PathBuf, Event>>;

/// One watcher for all folders, made at the first wait: Linux gives a user only 128.
#[derive(Default)]
pub(super) struct Bells {
    watcher: Mutex<Option<RecommendedWatcher>>,
    by_folder: Arc<ByFolder>,
}

impl Bells {
    /// Never completes if the folder cannot be watched, which leaves the caller to poll.
    pub(super) fn listen(&self, folder: &Path) -> Wait {
        let listener = || lock(&self.by_folder).get(folder).map(Event::listen);
        let listener = listener().or_else(|| {
            self.watch(folder).inspect_err(|error| tracing::debug!(%error, "no file events, so polling")).ok()?;
            listener()
        });
        match listener {
            Some(listener) => Box::pin(listener),
            None => Box::pin(pending()),
        }
    }

    fn watch(&self, folder: &Path) -> notify::Result<()> {
        let mut slot = lock(&self.watcher);
        let watcher = match &mut *slot {
            Some(watcher) => watcher,
            None => {
                let by_folder = self.by_folder.clone();
                let config =
                    Config::default().with_event_kinds(EventKindMask::MODIFY_NAME | EventKindMask::REMOVE | ADDED);
                slot.insert(RecommendedWatcher::new(move |event| ring(&by_folder, event), config)?)
            }
        };
        create_private_folder(folder)?;
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
        lock(&self.by_folder).entry(folder.to_owned()).or_default();
        Ok(())
    }
}

/// inotify reports a file that is renamed into place; kqueue only sees that there is a new one.
const ADDED: EventKindMask = if cfg!(target_os = "linux") { EventKindMask::empty() } else { EventKindMask::CREATE };

fn ring(by_folder: &ByFolder, event: notify::Result<notify::Event>) {
    let mut by_folder = lock(by_folder);
    for path in event.iter().flat_map(|event| &event.paths).filter(|path| !is_unfinished(path)) {
        // The watch on a folder ends with the folder. The next listener starts another.
        let ended = by_folder.remove(path);
        if let Some(bell) = ended.as_ref().or_else(|| by_folder.get(path.parent()?)) {
            bell.notify(usize::MAX);
        }
    }
}
