//! Claude Code's `permissions`: a deny beats an ask and an ask beats an allow, however specific.

use askgate_core::Action;

use super::{Import, gitignore};
use crate::document::{Node, Value};
use crate::report::Report;

const LISTS: [Action; 3] = [Action::Allow, Action::Ask, Action::Deny];

pub(super) fn convert(
    settings: &Node<'_>,
    root: &str,
    import: &mut Import,
    report: &mut Report<'_>,
) {
    let Some(permissions) = settings.get("permissions").filter(|node| node.is_map()) else {
        return report.error(
            settings.span,
            "there is no \"permissions\" map here",
            "give it a settings.json of Claude Code",
        );
    };
    let defaults = Defaults::of(
        permissions.get("defaultMode").and_then(Node::text).unwrap_or("default"),
        import,
    );
    defaults.put(import);
    let mut converter = Converter { import, root, defaults };
    for action in LISTS {
        let mut rules = texts(permissions.get(action.as_str()), report);
        if action == Action::Allow {
            // An allow for one level is followed by a rule that takes back the deeper ones, and
            // must not undo another allow.
            let level = |rule: &&str| {
                rule.strip_prefix("Edit(")
                    .or(rule.strip_prefix("Read("))
                    .map(|path| converter.level(path))
            };
            rules.sort_by_cached_key(|rule| level(rule).flatten().unwrap_or(usize::MAX));
        }
        rules.into_iter().for_each(|rule| converter.rule(rule, action));
        for folder in texts(
            permissions.get("additionalDirectories").filter(|_| action == Action::Allow),
            report,
        ) {
            converter.import.put(
                "external_directory",
                &format!("{}/*", folder.trim_end_matches('/')),
                action,
            );
        }
    }
    let is_read = |key: &str| {
        ["defaultMode", "additionalDirectories"]
            .into_iter()
            .chain(LISTS.map(Action::as_str))
            .any(|it| it == key)
    };
    for other in permissions.members().iter().filter(|member| !is_read(&member.key)) {
        import.leave_out(&*other.key, "askgate has no such setting");
    }
}

fn texts<'a>(list: Option<&'a Node<'a>>, report: &mut Report<'_>) -> Vec<&'a str> {
    let Some(list) = list else { return Vec::new() };
    let texts = match &list.value {
        Value::List(items) => {
            items.iter().map(|item| item.text().map(str::trim).ok_or(item.span)).collect()
        }
        _ => Err(list.span),
    };
    texts.unwrap_or_else(|span| {
        report.error(span, "this should be a list of texts", "write it as [\"Bash(git status)\"]");
        Vec::new()
    })
}

/// What a `defaultMode` does where no rule matches.
#[derive(Clone, Copy)]
struct Defaults {
    fallback: Action,
    edits: Action,
}

impl Defaults {
    fn of(mode: &str, import: &mut Import) -> Self {
        let (fallback, edits) = match mode {
            "default" | "manual" => (Action::Ask, Action::Ask),
            "acceptEdits" => (Action::Ask, Action::Allow),
            "plan" => (Action::Ask, Action::Deny),
            "dontAsk" => (Action::Deny, Action::Deny),
            "bypassPermissions" => (Action::Allow, Action::Allow),
            _ => {
                import.leave_out(
                    format!("defaultMode {mode}"),
                    "askgate has no such mode, so what no rule matches asks",
                );
                (Action::Ask, Action::Ask)
            }
        };
        Self { fallback, edits }
    }

    fn put(self, import: &mut Import) {
        import.put("*", "*", self.fallback);
        ["read", "grep", "find", "ls", "task"]
            .into_iter()
            .for_each(|tool| import.put(tool, "*", Action::Allow));
        ["write", "edit"].into_iter().for_each(|tool| import.put(tool, "*", self.edits));
        ["external_directory", "bash"]
            .into_iter()
            .for_each(|surface| import.put(surface, "*", self.fallback));
    }
}

struct Converter<'a> {
    import: &'a mut Import,
    root: &'a str,
    defaults: Defaults,
}

