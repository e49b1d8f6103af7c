//! Makes the record of an event, with each text masked and then cut to size.

use std::borrow::Cow;
use std::ops::Range;

use askgate_core::{
    AccessKind, Action, Answer, AnsweredBy, ApprovalRequest, Decision, DecisionRecord, Direction,
    ForwardingStep, GrantScope, LogEvent, Operation, RequestSource, Resolution, Route, Subject,
    Target, ToolCall, shorten,
};
use serde_json::{Value, json};

use super::record::{LoggedCall, ReviewRecord, event_of};
use crate::logs::masking::Masker;

/// How many items of a list are kept.
const MOST_ITEMS: usize = 100;

type Mask<'m> = dyn for<'a> Fn(&mut Masker, &'a str) -> Cow<'a, str> + 'm;

/// The record of `event` in the session `session_id`, with no text longer than `width`.
pub(super) fn record_of(
    event: &LogEvent<'_>,
    session_id: Option<&str>,
    width: usize,
) -> Option<ReviewRecord> {
    let texts = Texts { masker: Masker::default(), width, has_cut: false };
    let mut draft = Draft { record: ReviewRecord::empty(), texts };
    let name = match *event {
        LogEvent::Decided(decided) => {
            draft.decided(&decided);
            event_of(decided.resolution)
        }
        LogEvent::Prompted { request, route: None } => {
            draft.request(request, None);
            "permission_request.waiting"
        }
        LogEvent::Prompted { request, route: Some(route) } => {
            draft.request(request, None);
            draft.route(request, route, None);
            "forwarded_permission.prompted"
        }
        LogEvent::Served { request, route, resolution } => {
            draft.request(request, Some(resolution));
            let answered_by = route.answered_by.as_ref().map(ToString::to_string);
            *draft.record.answered_by = draft.texts.quotation(answered_by.as_deref());
            draft.route(request, route, None);
            match resolution {
                Resolution::Granted | Resolution::Yolo => "forwarded_permission.auto_approved",
                Resolution::PolicyDeny => "forwarded_permission.auto_denied",
                _ if resolution.action() == Action::Allow => "forwarded_permission.approved",
                _ => "forwarded_permission.denied",
            }
        }
        LogEvent::Forwarding { request, route, step } => {
            *draft.record.request_id = Some(request.id.clone());
            draft.route(request, route, session_id);
            draft.forwarding_step(route, step)?
        }
        LogEvent::LinkDeferred { request, link, why } => {
            draft.request(request, None);
            *draft.record.answered_by =
                draft.texts.quotation(Some(&AnsweredBy::Link(link.to_owned()).to_string()));
            *draft.record.message = draft.texts.quotation(Some(why));
            "authorizer.deferred"
        }
        LogEvent::ForwardingWarning(message) => {
            *draft.record.message = draft.texts.quotation(Some(message));
            "permission_forwarding.warning"
        }
        _ => return None,
    };
    Some(ReviewRecord { event: name.to_owned(), ..draft.record })
}

struct Draft {
    record: ReviewRecord,
    texts: Texts,
}

/// Prepares the texts of one record. A secret that it finds in one is hidden in all that follow.
struct Texts {
    masker: Masker,
    width: usize,
    has_cut: bool,
}

impl Draft {
    fn decided(&mut self, decided: &DecisionRecord<'_>) {
        let DecisionRecord { source, call, details, decision, request, resolution, .. } = *decided;
        let Self { record, texts } = self;
        // The call goes first, so that `masked` and `cut` speak of it alone and its secrets are
        // known in what follows.
        let mut replayable = replayable(call, decision);
        let (line, commands) = (call.command(), commands(decision));
        texts.clean_all(&mut replayable, &|masker, text| {
            if Some(text) == line { masker.line(text, &commands) } else { masker.call(text) }
        });
        *record.call = serde_json::value::to_raw_value(&replayable).ok();
        let has_secret =
            decision.rulings.iter().any(|it| matches!(it.access.kind, AccessKind::Secret { .. }));
        *record.masked = Some(texts.masker.has_masked() || has_secret);
        *record.cut = Some(texts.has_cut);
        *record.request_id = request.map(|request| request.id.clone());
        self.caller(source, call.agent.as_deref(), details.tool_call_id.as_deref());
        self.judged(&call.tool, line, details.preview.as_deref(), decision);
        self.outcome(Some(resolution));
        let answered_by = decided.answered_by.map(ToString::to_string);
        *self.record.answered_by = self.texts.quotation(answered_by.as_deref());
    }

    fn request(&mut self, request: &ApprovalRequest, resolution: Option<&Resolution>) {
        *self.record.request_id = self.texts.quotation(Some(&request.id));
        self.caller(request.source, request.agent.as_deref(), request.tool_call_id.as_deref());
        let (command, preview) = (request.command.as_deref(), request.preview.as_deref());
        self.judged(&request.tool, command, preview, &request.decision);
        self.outcome(resolution);
    }

    fn caller(&mut self, source: RequestSource, agent: Option<&str>, call_id: Option<&str>) {
        *self.record.source = json!(source).as_str().map(str::to_owned);
        *self.record.agent_name = self.texts.quotation(agent);
        *self.record.tool_call_id = self.texts.quotation(call_id);
    }

    fn judged(
        &mut self,
        tool: &str,
        command: Option<&str>,
        preview: Option<&str>,
        decision: &Decision,
    ) {
        let Self { record, texts } = self;
        let principal = decision.principal();
        let accesses = || {
            let all = decision.rulings.iter().map(|it| &it.access);
            principal.map(|(access, _)| access).into_iter().chain(all)
        };
        let first = |is_kind: fn(&AccessKind) -> bool| {
            accesses().find(|it| is_kind(&it.kind)).map(|it| it.subject())
        };
        *record.tool_name = texts.quotation(Some(tool));

        let commands = commands(decision);
        *record.command =
            command.map(|it| texts.clean(it, &|masker, it| masker.line(it, &commands)));
        let held = principal.filter(|(_, finding)| finding.action.restricts());
        let span = held.and_then(|(access, _)| access.span).filter(|it| it.start < it.end);
        *record.part = command.zip(span).map(|(line, span)| {
            texts.clean(line, &|masker, line| masker.part(line, &commands, span.start..span.end))
        });

        let path = first(|kind| match kind {
            AccessKind::Path(path) => path.is_certain(),
            AccessKind::Opening(opening) => opening.target.path().is_some(),
            _ => false,
        });
        *record.path = texts.quotation(path.as_deref());
        let skill = first(|kind| matches!(kind, AccessKind::Skill { .. }));
        *record.skill_name = texts.quotation(skill.as_deref());
        let target = first(|kind| match kind {
            AccessKind::Opening(opening) => matches!(opening.target, Target::Host(_)),
            _ => matches!(kind, AccessKind::Mcp(_) | AccessKind::Tool { value: Some(_), .. }),
        });
        *record.target = texts.quotation(target.as_deref());
        let writes = accesses().any(|access| {
            matches!(&access.kind, AccessKind::Path(path)
                if path.is_certain() && path.direction().includes(Direction::Write))
        });
        *record.tool_input_preview = preview
            .map(|it| texts.clean(it, &|masker, it| masker.preview(it, tool, writes).into()));

        let message = principal.map(|(access, finding)| finding.explain(access));
        *record.message = texts.quotation(message.as_deref());
        let subject = Subject::of(decision, tool, command);
        *record.surface = texts.quotation(Some(subject.surface));
        *record.origin = Some(subject.origin.into());
        let pattern = texts.quotation(subject.matched_pattern).map(Value::from);
        if subject.origin == "session" {
            *record.session_approval_pattern = pattern;
        } else {
            *record.matched_pattern = pattern;
        }
        *record.verdict = Some(decision.action());
        if decision.is_confined {
            *record.confined = Some(true);
        }
    }

    fn outcome(&mut self, resolution: Option<&Resolution>) {
        let Self { record, texts } = self;
        *record.action = resolution.map(|it| json!(it.action()));
        *record.resolution = resolution.map(|it| state(it).to_owned());
        *record.denial_reason = texts.quotation(match resolution {
            Some(Resolution::Refused { reason }) => reason.as_deref(),
            Some(Resolution::ApproverPolicyDeny { reason }) => Some(reason),
            Some(Resolution::Unavailable { why }) => Some(why),
            _ => None,
        });
        match resolution {
            Some(Resolution::ApprovedAndGranted { scope, grants }) => {
                let patterns = grants.iter().take(MOST_ITEMS).map(|it| it.coverage.to_string());
                *record.scope = Some(json!(scope));
                *record.patterns = Some(patterns.map(|it| texts.quotation(Some(&it))).collect());
            }
            Some(Resolution::ApprovedButNotKept { why }) => {
                *record.error = texts.quotation(Some(why)).map(Value::from);
            }
            _ => {}
        }
    }

    fn route(&mut self, request: &ApprovalRequest, route: &Route, own_session: Option<&str>) {
        let Self { record, texts } = self;
        let mut quoted = |text: Option<&str>| texts.quotation(text).map(Value::from);
        let requester = request.requester.as_ref();
        let agent = requester.and_then(|it| it.agent.as_deref()).or(request.agent.as_deref());
        *record.requester_agent_name = quoted(agent.or(Some("unknown")));
        *record.requester_session_id = quoted(requester.map(|it| &*it.session_id).or(own_session));
        *record.target_session_id = quoted(route.target_session.as_deref());
        *record.request_path = route.request_path.as_deref().map(Value::from);
        *record.response_path = route.response_path.as_deref().map(Value::from);
    }

    fn forwarding_step(&mut self, route: &Route, step: ForwardingStep<'_>) -> Option<&'static str> {
        let answer = match step {
            ForwardingStep::RequestCreated => return Some("forwarded_permission.request_created"),
            ForwardingStep::TimedOut => return Some("forwarded_permission.response_timed_out"),
            ForwardingStep::ResponseReceived(answer) => answer,
            _ => return None,
        };
        let (state, why) = match answer {
            Answer::Once => ("approved", None),
            Answer::Granted { .. } | Answer::GrantedToRequester { .. } => {
                ("approved_for_session", None)
            }
            Answer::Refused { reason: Some(why) }
            | Answer::Denied { reason: why }
            | Answer::Unavailable { why } => ("denied_with_reason", Some(why.as_str())),
            _ => ("denied", None),
        };
        let Self { record, texts } = self;
        *record.approved = Some(answer.is_approval().into());
        *record.state = Some(state.into());
        *record.denial_reason = texts.quotation(why);
        *record.responder_session_id =
            texts.quotation(route.target_session.as_deref()).map(Value::from);
        Some("forwarded_permission.response_received")
    }
}

impl Texts {
    /// Prepares a text that may quote an agent or a person.
    fn quotation(&mut self, text: Option<&str>) -> Option<String> {
        text.map(|text| self.clean(text, &|masker, text| masker.quotation(text)))
    }

    fn clean(&mut self, text: &str, mask: &Mask<'_>) -> String {
        let masked = mask(&mut self.masker, text);
        let short = shorten(&masked, self.width);
        self.has_cut |= matches!(short, Cow::Owned(_));
        short.into_owned()
    }

    fn clean_all(&mut self, value: &mut Value, mask: &Mask<'_>) {
        match value {
            Value::String(text) => *text = self.clean(text, mask),
            Value::Array(items) => {
                self.has_cut |= items.len() > MOST_ITEMS;
                items.truncate(MOST_ITEMS);
                for item in items {
                    self.clean_all(item, mask);
                }
            }
            Value::Object(fields) => {
                for (_, field) in fields.iter_mut().filter(|(name, _)| *name != "kind") {
                    self.clean_all(field, mask);
                }
            }
            _ => {}
        }
    }
}

/// Where the commands of a line stand, in order.
pub(super) fn commands(decision: &Decision) -> Vec<Range<usize>> {
    let mut commands = Vec::new();
    for access in decision.rulings.iter().map(|ruling| &ruling.access) {
        if let (AccessKind::Command(_), Some(span)) = (&access.kind, access.span) {
            commands.push(span.start..span.end);
        }
    }
    commands.sort_by_key(|command| command.start);
    commands
}

fn replayable(call: &ToolCall, decision: &Decision) -> Value {
    let is_used = |skill: &str| {
        decision
            .rulings
            .iter()
            .any(|it| matches!(&it.access.kind, AccessKind::Skill { name } if name == skill))
    };
    let skills = call.skills.iter().filter(|skill| is_used(&skill.name)).cloned().collect();
    // A word that only might be a path may as well be a key, or what a file is to hold.
    let is_restricted = |word: &str| {
        let mut restricted = decision.rulings.iter().filter(|it| it.action().restricts());
        restricted.any(|it| matches!(&it.access.kind, AccessKind::Path(it) if it.path() == word))
    };
    let mut operations = call.operations.clone();
    operations.retain(|it| !matches!(it, Operation::PossiblePath { path } if !is_restricted(path)));
    json!(LoggedCall {
        operations,
        cwd: call.cwd.clone(),
        skills,
        confinable: call.can_be_confined
    })
}

fn state(resolution: &Resolution) -> &'static str {
    match resolution {
        Resolution::Approved | Resolution::ApprovedButNotKept { .. } => "approved",
        Resolution::ApprovedAndGranted { scope: GrantScope::Session, .. } => "approved_for_session",
        Resolution::ApprovedAndGranted { .. } => "approved_always",
        Resolution::PolicyDeny | Resolution::ApproverPolicyDeny { .. } => "policy_denied",
        Resolution::Refused { reason: None } => "denied",
        Resolution::Refused { .. } => "denied_with_reason",
        other => other.as_str(),
    }
}
