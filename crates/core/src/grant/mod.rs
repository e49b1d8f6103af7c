//! Approvals that outlast their prompt.

mod as_rule;
mod command;
mod coverage;
mod error;
mod opening;
mod session_rules;
mod suggest;

use std::fmt;
use std::sync::Arc;

pub use as_rule::{AllowRule, suggest_rules};
pub use coverage::Coverage;
pub use error::{GrantError, GrantErrorKind};
use serde::{Deserialize, Serialize};
#[cfg(any(test, feature = "mock"))]
pub use session_rules::MockGrantStore;
pub use session_rules::{GrantScope, GrantStore, SessionRules};
pub(crate) use suggest::grants_for_retries;
pub use suggest::{site_pattern, suggest_grants};

use crate::place::Place;
use crate::{Access, Cause, Direction, Finding, LayerKind, Pattern, Rule, escape_controls};

/// Turns one kind of ask into an allow: from the rule that prompted it, in the direction that was
/// shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Grant {
    /// The surface that asked.
    pub surface: String,
    /// The direction, on `path` and `external_directory`.
    pub direction: Option<Direction>,
    /// What it covers there.
    pub coverage: Coverage,
    /// What asked.
    pub asked_by: AskedBy,
}

/// The part of a policy that asked. Lines are no part of it, since they move when a file is edited.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum AskedBy {
    /// A rule.
    Rule {
        /// The key that it stands under.
        surface: String,
        /// Its pattern.
        pattern: String,
        /// Its file, unless it is one of the user's own rules for every agent.
        file: Option<String>,
    },
    /// The fallback.
    Fallback,
    /// The default for `sudo` and its kin.
    Privileged,
    /// Something unknown.
    Unknown,
    /// A link that cannot be followed.
    UnfollowableLink,
    /// Another program, which named no rule.
    Requested,
    /// The sandbox. The grant holds only while this command runs confined.
    Sandbox {
        /// The command.
        command: Coverage,
    },
}

impl AskedBy {
    /// What asked in `finding`, or `None` if it is no ask that a grant can answer.
    pub fn of(finding: &Finding) -> Option<Self> {
        if !finding.is_answerable() {
            return None;
        }
        match (&finding.cause, &finding.rule) {
            (Cause::Rule, Some(rule)) => Some(Self::Rule {
                surface: rule.surface.to_string(),
                pattern: rule.pattern.as_str().to_owned(),
                file: if rule.origin.layer > LayerKind::User {
                    Some(rule.origin.file.to_string())
                } else {
                    None
                },
            }),
            (Cause::Fallback, _) => Some(Self::Fallback),
            (Cause::Privileged, _) => Some(Self::Privileged),
            (Cause::Unknown, _) => Some(Self::Unknown),
            (Cause::UnfollowableLink, _) => Some(Self::UnfollowableLink),
            (Cause::Requested, _) => Some(Self::Requested),
            _ => None,
        }
    }
}

impl Grant {
    /// A grant from its parts, as when one is read back from a message or a store.
    pub fn new(
        surface: impl Into<String>,
        direction: Option<Direction>,
        coverage: Coverage,
        asked_by: AskedBy,
    ) -> Self {
        Self { surface: surface.into(), direction, coverage, asked_by }
    }

    /// A grant that answers asks like `finding` within `coverage`, or `None` if no grant can answer
    /// it.
    pub fn answering(finding: &Finding, coverage: Coverage) -> Option<Self> {
        let asked_by = AskedBy::of(finding)?;
        Some(Self {
            surface: finding.surface.to_string(),
            direction: finding.direction,
            coverage,
            asked_by,
        })
    }

    /// The same grant for reading and for writing, where it has a direction.
    #[must_use]
    pub fn in_both_directions(self) -> Self {
        Self { direction: self.direction.map(|_| Direction::Both), ..self }
    }

    /// The same grant over what a person typed in place of its coverage. Text that they left as it
    /// was shown keeps its meaning, so a `*` from the call stays literal.
    #[must_use]
    pub fn with_pattern(self, typed: &str) -> Self {
        let shown = self.coverage.to_string();
        if [shown.as_str(), &escape_controls(&shown)]
            .iter()
            .any(|shown| shown.trim() == typed.trim())
        {
            return self;
        }
        Self { coverage: Coverage::Pattern(Pattern::new(typed.trim())), ..self }
    }

    /// Whether this answers `finding` on `access`.
    pub fn answers(&self, access: &Access, finding: &Finding, home: &str) -> bool {
        let is_in_direction = match (self.direction, finding.direction) {
            (Some(granted), Some(asked)) => granted.includes(asked),
            (granted, asked) => granted == asked,
        };
        self.surface == finding.surface
            && is_in_direction
            && self.coverage.covers(access, home)
            && AskedBy::of(finding).is_some_and(|asked_by| self.was_asked_by(&asked_by, finding))
    }

    /// A preset stands where a policy without it has its fallback, and its rule for a kind where
    /// that has `bash` rules. So a grant goes on answering when a preset comes to lie beneath the
    /// policy.
    fn was_asked_by(&self, asked_by: &AskedBy, finding: &Finding) -> bool {
        let by_preset = |rule: &&Arc<Rule>| finding.cause == Cause::Rule && rule.is_presets();
        let Some(rule) = finding.rule.as_ref().filter(by_preset) else {
            return *asked_by == self.asked_by;
        };
        match &self.asked_by {
            own if own == asked_by => true,
            AskedBy::Fallback => rule.is_catch_all() || rule.is_on_kinds(),
            AskedBy::Privileged => rule.is_on_kinds(),
            AskedBy::Rule { surface, file: None, .. } if rule.is_on_kinds() => surface == "bash",
            // A preset may say with a place what another says with its catch-all.
            AskedBy::Rule { pattern, file: None, .. } => {
                pattern == "*" && finding.defers && rule.place() != Some(Place::Private)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Grant {
    /// As in `external_directory (read): /srv/data/*`. It is safe to show.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = match self.direction {
            None => "",
            Some(Direction::Read) => " (read)",
            Some(Direction::Write) => " (write)",
            Some(Direction::Both) => " (read and write)",
        };
        let exactly = if matches!(self.coverage, Coverage::Exactly(_)) { "exactly " } else { "" };
        let coverage = self.coverage.to_string();
        write!(
            out,
            "{}{direction}: {exactly}{}",
            escape_controls(&self.surface),
            escape_controls(&coverage)
        )?;
        match self.confined_command() {
            Some(command) => write!(out, ", for {}", escape_controls(&command.to_string())),
            None => Ok(()),
        }
    }
}
