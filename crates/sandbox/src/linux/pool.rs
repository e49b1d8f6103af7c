//! The broker's threads.
//!
//! The kernel wakes every thread that waits for a call, so as few as possible do. One is enough for
//! most commands. Another joins while calls queue up, or while one is held by a pipe, a connection
//! or a person.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use rustix::io::Errno;

use super::broker::Broker;
use super::calls::Call;

pub(super) struct Pool {
    /// The threads that are waiting for a call or serving one, and are not held.
    active: AtomicUsize,
    most_active: usize,
    rest: Mutex<Rest>,
    wake: Condvar,
}

#[derive(Default)]
struct Rest {
    resting: usize,
    woken: usize,
}

impl Pool {
    pub(super) fn new() -> Self {
        let processors = rustix::thread::sched_getaffinity(None).map_or(1, |set| set.count());
        Self {
            active: AtomicUsize::new(1),
            most_active: (processors as usize / 2).max(1),
            rest: Mutex::default(),
            wake: Condvar::new(),
        }
    }

    /// Rests until this thread is wanted again, unless it is the only one at work.
    fn rest(&self) {
        if self.active.fetch_update(SeqCst, SeqCst, |it| (it > 1).then(|| it - 1)).is_err() {
            return;
        }
        let mut rest = self.rest.lock().unwrap_or_else(PoisonError::into_inner);
        rest.resting += 1;
        rest =
            self.wake.wait_while(rest, |it| it.woken == 0).unwrap_or_else(PoisonError::into_inner);
        rest.woken -= 1;
    }
}

/// Serves calls until no process is left to make one.
pub(super) fn work(broker: &Arc<Broker>) {
    let Broker { listener, pool, .. } = &**broker;
    while let Some(request) = listener.receive() {
        if pool.active.load(SeqCst) < pool.most_active && listener.has_waiting() {
            add_thread(broker);
        }
        let reply = catch_unwind(AssertUnwindSafe(|| Call::new(broker, &request).serve()));
        listener.answer(&request, reply.unwrap_or(Err(Errno::ACCESS)));
        if pool.active.load(SeqCst) > 1 && !listener.has_waiting() {
            pool.rest();
        }
    }
}

/// Does something that may take any time, while another thread serves the other processes.
pub(super) fn while_held<T>(broker: &Arc<Broker>, slow: impl FnOnce() -> T) -> T {
    struct Held<'a>(&'a Pool);

    impl Drop for Held<'_> {
        fn drop(&mut self) {
            self.0.active.fetch_add(1, SeqCst);
        }
    }

    if broker.pool.active.fetch_sub(1, SeqCst) == 1 {
        add_thread(broker);
    }
    let _held = Held(&broker.pool);
    slow()
}

fn add_thread(broker: &Arc<Broker>) {
    let pool = &broker.pool;
    pool.active.fetch_add(1, SeqCst);
    let mut rest = pool.rest.lock().unwrap_or_else(PoisonError::into_inner);
    if rest.resting > 0 {
        (rest.resting, rest.woken) = (rest.resting - 1, rest.woken + 1);
        return pool.wake.notify_one();
    }
    let shared = broker.clone();
    if thread::Builder::new().spawn(move || work(&shared)).is_err() {
        // The other processes then wait their turn.
        pool.active.fetch_sub(1, SeqCst);
    }
}
