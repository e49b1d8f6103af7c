//! Finds the fewest, narrowest allow rules that would have saved the most prompts.
//!
//! A first pass over the log learns what is out of bounds. A second gives each approved prompt the
//! rules that it needs, and the rules are then chosen by prompts saved per rule.

mod candidates;
mod refusals;
mod restrictions;
mod tally;

use askgate_core::{
    Access, AccessKind, Action, Cause, Config, ConfigReader, Finding, LayerKind, Pattern, ToolCall,
    Workspace,
};
use candidates::Ladder;
use refusals::Refusals;
use restrictions::Restrictions;
use serde::Serialize;
use tally::Tally;
pub(crate) use tally::{Limits, Suggestion};

use super::judges::Judges;
use super::{Ending, Filter, Reader, Record, Unread};
use crate::{Environment, Host};

/// What is known of the log so far.
pub(crate) struct Advisor<'a> {
    judges: Judges<'a>,
    bounds: Bounds,
    tally: Tally,
    counts: Counts,
}

/// What no suggestion may cover.
struct Bounds {
    refusals: Refusals,
    restrictions: Restrictions,
}

/// What became of the log's prompts.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Counts {
    /// Those that count as approved, and that the policy would ask again.
    pub prompts: usize,
    /// Those of them that the suggestions save.
    pub saved: usize,
    /// Those of them that no rule may be suggested for.
    pub out_of_bounds: usize,
    /// Those whose answer is not known, unless they were taken as approved.
    pub unanswered: usize,
    /// Those that were approved, but whose call is not whole in the log.
    pub skipped: usize,
}

impl<'a> Advisor<'a> {
    /// One that suggests rules for the user's policy, as `host` has loaded it.
    pub(crate) fn new(environment: &'a Environment, host: &Host) -> Self {
        let restrictions = Restrictions::new(&host.config().current(), host.workspace());
        Self {
            judges: Judges::new(environment, &without_yolo),
            bounds: Bounds { refusals: Refusals::new(environment.home()), restrictions },
            tally: Tally::default(),
            counts: Counts::default(),
        }
    }

    /// The first pass. A rule holds everywhere and from now on, so no filter applies to it.
    pub(crate) fn learn_bounds(&mut self, reader: Reader<'_>) -> anyhow::Result<Unread> {
        reader.records(|entry| {
            let record = &entry.record;
            if record.is_of_a_call() {
                let judge = self.judges.of(record);
                self.bounds.restrictions.add(&judge.config, judge.gate.workspace());
                if record.ending() == Some(Ending::Refused) {
                    self.bounds.refusals.add(record, judge);
                }
            }
            Ok(())
        })
    }

    /// The second pass.
    pub(crate) fn count_prompts(
        &mut self,
        reader: Reader<'_>,
        filter: &Filter,
        trusts_unanswered: bool,
    ) -> anyhow::Result<Unread> {
        reader.calls(|entry| {
            match entry.record.ending().filter(|_| filter.admits(&entry.record)) {
                Some(Ending::Delegated | Ending::Unanswered) if !trusts_unanswered => {
                    self.counts.unanswered += 1
                }
                Some(Ending::Approved | Ending::Delegated | Ending::Unanswered) => {
                    self.count(&entry.record)
                }
                _ => {}
            }
            Ok(())
        })
    }

    /// The suggestions, best first.
    pub(crate) fn conclude(self, limits: Limits, home: &str) -> (Vec<Suggestion>, Counts) {
        let (suggestions, saved) = self.tally.choose(limits, home);
        (suggestions, Counts { saved, ..self.counts })
    }

    fn count(&mut self, record: &Record) {
        let judge = self.judges.of(record);
        let Some((call, decision)) = record.gap().is_none().then(|| judge.judge(record)).flatten()
        else {
            self.counts.skipped += 1;
            return;
        };
        if decision.action() != Action::Ask {
            return;
        }
        self.counts.prompts += 1;
        let needs = decision.deciding().map(|(access, finding)| {
            let ladders = self.bounds.ladders(access, finding, judge.gate.workspace())?;
            Some(ladders.into_iter().map(|ladder| (ladder, example(access, &call))))
        });
        match needs.collect::<Option<Vec<_>>>() {
            Some(needs) => self.tally.add(needs.into_iter().flatten()),
            None => self.counts.out_of_bounds += 1,
        }
    }
}

impl Bounds {
    /// The rules that it takes to answer `finding`, each in the forms that are within bounds.
    fn ladders(
        &mut self,
        access: &Access,
        finding: &Finding,
        workspace: &Workspace,
    ) -> Option<Vec<Ladder>> {
        if !asks_by_default(finding) {
            return None;
        }
        let mut ladders = candidates::ladders(access, finding, workspace);
        for ladder in &mut ladders {
            ladder.descend(|surface, pattern| {
                self.refusals.covered_by(surface, pattern)
                    || self.restrictions.covered_by(surface, &Pattern::new(pattern))
            });
        }
        (!ladders.is_empty() && ladders.iter().all(|ladder| !ladder.patterns.is_empty()))
            .then_some(ladders)
    }
}

/// Whether a new rule of the user's would answer `finding` without undoing a rule that was written
/// to ask for this.
fn asks_by_default(finding: &Finding) -> bool {
    !finding.needs_person
        && match (&finding.cause, finding.rule.as_deref()) {
            (Cause::Fallback, rule) => rule.is_none_or(|rule| rule.is_fallback()),
            (Cause::Rule, Some(rule)) => {
                rule.pattern.is_catch_all()
                    && rule.origin.layer <= LayerKind::User
                    && restrictions::undirected(&rule.surface) == finding.surface
            }
            _ => false,
        }
}

/// What an access is to a reader: the command as it was typed, the path, or the name.
fn example(access: &Access, call: &ToolCall) -> String {
    match (&access.kind, access.span.zip(call.command())) {
        (AccessKind::Command(_), Some((span, line))) => span.of(line).to_owned(),
        _ => access.subject().into_owned(),
    }
}

fn without_yolo(host: &Host) -> Config {
    let mut config = Config::clone(&host.config().current());
    config.settings.yolo_mode = false;
    config
}
