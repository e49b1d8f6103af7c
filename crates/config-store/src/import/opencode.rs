//! OpenCode's `permission`: one list in which the last match wins, across keys too.

use askgate_core::{Action, Pattern};

use super::Import;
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
    if permission.or(tools).is_none() {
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
    let agents =
        ["agent", "mode"].into_iter().filter_map(|key| settings.get(key)).flat_map(Node::members);
    for agent in
        agents.filter(|agent| agent.node.get("permission").or(agent.node.get("tools")).is_some())
    {
        import.leave_out(
            format!("agent.{}", agent.key),
            "an agent's own rules go in the frontmatter of its file",
        );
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
    let no_match = "askgate's patterns do not match this part of the tool's input";
    if (key, pattern) == ("*", "*") {
        // Here it overrides all that came before, while askgate's is only the fallback.
        import.policy.permission.clear();
        return ["*", "bash"].into_iter().for_each(|surface| import.put(surface, "*", action));
    }
    let names = Pattern::new(key);
    let known: Vec<_> = KEYS.into_iter().filter(|(name, ..)| names.matches(name, "")).collect();
    for (name, surfaces, takes_patterns) in &known {
        if pattern != "*" && !takes_patterns {
            import.leave_out(&rule, no_match);
        } else if *name != "bash" || import.admits_command(&rule, pattern) {
            surfaces.iter().for_each(|surface| import.put(surface, pattern, action));
        }
    }
    match key {
        _ if known.iter().any(|(name, ..)| *name == key) => {}
        "doom_loop" => import.leave_out(rule, "askgate does not watch for repeated calls"),
        _ if pattern != "*" && known.is_empty() => import.leave_out(rule, no_match),
        _ if pattern != "*" => {}
        // Neither is a tool in OpenCode, but each is a surface here.
        _ if crate::vocabulary::is_surface(key) || crate::rules::is_unknown_direction(key) => {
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
                import.policy.permission.retain(|(earlier, _)| earlier != key);
                import.put(key, "*", action);
            }
        }
    }
}
