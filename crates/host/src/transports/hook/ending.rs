//! Tells the undo store when a call has ended, so that later changes are not taken for its own.

use std::time::Duration;

use askgate_core::{Outcome, ToolCall};

use super::deadline::Deadline;
use super::payload::Payload;
use crate::agents::tools::fields::Fields;
use crate::{PermissionSession, SessionObserver};

/// Gives the hook more time while it saves files.
pub(super) struct Patience(pub Deadline, pub Duration);

impl SessionObserver for Patience {
    fn saving(&self) {
        // If this fails, the call is only denied sooner.
        let _ = self.0.move_to(self.1);
    }
}

/// Has the hook that runs after `call` find its snapshot, unless the call may outlast that hook.
pub(super) fn expect(
    session: &PermissionSession,
    payload: &Payload<'_>,
    call: &ToolCall,
    outcome: &Outcome,
) {
    let Some(id) = &outcome.snapshot else { return };
    let input = Fields::of_input(payload.input()).unwrap_or_default();
    if let Some(key) = payload.key()
        && !call.may_leave_a_job()
        && !["run_in_background", "is_background", "detach"].iter().any(|key| input.is_on(key))
    {
        session.undo_store().await_end(&key, id);
    }
}

pub(super) fn report(session: &PermissionSession, payload: &Payload<'_>) {
    payload.key().into_iter().for_each(|key| session.undo_store().end_awaited(&key));
}
