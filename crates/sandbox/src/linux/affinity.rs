//! Keeps a waiting caller and the broker on one processor while a descriptor is handed over.
//!
//! The kernel has the caller install the descriptor itself, and for that it wakes first the caller
//! and then the broker, each on an idle processor. In a virtual machine, that takes three times as
//! long as all the rest of the call.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Drop it before the call is answered, so that the caller never sees or passes on the change.
pub(super) struct KeptTogether {
    _caller: Kept,
    _broker: Option<Kept>,
}

impl KeptTogether {
    /// There is none if `thread` may not run where this thread does, or has no choice.
    pub(super) fn new(thread: i32) -> Option<Self> {
        let processor = sched_getcpu();
        let caller = Kept::on(processor, Some(Pid::from_raw(thread)?))?;
        Some(Self { _caller: caller, _broker: Kept::on(processor, None) })
    }
}

struct Kept {
    /// `None` is this one.
    thread: Option<Pid>,
    former: CpuSet,
}

impl Kept {
    fn on(processor: usize, thread: Option<Pid>) -> Option<Self> {
        let former = sched_getaffinity(thread).ok()?;
        if processor >= CpuSet::MAX_CPU || !former.is_set(processor) || former.count() == 1 {
            return None;
        }
        let mut here = CpuSet::new();
        here.set(processor);
        sched_setaffinity(thread, &here).ok()?;
        Some(Self { thread, former })
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        // It only fails if the thread has died.
        let _ = sched_setaffinity(self.thread, &self.former);
    }
}
