//! An ask as JSON, for `askgate watch --json` and for a link that is a program.

use askgate_core::{ApprovalRequest, Choice, Kinds, RequestText, Span};
use serde::Serialize;

#[derive(Serialize)]
#[serde(tag = "event", rename = "request", rename_all = "camelCase")]
pub(crate) struct RequestLine<'a> {
    id: &'a str,
    session_id: Option<&'a str>,
    agent_name: Option<&'a str>,
    coding_agent: Option<&'a str>,
    project: &'a str,
    tool: &'a str,
    command: Option<&'a str>,
    marks: Vec<Span>,
    /// Those of all its commands.
    kinds: Kinds,
    needs_person: bool,
    #[serde(flatten)]
    text: RequestText,
    message: String,
    answers: Vec<Choice>,
    server_answers: Vec<Choice>,
    patterns: Vec<String>,
}

impl<'a> RequestLine<'a> {
    /// `request`, which has these `answers`. `session` is the one that asks, unless it was forwarded.
    pub(crate) fn new(
        request: &'a ApprovalRequest,
        session: Option<&'a str>,
        answers: Vec<Choice>,
    ) -> Self {
        let text = request.text();
        let kinds = request.decision.rulings.iter().filter_map(|ruling| ruling.access.kinds());
        Self {
            id: &request.id,
            session_id: request.requester.as_ref().map(|it| it.session_id.as_str()).or(session),
            agent_name: request.agent.as_deref(),
            coding_agent: request.coding_agent.as_deref(),
            project: &request.project,
            tool: &request.tool,
            command: request.command.as_deref(),
            marks: marks(request),
            kinds: kinds.fold(Kinds::default(), |all, more| all | more),
            needs_person: request.decision.needs_person(),
            message: text.to_string(),
            text,
            answers,
            server_answers: request.server_choices(),
            patterns: request.patterns(),
        }
    }
}

/// The parts of the command that ask, in the order in which they start.
pub(crate) fn marks(request: &ApprovalRequest) -> Vec<Span> {
    let mut marks =
        Vec::from_iter(request.decision.deciding().filter_map(|(access, _)| access.span));
    marks.sort_by_key(|span| (span.start, span.end));
    marks.dedup();
    marks
}
