//! Keeps a waiting caller on the broker's processor while it is handed a descriptor.
//!
//! The kernel has the caller install the descriptor itself, and wakes it for that on an idle
//! processor. In a virtual machine, that takes three times as long as all the rest of the call.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// Drop it before the call is answered, so that the caller never sees or passes on the change.
pub(super) struct KeptHere {
    thread: Pid,
    former: CpuSet,
}

impl KeptHere {
    /// There is none if `thread` may not run here, or has no choice.
    pub(super) fn new(thread: i32) -> Option<Self> {
        let (thread, processor) = (Pid::from_raw(thread)?, sched_getcpu());
        let former = sched_getaffinity(Some(thread)).ok()?;
        if processor >= CpuSet::MAX_CPU || !former.is_set(processor) || former.count() == 1 {
            return None;
        }
        let mut here = CpuSet::new();
        here.set(processor);
        sched_setaffinity(Some(thread), &here).ok()?;
        Some(Self { thread, former })
    }
}

impl Drop for KeptHere {
    fn drop(&mut self) {
        // It only fails if the thread has died.
        let _ = sched_setaffinity(Some(self.thread), &self.former);
    }
}
