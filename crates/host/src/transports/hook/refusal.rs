//! Logs a deny that the policy had no part in: the payload was bad, or time ran out.

use askgate_core::{CallDetails, Operation, ToolCall, shorten};
use serde::{Deserialize, Serialize};

use super::payload::project_of;
use crate::agents::HookProtocol;
use crate::agents::tools::fields::{Fields, Malformed};
use crate::{Environment, Host, PermissionSession, SessionOptions};

const LONGEST_NAME: usize = 200;

/// What is known of a call that got no verdict. It holds none of the input, since it is passed on a
/// command line, which other users can read.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Refused {
    session: Option<String>,
    tool: Option<String>,
    id: Option<String>,
}

impl Refused {
    pub(super) fn of(payload: &Fields<'_>) -> Self {
        let name = |key| Some(shorten(&payload.filled(key).ok()??, LONGEST_NAME).into_owned());
        Self {
            session: name("session_id"),
            tool: name("tool_name").or_else(|| name("hook_event_name")),
            id: name("tool_use_id"),
        }
    }

    /// Writes the record. The deny stands whatever becomes of that.
    pub(super) fn log(&self, agent: &dyn HookProtocol, environment: &Environment, why: &str) {
        let _ = Malformed::contain(|| {
            let host = Host::open_for(environment, agent, &project_of(agent, environment), None);
            let options = SessionOptions::new(self.session.as_deref());
            let call = ToolCall::new(
                self.tool.as_deref().unwrap_or("unknown"),
                [Operation::Malformed { why: why.to_owned() }],
            );
            let session = PermissionSession::new(environment, host, options);
            Ok(session.runner().settle(&call, &CallDetails::new(self.id.clone(), None)))
        });
    }
}
