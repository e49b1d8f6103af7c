//! Compares each logged verdict with the one that a policy gives now.

use askgate_core::{Action, Cause, Config, Decision, Lift};

use super::judges::Judges;
use super::{Ending, Entry, Filter, Gap, Reader, Record, Unread};
use crate::{Environment, Host};

/// What came of judging one call again.
pub(crate) enum Replayed {
    Same,
    Changed { was: Action, now: Decision },
    Skipped(Gap),
}

/// Judges the calls that `filter` admits, each under the policy that `policy_of` gives for its
/// project.
pub(crate) fn replay(
    reader: Reader<'_>,
    filter: &Filter,
    environment: &Environment,
    policy_of: &dyn Fn(&Host) -> Config,
    mut report: impl FnMut(&Entry, Replayed) -> anyhow::Result<()>,
) -> anyhow::Result<Unread> {
    let mut judges = Judges::new(environment, policy_of);
    reader.calls(|entry| {
        let record = &entry.record;
        if !filter.admits(record) {
            return Ok(());
        }
        let replayed = match record.gap() {
            Some(gap) => Replayed::Skipped(gap),
            None => match judges.of(record).judge(record) {
                Some((_, decision)) => compare(record, decision),
                None => Replayed::Skipped(Gap::Incomplete),
            },
        };
        report(&entry, replayed)
    })
}

/// Grants come and go, so a call that one allowed is compared as the ask that the policy made of
/// it.
fn compare(record: &Record, mut now: Decision) -> Replayed {
    if record.is_free_read() {
        // Some folders are free only in the session that named them. Such a read yields only to a
        // specific deny.
        now.rulings.iter_mut().for_each(|ruling| {
            ruling.findings.retain(|finding| {
                let is_specific =
                    finding.rule.as_ref().is_some_and(|rule| !rule.pattern.is_catch_all());
                finding.surface != "external_directory"
                    || finding.needs_person
                    || finding.action == Action::Deny && is_specific && finding.cause == Cause::Rule
            });
        });
    }
    let needs_yolo = || now.deciding().any(|(_, finding)| finding.lifted_by == Some(Lift::Yolo));
    let was = match record.ending() {
        Some(Ending::Granted) if needs_yolo() => Action::Allow,
        Some(Ending::Granted) => Action::Ask,
        _ => record.verdict().unwrap_or(Action::Ask),
    };
    if was == now.action() { Replayed::Same } else { Replayed::Changed { was, now } }
}
