//! What the client is told without having asked.

use askgate_core::{Action, ConfigIssue, LogEvent, RequestSource, Settings, Subject};
use serde::Serialize;
use serde_json::{Value, json};

use super::prompts::forwarding;
use super::rpc::Output;
use crate::SessionObserver;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DecisionEvent<'a> {
    result: Action,
    resolution: &'a str,
    agent_name: Option<&'a str>,
    tool_call_id: Option<&'a str>,
    request_id: Option<&'a str>,
    forwarding: Option<Value>,
    answered_by: Option<String>,
    #[serde(flatten)]
    subject: Subject<'a>,
}

impl SessionObserver for Output {
    fn config_loaded(&self, settings: &Settings, problems: &[ConfigIssue]) {
        let describe = |problem: &ConfigIssue| {
            let ConfigIssue { severity, file, message, hint, .. } = problem;
            let message = askgate_core::escape_controls(message);
            let hint = hint.as_deref().map(askgate_core::escape_controls);
            json!({"severity": severity, "file": file, "message": message, "hint": hint, "text": problem.to_string()})
        };
        let problems: Vec<_> = problems.iter().map(describe).collect();
        self.notify("config", json!({"settings": settings, "problems": problems}));
    }

    fn warning(&self, message: &str) {
        self.notify("warning", json!({"message": message}));
    }

    fn event(&self, event: &LogEvent<'_>) {
        let event = match *event {
            LogEvent::Decided(record) if record.source != RequestSource::RpcPrompt => {
                DecisionEvent {
                    result: record.resolution.action(),
                    resolution: record.resolution.name_when(record.answered_by),
                    agent_name: record.call.agent.as_deref(),
                    tool_call_id: record.details.tool_call_id.as_deref(),
                    request_id: record
                        .request
                        .map(|it| it.id.as_str())
                        .or(record.details.tool_call_id.as_deref()),
                    forwarding: None,
                    answered_by: record.answered_by.map(ToString::to_string),
                    subject: Subject::of(record.decision, &record.call.tool, record.call.command()),
                }
            }
            LogEvent::Served { request, route, resolution } => DecisionEvent {
                result: resolution.action(),
                resolution: resolution.name_when(route.answered_by.as_ref()),
                agent_name: request.agent.as_deref(),
                tool_call_id: request.tool_call_id.as_deref(),
                request_id: Some(&request.id),
                forwarding: forwarding(request),
                answered_by: route.answered_by.as_ref().map(ToString::to_string),
                subject: Subject::of(&request.decision, &request.tool, request.command.as_deref()),
            },
            _ => return,
        };
        self.notify("decision", event);
    }
}