impl Converter<'_> {
    /// How deep an allowed path is, if it holds for that level alone.
    fn level(&self, path: &str) -> Option<usize> {
        let converted =
            gitignore::convert(path.strip_suffix(')')?, self.root, Action::Allow).ok()?;
        converted.excess.first().map(|pattern| pattern.matches('/').count())
    }

    /// rule = tool | tool "(" specifier ")"
    fn rule(&mut self, rule: &str, action: Action) {
        let (tool, specifier) =
            rule.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((rule, ""));
        let specifier = specifier.trim().replace("\\(", "(").replace("\\)", ")");
        if tool.is_empty()
            || !tool.chars().all(|it| it.is_ascii_alphanumeric() || "_-*.".contains(it))
        {
            return self.import.leave_out(rule, "it is neither Tool nor Tool(specifier)");
        }
        match (tool, specifier.as_str()) {
            (_, "" | "*") => self.whole_tool(rule, tool, action),
            ("Bash", command) => self.command(rule, command, action),
            ("Read" | "Edit", path) => self.path(rule, tool == "Edit", path, action),
            ("Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", _) => {
                self.import
                    .leave_out(rule, "Claude Code ignores it: only Read and Edit take a path");
            }
            ("WebFetch", site) if let Some(domain) = site.strip_prefix("domain:") => {
                self.domain(rule, domain, action)
            }
            ("Skill", name) => self.import.put("skill", name.trim_end_matches(" *"), action),
            ("Agent" | "Task", name) if !name.contains(':') => {
                self.import.put("task", name, action)
            }
            _ => self
                .import
                .leave_out(rule, "askgate's rules do not match this part of the tool's input"),
        }
    }

    fn whole_tool(&mut self, rule: &str, tool: &str, action: Action) {
        let surfaces: &[&str] = match tool {
            _ if let Some(name) = tool.strip_prefix("mcp__") => {
                let (server, tool) = name.split_once("__").unwrap_or((name, "*"));
                let pattern =
                    if name == "*" { name.to_owned() } else { format!("{server}:{tool}") };
                return self.import.put("mcp", &pattern, action);
            }
            _ if tool.contains('*') && action == Action::Allow => {
                return self
                    .import
                    .leave_out(rule, "Claude Code ignores a wildcard in an allowed tool's name");
            }
            _ if tool.contains('*') => return self.tools_matching(tool, action),
            "Bash" => &["bash"],
            "Read" if action == Action::Allow => &["external_directory_read"],
            "Read" => &["read"],
            "Edit" => &["edit", "write"],
            "MultiEdit" | "NotebookEdit" if action == Action::Allow => {
                return self.import.leave_out(rule, "askgate does not tell it from Edit");
            }
            "MultiEdit" | "NotebookEdit" => {
                self.import.approximate(
                    rule,
                    "askgate does not tell it from Edit, which is restricted too",
                );
                &["edit"]
            }
            "Write" => &["write"],
            "Glob" => &["find"],
            "Grep" => &["grep"],
            "LS" => &["ls"],
            "WebFetch" => &["webfetch"],
            "Skill" => &["skill"],
            "Agent" | "Task" => &["task"],
            other => &[other],
        };
        surfaces.iter().for_each(|surface| self.import.put(surface, "*", action));
    }

    fn tools_matching(&mut self, pattern: &str, action: Action) {
        let mapped = [
            "Bash", "Read", "Edit", "Write", "Glob", "Grep", "LS", "WebFetch", "Skill", "Agent",
            "mcp__*",
        ];
        let names = askgate_core::Pattern::new(pattern);
        if names.is_catch_all() {
            self.import.policy.permission.clear();
        }
        self.import.put(pattern, "*", action);
        mapped
            .into_iter()
            .filter(|tool| names.matches(tool, ""))
            .for_each(|tool| self.whole_tool(pattern, tool, action));
    }

    fn command(&mut self, rule: &str, command: &str, action: Action) {
        let pattern = command
            .strip_suffix(":*")
            .map_or_else(|| command.to_owned(), |prefix| format!("{} *", prefix.trim_end()));
        let has_literal_wildcard = pattern.contains('?') || pattern.contains("\\*");
        if self.import.admits_command(rule, &pattern)
            && (!has_literal_wildcard || self.import.admits_widening(rule, action))
        {
            self.import.put("bash", &pattern.replace("\\*", "?"), action);
        }
    }

    fn path(&mut self, rule: &str, is_edit: bool, path: &str, action: Action) {
        let converted = match gitignore::convert(path, self.root, action) {
            Ok(converted) => converted,
            Err(reason) => return self.import.leave_out(rule, reason),
        };
        converted.difference.into_iter().for_each(|reason| self.import.approximate(rule, reason));
        if self.root != "." && path.starts_with('/') && !path.starts_with("//") {
            let reason = format!(
                "Claude Code starts one / from {}; write // for the root of the disk",
                self.root
            );
            self.import.approximate(rule, reason);
        }
        let Defaults { fallback, edits } = self.defaults;
        let mut surfaces = match (action, is_edit) {
            (Action::Allow, true) => vec![("edit", edits), ("write", edits)],
            (Action::Allow, false) => Vec::new(),
            // These hold for shell commands too, as Claude Code's do.
            (_, true) => vec![("path_write", action)],
            (_, false) => vec![("path_read", action)],
        };
        if action == Action::Allow && converted.is_absolute {
            surfaces.push((
                if is_edit { "external_directory" } else { "external_directory_read" },
                fallback,
            ));
        }
        for (surface, otherwise) in surfaces
            .into_iter()
            .filter(|(_, otherwise)| (action, *otherwise) != (Action::Allow, Action::Allow))
        {
            converted.patterns.iter().for_each(|pattern| self.import.put(surface, pattern, action));
            converted
                .excess
                .iter()
                .for_each(|pattern| self.import.put(surface, pattern, otherwise));
        }
    }

    fn domain(&mut self, rule: &str, domain: &str, action: Action) {
        if domain == "*" {
            return self.import.put("webfetch", "*", action);
        }
        if action == Action::Allow && domain.contains('*') {
            return self
                .import
                .leave_out(rule, "a * in a URL pattern could match into another site's path");
        }
        // A restriction holds for both schemes anyway. In an allow, `:*` would match
        // `site:x@another`.
        let forms = if action == Action::Allow {
            [("https", "/*"), ("http", "/*")]
        } else {
            [("https", "/*"), ("https", ":*")]
        };
        for (scheme, rest) in forms {
            self.import.put("webfetch", &format!("{scheme}://{domain}{rest}"), action);
        }
    }
}
