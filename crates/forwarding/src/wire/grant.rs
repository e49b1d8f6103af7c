//! A grant, as a request offers it and a response gives it.

use askgate_core::{self as core, Direction, Pattern};
use serde::{Deserialize, Serialize};

use super::{Encoded, unnamed};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Grant {
    surface: String,
    direction: Option<Direction>,
    coverage: Coverage,
    asked_by: AskedBy,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", content = "value", rename_all = "snake_case")]
pub(super) enum Coverage {
    Exactly(String),
    Words(String),
    Folder(String),
    Server(String),
    Pattern(String),
    Tool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum AskedBy {
    Rule { surface: String, pattern: String, file: Option<String> },
    Fallback,
    Privileged,
    Unknown,
    UnfollowableLink,
    Requested,
    Sandbox { command: Coverage },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    Session,
    Project,
    Everywhere,
}

impl Grant {
    pub(super) fn of_each(grants: &[core::Grant]) -> Encoded<Vec<Self>> {
        grants.iter().cloned().map(Self::of).collect()
    }

    fn of(grant: core::Grant) -> Encoded<Self> {
        Ok(Self {
            surface: grant.surface,
            direction: grant.direction,
            coverage: Coverage::of(grant.coverage)?,
            asked_by: AskedBy::of(grant.asked_by)?,
        })
    }
}

impl From<Grant> for core::Grant {
    fn from(grant: Grant) -> Self {
        Self::new(grant.surface, grant.direction, grant.coverage.into(), grant.asked_by.into())
    }
}

impl Coverage {
    pub(super) fn of(coverage: core::Coverage) -> Encoded<Self> {
        Ok(match coverage {
            core::Coverage::Exactly(text) => Self::Exactly(text),
            core::Coverage::Words(words) => Self::Words(words),
            core::Coverage::Folder(folder) => Self::Folder(folder),
            core::Coverage::Server(server) => Self::Server(server),
            core::Coverage::Pattern(pattern) => Self::Pattern(pattern.into()),
            core::Coverage::Tool => Self::Tool,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<Coverage> for core::Coverage {
    fn from(coverage: Coverage) -> Self {
        match coverage {
            Coverage::Exactly(text) => Self::Exactly(text),
            Coverage::Words(words) => Self::Words(words),
            Coverage::Folder(folder) => Self::Folder(folder),
            Coverage::Server(server) => Self::Server(server),
            Coverage::Pattern(pattern) => Self::Pattern(Pattern::new(pattern)),
            Coverage::Tool => Self::Tool,
        }
    }
}

impl AskedBy {
    fn of(asked_by: core::AskedBy) -> Encoded<Self> {
        Ok(match asked_by {
            core::AskedBy::Rule { surface, pattern, file } => Self::Rule { surface, pattern, file },
            core::AskedBy::Fallback => Self::Fallback,
            core::AskedBy::Privileged => Self::Privileged,
            core::AskedBy::Unknown => Self::Unknown,
            core::AskedBy::UnfollowableLink => Self::UnfollowableLink,
            core::AskedBy::Requested => Self::Requested,
            core::AskedBy::Sandbox { command } => Self::Sandbox { command: Coverage::of(command)? },
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<AskedBy> for core::AskedBy {
    fn from(asked_by: AskedBy) -> Self {
        match asked_by {
            AskedBy::Rule { surface, pattern, file } => Self::Rule { surface, pattern, file },
            AskedBy::Fallback => Self::Fallback,
            AskedBy::Privileged => Self::Privileged,
            AskedBy::Unknown => Self::Unknown,
            AskedBy::UnfollowableLink => Self::UnfollowableLink,
            AskedBy::Requested => Self::Requested,
            AskedBy::Sandbox { command } => Self::Sandbox { command: command.into() },
        }
    }
}

impl Scope {
    pub(super) fn of(scope: core::GrantScope) -> Encoded<Self> {
        Ok(match scope {
            core::GrantScope::Session => Self::Session,
            core::GrantScope::Project => Self::Project,
            core::GrantScope::Everywhere => Self::Everywhere,
            other => return Err(unnamed(&other)),
        })
    }
}

impl From<Scope> for core::GrantScope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Session => Self::Session,
            Scope::Project => Self::Project,
            Scope::Everywhere => Self::Everywhere,
        }
    }
}
