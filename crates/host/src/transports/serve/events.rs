//! What the client is told without having asked.

use askgate_core::{Action, ConfigIssue, LogEvent, RequestSource, Settings, Subject};
use serde::Serialize;
use serde_json::json;

use super::rpc::Output;
use crate::SessionObserver;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DecisionEvent<'a> {
    result: Action,
    resolution: &'a str,
    agent_name: Option<&'a str>,
    tool_call_id: Option<&'a str>,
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
        if let LogEvent::Decided(record) = event
            && record.source != RequestSource::RpcPrompt
        {
            let event = DecisionEvent {
                result: record.resolution.action(),
                resolution: record.resolution.as_str(),
                agent_name: record.call.agent.as_deref(),
                tool_call_id: record.details.tool_call_id.as_deref(),
                subject: Subject::of(record.decision, &record.call.tool, record.call.command()),
            };
            self.notify("decision", event);
        }
    }
}
