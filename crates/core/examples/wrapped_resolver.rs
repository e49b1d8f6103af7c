//! Wraps the gate's own resolver, to deny every write during a release freeze.
//!
//! `cargo run -p askgate-core --example wrapped_resolver`

#![allow(clippy::disallowed_macros, reason = "an example prints")]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use askgate_core::{
    Access, AccessKind, Action, Config, Direction, EmptyDisk, Finding, Gate, Layer, LayerKind,
    Origin, Pattern, Rule, Ruling, ScopedPermissionResolver, ToolCall, Workspace,
};

struct Freeze<'a> {
    policy: &'a dyn ScopedPermissionResolver,
    is_on: bool,
}

impl ScopedPermissionResolver for Freeze<'_> {
    fn resolve(&self, access: Access, agent: Option<&str>) -> Ruling {
        let mut ruling = self.policy.resolve(access, agent);
        if let AccessKind::Path(path) = &ruling.access.kind
            && path.direction().includes(Direction::Write)
            && self.is_on
        {
            // A rule lets the verdict explain itself.
            let origin = Origin::new(LayerKind::Managed, "release freeze", 0);
            let rule = Rule::new("write", Pattern::new("*"), Action::Deny, origin);
            ruling.findings.push(Finding::by_rule("write", &Arc::new(rule)));
        }
        ruling
    }
}

fn main() {
    let frozen = Arc::new(AtomicBool::new(false));
    let seen = frozen.clone();
    let policy = Layer::new(LayerKind::User, "example").with_rule("*", "*", Action::Allow);
    let gate = Gate::builder(Workspace::new("/work", "/home/me"), EmptyDisk)
        .config(Config::from_layers([policy]))
        .resolver(move |policy| Box::new(Freeze { policy, is_on: seen.load(Ordering::Relaxed) }))
        .build();

    for is_on in [false, true] {
        frozen.store(is_on, Ordering::Relaxed);
        for command in ["cat notes", "echo done > notes"] {
            let decision = gate.judge(&ToolCall::bash(command));
            println!("{}: {}", decision.action(), decision.reason());
        }
    }
}
