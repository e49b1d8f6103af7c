//! Decides whether a line is confined, and answers the asks that this makes needless.

use std::cell::LazyCell;

use super::line::{Line, is_plumbing};
use crate::access::Treatment;
use crate::host::{hosts_named_by, takes_urls};
use crate::kind::sets::{EDIT, NETWORK, READ, RUN};
use crate::place::Place;
use crate::programs::{Handling, program_at};
use crate::tree::{Exclusion, TreeUse};
use crate::{
    Access, AccessKind, Action, Cause, CommandAccess, Coverage, Decision, Finding, Lift, Opening,
    Operation, PermissionResolver, Ruling, SandboxMode, ScopedPermissionResolver, Target, ToolCall,
};

const CANNOT_CONFINE: &str = "\"sandbox\" is \"always\", and this line cannot be confined here: \
    `askgate doctor` says why, and `askgate unconfined -- COMMAND` asks a person";

/// `decision` on `call`, once the `sandbox` setting has had its say.
pub(crate) fn confine(
    resolver: &PermissionResolver,
    call: &ToolCall,
    mut decision: Decision,
) -> Decision {
    let mode = resolver.settings().sandbox;
    let runs_code = |it: &Operation| {
        matches!(
            it,
            Operation::Shell { .. } | Operation::PowerShell { .. } | Operation::Unseen { .. }
        )
    };
    if mode == SandboxMode::Off
        || !call.operations.iter().any(runs_code)
        || decision.openings().any(|opening| opening.target == Target::Everything)
    {
        return decision;
    }
    if !call.can_be_confined {
        if mode == SandboxMode::Always {
            let invalid = AccessKind::Invalid { why: CANNOT_CONFINE.to_owned() };
            let finding = Finding::new("sandbox", Action::Deny, Cause::Invalid);
            decision.rulings.push(Ruling::new(invalid.into(), vec![finding]));
        }
        return decision;
    }
    let fits = fits(resolver, call, &decision);
    if fits {
        for finding in decision.rulings.iter_mut().flat_map(|ruling| &mut ruling.findings) {
            finding.lift(finding.action.restricts().then_some(Lift::Confinement));
        }
    }
    decision.is_confined = fits || mode == SandboxMode::Always && decision.action() != Action::Deny;
    decision
}

/// Confines a line that a link has allowed, where its commands can work so. What the link was shown is
/// among the [allowances](Decision::allowances).
pub(crate) fn confine_for_link(
    resolver: &PermissionResolver,
    call: &ToolCall,
    decision: &mut Decision,
) {
    let names_its_hosts = |command: &CommandAccess| {
        takes_urls(command) && hosts_named_by(command).iter().any(|it| it.is_certain)
    };
    decision.is_confined |= call.can_be_confined
        && resolver.settings().sandbox != SandboxMode::Off
        && commands(decision).all(|(command, _)| is_local(command, names_its_hosts))
        && !is_left_to_git(decision, commands(decision).map(|(command, _)| command))
        && !Place::StartedAtHome.holds(resolver.disk(), "");
}

fn commands(decision: &Decision) -> impl Iterator<Item = (&CommandAccess, &Vec<Finding>)> {
    decision.rulings.iter().filter_map(|ruling| match &ruling.access.kind {
        AccessKind::Command(command) => Some((command, &ruling.findings)),
        _ => None,
    })
}

/// Whether `command` only reads, edits and runs code, or talks to hosts that are `in_reach`.
fn is_local(command: &CommandAccess, in_reach: impl Fn(&CommandAccess) -> bool) -> bool {
    // askgate's own commands read its policy and its state.
    let is_own = program_at(command.program()).handling == Handling::Gate;
    (command.treatment == Treatment::NeedsNoAllow
        || command.treatment == Treatment::Ordinary && !is_own)
        && command.kinds.without(READ | EDIT | RUN | NETWORK).is_empty()
        && (!command.kinds.overlaps(NETWORK) || in_reach(command))
}

