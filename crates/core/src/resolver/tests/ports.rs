//! How the gate uses its ports.

use std::pin::Pin;
use std::sync::Arc;

use mockall::Sequence;
use mockall::predicate::eq;

use super::call;
use crate::mock::{MockConfigReader, MockGrantStore, MockPathProbe, MockScopedPermissionResolver};
use crate::testing::{Setup, layers};
use crate::{
    Access, AccessKind, Action, Cause, Config, EmptyDisk, Entry, Finding, Gate, Ruling,
    SessionRules, ToolCall, Workspace, decide,
};

fn config(policy: &str) -> Arc<Config> {
    Arc::new(Config::from_layers(layers(policy)))
}

#[test]
fn the_pipeline_rules_on_every_access_for_the_agent_and_keeps_the_strictest() {
    let mut resolver = MockScopedPermissionResolver::new();
    resolver.expect_resolve().withf(|_, agent| *agent == Some("shy")).times(3).returning(
        |access, _| {
            let action = access.subject().parse().unwrap();
            Ruling::new(access, vec![Finding::new("skill", action, Cause::Fallback)])
        },
    );
    let accesses =
        ["ask", "deny", "allow"].map(|name| Access::from(AccessKind::Skill { name: name.into() }));
    let decision = decide(&resolver, accesses.into(), Some("shy"));
    assert_eq!(decision.action(), Action::Deny);
    assert_eq!(
        Vec::from_iter(decision.rulings.iter().map(Ruling::action)),
        [Action::Ask, Action::Deny, Action::Allow]
    );
}

#[test]
fn each_call_takes_one_fresh_snapshot_of_the_config() {
    let (mut reader, mut order) = (MockConfigReader::new(), Sequence::new());
    for policy in ["* = allow", "* = deny"] {
        reader.expect_current().times(1).in_sequence(&mut order).return_const(config(policy));
    }
    let Setup { session, workspace, .. } = Setup::new("");
    let gate = Gate::new(Arc::new(reader), session, Arc::new(EmptyDisk), workspace);
    assert_eq!(gate.judge(&call("edit /a")).action(), Action::Allow);
    assert_eq!(gate.judge(&call("edit /a")).action(), Action::Deny);
}

#[test]
fn grants_are_read_once_and_only_for_an_ask() {
    for (policy, reads) in [("* = allow", 0), ("* = deny", 0), ("* = ask", 1)] {
        let mut store = MockGrantStore::new();
        store.expect_grants().times(3 * reads).returning(|_| Vec::new());
        let setup =
            Setup { session: Arc::new(SessionRules::new(Arc::new(store))), ..Setup::new(policy) };
        assert_eq!(setup.gate().judge(&call("edit /a")).rulings[0].findings.len(), 2);
    }
}

#[test]
fn the_disk_is_asked_once_about_each_place_and_not_past_what_is_missing() {
    let mut probe = MockPathProbe::new();
    for (path, entry) in
        [("/p", Entry::Folder), ("/p/src", Entry::Folder), ("/p/src/new", Entry::Missing)]
    {
        probe.expect_entry().with(eq(path)).times(1).return_const(entry);
    }
    // A write could be to a start-up file or to a git hook.
    for path in ["/h", "/p/.git"] {
        probe.expect_entry().with(eq(path)).times(1).return_const(Entry::Missing);
    }
    let policy = config("* = allow; path: /p/src/*.key = deny; path_write: /p/src/*.lock = deny");
    let gate = Gate::new(
        Arc::new(policy),
        Setup::new("").session,
        Arc::new(probe),
        Workspace::new("/p", "/h"),
    );
    assert_eq!(gate.judge(&call("edit src/../src/new/a/b")).action(), Action::Allow);
    assert_eq!(gate.judge(&call("fetch")).action(), Action::Allow);
}

#[test]
fn a_relative_workspace_denies_everything_and_says_why() {
    for (project, home) in [(".", "/h"), ("", "/h"), ("~/p", "/h"), ("/p", "me")] {
        let mut allowing = MockScopedPermissionResolver::new();
        allowing.expect_resolve().returning(|access, _| Ruling::new(access, Vec::new()));
        let allowing = Arc::new(allowing);
        let gate = Gate::builder(Workspace::new(project, home), EmptyDisk)
            .config(config("* = allow"))
            .resolver(move |_| Box::new(allowing.clone()))
            .build();
        for call in [call("read /etc/passwd"), call("bash ls"), ToolCall::new("nothing", [])] {
            let decision = gate.judge(&call);
            assert_eq!(decision.action(), Action::Deny);
            assert!(decision.reason().contains("not an absolute path"), "{}", decision.reason());
        }
        let skill = Access::from(AccessKind::Skill { name: "a".into() });
        assert_eq!(gate.resolver().check(skill, None).action(), Action::Deny);
        assert_eq!(gate.resolver().tool_permission("read", None), Action::Deny);
        assert!(Workspace::try_new(project, home).is_err());
    }
}

#[test]
fn a_misspelt_direction_breaks_a_layer_that_is_made_in_code() {
    let setup = Setup::new("* = allow; path_reads: *.key = deny");
    assert!(setup.gate().judge(&call("read a")).needs_person());
}

#[test]
fn a_resolver_can_be_held_across_an_await_on_any_executor() {
    let resolver = Setup::new("* = allow").gate().resolver();
    let judging: Pin<Box<dyn Future<Output = Action> + Send>> = Box::pin(async move {
        std::future::ready(()).await;
        resolver.judge(&call("read a")).action()
    });
    assert_eq!(pollster::block_on(judging), Action::Allow);
}
