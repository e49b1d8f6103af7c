//! The events and fields of the review log. Those that pi-permission-system writes keep its names.

use std::borrow::Cow;
use std::ops::Range;

use askgate_core::{
    AccessKind, Action, Answer, ApprovalRequest, Decision, DecisionRecord, Direction,
    ForwardingStep, Grant, GrantScope, LogEvent, Operation, Resolution, Route, Subject, ToolCall,
    shorten,
};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::masking::Masker;

/// How many items of a list are kept.
const MOST_ITEMS: usize = 100;

type Mask<'m> = dyn for<'a> Fn(&mut Masker, &'a str) -> Cow<'a, str> + 'm;

/// Fields in the order in which they were set, each masked and cut to size.
pub(super) struct Record {
    fields: Vec<(&'static str, Value)>,
    masker: Masker,
    width: usize,
    is_cut: bool,
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields.iter().map(|(name, value)| (name, value)))
    }
}

impl Record {
    /// The name and the fields of `event` in the session `session_id`, with no text longer than
    /// `width`.
    pub(super) fn of(
        event: &LogEvent<'_>,
        session_id: Option<&str>,
        width: usize,
    ) -> Option<(&'static str, Self)> {
        let fields = Vec::with_capacity(32);
        let mut record = Self { fields, masker: Masker::default(), width, is_cut: false };
        let name = match *event {
            LogEvent::Decided(decided) => record.decided(&decided),
            LogEvent::Prompted { request, route } => {
                record.request(request);
                record.outcome(None);
                let Some(route) = route else {
                    return Some(("permission_request.waiting", record));
                };
                record.route(request, route, None);
                "forwarded_permission.prompted"
            }
            LogEvent::Served { request, route, resolution } => {
                record.request(request);
                record.outcome(Some(resolution));
                record.set("answeredBy", route.answered_by.as_ref().map(ToString::to_string));
                record.route(request, route, None);
                match resolution {
                    Resolution::Granted | Resolution::Yolo => "forwarded_permission.auto_approved",
                    Resolution::PolicyDeny => "forwarded_permission.auto_denied",
                    _ if resolution.action() == Action::Allow => "forwarded_permission.approved",
                    _ => "forwarded_permission.denied",
                }
            }
            LogEvent::Forwarding { request, route, step } => {
                record.set_plain("requestId", request.id.as_str());
                record.route(request, route, session_id);
                record.forwarding_step(route, step)?
            }
            LogEvent::ForwardingWarning(message) => {
                record.set("message", message);
                "permission_forwarding.warning"
            }
            _ => return None,
        };
        Some((name, record))
    }

