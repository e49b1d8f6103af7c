use askgate_core::{Action, Pattern};
use jiff::Timestamp;

use super::{Ending, Record};

/// Which records are wanted. A condition that is empty holds for all.
#[derive(Default)]
pub(crate) struct Filter {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub verdicts: Vec<Action>,
    pub endings: Vec<Ending>,
    pub tools: Vec<Pattern>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub project: Option<String>,
    pub text: Option<String>,
}

impl Filter {
    pub(crate) fn admits(&self, record: &Record) -> bool {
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
