//! Puts findings into words.

use std::fmt::Write;

use super::{Cause, Decision, Finding, Lift};
use crate::path::{below, file_name};
use crate::tree::Exclusion;
use crate::{
    Access, AccessKind, Action, CommandKind, Rule, Target, TreeAccess, escape_controls, shorten,
};

pub(super) const SUBJECT_LENGTH: usize = 160;
pub(super) const TRUST_ADVICE: &str = "the project's own policy is looser, but is new or has \
    changed: the user can review it with `askgate trust`";

pub(super) fn reason(decision: &Decision) -> String {
    let Some((access, finding)) = decision.principal() else {
        return "nothing in the call is restricted".to_owned();
    };
    let mut line = String::with_capacity(256);
    if matches!(&access.kind, AccessKind::Opening(it) if it.target == Target::Everything) {
        line.push_str("leave the sandbox: ");
    } else if finding.cause != Cause::Invalid {
        line.extend([
            access.verb(),
            " `",
            &escape_controls(&shorten(&access.subject(), SUBJECT_LENGTH)),
            "`: ",
        ]);
    }
    explain(&mut line, access, finding);
    let alike = decision.rulings.iter().filter(|ruling| ruling.action() == finding.action).count();
    if alike > 1 && finding.action.restricts() {
        push(&mut line, format_args!(" (and {} more)", alike - 1));
    }
    line
}

pub(super) fn explain(out: &mut String, access: &Access, finding: &Finding) {
    match &finding.lifted_by {
        Some(Lift::Grant(covered)) => {
            push(
                out,
                format_args!(
                    "allowed by the grant \"{}\", though otherwise ",
                    escape_controls(covered)
                ),
            );
        }
        Some(Lift::Yolo) => out.push_str("allowed by yoloMode, though otherwise "),
        Some(Lift::Link(name)) => push(
            out,
            format_args!("allowed by the approver {}, though otherwise ", escape_controls(name)),
        ),
        Some(Lift::Confinement) if matches!(access.kind, AccessKind::Tree(_)) => {
            return out.push_str("allowed, as it runs confined and so cannot open a secret");
        }
        Some(Lift::Confinement) => out.push_str("allowed, as it runs confined, though otherwise "),
        None => {}
    }
    let action = if finding.lifted_by.is_some() { Action::Ask } else { finding.action };
    let outcome = match action {
        Action::Allow => "allowed",
        Action::Ask if finding.needs_person => "held for a person",
        Action::Ask => "held for approval",
        Action::Deny => "denied",
    };
    out.push_str(outcome);
    explain_cause(out, access, finding);
    match &access.kind {
        AccessKind::Command(_) if action.restricts() => {
            if let Some(kind) = gravest_kind(access, finding) {
                out.extend(["; it ", kind.description()]);
            }
        }
        AccessKind::Tree(tree) => explain_reach(out, tree, finding),
        _ => {}
    }
    if let (Cause::Rule, Some(rule)) = (&finding.cause, &finding.rule)
        && finding.is_by_guard()
        && !matches!(access.kind, AccessKind::Opening(_))
    {
        explain_lifting_the_guard(out, access, finding, rule);
    }
    if finding.awaits_trust {
        out.extend(["; ", TRUST_ADVICE]);
    }
    if let (AccessKind::Command(command), Action::Ask | Action::Deny) = (&access.kind, action)
        && let Some(environment) = &command.environment
        && !finding.is_specific()
    {
        let environment = shorten(environment, SUBJECT_LENGTH);
        push(
            out,
            format_args!(
                "; after `{}` no specific allow vouches for it",
                escape_controls(&environment)
            ),
        );
    }
}

fn explain_cause(out: &mut String, access: &Access, finding: &Finding) {
    let surface = escape_controls(&finding.surface);
    match (&finding.cause, &finding.rule) {
        (Cause::Rule, Some(rule)) => {
            push(out, format_args!(" by {rule}"));
            if let Some(reason) = &rule.reason {
                out.extend([": ", &escape_controls(reason)]);
            }
        }
        (Cause::Fallback, Some(rule)) => {
            push(out, format_args!(" by {rule}, as no {surface} rule matches"))
        }
        (Cause::Rule | Cause::Fallback, None) => {
            push(out, format_args!(" by default, as no {surface} rule matches"))
        }
        (Cause::NeedsNoAllow, _) => out.push_str(", as it does nothing by itself"),
        (Cause::FreeRead, _) => out.push_str(", as read-only tools may read this folder freely"),
        (Cause::McpDiscovery, _) => out.push_str(", as a rule allows something on mcp"),
        (Cause::Privileged, _) => {
            out.push_str(", as it runs as another user and no specific rule allows it")
        }
        (Cause::Unknown | Cause::UnfollowableLink, rule) => {
            out.extend([", as ", &escape_controls(what_is_unknown(access, finding))]);
            // These could meet any restriction, so the rule is only an example, and would mislead.
            let could_be_anything = finding.cause == Cause::UnfollowableLink
                || matches!(access.kind, AccessKind::Unknown { .. });
            match rule {
                Some(rule) if !could_be_anything => {
                    push(out, format_args!(", and it could fall under {rule}"));
                }
                _ if finding.needs_person => out.push_str(", and it could hide what is denied"),
                _ => {}
            }
        }
        (Cause::Unsaved(why), _) => {
            out.extend([", as it cannot be undone: ", &escape_controls(why)])
        }
        (Cause::SelfProtection, _) if finding.action == Action::Deny => {
            out.push_str(", as the files that are saved for undo may hold secrets")
        }
        (Cause::SelfProtection, _) => {
            out.push_str(", as it could change the gate's own policy, state or setup")
        }
        (Cause::Confinement, _) => out.extend([", as ", why_walled(access, finding)]),
        (Cause::KnownSecret, _) => out.push_str(", as the call's input holds this secret"),
        (Cause::Requested, _) => out.push_str(", as another program asks for it"),
        (Cause::BrokenPolicy(issue), _) => {
            out.extend([", as a policy file is broken: ", &escape_controls(issue)])
        }
        (Cause::Invalid, _) => {
            out.extend([": ", &escape_controls(&shorten(&access.subject(), 2 * SUBJECT_LENGTH))])
        }
    }
}