    fn decided(&mut self, decided: &DecisionRecord<'_>) -> &'static str {
        let DecisionRecord { source, call, details, decision, request, resolution, .. } = *decided;
        // The call goes first, so that `masked` and `cut` speak of it alone and its secrets are
        // known in what follows.
        let mut replayable = replayable(call, decision);
        let (line, commands) = (call.command(), commands(decision));
        self.clean(&mut replayable, &|masker, text| {
            if Some(text) == line { masker.line(text, &commands) } else { masker.call(text) }
        });
        self.set_plain("call", replayable);
        self.set_plain("masked", self.masker.has_masked());
        self.set_plain("cut", self.is_cut);
        self.set_plain("requestId", request.map(|request| request.id.as_str()));
        self.set_plain("source", json!(source));
        self.set("agentName", call.agent.as_deref());
        self.set("toolCallId", details.tool_call_id.as_deref());
        self.judged(&call.tool, call.command(), details.preview.as_deref(), decision);
        self.outcome(Some(resolution));
        self.set("answeredBy", decided.answered_by.map(ToString::to_string));
        self.fields.rotate_left(3);
        match resolution {
            Resolution::PolicyAllow => "permission_request.allowed",
            Resolution::FreeRead => "permission_request.infrastructure_auto_allowed",
            Resolution::Granted => "permission_request.session_approved",
            Resolution::Yolo => "permission_request.auto_approved",
            Resolution::LeftToAgent => "permission_request.left_to_agent",
            Resolution::PolicyDeny => "permission_request.blocked",
            _ if resolution.action() == Action::Allow => "permission_request.approved",
            _ => "permission_request.denied",
        }
    }

    fn request(&mut self, request: &ApprovalRequest) {
        self.set("requestId", request.id.as_str());
        self.set_plain("source", json!(request.source));
        self.set("agentName", request.agent.as_deref());
        self.set("toolCallId", request.tool_call_id.as_deref());
        self.judged(
            &request.tool,
            request.command.as_deref(),
            request.preview.as_deref(),
            &request.decision,
        );
    }

    fn judged(
        &mut self,
        tool: &str,
        command: Option<&str>,
        preview: Option<&str>,
        decision: &Decision,
    ) {
        let accesses = || {
            decision
                .principal()
                .map(|(it, _)| it)
                .into_iter()
                .chain(decision.rulings.iter().map(|it| &it.access))
        };
        let first = |is_kind: fn(&AccessKind) -> bool| {
            accesses().find(|it| is_kind(&it.kind)).map(|it| it.subject())
        };
        let subject = Subject::of(decision, tool, command);
        self.set("toolName", tool);
        let commands = commands(decision);
        self.set_with("command", command, &|masker, line| masker.line(line, &commands));
        let held = decision.principal().filter(|(_, finding)| finding.action != Action::Allow);
        let part = held.and_then(|(access, _)| access.span).map_or(0..0, |it| it.start..it.end);
        self.set_with("part", if part.is_empty() { None } else { command }, &|masker, line| {
            Cow::Owned(masker.part(line, &commands, part.clone()).into_owned())
        });
        self.set("path", first(|kind| matches!(kind, AccessKind::Path(path) if path.is_certain())));
        self.set("skillName", first(|kind| matches!(kind, AccessKind::Skill { .. })));
        self.set(
            "target",
            first(|kind| {
                matches!(kind, AccessKind::Mcp(_) | AccessKind::Tool { value: Some(_), .. })
            }),
        );
        let writes = accesses().any(|access| {
            matches!(&access.kind, AccessKind::Path(path)
                if path.is_certain() && path.direction().includes(Direction::Write))
        });
        self.set_with("toolInputPreview", preview, &|masker, preview| {
            masker.preview(preview, tool, writes).into()
        });
        self.set("message", decision.principal().map(|(access, finding)| finding.explain(access)));
        self.set("surface", subject.surface);
        self.set_plain("origin", subject.origin);
        let is_granted = subject.origin == "session";
        self.set(
            if is_granted { "sessionApprovalPattern" } else { "matchedPattern" },
            subject.matched_pattern,
        );
        self.set_plain("verdict", json!(decision.action()));
    }

    fn outcome(&mut self, resolution: Option<&Resolution>) {
        self.set_plain("action", json!(resolution.map(Resolution::action)));
        self.set_plain("resolution", resolution.map(state));
        let why = match resolution {
            Some(Resolution::Refused { reason }) => reason.as_deref(),
            Some(
                Resolution::ApproverPolicyDeny { reason: why } | Resolution::Unavailable { why },
            ) => Some(&**why),
            _ => None,
        };
        self.set("denialReason", why);
        match resolution {
            Some(Resolution::ApprovedAndGranted { scope, grants }) => {
                self.set_plain("scope", json!(scope));
                self.set(
                    "patterns",
                    grants.iter().map(|it: &Grant| it.coverage.to_string()).collect::<Vec<_>>(),
                );
            }
            Some(Resolution::ApprovedButNotKept { why }) => self.set("error", why.as_str()),
            _ => {}
        }
    }

    fn route(&mut self, request: &ApprovalRequest, route: &Route, own_session: Option<&str>) {
        let requester = request.requester.as_ref();
        let agent = requester.and_then(|it| it.agent.as_deref()).or(request.agent.as_deref());
        self.set("requesterAgentName", agent.unwrap_or("unknown"));
        self.set("requesterSessionId", requester.map(|it| it.session_id.as_str()).or(own_session));
        self.set("targetSessionId", route.target_session.as_deref());
        self.set_plain("requestPath", route.request_path.as_deref());
        self.set_plain("responsePath", route.response_path.as_deref());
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
        self.set_plain("approved", state.starts_with("approved"));
        self.set_plain("state", state);
        self.set("denialReason", why);
        self.set("responderSessionId", route.target_session.as_deref());
        Some("forwarded_permission.response_received")
    }

    /// Sets a field that may hold an agent's or a person's text.
    fn set(&mut self, name: &'static str, value: impl Into<Value>) {
        self.set_with(name, value, &|masker, text| masker.quotation(text));
    }

    fn set_with(&mut self, name: &'static str, value: impl Into<Value>, mask: &Mask<'_>) {
        let mut value = value.into();
        self.clean(&mut value, mask);
        self.fields.push((name, value));
    }

    /// Sets a field whose value is askgate's own.
    fn set_plain(&mut self, name: &'static str, value: impl Into<Value>) {
        self.fields.push((name, value.into()));
    }

    fn clean(&mut self, value: &mut Value, mask: &Mask<'_>) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(masked) = mask(&mut self.masker, text) {
                    *text = masked;
                }
                if let Cow::Owned(cut) = shorten(text, self.width) {
                    (*text, self.is_cut) = (cut, true);
                }
            }
            Value::Array(items) => {
                self.is_cut |= items.len() > MOST_ITEMS;
                items.truncate(MOST_ITEMS);
                items.iter_mut().for_each(|item| self.clean(item, mask));
            }
            Value::Object(fields) => {
                fields
                    .iter_mut()
                    .filter(|(name, _)| *name != "kind")
                    .for_each(|(_, field)| self.clean(field, mask));
            }
            _ => {}
        }
    }
}

/// Where the commands of a line stand, in order.
fn commands(decision: &Decision) -> Vec<Range<usize>> {
    let mut commands = Vec::new();
    for access in decision.rulings.iter().map(|ruling| &ruling.access) {
        if let (AccessKind::Command(_), Some(span)) = (&access.kind, access.span) {
            commands.push(span.start..span.end);
        }
    }
    commands.sort_by_key(|command| command.start);
    commands
}

/// What it takes, with the tool's and the agent's name, to judge `call` again.
fn replayable(call: &ToolCall, decision: &Decision) -> Value {
    let is_used = |skill: &str| {
        decision
            .rulings
            .iter()
            .any(|it| matches!(&it.access.kind, AccessKind::Skill { name } if name == skill))
    };
    let skills: Vec<_> = call.skills.iter().filter(|skill| is_used(&skill.name)).collect();
    // A word that only might be a path may as well be a key, or what a file is to hold.
    let is_restricted = |word: &str| {
        let mut restricted = decision.rulings.iter().filter(|it| it.action().restricts());
        restricted.any(|it| matches!(&it.access.kind, AccessKind::Path(it) if it.path() == word))
    };
    let mut operations = Vec::from_iter(&call.operations);
    operations.retain(|it| !matches!(it, Operation::PossiblePath { path } if !is_restricted(path)));
    json!({"operations": operations, "cwd": call.cwd, "skills": skills})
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
