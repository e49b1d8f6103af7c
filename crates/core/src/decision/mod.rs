//! The answer to a call, with every reason for it.

mod finding;
mod prompt;
mod wording;

pub use finding::{Cause, Finding, Lift};
use serde::{Deserialize, Serialize};

use crate::action::Strictness;
use crate::{Access, AccessKind, Action, Opening, Undo};

/// The verdict on a call. It keeps every ruling, so explaining it is only rendering.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// One for each access, in the order in which they would happen.
    pub rulings: Vec<Ruling>,
    /// Whether the line must run confined, if it runs at all.
    #[serde(default, rename = "confined", skip_serializing_if = "std::ops::Not::not")]
    pub is_confined: bool,
    /// Whether the call can be undone, once a [`GateRunner`](crate::GateRunner) has tried to save what
    /// it changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undo: Option<Undo>,
}

impl Decision {
    /// The verdict that these rulings add up to.
    pub fn new(rulings: Vec<Ruling>) -> Self {
        Self { rulings, is_confined: false, undo: None }
    }

    /// The strictest ruling.
    pub fn action(&self) -> Action {
        self.rulings.iter().map(Ruling::action).max().unwrap_or(Action::Allow)
    }

    /// Whether the verdict is an ask that neither a grant nor yolo mode can answer.
    pub fn needs_person(&self) -> bool {
        self.deciding().any(|(_, finding)| finding.needs_person)
    }

    /// Whether the verdict rests on rules that defer, so that an agent with permissions of its own
    /// may be left to decide.
    pub fn defers(&self) -> bool {
        let strictest = self.deciding().map(|(_, finding)| finding.strictness()).max();
        matches!(strictest, Some(Strictness::DeferredAllow | Strictness::DeferredAsk))
    }

    /// Whether it would be stricter if the line were not confined.
    pub fn rests_on_confinement(&self) -> bool {
        let mut findings = self.rulings.iter().flat_map(|ruling| &ruling.findings);
        findings.any(|finding| finding.lifted_by == Some(Lift::Confinement))
    }

    /// What the call asks to be let at while it is confined.
    pub fn openings(&self) -> impl Iterator<Item = &Opening> {
        self.rulings.iter().filter_map(|ruling| match &ruling.access.kind {
            AccessKind::Opening(opening) => Some(&**opening),
            _ => None,
        })
    }

    /// The findings that are as strict as the verdict, each with its access.
    pub fn deciding(&self) -> impl Iterator<Item = (&Access, &Finding)> {
        let action = self.action();
        self.rulings.iter().flat_map(move |ruling| {
            let findings = ruling.findings.iter().filter(move |finding| finding.action == action);
            findings.map(|finding| (&ruling.access, finding))
        })
    }

    /// The one finding that best explains the verdict.
    pub fn principal(&self) -> Option<(&Access, &Finding)> {
        self.deciding().min_by_key(|(_, finding)| std::cmp::Reverse(finding.weight()))
    }

    /// The verdict without the findings that `is_dropped` picks. One that needs a person stays.
    #[must_use]
    pub fn without(mut self, is_dropped: impl Fn(&Finding) -> bool) -> Self {
        for ruling in &mut self.rulings {
            ruling.findings.retain(|finding| finding.needs_person || !is_dropped(finding));
        }
        self
    }

    /// One line that says why, safe to show and to send to an agent.
    pub fn reason(&self) -> String {
        wording::reason(self)
    }
}

/// The verdict on one access.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ruling {
    /// What was ruled on.
    pub access: Access,
    /// What each surface said. With none, nothing applies to the access and it is allowed.
    pub findings: Vec<Finding>,
}

impl Ruling {
    /// The ruling that these findings add up to.
    pub fn new(access: Access, findings: Vec<Finding>) -> Self {
        Self { access, findings }
    }

    /// The strictest finding.
    pub fn action(&self) -> Action {
        self.findings.iter().map(|finding| finding.action).max().unwrap_or(Action::Allow)
    }
}
