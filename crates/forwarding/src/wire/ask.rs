//! The `ask` of a request.

use askgate_core::{self as core, ApprovalRequest};
use serde::{Deserialize, Serialize};

use super::access::Access;
use super::finding::Finding;
use super::grant::Grant;
use super::{Encoded, unnamed};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ask {
    id: String,
    source: Source,
    tool: String,
    tool_call_id: Option<String>,
    agent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    coding_agent: Option<String>,
    project: String,
    command: Option<String>,
    preview: Option<String>,
    decision: Decision,
    grants: Vec<Grant>,
    requester: Option<Requester>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
    ToolCall,
    SkillInput,
    SkillRead,
    RpcPrompt,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Requester {
    session_id: String,
    agent: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Decision {
    rulings: Vec<Ruling>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    undo: Option<Undo>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Undo {
    Saved(String),
    Unsaved(String),
}

#[derive(Serialize, Deserialize)]
struct Ruling {
    access: Access,
    findings: Vec<Finding>,
}

impl Ask {
    pub(super) fn of(ask: &ApprovalRequest) -> Encoded<Self> {
        let mut rulings = Vec::new();
        for ruling in &ask.decision.rulings {
            let findings = ruling.findings.iter().map(Finding::of).collect::<Encoded<_>>()?;
            rulings.push(Ruling { access: Access::of(&ruling.access)?, findings });
        }
        let undo = match ask.decision.undo.clone() {
            None => None,
            Some(core::Undo::Saved(id)) => Some(Undo::Saved(id)),
            Some(core::Undo::Unsaved(why)) => Some(Undo::Unsaved(why)),
            Some(other) => return Err(unnamed(&other)),
        };
        Ok(Self {
            id: ask.id.clone(),
            source: Source::of(ask.source)?,
            tool: ask.tool.clone(),
            tool_call_id: ask.tool_call_id.clone(),
            agent: ask.agent.clone(),
            coding_agent: ask.coding_agent.clone(),
            project: ask.project.clone(),
            command: ask.command.clone(),
            preview: ask.preview.clone(),
            decision: Decision { rulings, undo },
            grants: Grant::of_each(&ask.grants)?,
            requester: ask.requester.as_ref().map(|requester| Requester {
                session_id: requester.session_id.clone(),
                agent: requester.agent.clone(),
            }),
        })
    }
}

impl From<Ask> for ApprovalRequest {
    fn from(ask: Ask) -> Self {
        let rulings = ask.decision.rulings.into_iter().map(|Ruling { access, findings }| {
            core::Ruling::new(access.into(), findings.into_iter().map(Into::into).collect())
        });
        let mut decision = core::Decision::new(rulings.collect());
        decision.undo = ask.decision.undo.map(|undo| match undo {
            Undo::Saved(id) => core::Undo::Saved(id),
            Undo::Unsaved(why) => core::Undo::Unsaved(why),
        });
        let mut request = Self::new(ask.id, ask.tool, ask.project, decision);
        request.source = ask.source.into();
        request.tool_call_id = ask.tool_call_id;
        request.agent = ask.agent;
        request.coding_agent = ask.coding_agent;
        request.command = ask.command;
        request.preview = ask.preview;
        request.grants = ask.grants.into_iter().map(Into::into).collect();
        request.requester = ask.requester.map(|it| core::Requester::new(it.session_id, it.agent));
        request
    }
}

impl Source {
    pub(super) fn of(source: core::RequestSource) -> Encoded<Self> {
        Ok(match source {
            core::RequestSource::ToolCall => Self::ToolCall,
            core::RequestSource::SkillInput => Self::SkillInput,
            core::RequestSource::SkillRead => Self::SkillRead,
            core::RequestSource::RpcPrompt => Self::RpcPrompt,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<Source> for core::RequestSource {
    fn from(source: Source) -> Self {
        match source {
            Source::ToolCall => Self::ToolCall,
            Source::SkillInput => Self::SkillInput,
            Source::SkillRead => Self::SkillRead,
            Source::RpcPrompt => Self::RpcPrompt,
        }
    }
}
