//! An agent that loads hooks from several files, another agent's among them, calls askgate once for
//! each. The first of its own takes the session, so that a call is asked about and logged once.

use std::path::Path;

use askgate_adapters_fs::Tickets;

use super::payload::Payload;
use crate::Environment;
use crate::agents::HookProtocol;
use crate::agents::hooks::events::Event;

/// The fact that holds the file of the hook which has taken a session.
const TAKEN_BY: &str = "hook";

/// Whether another hook has run in this session, and is still installed.
pub(super) fn is_second(
    agent: &dyn HookProtocol,
    payload: &Payload<'_>,
    environment: &Environment,
) -> bool {
    // A subagent has an id of its own, and only that is in every form of the payload.
    let Some(id) = payload.text("agent_id").or_else(|| payload.session.clone()) else {
        return false;
    };
    let (facts, own) = (Tickets::new(environment.state_dir(), &id), agent.loaded_from(environment));
    match (facts.recall(TAKEN_BY).filter(|file| Path::new(file).exists()), own) {
        // The session may be resumed with other hooks.
        (Some(_), _) if payload.event == Event::SessionEnd => facts.forget(TAKEN_BY),
        (Some(file), own) => return Some(file) != own,
        // Without it, a call is only asked about twice.
        (None, Some(own)) => drop(facts.remember(TAKEN_BY, &own)),
        (None, None) => {}
    }
    false
}
