//! A request in words, the same for every screen.

use std::fmt;

use serde::Serialize;

use crate::path::below;
use crate::{ApprovalRequest, RequestSource, escape_controls, shorten};

/// The whole of each stands below the title.
const TITLE_PART_LENGTH: usize = 60;

/// An [`ApprovalRequest`] as plain text. Every string is one line, with its control characters
/// escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestText {
    /// Who wants what.
    pub title: String,
    /// The whole command, and any preview.
    pub call: Vec<String>,
    /// What needs approval, worst first.
    pub asks: Vec<String>,
    /// What an answer other than "once" would grant.
    pub grants: Vec<String>,
    /// What it would grant if the person chose the whole MCP server. Empty for any other call.
    pub server_grants: Vec<String>,
}

impl ApprovalRequest {
    /// This request as plain text that is safe to show.
    pub fn text(&self) -> RequestText {
        let lines = self.command.iter().chain(&self.preview).flat_map(|text| text.split('\n'));
        let mut asks = self.decision.asks();
        asks.extend(self.decision.undo_advice());
        asks.extend(self.decision.trust_advice().map(str::to_owned));
        RequestText {
            title: escape_controls(&self.title()).into_owned(),
            call: lines.map(|line| escape_controls(line).into_owned()).collect(),
            asks,
            grants: self.grants.iter().map(ToString::to_string).collect(),
            server_grants: self.server_grants().iter().map(ToString::to_string).collect(),
        }
    }

    fn title(&self) -> String {
        let name = self
            .requester
            .as_ref()
            .and_then(|requester| requester.agent.as_ref())
            .or(self.agent.as_ref());
        let mut who = match (&self.coding_agent, name) {
            (Some(program), Some(name)) => format!("{program}'s agent {name}"),
            (Some(program), None) => program.clone(),
            (None, Some(name)) => format!("Agent {name}"),
            (None, None) => "The agent".to_owned(),
        };
        if let Some(requester) = &self.requester {
            who += &format!(" (session {})", requester.session_id);
        }
        let project = &self.project;
        if let Some((opening, line)) =
            self.decision.openings().find(|it| !it.is_retry).zip(self.preview.as_deref())
        {
            let (verb, subject) = (opening.target.verb(), opening.target.subject());
            let subject = below(project, &subject).filter(|it| !it.is_empty()).unwrap_or(&subject);
            let [line, subject] = [line, subject].map(|text| shorten(text, TITLE_PART_LENGTH));
            return format!("`{line}` wants to {verb} `{subject}`. It runs confined in {project}");
        }
        match (self.source, self.decision.worst_ask()) {
            (RequestSource::SkillInput, _) => format!("{who} is to load a skill in {project}"),
            (RequestSource::RpcPrompt, _) => format!("An extension asks for approval in {project}"),
            (_, Some(worst)) => format!("{who} wants to {worst}. It works in {project}"),
            (_, None) => format!("{who} wants to use {} in {project}", self.tool),
        }
    }
}

impl fmt::Display for RequestText {
    /// Each line of the agent's text has a margin, so that none can pass for a heading.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.title)?;
        for line in &self.call {
            write!(out, "\n  | {line}")?;
        }
        for (heading, lines) in
            [("Needs approval:", &self.asks), ("Remembering it would allow:", &self.grants)]
        {
            if !lines.is_empty() {
                write!(out, "\n{heading}")?;
                for line in lines {
                    write!(out, "\n  - {line}")?;
                }
            }
        }
        Ok(())
    }
}
