//! Has a lone caller and the broker take turns on one processor.
//!
//! Waking a thread on an idle processor is slow, above all in a virtual machine. To hand over a
//! descriptor the kernel does it twice, which takes three times as long as all the rest of the call.
//! But several callers, as in a parallel build, would be drawn to the broker's processor and queue
//! there while the others stand idle. So turns are taken only while one thread makes all the calls.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

/// After as many calls in a row, a thread is taken to be alone again.
const CALLS_TO_BE_ALONE: u32 = 32;

/// Who has been calling. The first caller is alone.
#[derive(Default)]
pub(super) struct Callers {
    last: Option<i32>,
    calls_until_alone: u32,
}

impl Callers {
    pub(super) fn note(&mut self, thread: i32) {
        self.calls_until_alone = match self.last.replace(thread) {
            Some(last) if last != thread => CALLS_TO_BE_ALONE,
            _ => self.calls_until_alone.saturating_sub(1),
        };
    }

    pub(super) fn is_one(&self) -> bool {
        self.calls_until_alone == 0
    }
}

/// Keeps a waiting caller and the broker on one processor while a descriptor is handed over.
///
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_is_alone_until_another_calls_and_again_after_a_run_of_its_own() {
        let mut callers = Callers::default();
        callers.note(7);
        assert!(callers.is_one());
        for _ in 0..CALLS_TO_BE_ALONE {
            callers.note(8);
            assert!(!callers.is_one());
        }
        callers.note(8);
        assert!(callers.is_one());
    }
}
