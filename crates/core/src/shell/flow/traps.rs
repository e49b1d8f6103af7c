//! A trap can run at any later point, so it is judged with what holds at all of them.

use super::{Dialect, Frame};
use crate::shell::analysis::Analysis;
use crate::shell::source::Source;
use crate::shell::state::State;
use crate::value::Field;

/// What following one command costs for one trap.
const FOLLOWING_COST: usize = 8;

pub(super) struct Trap {
    action: Field,
    source: Source,
    dialect: Dialect,
    depth: usize,
    state: State,
    /// Whether other commands can run after it.
    interrupts: bool,
}

impl Analysis<'_> {
    pub(in crate::shell) fn set_trap(&mut self, action: &Field, interrupts: bool) {
        let (source, state) = (self.source.clone(), self.state.clone());
        let trap = Trap {
            action: action.clone(),
            source,
            dialect: self.frame.dialect,
            depth: self.depth,
            state,
            interrupts,
        };
        self.deferred.traps.push(trap);
    }

    pub(super) fn follow_for_traps(&mut self) {
        let cost = self.deferred.traps.len() * FOLLOWING_COST;
        if cost > 0 && self.afford(cost, self.source.whole()) {
            self.deferred.traps.iter_mut().for_each(|trap| trap.state.join(&self.state));
        }
    }

    /// False if none is left.
    pub(super) fn run_next_trap(&mut self) -> bool {
        let Some(Trap { action, source, dialect, depth, state, interrupts }) =
            self.deferred.traps.pop()
        else {
            return false;
        };
        (self.state, self.frame, self.depth) =
            (state.clone(), Frame { dialect, ..Frame::default() }, depth);
        self.with_source(source, |this| {
            let failed = this.run_text(&action.value, action.span);
            this.state.join(&failed);
            if interrupts && this.state.is_reachable && this.state != state {
                this.unknown(action.span, "the trap changes the shell between other commands");
            }
        });
        self.depth = 0;
        true
    }
}
