//! What the broker's threads share.

use std::sync::{Arc, PoisonError, RwLock};

use askgate_core::Warden;
use rustix::fs::Mode;

use super::calls::Sockets;
use super::owned::Owned;
use super::pool::Pool;
use super::processes::Processes;
use super::proxy::Proxy;
use super::sys::listener::Listener;

pub(super) struct Broker {
    pub listener: Listener,
    pub warden: Arc<dyn Warden>,
    pub pool: Pool,
    pub processes: Processes,
    pub owned: Owned,
    pub sockets: Sockets,
    pub proxy: Arc<Proxy>,
    /// This process's, as it was last set.
    umask: RwLock<Option<Mode>>,
}

impl Broker {
    pub(super) fn new(
        listener: Listener,
        warden: Arc<dyn Warden>,
        processes: Processes,
        owned: Owned,
        proxy: Arc<Proxy>,
    ) -> Self {
        let (pool, sockets, umask) = (Pool::new(), Sockets::default(), RwLock::default());
        Self { listener, warden, pool, processes, owned, sockets, proxy, umask }
    }

    /// Makes a file under a caller's `umask`. Masking the mode here would be wrong in a folder with
    /// a default ACL, so the kernel does it, and all threads share the one mask.
    pub(super) fn with_umask<T>(&self, umask: Mode, make: impl FnOnce() -> T) -> T {
        let present = self.umask.read().unwrap_or_else(PoisonError::into_inner);
        if *present == Some(umask) {
            return make();
        }
        drop(present);
        let mut present = self.umask.write().unwrap_or_else(PoisonError::into_inner);
        rustix::process::umask(umask);
        *present = Some(umask);
        make()
    }
}
