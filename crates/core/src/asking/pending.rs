//! A call on its way to its outcome.

use super::links::LinksSaid;
use crate::masking::Blanks;
use crate::undo::save_before;
use crate::{
    Access, AccessKind, Action, AnsweredBy, ApprovalRequest, CallDetails, Decision, DecisionLog,
    DecisionRecord, LogEvent, Operation, Outcome, PermissionResolver, RequestSource, Resolution,
    Ruling, Snapshot, ToolCall,
};

/// A line for each thing that a surface said.
fn findings(decision: &Decision) -> String {
    let lines = decision.rulings.iter().flat_map(|Ruling { access, findings }| {
        findings.iter().map(move |finding| {
            format!("{} `{}`: {}", access.verb(), access.subject(), finding.explain(access))
        })
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// A call on its way to its one log record. If it is dropped on the way, it is logged as withdrawn.
pub(super) struct PendingCall<'a> {
    log: Option<&'a dyn DecisionLog>,
    pub source: RequestSource,
    pub call: &'a ToolCall,
    pub details: &'a CallDetails,
    pub decision: Decision,
    /// The secrets in the call, which no prompt and no record shows.
    pub blanks: Blanks,
    pub request: Option<ApprovalRequest>,
    pub answered_by: Option<AnsweredBy>,
    /// Whether the links have had their turn, and what they said.
    pub has_met_links: bool,
    pub links_said: LinksSaid,
    snapshot: Option<Box<dyn Snapshot>>,
}

impl<'a> PendingCall<'a> {
    pub(super) fn new(
        log: &'a dyn DecisionLog,
        source: RequestSource,
        call: &'a ToolCall,
        details: &'a CallDetails,
        (decision, blanks): (Decision, Blanks),
    ) -> Self {
        let is_skill = |access: &Access| matches!(access.kind, AccessKind::Skill { .. });
        let reads_skill =
            call.operations.iter().any(|operation| matches!(operation, Operation::File { .. }))
                && decision.principal().is_some_and(|(access, _)| is_skill(access));
        let source = if reads_skill { RequestSource::SkillRead } else { source };
        Self {
            log: Some(log),
            source,
            call,
            details,
            decision,
            blanks,
            request: None,
            answered_by: None,
            snapshot: None,
            has_met_links: false,
            links_said: LinksSaid::default(),
        }
    }

    /// Saves what the call would change, which can turn its verdict into an ask. A confined line is
    /// saved while it runs instead.
    pub(super) fn save(&mut self, resolver: &PermissionResolver) {
        let may_run =
            self.source == RequestSource::ToolCall && self.decision.action() != Action::Deny;
        let Some(store) = resolver.undo_store().filter(|_| may_run && !self.decision.is_confined)
        else {
            return;
        };
        let saved = save_before(store, resolver, (self.call, &self.blanks), &mut self.decision);
        if let Some(earlier) = std::mem::replace(&mut self.snapshot, saved) {
            earlier.discard();
        }
    }

    /// Leaves no trace of it, since it will be judged again.
    pub(super) fn abandon(mut self) {
        self.log = None;
    }

    pub(super) fn close(mut self, resolution: Resolution) -> Outcome {
        self.record(&resolution);
        let may_run = resolution.action() != Action::Deny;
        Outcome {
            snapshot: self.snapshot.take_if(|_| may_run).and_then(|kept| kept.id()),
            decision: std::mem::replace(&mut self.decision, Decision::new(Vec::new())),
            resolution,
            answered_by: self.answered_by.take(),
        }
    }

    fn record(&mut self, resolution: &Resolution) {
        let Some(log) = self.log.take() else { return };
        let (call, details) = self.blanks.in_call(self.call, self.details);
        // The debug log spots a secret by its place in the command, and then masks it in the fields
        // that follow. So the command comes before the findings, in the same event.
        tracing::debug!(
            tool = self.call.tool,
            command = call.command(),
            findings = findings(&self.decision),
            resolution = resolution.as_str(),
            "call.decided"
        );
        log.record(&LogEvent::Decided(DecisionRecord {
            source: self.source,
            call: &call,
            details: &details,
            decision: &self.decision,
            request: self.request.as_ref(),
            resolution,
            answered_by: self.answered_by.as_ref(),
        }));
    }
}

impl Drop for PendingCall<'_> {
    fn drop(&mut self) {
        self.record(&Resolution::Withdrawn);
        self.snapshot.take().into_iter().for_each(Snapshot::discard);
    }
}
