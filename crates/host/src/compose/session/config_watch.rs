use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askgate_config_store::ConfigStore;
use askgate_core::{Config, ConfigReader};

use super::SessionObserver;

/// Refreshes a session's config, so that its observer hears of each change and each problem whoever
/// asked for the look.
pub(super) struct ConfigWatch {
    store: Arc<ConfigStore>,
    observer: Arc<dyn SessionObserver>,
    last_seen: Mutex<Arc<Config>>,
}

impl ConfigWatch {
    pub(super) fn new(store: Arc<ConfigStore>, observer: Arc<dyn SessionObserver>) -> Self {
        Self { last_seen: Mutex::new(store.current()), store, observer }
    }

    pub(super) fn refresh(&self) {
        self.look(false);
    }

    /// Refreshes, and tells the observer even if nothing has changed.
    pub(super) fn announce(&self) {
        self.look(true);
    }

    fn last_seen(&self) -> MutexGuard<'_, Arc<Config>> {
        self.last_seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self, always: bool) {
        let problems = self.store.refresh();
        let config = self.store.current();
        let has_changed =
            std::mem::replace(&mut *self.last_seen(), config.clone()).stamp != config.stamp;
        if always || has_changed || !problems.is_empty() {
            self.observer.config_loaded(&config.settings, &problems);
        }
    }
}

/// The config as of the last look. The debug log reads this one, since the store emits events while
/// it is locked.
impl ConfigReader for ConfigWatch {
    fn current(&self) -> Arc<Config> {
        self.last_seen().clone()
    }
}

/// The config as the files are now. A session's gate reads this one, once for each verdict.
pub(super) struct Fresh {
    watch: Arc<ConfigWatch>,
    is_just_read: AtomicBool,
}

impl Fresh {
    pub(super) fn new(watch: Arc<ConfigWatch>, is_just_read: bool) -> Self {
        // It takes a refresh to report a problem.
        let is_just_read = is_just_read && watch.current().issues.is_empty();
        Self { watch, is_just_read: is_just_read.into() }
    }
}

impl ConfigReader for Fresh {
    fn current(&self) -> Arc<Config> {
        if !self.is_just_read.swap(false, Ordering::Relaxed) {
            self.watch.refresh();
        }
        self.watch.store.current()
    }
}
