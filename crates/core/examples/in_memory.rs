//! Core alone: a policy made in code, a few calls, and a grant.
//!
//! `cargo run -p askgate-core --example in_memory`

#![allow(clippy::disallowed_macros, reason = "an example prints")]

use std::sync::Arc;

use askgate_core::{
    Action, Config, EmptyDisk, FileTool, Gate, GrantError, GrantScope, Layer, LayerKind,
    SessionRules, ToolCall, Workspace, suggest_grants,
};

fn main() -> Result<(), GrantError> {
    let policy = Layer::new(LayerKind::User, "example")
        .with_rule("read", "*", Action::Allow)
        .with_rule("path", "*.env", Action::Deny)
        .with_rule("bash", "git status *", Action::Allow)
        .with_rule("bash", "rm *", Action::Deny);
    let config = Arc::new(Config::from_layers([policy]));
    let session = Arc::new(SessionRules::in_memory());
    // `EmptyDisk` judges paths as text. To have links followed, pass the probe of
    // askgate-adapters-fs.
    let workspace = Workspace::new("/home/me/project", "/home/me");
    let gate = Gate::new(Arc::new(config), session.clone(), Arc::new(EmptyDisk), workspace);

    let judge = |call: ToolCall| {
        let decision = gate.judge(&call);
        println!("{:5} {}", decision.action(), decision.reason());
        decision
    };
    judge(ToolCall::file(FileTool::Read, "src/main.rs"));
    judge(ToolCall::file(FileTool::Read, "src/../.env"));
    judge(ToolCall::bash("git status && for f in a b; do rm $f; done"));

    // A person approves this ask for the session, which answers the next one.
    let asked = judge(ToolCall::bash("cargo test"));
    session.grant(GrantScope::Session, &suggest_grants(&asked, &gate.workspace().home))?;
    judge(ToolCall::bash("cargo test --workspace"));
    Ok(())
}
