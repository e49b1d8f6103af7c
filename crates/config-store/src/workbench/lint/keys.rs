//! Keys that are repeated, misspelt or unused.

use askgate_core::Action;
use foldhash::{HashMap, HashMapExt};

use askgate_core::Surface;

use super::{LintKind, Lints};
use crate::document::{Member, Node};
use crate::report::quoted;
use crate::rules::is_misplaced;
use crate::settings;
use crate::vocabulary::{is_surface, nearest, surface_in_any_case, surfaces};

/// Names of real tools that happen to be one edit from a surface.
const NEIGHBOURS: [&str; 2] = ["patch", "ready"];

pub(super) fn check(root: &Node<'_>, lints: &mut Lints<'_>) {
    repeated(root, "", lints);
    root.entries().into_iter().for_each(|member| top_level(member, lints));
    let is_shell_tool =
        |name: &str| root.get("shellTools").is_some_and(|tools| tools.get(name).is_some());
    for member in root.get("permission").map(Node::entries).unwrap_or_default() {
        if !is_surface(&member.key)
            && !Surface::named(&member.key).has_unknown_direction()
            && !is_shell_tool(&member.key)
        {
            surface(member, lints);
        }
    }
}

/// `key` is the one that `node` stands under.
fn repeated(node: &Node<'_>, key: &str, lints: &mut Lints<'_>) {
    let mut seen = HashMap::<&str, &Member<'_>>::new();
    for member in node.members() {
        if let Some(earlier) = seen.insert(&member.key, member) {
            let (name, line) = (quoted(&member.key), earlier.line);
            let message = if key == "permission" || member.key == "permission" {
                format!("{name} is repeated, and only the restrictions on line {line} still count")
            } else {
                format!("{name} is repeated, and its value on line {line} is dropped")
            };
            let fix = if member.node.is_map() {
                "merge the two"
            } else {
                "remove one; the rule counts where it first stands"
            };
            lints.add(LintKind::RepeatedKey, member.key_span, message, fix);
        }
        repeated(&member.node, &member.key, lints);
    }
}

fn top_level(member: &Member<'_>, lints: &mut Lints<'_>) {
    let (key, name) = (&*member.key, quoted(&member.key));
    if settings::is_known(key) || is_misplaced(member) {
    } else if let Some(meant) = nearest(key, settings::keys()) {
        lints.add(
            LintKind::Misspelt,
            member.key_span,
            format!("{name} is not a setting"),
            format!("write \"{meant}\""),
        );
    } else if member.node.holds_action() {
        let fix = "move it inside \"permission\"";
        lints.add(
            LintKind::Misspelt,
            member.key_span,
            format!("{name} looks like a rule, and is ignored here"),
            fix,
        );
    } else {
        let fix = "it can go, unless another program reads it";
        lints.add(
            LintKind::UnusedKey,
            member.key_span,
            format!("{name} is not a setting of askgate"),
            fix,
        );
    }
}

fn surface(member: &Member<'_>, lints: &mut Lints<'_>) {
    let key = &*member.key;
    if let Some(surface) = surface_in_any_case(key) {
        let message = format!("{} is taken to mean \"{surface}\"", quoted(key));
        return lints.add(
            LintKind::Misspelt,
            member.key_span,
            message,
            format!("write \"{surface}\""),
        );
    }
    if key.ends_with(')') && member.node.action().is_some_and(|action| action != Action::Allow) {
        return;
    }
    let fix = if let Some(meant) = meant_surface(key) {
        format!("write \"{meant}\"")
    } else if key.contains(' ') {
        "if it is a command, move it under \"bash\"".to_owned()
    } else if key.contains('/') || key.starts_with('.') || key.starts_with("*.") {
        "if it is a path, move it under \"path\"".to_owned()
    } else {
        return;
    };
    let message =
        format!("{} is not a surface, so it applies only to a tool of that name", quoted(key));
    lints.add(LintKind::Misspelt, member.key_span, message, fix);
}

/// The surface that `key` is a likely slip for. Any key may be a tool's name, so this is stricter
/// than for a setting: `head` is no slip for `read`.
pub fn meant_surface(key: &str) -> Option<&'static str> {
    let lower = key.to_lowercase();
    if is_surface(key) || NEIGHBOURS.contains(&lower.as_str()) || key.contains(['*', '?']) {
        return None;
    }
    let letters = |word: &str| {
        let mut letters: Vec<_> = word.trim().chars().collect();
        letters.sort_unstable();
        letters
    };
    let is_likely = |meant: &&str| match meant.len() {
        _ if letters(&lower) == letters(meant) => true,
        ..=3 => lower.strip_suffix('s') == Some(meant),
        _ => lower.chars().next() == meant.chars().next(),
    };
    let is_external = lower.replace(['_', '-'], "").starts_with("externaldir");
    nearest(key, surfaces())
        .filter(is_likely)
        .or((lower == "webfetch" && key != lower).then_some("webfetch"))
        .or(is_external.then_some("external_directory"))
}
