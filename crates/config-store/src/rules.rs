//! The `permission` map, read into rules.

use askgate_core::{Action, CommandKind, Pattern, Surface};

use crate::document::{Member, Node};
use crate::report::{Report, quoted};
use crate::vocabulary::{is_surface, nearest, path_surfaces, resembles_permission};

/// Top-level keys that held rules in `pi-permissions.jsonc`.
const RETIRED_KEYS: [&str; 4] = ["defaultPolicy", "tools", "skills", "special"];

/// The key that makes a restriction on paths match in any letter case.
pub(crate) const IGNORE_CASE: &str = "ignoreCase";
/// The key that leaves a call to an agent's own permissions.
pub(crate) const DEFER: &str = "defer";

/// A rule, and where it stands in the text.
#[derive(Clone, Copy)]
pub(crate) struct WrittenRule<'a> {
    pub surface: &'a str,
    pub pattern: &'a str,
    pub action: Action,
    pub reason: Option<&'a str>,
    pub ignores_case: bool,
    pub defers: bool,
    /// The pattern's entry, or the surface's where an action stands alone.
    pub member: &'a Member<'a>,
    /// Where the surface's entry starts in the text, which tells a repeated surface's blocks apart.
    pub block: usize,
    /// Whether its surface, or `permission` itself, is written again further down.
    pub is_superseded: bool,
}

impl<'a> WrittenRule<'a> {
    fn plain(
        surface: &'a str,
        pattern: &'a str,
        action: Action,
        member: &'a Member<'a>,
        block: usize,
    ) -> Self {
        let (reason, ignores_case, defers, is_superseded) = (None, false, false, false);
        Self {
            surface,
            pattern,
            action,
            reason,
            ignores_case,
            defers,
            member,
            block,
            is_superseded,
        }
    }

    fn superseded(self) -> Self {
        Self { is_superseded: true, ..self }
    }
}

/// Gives each readable rule of a file to `found`, in order.
pub(crate) fn read<'a>(
    root: &'a Node<'a>,
    report: &mut Report<'_>,
    found: &mut impl FnMut(WrittenRule<'a>),
) {
    let entries = root.entries();
    let proper = entries.iter().find(|member| member.key == "permission");
    for earlier in root.superseded().into_iter().filter(|member| member.key == "permission") {
        read_permission(earlier, report, &mut |rule| found(rule.superseded()));
    }
    if let Some(permission) = proper {
        if !permission.node.is_map() {
            let message =
                format!("\"permission\" must be a map, not {}", permission.node.description());
            report.error(
                permission.node.span,
                message,
                "write it as \"permission\": { \"*\": \"ask\" }",
            );
        }
        read_permission(permission, report, found);
    }
    for member in entries.iter().filter(|member| is_misplaced(member)) {
        report.error(
            member.key_span,
            format!("rules do not belong under {}", quoted(&member.key)),
            move_hint(member),
        );
        // They come last, where anything but a deny could lift a rule that is in its proper place.
        let mut keep = |rule: WrittenRule<'a>| {
            if proper.is_none() || rule.action == Action::Deny {
                found(rule);
            }
        };
        let unheard = &mut Report::new("", "");
        if is_surface(&member.key) {
            read_surface(member, unheard, &mut keep);
        } else {
            read_permission(member, unheard, &mut keep);
        }
    }
}

/// Whether a top-level entry holds rules that belong under `permission`.
pub(crate) fn is_misplaced(member: &Member<'_>) -> bool {
    let is_surface_with_rules =
        |member: &Member<'_>| is_surface(&member.key) && member.node.holds_action();
    match &*member.key {
        "permission" => false,
        key if crate::settings::is_known(key) => false,
        "bash" => true,
        key if RETIRED_KEYS.contains(&key) => member.node.holds_action(),
        key => {
            resembles_permission(key)
                || is_surface_with_rules(member)
                || member.node.members().iter().any(is_surface_with_rules)
        }
    }
}

fn move_hint(member: &Member<'_>) -> String {
    if ["allow", "ask", "deny"].iter().any(|list| member.node.get(list).is_some()) {
        "this is Claude Code's format: `askgate import claude FILE` converts it".into()
    } else if is_surface(&member.key) {
        format!("move {} inside \"permission\"", quoted(&member.key))
    } else if RETIRED_KEYS.contains(&&*member.key) {
        "this is the old format: move its rules inside \"permission\"".into()
    } else {
        "rename it to \"permission\"".into()
    }
}

fn read_permission<'a>(
    member: &'a Member<'a>,
    report: &mut Report<'_>,
    found: &mut impl FnMut(WrittenRule<'a>),
) {
    if let Some(action) = member.node.action() {
        found(WrittenRule::plain("*", "*", action, member, member.key_span.start));
    }
    for surface in member.node.superseded() {
        read_surface(surface, report, &mut |rule| found(rule.superseded()));
    }
    for surface in member.node.entries() {
        read_surface(surface, report, found);
    }
}

fn read_surface<'a>(
    member: &'a Member<'a>,
    report: &mut Report<'_>,
    found: &mut impl FnMut(WrittenRule<'a>),
) {
    let surface = &*member.key;
    if Surface::named(surface).has_unknown_direction() {
        let meant = nearest(surface, path_surfaces());
        let hint = meant.map_or_else(
            || "the two directions are _read and _write".into(),
            |it| format!("did you mean \"{it}\"?"),
        );
        report.error(member.key_span, format!("{} is not a surface", quoted(surface)), hint);
        let Some(meant) = meant else { return };
        let mut keep = |rule: WrittenRule<'a>| {
            if rule.action == Action::Deny {
                found(rule);
            }
        };
        return read_patterns(meant, member, report, &mut keep);
    }
    read_patterns(surface, member, report, found);
}

