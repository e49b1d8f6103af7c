//! Matches an approval in an agent's own prompt with the record that its call already has.

use std::hash::BuildHasher;

use askgate_adapters_fs::ReviewRecord;
use askgate_core::Ending;
use foldhash::HashMap;
use foldhash::fast::RandomState;

/// An approval follows its call closely, so older calls can be forgotten.
const MOST_CALLS: usize = 10_000;

#[derive(Default)]
pub(crate) struct LateApprovals {
    hasher: RandomState,
    endings: HashMap<u64, Ending>,
}

impl LateApprovals {
    /// Takes in the next record. If it approves an earlier call, this is how that seemed to end.
    pub(crate) fn replaced_by(&mut self, record: &ReviewRecord) -> Option<Ending> {
        let call = self.hasher.hash_one((&record.session_id, record.tool(), record.subject()));
        if record.approves_earlier_call() {
            return self.endings.remove(&call);
        }
        if self.endings.len() == MOST_CALLS {
            self.endings.clear();
        }
        self.endings.insert(call, record.ending()?);
        None
    }
}
