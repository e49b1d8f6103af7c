//! What a restriction means that was written as Claude Code's settings have it.

use askgate_core::{Action, Surface};

use super::surface_of;
use crate::claude_paths;
use crate::rules::WrittenRule;

/// The surfaces and patterns that `rule` plainly means, if it is a restriction in that syntax. An
/// allow is left as it is, since a guess could hand out more than was meant.
pub(crate) fn restriction(rule: &WrittenRule<'_>) -> Vec<(&'static str, String)> {
    if rule.action == Action::Allow {
        return Vec::new();
    }
    let (surface, pattern) = (surface_of(rule), rule.pattern.trim());
    // It may stand as a pattern, or in the place of a surface.
    let text = if pattern == "*" { surface } else { pattern };
    let (tool, specifier) = match text.strip_suffix(')').and_then(|it| it.split_once('(')) {
        Some((tool, specifier)) => (tool, specifier.trim()),
        None => ("", text),
    };
    let on = |surface, patterns: Vec<String>| patterns.into_iter().map(move |it| (surface, it));
    match (tool, surface) {
        ("Bash" | "bash", _) => on("bash", commands(specifier, true)).collect(),
        ("", "bash") => on("bash", commands(specifier, false)).collect(),
        ("Read", _) if rule.action == Action::Deny => {
            on("path_read", paths(specifier)).chain(on("path_write", paths(specifier))).collect()
        }
        ("Read", _) => on("path_read", paths(specifier)).collect(),
        ("Edit" | "Write" | "MultiEdit", _) => on("path_write", paths(specifier)).collect(),
        ("WebFetch", _) | ("", "webfetch") => on("webfetch", sites(specifier)).collect(),
        ("Skill", _) => vec![("skill", specifier.trim_end_matches([' ', ':', '*']).to_owned())],
        ("Task" | "Agent", _) => vec![("task", specifier.to_owned())],
        ("", _) if !Surface::named(surface).takes_paths() => {
            on("mcp", mcp_tools(surface, specifier)).collect()
        }
        _ => Vec::new(),
    }
}

/// `rm:*` is `rm *`. With a wildcard before it, as in `scp *:*`, the colon is part of the command.
fn commands(specifier: &str, is_wrapped: bool) -> Vec<String> {
    match specifier.strip_suffix(":*") {
        Some(start) if is_wrapped || !start.contains('*') => {
            vec![format!("{} *", start.trim_end()), specifier.to_owned()]
        }
        // A floor counts only its specific rules.
        _ if is_wrapped && specifier == "*" => vec!["?*".to_owned()],
        _ if is_wrapped => vec![specifier.to_owned()],
        _ => Vec::new(),
    }
}

/// To Claude Code, one `/` is the project's root. Its author may as well mean the disk's.
fn paths(specifier: &str) -> Vec<String> {
    let mut patterns = claude_paths::restricted(specifier, ".");
    if specifier.starts_with('/') && !specifier.starts_with("//") {
        patterns.extend(claude_paths::restricted(specifier, ""));
    }
    patterns
}

fn sites(specifier: &str) -> Vec<String> {
    let Some(domain) = specifier.strip_prefix("domain:") else { return Vec::new() };
    let domain = domain.trim().to_lowercase();
    vec![format!("https://{domain}/*"), format!("https://{domain}:*")]
}

/// `mcp__server` is all of a server's tools. As a surface, `mcp__server__tool` is askgate's own
/// way.
fn mcp_tools(surface: &str, specifier: &str) -> Vec<String> {
    let Some(name) = specifier.strip_prefix("mcp__") else { return Vec::new() };
    match name.split_once("__") {
        Some((server, tool)) if surface == "mcp" => vec![format!("{server}:{tool}")],
        None if surface == "mcp" || !name.contains('*') => vec![format!("{name}:*")],
        _ => Vec::new(),
    }
}
