//! The answers that a prompt offers, the same on every screen.

use serde::{Deserialize, Serialize};

use crate::{
    AccessKind, Answer, ApprovalRequest, Coverage, Direction, Grant, GrantScope, McpCall,
    McpOperation,
};

/// One answer that a prompt can offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Choice {
    /// Yes, this once.
    Once,
    /// Yes, and remember it for the session, its subagents included.
    Session,
    /// The same, for reading and for writing.
    SessionBoth,
    /// Yes, and remember it for the subagent that asks.
    Subagent,
    /// Yes, always in this project.
    Project,
    /// Yes, always and in every project.
    Everywhere,
    /// No.
    Deny,
}

impl Choice {
    /// The answers that can remember a whole MCP server.
    pub const FOR_WHOLE_SERVER: [Self; 3] = [Self::Session, Self::Project, Self::Everywhere];

    /// What it answers, where `grants` are what would be remembered.
    pub fn answer(self, grants: Vec<Grant>) -> Answer {
        match self {
            Self::Once => Answer::Once,
            Self::Session => Answer::Granted { scope: GrantScope::Session, grants },
            Self::SessionBoth => {
                Self::Session.answer(grants.into_iter().map(Grant::in_both_directions).collect())
            }
            Self::Subagent => Answer::GrantedToRequester { grants },
            Self::Project => Answer::Granted { scope: GrantScope::Project, grants },
            Self::Everywhere => Answer::Granted { scope: GrantScope::Everywhere, grants },
            Self::Deny => Answer::Refused { reason: None },
        }
    }
}

/// A choice and its details, as a client of `askgate serve` or `askgate watch --json` sends them.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Selection {
    /// What was chosen.
    #[serde(rename = "answer")]
    pub choice: Choice,
    /// What the agent is told of a no.
    pub reason: Option<String>,
    /// What each grant is to cover, in place of what was offered.
    pub patterns: Option<Vec<String>>,
    /// Whether to remember the [whole MCP server](ApprovalRequest::server_grants).
    pub whole_server: Option<bool>,
}

impl From<Choice> for Selection {
    fn from(choice: Choice) -> Self {
        Self { choice, reason: None, patterns: None, whole_server: None }
    }
}

/// Why a [`Selection`] does not fit its ask.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidSelection {
    /// It chooses a whole server, and no MCP tool asks.
    #[error("the ask offers no server to grant")]
    NoServer,
    /// It does not have one pattern for each of this many grants.
    #[error("the ask takes {0} patterns, none empty")]
    Patterns(usize),
}

impl ApprovalRequest {
    /// The answers that apply, in the order in which to show them.
    pub fn choices(&self) -> Vec<Choice> {
        let mut choices = vec![Choice::Once];
        if !self.grants.is_empty() {
            choices.push(Choice::Session);
            let is_one_way =
                |grant: &Grant| matches!(grant.direction, Some(Direction::Read | Direction::Write));
            if self.grants.iter().any(is_one_way) {
                choices.push(Choice::SessionBoth);
            }
            if self.requester.is_some() {
                choices.push(Choice::Subagent);
            }
            choices.extend([Choice::Project, Choice::Everywhere]);
        }
        choices.push(Choice::Deny);
        choices
    }

    /// The answers to offer for the [whole MCP server](Self::server_grants), if there is one.
    pub fn server_choices(&self) -> Vec<Choice> {
        if self.server_grants().is_empty() { Vec::new() } else { Choice::FOR_WHOLE_SERVER.into() }
    }

    /// What each grant covers, as [`Selection::patterns`] can replace it.
    pub fn patterns(&self) -> Vec<String> {
        self.grants.iter().map(|grant| grant.coverage.to_string()).collect()
    }

    /// The answer that `selection` gives. Where nothing can be remembered, any yes holds once.
    pub fn answer(&self, selection: Selection) -> Result<Answer, InvalidSelection> {
        let Selection { choice, reason, patterns, whole_server } = selection;
        match choice {
            Choice::Once => return Ok(Answer::Once),
            Choice::Deny => return Ok(Answer::Refused { reason }),
            _ => {}
        }
        let mut grants = self.grants.clone();
        if whole_server == Some(true) {
            grants = self.server_grants();
            if grants.is_empty() {
                return Err(InvalidSelection::NoServer);
            }
        }
        if let Some(patterns) = patterns {
            if patterns.len() != grants.len() || patterns.iter().any(|it| it.trim().is_empty()) {
                return Err(InvalidSelection::Patterns(grants.len()));
            }
            let edited = grants.into_iter().zip(&patterns);
            grants = edited.map(|(grant, pattern)| grant.with_pattern(pattern)).collect();
        }
        Ok(choice.answer(grants))
    }

    /// The second choice for a call of an MCP tool: its [`grants`](Self::grants), with the whole
    /// server in place of that tool. Empty for any other call.
    pub fn server_grants(&self) -> Vec<Grant> {
        let mut grants = self.grants.clone();
        for (access, finding) in self.decision.deciding() {
            let AccessKind::Mcp(McpCall {
                operation: McpOperation::Call,
                server: Some(server),
                ..
            }) = &access.kind
            else {
                continue;
            };
            let for_tool = Grant::answering(finding, Coverage::exactly(access));
            if let Some(grant) = grants.iter_mut().find(|it| Some(&**it) == for_tool.as_ref()) {
                grant.coverage = Coverage::Server(server.clone());
            }
        }
        if grants == self.grants { Vec::new() } else { grants }
    }
}
