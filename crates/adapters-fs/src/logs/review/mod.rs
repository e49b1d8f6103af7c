//! The review log: its records, how they are written, and how they are read back. Reading takes no
//! more memory for a longer log.

mod describe;
mod files;
mod filter;
mod original;
mod reader;
mod record;
mod sharing;

use std::fmt;
use std::sync::Arc;

use askgate_core::{ConfigReader, DecisionLog, LogEvent};
use serde::Serialize;

pub use files::{LogReadError, LogSnapshot, LogSource};
pub use filter::LogFilter;
pub use reader::{LogEntry, LogReader, UnreadLines};
pub use record::{RecordField, ReviewRecord};
pub use sharing::mask_request;

use super::LogFile;

/// Writes a record of every decision while the `permissionReviewLog` setting is on.
pub struct ReviewLog {
    file: LogFile,
    config: Arc<dyn ConfigReader>,
    project: String,
    session_id: Option<String>,
    coding_agent: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InSession<'a, Fields> {
    session_id: Option<&'a str>,
    project: &'a str,
    coding_agent: Option<&'a str>,
    #[serde(flatten)]
    fields: Fields,
}

impl ReviewLog {
    /// The log of one session, in `file`, that follows the settings of `config`. Making one touches
    /// nothing.
    pub fn new(
        file: LogFile,
        config: Arc<dyn ConfigReader>,
        project: &str,
        session_id: Option<&str>,
    ) -> Self {
        Self {
            file,
            config,
            project: project.to_owned(),
            session_id: session_id.map(str::to_owned),
            coding_agent: None,
        }
    }

    /// The same log, naming in each record the program whose calls these are, such as `claude`.
    #[must_use]
    pub fn of_coding_agent(self, name: &'static str) -> Self {
        Self { coding_agent: Some(name), ..self }
    }

    /// Writes a record of the host's own. `fields` is a map or a struct, and is neither masked nor
    /// cut.
    pub fn note(&self, event: &str, fields: impl Serialize) {
        if self.config.current().settings.permission_review_log {
            let (session_id, coding_agent) = (self.session_id.as_deref(), self.coding_agent);
            self.file.write(
                "review",
                event,
                InSession { session_id, project: &self.project, coding_agent, fields },
            );
        }
    }
}

impl DecisionLog for ReviewLog {
    fn record(&self, event: &LogEvent<'_>) {
        let settings = &self.config.current().settings;
        if !settings.permission_review_log {
            return;
        }
        let (session_id, width) = (self.session_id.as_deref(), settings.review_log_field_max_width);
        if let Some(record) = describe::record_of(event, session_id, width) {
            self.note(&record.event, &record);
        }
    }
}

