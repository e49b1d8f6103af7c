//! Answers an agent whose own prompt comes before the hook that judges the call.
//!
//! That hook still runs after a yes, so a yes here settles nothing. It spares a prompt for what the
//! policy allows, and a second one for what askgate is about to ask.

use askgate_core::Action;

use super::confining::Confining;
use crate::PermissionSession;
use crate::agents::hooks::events::{Answer, HookSite, is_bookkeeping};
use crate::agents::hooks::exec_line;
use crate::agents::tools::fields::{Fields, Malformed};

pub(super) fn answer(
    confining: &Confining<'_>,
    session: &PermissionSession,
    may_answer: fn(&Fields<'_>, HookSite<'_>) -> bool,
) -> Result<Answer, Malformed> {
    let Confining { invocation, payload, environment } = *confining;
    let call = confining.call(session.host());
    let decision = session.gate().judge(&call);
    let is_agents_own = match decision.action() {
        Action::Deny => {
            // No later hook will log it.
            session.runner().settle(&call, &payload.details(&call, session.host()));
            return Ok(Answer::RefusePermission(decision.reason()));
        }
        Action::Ask => {
            decision.defers() && invocation.defers()
                || !invocation.agent.has_prompt(environment, &payload.fields)
        }
        Action::Allow => decision.defers() || is_bookkeeping(&decision),
    };
    if is_agents_own || !may_answer(&payload.fields, confining.site(session.host())) {
        return Ok(Answer::None);
    }
    Ok(match confining.arrange(session, &call, &decision)? {
        Some(command) => {
            let input = exec_line::input_with(&payload.fields, "command", &command);
            input.map_or(Answer::None, |input| Answer::GrantPermission(Some(input)))
        }
        None => Answer::GrantPermission(None),
    })
}
