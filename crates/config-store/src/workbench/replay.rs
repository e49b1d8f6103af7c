//! Compares a past verdict with the one that a policy gives now.

use askgate_core::{
    Action, Decision, Ending, Finding, Lift, Omission, PastCall, PermissionResolver,
};

/// What came of judging one call again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Replayed {
    /// It gets the same verdict.
    Same,
    /// It gets another.
    Changed {
        /// The verdict that it got.
        was: Action,
        /// The one that it would get.
        now: Decision,
    },
    /// The log does not hold it as it was made.
    Skipped(Omission),
}

/// Judges `past` again. Give it a `resolver` with no grants: they come and go, so a call that one
/// allowed is compared as the ask that the policy made of it.
///
/// ```
/// use askgate_config_store::{Replayed, replay};
/// use askgate_core::{Action, EmptyDisk, Ending, Gate, PastCall, ToolCall, Workspace};
///
/// let no_rules = Gate::builder(Workspace::new("/project", "/home/me"), EmptyDisk).build();
/// let past = PastCall::new(ToolCall::bash("make"), Ending::Allowed);
///
/// let replayed = replay(&past, &no_rules.resolver());
/// assert!(matches!(replayed, Replayed::Changed { now, .. } if now.action() == Action::Ask));
/// ```
pub fn replay(past: &PastCall, resolver: &PermissionResolver) -> Replayed {
    if let Some(omission) = past.omission {
        return Replayed::Skipped(omission);
    }
    let mut now = resolver.judge(&past.call);
    // Some folders are free only in the session that named them.
    if past.was_free_read {
        now = now.without(Finding::yields_to_free_read);
    }
    let needs_yolo = now.deciding().any(|(_, finding)| finding.lifted_by == Some(Lift::Yolo));
    let was = match past.ending {
        Ending::Granted if needs_yolo => Action::Allow,
        Ending::Granted => Action::Ask,
        _ => past.verdict,
    };
    if was == now.action() { Replayed::Same } else { Replayed::Changed { was, now } }
}
