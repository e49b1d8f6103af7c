//! Serves an ask that another session forwarded.

use super::links::{LinksSaid, consult};
use super::runner::overtaken;
use crate::{
    Access, Action, Answer, ApprovalRequest, Cause, Decision, DecisionLog, GateRunner, GrantScope,
    LogEvent, Reply, RequestSource, Resolution, Route, ToolCall,
};

impl GateRunner {
    /// The answer to an ask from another session, which waits in the same queue as this session's
    /// own.
    ///
    /// This policy can deny it, and this session's grants or yolo mode can answer it; otherwise a
    /// person is asked. A grant for the whole session is kept here, and the answer is
    /// [`Answer::Once`]. Any grant that is in the answer is for the requester to keep.
    pub async fn serve_forwarded(&self, forwarded: &ApprovalRequest, route: &Route) -> Answer {
        self.reply_to_forwarded(forwarded, route).await.answer
    }

    /// As [`serve_forwarded`](Self::serve_forwarded), and says who answered here.
    pub async fn reply_to_forwarded(&self, forwarded: &ApprovalRequest, route: &Route) -> Reply {
        let mut pending =
            PendingAsk { log: Some(&*self.log), request: forwarded.clone(), route: route.clone() };
        if forwarded.decision.action() == Action::Allow {
            let why = "the forwarded request does not say what needs approval".to_owned();
            return pending.close(Resolution::Unavailable { why });
        }
        pending.request.decision = self.review(forwarded);
        if let Some(resolution) = Resolution::without_asking(&pending.request.decision) {
            return pending.close(resolution);
        }
        let (config, mut said) = (self.gate.config(), LinksSaid::default());
        if let Some(find) = self.links.as_deref()
            && let Some(reply) =
                consult((find, &*self.log), &config.settings, &pending.request, &mut said).await
        {
            let shown = pending.request.decision.clone();
            return self.conclude_forwarded(pending, (forwarded, &shown), reply);
        }
        if self.approves_by_itself(&pending.request, route) {
            return pending.close(Resolution::Yolo);
        }
        let turn = self.prompter.turn().await;
        let shown = self.review(forwarded);
        pending.request.decision = said.narrow(&shown, &config.settings);
        if let Some(resolution) = Resolution::without_asking(&pending.request.decision) {
            return pending.close(resolution);
        }
        // pi-permission-system names no rule, and can remember only the patterns that it sent. For
        // any other requester, offer the grants that answer what asks here.
        let names_no_rule =
            pending.request.decision.deciding().all(|(_, found)| found.cause == Cause::Requested);
        if !names_no_rule {
            pending.request.grants =
                self.grants_to_offer(forwarded.source, &pending.request.decision);
        }
        let reply = turn.prompt(&pending.request, Some(route)).await;
        self.conclude_forwarded(pending, (forwarded, &shown), reply)
    }

    fn approves_by_itself(&self, request: &ApprovalRequest, route: &Route) -> bool {
        let (approval, requester) = (self.auto_approval(), request.requester.as_ref());
        // A confined command of this very session asks from another process.
        let is_covered = match requester {
            Some(it) if route.target_session.as_ref() == Some(&it.session_id) => approval.own,
            _ => approval.covers_subagent(requester.and_then(|it| it.agent.as_deref())),
        };
        is_covered && !request.decision.needs_person()
    }

    fn conclude_forwarded(
        &self,
        mut pending: PendingAsk<'_>,
        (forwarded, shown): (&ApprovalRequest, &Decision),
        Reply { answer, answered_by }: Reply,
    ) -> Reply {
        pending.route.answered_by = answered_by;
        if answer.is_approval() {
            let now = self.review(forwarded);
            if let Some(resolution) = overtaken(shown, &now) {
                pending.request.decision = now;
                return pending.close(resolution);
            }
        }
        let is_other_project = self.is_from_other_project(forwarded);
        let (scope, grants) = match &answer {
            Answer::GrantedToRequester { grants } => (GrantScope::Session, grants),
            Answer::Granted { scope: GrantScope::Project, grants } if is_other_project => {
                (GrantScope::Project, grants)
            }
            _ => return pending.close(self.resolve(answer)),
        };
        let closed =
            pending.close(Resolution::ApprovedAndGranted { scope, grants: grants.clone() });
        Reply { answer, ..closed }
    }

    /// All that `call` would do here, for an ask that came without its accesses.
    pub fn accesses(&self, call: &ToolCall) -> Vec<Access> {
        self.gate.resolver().accesses(call)
    }

    fn is_from_other_project(&self, forwarded: &ApprovalRequest) -> bool {
        forwarded.project != self.gate.workspace().project
    }

    fn review(&self, forwarded: &ApprovalRequest) -> Decision {
        let resolver = self.gate.resolver();
        let resolver = if self.is_from_other_project(forwarded) {
            resolver.for_other_project()
        } else {
            resolver
        };
        let takes_grants = forwarded.source != RequestSource::SkillInput;
        let rulings = forwarded.decision.rulings.iter().cloned();
        let rulings = rulings.map(|ruling| resolver.review(ruling, takes_grants)).collect();
        Decision { undo: forwarded.decision.undo.clone(), ..Decision::new(rulings) }
    }
}

/// A forwarded ask on its way to its one log record. If it is dropped on the way, it is logged as
/// withdrawn.
struct PendingAsk<'a> {
    log: Option<&'a dyn DecisionLog>,
    request: ApprovalRequest,
    route: Route,
}

impl PendingAsk<'_> {
    fn close(mut self, resolution: Resolution) -> Reply {
        self.record(&resolution);
        let answer = match resolution {
            allowed if allowed.action() == Action::Allow => Answer::Once,
            Resolution::Refused { reason } => Answer::Refused { reason },
            Resolution::Unavailable { why } => Answer::Unavailable { why },
            Resolution::ApproverPolicyDeny { reason } => Answer::Denied { reason },
            _ => Answer::Denied { reason: self.request.decision.reason() },
        };
        Reply { answer, answered_by: self.route.answered_by.take() }
    }

    fn record(&mut self, resolution: &Resolution) {
        if let Some(log) = self.log.take() {
            log.record(&LogEvent::Served {
                request: &self.request,
                route: &self.route,
                resolution,
            });
        }
    }
}

impl Drop for PendingAsk<'_> {
    fn drop(&mut self) {
        self.record(&Resolution::Withdrawn);
    }
}
