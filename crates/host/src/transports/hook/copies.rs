//! An agent that loads hooks from several files, another agent's among them, calls askgate once for
//! each, one after the other. So that a call is asked about and logged once, its own hook leaves a
//! mark when it has answered, and a copy that finds a fresh mark stands aside.
//!
//! The mark lasts only moments. If it is missed, a call is merely judged twice.

use std::time::{Duration, SystemTime};

use askgate_adapters_fs::Tickets;

use super::payload::Payload;
use crate::Environment;
use crate::agents::HookProtocol;

/// The fact that holds when a hook last answered, and the file that it was loaded from.
const ANSWERED: &str = "answered";
const FRESH: Duration = Duration::from_secs(3);

pub(super) struct Copies {
    facts: Option<Tickets>,
    own_file: Option<String>,
}

impl Copies {
    pub(super) fn of(
        agent: &dyn HookProtocol,
        payload: &Payload<'_>,
        environment: &Environment,
    ) -> Self {
        // A subagent has an id of its own, and only that is in every form of the payload.
        let id = payload.text("agent_id").or_else(|| payload.session.clone());
        let facts = id.map(|id| Tickets::new(environment.state_dir(), &id));
        Self { facts, own_file: agent.loaded_from(environment) }
    }

    pub(super) fn has_another_answered(&self) -> bool {
        let is_anothers = |mark: &str| {
            let (millis, file) = mark.split_once('\n')?;
            let age = now().checked_sub(Duration::from_millis(millis.parse().ok()?))?;
            Some(age < FRESH && Some(file) != self.own_file.as_deref())
        };
        let mark = self.facts.as_ref().and_then(|facts| facts.recall(ANSWERED));
        mark.and_then(|mark| is_anothers(&mark)) == Some(true)
    }

    pub(super) fn mark(&self) {
        if let (Some(facts), Some(file)) = (&self.facts, &self.own_file) {
            let _ = facts.remember(ANSWERED, &format!("{}\n{file}", now().as_millis()));
        }
    }

    pub(super) fn forget(&self) {
        self.facts.iter().for_each(|facts| facts.forget(ANSWERED));
    }
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
