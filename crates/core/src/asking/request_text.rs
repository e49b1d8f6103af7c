//! A request in words, the same for every screen.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use crate::{ApprovalRequest, RequestSource, escape_controls, shorten};

/// The whole call is shown above it, so a line about one part of a command need only identify that
/// part.
const COMMAND_PART_LENGTH: usize = 200;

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
    /// Each access that asks, and why.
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
        let mut seen = HashSet::new();
        let asks = self.decision.deciding().map(|(access, finding)| {
            let subject = access.subject();
            let is_shown_above = self.command.as_ref().is_some_and(|command| {
                access.span.is_some_and(|span| span.of(command).len() > COMMAND_PART_LENGTH)
                    && access.verb() == "run"
            });
            let subject = if is_shown_above {
                shorten(&subject, COMMAND_PART_LENGTH)
            } else {
                subject.clone()
            };
            format!(
                "{} `{}`: {}",
                access.verb(),
                escape_controls(&subject),
                finding.explain(access)
            )
        });
        RequestText {
            title: escape_controls(&self.title()).into_owned(),
            call: lines.map(|line| escape_controls(line).into_owned()).collect(),
            asks: asks.filter(|line| seen.insert(line.clone())).collect(),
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
        let who = match (name, &self.requester) {
            (Some(name), Some(requester)) => {
                format!("Agent {name} (session {})", requester.session_id)
            }
            (None, Some(requester)) => format!("The agent of session {}", requester.session_id),
            (Some(name), None) => format!("Agent {name}"),
            (None, None) => "The agent".to_owned(),
        };
        match self.source {
            RequestSource::SkillInput => format!("{who} is to load a skill in {}", self.project),
            RequestSource::RpcPrompt => {
                format!("An extension asks for approval in {}", self.project)
            }
            _ => format!("{who} wants to use {} in {}", self.tool, self.project),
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
