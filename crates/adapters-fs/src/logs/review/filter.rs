use std::time::SystemTime;

use askgate_core::{Action, Ending, Pattern};

use super::ReviewRecord;

/// Which records are wanted. A condition that is empty holds for all.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LogFilter {
    /// From this time on.
    pub since: Option<SystemTime>,
    /// Before this time.
    pub until: Option<SystemTime>,
    /// With one of these verdicts, before anyone was asked.
    pub verdicts: Vec<Action>,
    /// That ended in one of these ways.
    pub endings: Vec<Ending>,
    /// Of a tool that one of these matches.
    pub tools: Vec<Pattern>,
    /// Of this named agent.
    pub agent: Option<String>,
    /// Of this session.
    pub session: Option<String>,
    /// Of this project.
    pub project: Option<String>,
    /// Whose command, path or target holds this text.
    pub text: Option<String>,
}

impl LogFilter {
    /// Whether `record` meets every condition.
    pub fn admits(&self, record: &ReviewRecord) -> bool {
        let is =
            |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        self.since.is_none_or(|since| record.timestamp >= since)
            && self.until.is_none_or(|until| record.timestamp < until)
            && (self.verdicts.is_empty()
                || record.verdict().is_some_and(|it| self.verdicts.contains(&it)))
            && (self.endings.is_empty()
                || record.ending().is_some_and(|it| self.endings.contains(&it)))
            && (self.tools.is_empty()
                || self.tools.iter().any(|tool| tool.matches(record.tool(), "")))
            && is(&self.agent, &record.agent_name)
            && is(&self.session, &record.session_id)
            && is(&self.project, &record.project)
            && self.text.as_ref().is_none_or(|text| record.subject().contains(text))
    }
}