/// The kind that the rule is for, or else the gravest, if the command does more than read.
pub(super) fn gravest_kind(access: &Access, finding: &Finding) -> Option<CommandKind> {
    let kinds = access.kinds()?;
    let rule = finding.rule.as_ref().filter(|rule| rule.is_on_kinds());
    let named = rule.and_then(|rule| CommandKind::named(rule.pattern.as_str()));
    let kind = named.filter(|kind| kinds.contains(*kind)).or(kinds.iter().next_back())?;
    (kind != CommandKind::Read).then_some(kind)
}

/// Names the files that a recursive command would reach, and how to leave them out.
pub(super) fn explain_reach(out: &mut String, tree: &TreeAccess, finding: &Finding) {
    let shown = |text: &str| escape_controls(&shorten(text, SUBJECT_LENGTH)).into_owned();
    let paths = finding
        .reached
        .iter()
        .map(|file| shown(below(tree.folder(), file).filter(|it| !it.is_empty()).unwrap_or(file)));
    let paths: Vec<String> = paths.map(|path| format!("`{path}`")).collect();
    if paths.is_empty() {
        return;
    }
    let verb = if tree.is_run_time { "could reach" } else { "reaches" };
    push(out, format_args!("; it {verb} {}", paths.join(", ")));
    let mut words: Vec<String> = Vec::new();
    for word in
        finding.reached.iter().filter_map(|file| tree.exclusion.leaving_out(file_name(file)))
    {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    let them = if paths.len() == 1 { "it" } else { "them" };
    let place = match tree.exclusion {
        Exclusion::None => return,
        Exclusion::Exclude => "after its other options",
        Exclusion::NegatedGlob => "after its other globs",
        Exclusion::Pathspec => "to its paths",
        Exclusion::ToolGlob => "to its glob",
    };
    push(
        out,
        format_args!("; to leave {them} out, add `{}` {place}", escape_controls(&words.join(" "))),
    );
}

fn explain_lifting_the_guard(out: &mut String, access: &Access, finding: &Finding, rule: &Rule) {
    let file = match &access.kind {
        AccessKind::Path(path) => Some(path.path()),
        _ => finding.reached.first().map(String::as_str),
    };
    let pattern = file.filter(|it| it.len() <= SUBJECT_LENGTH).unwrap_or(rule.pattern.as_str());
    out.push_str("; to lift it, the user can name the file in their policy: ");
    push(out, format_args!("\"path\": {{{pattern:?}: \"allow\"}}"));
}

fn why_walled(access: &Access, finding: &Finding) -> &'static str {
    let AccessKind::Opening(opening) = &access.kind else { return "it is confined" };
    match opening.target {
        Target::Host(_)
            if finding.surface == "network"
                && finding.lifted_by.is_none()
                && finding.action == Action::Allow =>
        {
            "it is this machine"
        }
        Target::Host(_) if finding.surface == "network" => "no rule names this private address",
        Target::Everything => "the policy then has no hold on what it does",
        _ if opening.is_retry => "it widens the sandbox",
        Target::Variable(_) => "its name marks it as a secret",
        _ => "a program outside the sandbox may take orders there",
    }
}

pub(super) fn what_is_unknown<'a>(access: &'a Access, finding: &Finding) -> &'a str {
    match &access.kind {
        _ if finding.cause == Cause::UnfollowableLink => "the path cannot be followed to its end",
        AccessKind::Unknown { why, .. } => why,
        AccessKind::Tree(_) if finding.reached.is_empty() => {
            "it holds too many files to look through"
        }
        AccessKind::Path(_) | AccessKind::Tree(_) => "a file's name is only known at run time",
        _ => "one of its words is only known at run time",
    }
}

fn push(out: &mut String, text: std::fmt::Arguments<'_>) {
    // Writing to a string cannot fail.
    let _ = out.write_fmt(text);
}