/// Whether `"auto"` confines the line.
fn fits(resolver: &PermissionResolver, call: &ToolCall, decision: &Decision) -> bool {
    let commands = || commands(decision);
    let is_all_answered = |Ruling { access, findings }: &Ruling| {
        findings.iter().all(|finding| !finding.action.restricts() || answers(access, finding))
    };
    let is_allowed_by_user = decision.action() == Action::Allow
        && commands().any(|(_, findings)| findings.iter().any(is_by_user));
    let accesses = decision.rulings.iter().map(|ruling| &ruling.access);
    let line = LazyCell::new(|| Line::of(accesses, &resolver.workspace().home));
    let in_reach =
        |command: &CommandAccess| reaches_only_allowed(resolver, call, &line.commands, command);
    !is_allowed_by_user
        && decision.rulings.iter().all(is_all_answered)
        && commands().all(|(command, _)| is_local(command, in_reach))
        && !is_left_to_git(decision, commands().map(|(command, _)| command))
        && !Place::StartedAtHome.holds(resolver.disk(), "")
}

/// Whether the kernel makes `finding` needless.
fn answers(access: &Access, finding: &Finding) -> bool {
    let is_presets_doubt = finding.action == Action::Ask
        && finding.defers
        && finding.rule.as_ref().is_some_and(|rule| rule.is_presets());
    match &access.kind {
        AccessKind::Command(_) | AccessKind::Unknown { .. } => is_presets_doubt,
        AccessKind::Path(path) => is_presets_doubt && !path.is_certain(),
        // Git reads a file from its own records too, which the kernel does not refuse.
        AccessKind::Tree(tree) => {
            (finding.is_by_guard() || finding.cause == Cause::SelfProtection)
                && tree.usage == TreeUse::Show
                && tree.exclusion != Exclusion::Pathspec
        }
        _ => false,
    }
}

fn is_by_user(finding: &Finding) -> bool {
    match (&finding.lifted_by, &finding.rule) {
        (Some(lift), _) => matches!(lift, Lift::Grant(_)),
        (None, Some(rule)) => !rule.is_presets(),
        (None, None) => false,
    }
}

fn reaches_only_allowed(
    resolver: &PermissionResolver,
    call: &ToolCall,
    commands: &[Coverage],
    command: &CommandAccess,
) -> bool {
    let is_allowed = |host: String| {
        let opening = Opening { commands: commands.to_vec(), ..Opening::new(Target::Host(host)) };
        let ruling = resolver.resolve(AccessKind::from(opening).into(), call.agent.as_deref());
        ruling.action() == Action::Allow
    };
    let mut hosts = hosts_named_by(command);
    hosts.retain(|named| named.is_certain);
    takes_urls(command) && !hosts.is_empty() && hosts.into_iter().all(|it| is_allowed(it.host))
}

/// A checkout that met a wall would stop halfway. So git's own reading and editing is not confined
/// when it stands alone, nor an edit beside commands that only read and need no confinement.
fn is_left_to_git<'a>(
    decision: &Decision,
    commands: impl Iterator<Item = &'a CommandAccess>,
) -> bool {
    let (mut git, mut has_other) = (crate::kind::sets::NONE, false);
    for command in commands.filter(|command| !(is_plumbing(command) && command.kinds == READ)) {
        if program_at(command.program()).handling == Handling::Git {
            git |= command.kinds;
        } else if command.kinds == READ {
            has_other = true;
        } else {
            return false;
        }
    }
    let is_followed = |ruling: &Ruling| !matches!(ruling.access.kind, AccessKind::Unknown { .. });
    !git.is_empty()
        && git.without(READ | EDIT).is_empty()
        && decision.rulings.iter().all(is_followed)
        && (!has_other || git.overlaps(EDIT) && decision.action() == Action::Allow)
}