fn read_patterns<'a>(
    surface: &'a str,
    member: &'a Member<'a>,
    report: &mut Report<'_>,
    found: &mut impl FnMut(WrittenRule<'a>),
) {
    let (node, block) = (&member.node, member.key_span.start);
    let is_lone_reason =
        node.get("action").is_some() && node.get("reason").is_some_and(|it| !it.holds_action());
    if is_lone_reason {
        report.error(
            member.key_span,
            "a reason needs a pattern",
            "put the action and the reason under \"*\"",
        );
    }
    // A pattern's value is never `true` or `false`.
    let is_lone_deferral =
        node.get("action").is_some() && node.get(DEFER).and_then(Node::flag).is_some();
    if is_lone_reason || is_lone_deferral || !node.is_map() {
        return read_rule(surface, "*", member, block, report).into_iter().for_each(found);
    }
    for entry in node.entries() {
        if !entry.key.is_ascii() {
            check_characters(entry, report);
        }
        if Surface::named(surface) == Surface::COMMAND_KIND {
            check_kind(entry, report);
        }
        if let Some(rule) = read_rule(surface, &entry.key, entry, block, report) {
            found(rule);
        }
    }
}

/// A restriction on a misspelt kind would hold for nothing.
fn check_kind(entry: &Member<'_>, report: &mut Report<'_>) {
    let names = || CommandKind::ALL.iter().map(|kind| kind.as_str());
    let pattern = Pattern::new(&*entry.key);
    if !names().any(|name| pattern.matches(name, "")) {
        let hint = match nearest(&entry.key, names()) {
            Some(meant) => format!("did you mean \"{meant}\"?"),
            None => format!("the kinds are {}", names().collect::<Vec<_>>().join(", ")),
        };
        report.error(
            entry.key_span,
            format!("{} is not a kind of command", quoted(&entry.key)),
            hint,
        );
    }
}

/// A pattern can look right and never match, after a wrong encoding or a paste from a web page.
fn check_characters(entry: &Member<'_>, report: &mut Report<'_>) {
    let is_unseen = |it: &char| {
        !it.is_ascii() && it.is_whitespace() || matches!(it, '\u{200b}' | '\u{2060}' | '\u{feff}')
    };
    if entry.key.contains(char::REPLACEMENT_CHARACTER) {
        report.error(entry.key_span, "this pattern is not valid UTF-8", "save the file as UTF-8");
    } else if let Some(unseen) = entry.key.chars().find(is_unseen) {
        let message =
            format!("this pattern holds the invisible character U+{:04X}", u32::from(unseen));
        report.warning(entry.key_span, message, "it is not a plain space: type the pattern again");
    }
}

fn read_rule<'a>(
    surface: &'a str,
    pattern: &'a str,
    member: &'a Member<'a>,
    block: usize,
    report: &mut Report<'_>,
) -> Option<WrittenRule<'a>> {
    let node = &member.node;
    let word = node.get("action").unwrap_or(node);
    let Some(action) = word.action() else {
        report.error(
            word.span,
            format!("{} is not an action", word.description()),
            action_hint(word),
        );
        return None;
    };
    let ignores_case = node.get(IGNORE_CASE).and_then(Node::flag) == Some(true);
    let defer = node.get(DEFER).and_then(Node::flag);
    let has_details = defer.is_some() || action == Action::Ask && ignores_case;
    if node.is_map() && action != Action::Deny && !has_details {
        report.error(
            word.span,
            "only a deny, or a rule that defers, is written with \"action\"",
            format!("write just \"{action}\", or add \"defer\": true"),
        );
    }
    let is_read = |member: &Member<'_>| match &*member.key {
        "action" => true,
        "reason" => member.node.text().is_some(),
        IGNORE_CASE => member.node.flag().is_some() && Surface::named(surface).takes_paths(),
        DEFER => defer.is_some() && action != Action::Deny,
        _ => false,
    };
    for extra in node.members().iter().filter(|member| !is_read(member)) {
        let hint = "a deny with a reason is { \"action\": \"deny\", \"reason\": \"text\" }";
        report.warning(extra.key_span, format!("{} is ignored", quoted(&extra.key)), hint);
    }
    let reason = node.get("reason").and_then(Node::text).filter(|reason| !reason.trim().is_empty());
    let plain = WrittenRule::plain(surface, pattern, action, member, block);
    let defers = defer == Some(true) && action != Action::Deny;
    Some(WrittenRule { reason, ignores_case, defers, ..plain })
}

fn action_hint(word: &Node<'_>) -> String {
    let meant = word.text().and_then(|text| match text.to_lowercase().as_str() {
        "block" | "blocked" | "denied" | "forbid" | "forbidden" | "never" | "reject" => {
            Some("deny")
        }
        "prompt" | "confirm" => Some("ask"),
        "allowed" | "always" | "approve" | "permit" => Some("allow"),
        other => nearest(other, ["allow", "ask", "deny"]),
    });
    meant.map_or_else(
        || "use \"allow\", \"ask\" or \"deny\"".into(),
        |action| format!("did you mean \"{action}\"?"),
    )
}
