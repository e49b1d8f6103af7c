//! OpenCode's `permission` map and its newer `permissions` list. Either is one list in which the
//! last match wins, across keys too.

use askgate_core::{Action, Pattern, Surface};

use super::{Import, NO_SUCH_PATTERN};
use crate::document::{Member, Node, Value};
use crate::report::Report;

/// Each key, its surfaces, and whether its patterns match what askgate's do.
const KEYS: [(&str, &[&str], bool); 10] = [
    ("read", &["read"], true),
    ("edit", &["edit", "write"], true),
    ("glob", &["find"], false),
    ("grep", &["grep"], false),
    ("list", &["ls"], true),
    ("bash", &["bash"], true),
    ("task", &["task"], true),
    ("skill", &["skill"], true),
    ("webfetch", &["webfetch"], true),
    ("external_directory", &["external_directory"], true),
];

pub(super) fn convert(settings: &Node<'_>, import: &mut Import, report: &mut Report<'_>) {
    let (permission, tools) = (settings.get("permission"), settings.get("tools"));
    let list = settings.get("permissions");
    if permission.or(tools).or(list).is_none() {
        return report.error(
            settings.span,
            "there is no \"permission\" here",
            "give it an opencode.json",
        );
    }
    put_defaults(import);
    // The older switches come first, so that `permission` wins.
    for tool in tools.map(Node::entries).unwrap_or_default() {
        let key =
            if matches!(&*tool.key, "write" | "patch" | "multiedit") { "edit" } else { &tool.key };
        match tool.node.value {
            Value::Boolean(is_on) => {
                put(import, key, "*", if is_on { Action::Allow } else { Action::Deny })
            }
            _ => import.leave_out(format!("tools.{}", tool.key), "it is neither true nor false"),
        }
    }
    if let Some(whole) = permission.filter(|node| !node.is_map()) {
        action_of(whole, report).into_iter().for_each(|action| put(import, "*", "*", action));
    }
    for key in permission.map(Node::entries).unwrap_or_default() {
        for (pattern, node) in patterns(key) {
            action_of(node, report)
                .into_iter()
                .for_each(|action| put(import, &key.key, pattern, action));
        }
    }
    if let Some(list) = list {
        put_list(list, permission.or(tools).is_some(), import, report);
    }
    let agents = ["agent", "agents", "mode"].into_iter().filter_map(|key| settings.get(key));
    for agent in agents.flat_map(Node::members) {
        if ["permission", "permissions", "tools"].iter().any(|key| agent.node.get(key).is_some()) {
            let reason = "an agent's own rules go in the frontmatter of its file";
            import.leave_out(format!("agent.{}", agent.key), reason);
        }
    }
}

/// A file that `has_map` as well is read by versions that know only one of the two. So the list
/// must lift nothing that the map restricts.
fn put_list(list: &Node<'_>, has_map: bool, import: &mut Import, report: &mut Report<'_>) {
    const SHAPE: &str = r#"write [{"action": "shell", "resource": "rm *", "effect": "deny"}]"#;
    let Value::List(rules) = &list.value else {
        return report.error(list.span, "this should be a list of rules", SHAPE);
    };
    let mut listed = Import::default();
    let into = if has_map { &mut listed } else { &mut *import };
    for rule in rules {
        let text = |key| rule.get(key).and_then(Node::text);
        let (Some(key), Some(pattern), Some(effect)) =
            (text("action"), text("resource"), rule.get("effect"))
        else {
            return report.error(rule.span, "a rule needs action, resource and effect", SHAPE);
        };
        let key = match key {
            "shell" => "bash",
            "subagent" => "task",
            other => other,
        };
        if let Some(action) = action_of(effect, report) {
            put(into, key, pattern, action);
        }
    }
    import.remarks.append(&mut listed.remarks);
    for rule in listed.policy.rules() {
        match rule.action {
            Action::Deny if rule.surface == "*" => import.put_everywhere(Action::Deny),
            Action::Deny => import.policy.put(rule.clone()),
            Action::Ask => import.policy.ask_at_least(&rule.surface, &rule.pattern),
            Action::Allow => import.leave_out(
                format!("{} \"{}\": allow", rule.surface, rule.pattern),
                "beside \"permission\", only the restrictions in \"permissions\" count",
            ),
        }
    }
}

fn put_defaults(import: &mut Import) {
    put(import, "*", "*", Action::Allow);
    put(import, "external_directory", "*", Action::Ask);
    for (pattern, action) in
        [("*.env", Action::Ask), ("*.env.*", Action::Ask), ("*.env.example", Action::Allow)]
    {
        put(import, "read", pattern, action);
    }
}

fn patterns<'a>(key: &'a Member<'a>) -> Vec<(&'a str, &'a Node<'a>)> {
    if key.node.is_map() {
        key.node.entries().into_iter().map(|entry| (&*entry.key, &entry.node)).collect()
    } else {
        vec![("*", &key.node)]
    }
}

fn action_of(node: &Node<'_>, report: &mut Report<'_>) -> Option<Action> {
    if node.action().is_none() {
        report.error(
            node.span,
            format!("{} is not an action", node.description()),
            "use \"allow\", \"ask\" or \"deny\"",
        );
    }
    node.action()
}

fn put(import: &mut Import, key: &str, pattern: &str, action: Action) {
    let rule = if pattern == "*" {
        format!("{key}: {action}")
    } else {
        format!("{key} \"{pattern}\": {action}")
    };
    if (key, pattern) == ("*", "*") {
        // Here it overrides all that came before, while askgate's is only the fallback.
        return import.put_everywhere(action);
    }
    let names = Pattern::new(key);
    let known: Vec<_> = KEYS.into_iter().filter(|(name, ..)| names.matches(name, "")).collect();
    for (name, surfaces, takes_patterns) in &known {
        if pattern != "*" && !takes_patterns {
            for surface in *surfaces {
                import.widen(&rule, action, NO_SUCH_PATTERN, surface, "*");
            }
        } else if *name != "bash" || import.admits_command(&rule, pattern, action) {
            surfaces.iter().for_each(|surface| import.put(surface, pattern, action));
        }
    }
    match key {
        _ if known.iter().any(|(name, ..)| *name == key) => {}
        "doom_loop" => import.leave_out(rule, "askgate does not watch for repeated calls"),
        _ if pattern != "*" && known.is_empty() => {
            let (surface, wider) = if key.contains('_') { ("mcp", key) } else { (key, "*") };
            import.widen(&rule, action, NO_SUCH_PATTERN, surface, wider);
        }
        _ if pattern != "*" => {}
        // Neither is a tool in OpenCode, but each is a surface here.
        _ if crate::vocabulary::is_surface(key) || Surface::named(key).has_unknown_direction() => {
            import.leave_out(rule, "OpenCode has no such permission, so it has no effect there");
        }
        _ => {
            // OpenCode calls an MCP tool `server_tool`.
            if key.contains(['_', '*']) {
                import.put("mcp", key, action);
            }
            // As a key, a pattern that fits one of askgate's own surfaces would override their
            // rules.
            if crate::vocabulary::surfaces().all(|surface| !names.matches(surface, "")) {
                import.policy.remove_surface(key);
                import.put(key, "*", action);
            }
        }
    }
}
