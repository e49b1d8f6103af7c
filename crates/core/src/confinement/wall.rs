//! What stops a confined command, and how to get past it.

use serde::{Deserialize, Serialize};

use super::Manner;
use crate::path::Disk;
use crate::{
    AccessKind, Action, Cause, Coverage, Decision, Direction, Entry, Grant, Opening, Operation,
    PathAccess, Target, ToolCall,
};

/// An attempt that the policy does not allow.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wall {
    /// The attempt as a call, for a [`GateRunner`](crate::GateRunner) to ask about and to log.
    pub call: ToolCall,
    /// The verdict on it.
    pub decision: Decision,
    /// What to do about it.
    pub manner: Manner,
    /// The narrowest option that gets past it. None does for a deny, or for askgate's own files.
    pub retry: Option<Allowance>,
    /// What a yes opens for the rest of the run.
    pub(super) approval: Option<Grant>,
}

/// An option of `askgate run`, which a person has approved.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Allowance {
    /// `--allow-read`.
    Read(String),
    /// `--allow-write`.
    Write(String),
    /// `--allow-host`.
    Host(String),
    /// `--allow-env`.
    Variable(String),
}

impl Allowance {
    /// The option's name and its value.
    pub fn option(&self) -> (&'static str, &str) {
        match self {
            Self::Read(path) => ("--allow-read", path),
            Self::Write(path) => ("--allow-write", path),
            Self::Host(host) => ("--allow-host", host),
            Self::Variable(name) => ("--allow-env", name),
        }
    }

    /// The option called `name`, with this `value`.
    pub(crate) fn named(name: &str, value: &str) -> Option<Self> {
        let each = [Self::Read, Self::Write, Self::Host, Self::Variable];
        each.into_iter().map(|make| make(value.to_owned())).find(|it| it.option().0 == name)
    }

    /// What it asks for. A relative path starts from `folder`.
    pub(crate) fn opening(&self, disk: &Disk, folder: &str) -> Option<Opening> {
        let locate = |path, direction| {
            let (mut path, _) = PathAccess::locate(disk, folder, path, direction)?;
            path.purpose = crate::access::Purpose::Use;
            // A folder to write in may not be there yet.
            path.is_folder |=
                direction != Direction::Read && disk.entry(path.path()) == Entry::Missing;
            path.describe(disk);
            Some(Target::Path(path))
        };
        let target = match self {
            Self::Read(path) => locate(path, Direction::Read)?,
            Self::Write(path) => locate(path, Direction::Both)?,
            Self::Host(host) => Target::Host(crate::host::host_in(host)),
            Self::Variable(name) => Target::Variable(name.clone()),
        };
        Some(Opening { is_retry: true, ..Opening::new(target) })
    }

    /// The option that opens what `grant` does.
    fn of(grant: &Grant) -> Self {
        let value = match &grant.coverage {
            Coverage::Exactly(text) | Coverage::Folder(text) => text.clone(),
            other => other.to_string(),
        };
        match (grant.direction, grant.surface == "network") {
            (Some(Direction::Read), _) => Self::Read(value),
            (Some(_), _) => Self::Write(value),
            (None, true) => Self::Host(value),
            (None, false) => Self::Variable(value),
        }
    }
}

impl Decision {
    /// The options with which a confined line may do what its prompt showed. What a person has
    /// approved for the line is then not asked again while it runs.
    pub fn allowances(&self) -> Vec<Allowance> {
        let asked = self.rulings.iter().filter(|ruling| ruling.action() == Action::Ask);
        let each = asked.flat_map(|ruling| match &ruling.access.kind {
            AccessKind::Opening(opening) => {
                let grant = opening.grant_for(Coverage::Tool, &ruling.findings, "");
                Vec::from_iter(grant.as_ref().map(Allowance::of))
            }
            AccessKind::Path(path) if path.is_certain() => match path.direction {
                Direction::Read => vec![Allowance::Read(path.target.clone())],
                _ => vec![Allowance::Write(path.target.clone())],
            },
            AccessKind::Command(command) => {
                let hosts = crate::host::hosts_named_by(command).into_iter();
                hosts.filter(|it| it.is_certain).map(|it| Allowance::Host(it.host)).collect()
            }
            _ => Vec::new(),
        });
        each.collect()
    }
}

impl Wall {
    pub(super) fn new(line: &ToolCall, decision: Decision, manner: Manner, home: &str) -> Self {
        // An injected resolver may have ruled on something else.
        let unknown = Opening::new(Target::Everything);
        let opening = decision.openings().next().unwrap_or(&unknown);
        let findings = decision.rulings.first().map_or(&[][..], |ruling| &ruling.findings);
        let is_final = findings.iter().any(|finding| {
            finding.action == Action::Deny && !finding.is_by_guard()
                || matches!(finding.cause, Cause::SelfProtection | Cause::BrokenPolicy(_))
        });
        let approval = opening.grant_for(Coverage::Tool, findings, home).filter(|_| !is_final);
        let mut call = ToolCall::new(&line.tool, [Operation::Wall(opening.clone())]);
        call.agent.clone_from(&line.agent);
        let manner = match manner {
            Manner::Ask if is_final || decision.action() == Action::Deny => Manner::Refuse,
            manner => manner,
        };
        // A reading command's brush with a secret is no reason to offer the secret.
        let retry = approval.as_ref().filter(|_| decision.action() != Action::Deny);
        Self { retry: retry.map(Allowance::of), call, decision, manner, approval }
    }

    /// Whether `askgate unconfined` would get past it. That does not lift a deny either.
    pub fn is_beyond_retries(&self) -> bool {
        self.decision.action() == Action::Deny
    }
}
