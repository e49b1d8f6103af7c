//! Gates an agent's calls under the user's real policy, with a prompt of its own.
//!
//! `cargo run --example own_prompt -- 'make test' 'make test' 'cat .env'` judges each command, and
//! runs none.

use std::io::{self, Write};
use std::sync::Arc;

use askgate::{CodingAgent, Environment, Host, PermissionSession, SessionOptions, ToolRegistry};
use askgate_core::{Answer, ApprovalRequest, ApprovalRequester, GrantScope};
use serde_json::json;

/// Asks on the standard streams. An agent with an event loop would await its dialog instead, and
/// close it when the future is dropped.
struct LinePrompt;

#[async_trait::async_trait]
impl ApprovalRequester for LinePrompt {
    async fn request(&self, request: &ApprovalRequest) -> Answer {
        let mut line = String::new();
        let asked = writeln!(
            io::stderr(),
            "{}\ny once, s for this session, anything else to refuse:",
            request.text()
        );
        match (asked.and_then(|()| io::stdin().read_line(&mut line)), line.trim()) {
            (Err(_) | Ok(0), _) => Answer::Unavailable { why: "the terminal is closed".to_owned() },
            (_, "y") => Answer::Once,
            (_, "s") => {
                Answer::Granted { scope: GrantScope::Session, grants: request.grants.clone() }
            }
            _ => Answer::Refused { reason: None },
        }
    }
}

fn main() -> anyhow::Result<()> {
    let environment = Environment::of_this_process()?;
    let host = Host::open(&environment, CodingAgent::Pi, environment.cwd());
    let mut options = SessionOptions::new(Some(&format!("example-{}", std::process::id())));
    options.requester = Some(Arc::new(LinePrompt));
    let session = PermissionSession::new(&environment, host, options);
    let tools = ToolRegistry::default();

    session.start();
    for command in std::env::args().skip(1) {
        session.refresh();
        let (call, details) = tools.read(session.host(), "bash", &json!({"command": command}));
        let outcome = pollster::block_on(session.runner().authorize(&call, &details));
        writeln!(io::stdout(), "{}: {}", outcome.action(), outcome.reason())?;
    }
    Ok(session.shutdown()?)
}