impl fmt::Debug for ReviewLog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ReviewLog").field("file", &self.file).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use askgate_core::mock::MockApprovalRequester;
    use askgate_core::{
        Action, Answer, CallDetails, Config, EmptyDisk, FileTool, Gate, GateRunner, GrantScope,
        Layer, LayerKind, Operation, PermissionPrompter, SessionRules, SkillFolder, ToolCall,
        Workspace,
    };
    use serde_json::{Value, json};

    use super::*;

    fn config() -> Config {
        let layer = Layer::new(LayerKind::User, "config.json")
            .with_rule("read", "*", Action::Allow)
            .with_rule("bash", "rm *", Action::Deny);
        Config::from_layers([layer])
    }

    /// The records of `calls`, each prompt being approved for the session.
    fn records(config: Config, calls: &[ToolCall]) -> Vec<Value> {
        let folder = tempfile::tempdir().unwrap();
        let (path, config) = (folder.path().join("review.jsonl"), Arc::new(Arc::new(config)));
        let file = LogFile::new(&path, |warning| panic!("{warning}"));
        let log = Arc::new(
            ReviewLog::new(file, config.clone(), "/project", Some("one")).of_coding_agent("pi"),
        );
        let mut person = MockApprovalRequester::new();
        person.expect_request().returning(|it| Answer::Granted {
            scope: GrantScope::Session,
            grants: it.grants.clone(),
        });
        let rules = Arc::new(SessionRules::in_memory());
        let gate =
            Gate::new(config, rules, Arc::new(EmptyDisk), Workspace::new("/project", "/home"));
        let runner = GateRunner::new(
            Arc::new(gate),
            PermissionPrompter::new(Arc::new(person), log.clone(), "id"),
            log,
        );
        let details =
            CallDetails::new(Some("call-1".to_owned()), Some("2 lines\n+ private".to_owned()));
        calls.iter().for_each(|call| drop(pollster::block_on(runner.authorize(call, &details))));
        let text = std::fs::read_to_string(path).unwrap_or_default();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[test]
    fn every_decision_has_a_record() {
        let make = ToolCall::bash("make all");
        let calls =
            [ToolCall::file(FileTool::Read, "a"), ToolCall::bash("rm a"), make.clone(), make];
        let events: Vec<_> = records(config(), &calls)
            .iter()
            .map(|it| json!([it["event"], it["resolution"]]))
            .collect();
        let expected = json!([
            ["permission_request.allowed", "policy_allow"],
            ["permission_request.blocked", "policy_denied"],
            ["permission_request.waiting", null],
            ["permission_request.approved", "approved_for_session"],
            ["permission_request.session_approved", "session_approved"],
        ]);
        assert_eq!(json!(events), expected);
    }

    #[test]
    fn a_record_of_version_1_has_these_fields() {
        let mut record = records(config(), &[ToolCall::bash("make all").by("builder")]).remove(1);
        humantime::parse_rfc3339(record["timestamp"].take().as_str().unwrap()).unwrap();
        let expected = r#"{
            "timestamp": null, "extension": "askgate", "stream": "review", "event": "permission_request.approved",
            "version": 1, "sessionId": "one", "project": "/project", "requestId": "id-1", "source": "tool_call",
            "agentName": "builder", "toolCallId": "call-1", "toolName": "bash", "command": "make all", "path": null,
            "skillName": null, "target": null, "toolInputPreview": "2 lines", "part": "make all", "codingAgent": "pi",
            "message": "held for approval by default, as no bash rule matches; it runs code", "surface": "bash", "origin": "builtin",
            "matchedPattern": null, "verdict": "ask", "action": "allow", "resolution": "approved_for_session",
            "answeredBy": "prompt", "denialReason": null, "scope": "session", "patterns": ["make all *"], "masked": false, "cut": false,
            "call": {"operations": [{"kind": "shell", "command": "make all", "workdir": null}], "cwd": null, "skills": []}
        }"#;
        assert_eq!(record, serde_json::from_str::<Value>(expected).unwrap());
    }

    #[test]
    fn a_record_holds_its_call_and_only_the_skills_that_it_reads() {
        let skill = |name: &str| SkillFolder::new(name, format!("/project/{name}"));
        let mut call = ToolCall::file(FileTool::Read, "../used/SKILL.md");
        (call.cwd, call.skills) = (Some("sub".to_owned()), vec![skill("used"), skill("other")]);
        let logged = records(config(), std::slice::from_ref(&call)).pop().unwrap()["call"].take();
        assert_eq!(
            serde_json::from_value::<Vec<Operation>>(logged["operations"].clone()).unwrap(),
            call.operations
        );
        assert_eq!((&logged["cwd"], &logged["skills"]), (&json!("sub"), &json!([skill("used")])));
    }

    #[test]
    fn a_record_says_when_its_call_was_masked_or_cut() {
        let long = format!("rm {}", "é".repeat(2000));
        let records = records(config(), &["deploy --token hunter2", &long].map(ToolCall::bash));
        assert!(!json!(records).to_string().contains("hunter2"));
        assert_eq!(json!([records[1]["masked"], records[1]["cut"]]), json!([true, false]));
        assert_eq!(json!([records[2]["masked"], records[2]["cut"]]), json!([false, true]));
        assert_eq!(records[2]["command"].as_str().unwrap().chars().count(), 1001);
    }

    #[test]
    fn a_record_reads_back_as_the_call_that_it_was_made_from() {
        let call = ToolCall::bash("make all").by("builder");
        let line = records(config(), std::slice::from_ref(&call)).remove(1).to_string();
        let record: ReviewRecord = serde_json::from_str(&line).unwrap();
        let past = record.past_call(|_, _| panic!("the record holds its call"));
        assert_eq!(past, Some(askgate_core::PastCall::new(call, askgate_core::Ending::Approved)));
    }

    #[test]
    fn nothing_is_written_while_the_setting_is_off() {
        let mut config = config();
        config.settings.permission_review_log = false;
        assert_eq!(records(config, &[ToolCall::bash("make")]), [Value::Null; 0]);
    }
}
