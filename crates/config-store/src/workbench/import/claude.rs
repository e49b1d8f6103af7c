//! Claude Code's `permissions`: a deny beats an ask and an ask beats an allow, however specific.

use askgate_core::Action;

use super::{Import, NO_SUCH_PATTERN, texts};
use crate::document::Node;
use crate::report::Report;
use crate::{NewRule, claude_paths};

const LISTS: [Action; 3] = [Action::Allow, Action::Ask, Action::Deny];
const OTHER_KEYS: [&str; 3] =
    ["defaultMode", "additionalDirectories", "disableBypassPermissionsMode"];
/// Claude Code asks before an edit here, whatever is allowed.
#[rustfmt::skip]
const SENSITIVE: &[&str] = &[
    "*/.git/*", "*/.claude/*", "*/.vscode/*", "*/.idea/*", "*/.husky/*", "*/.gitconfig",
    "*/.gitmodules", "*/.bashrc", "*/.bash_profile", "*/.zshrc", "*/.zprofile", "*/.profile",
    "*/.ripgreprc", "*/.mcp.json", "*/.claude.json",
];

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
    let defaults = Defaults::of(permissions, root, import);
    defaults.put(import);
    let mut converter = Converter { import, root, defaults };
    let [mut allows, asks, denies] = LISTS.map(|it| texts(permissions.get(it.as_str()), report));

    // An allow for one level is followed by a rule that takes back the deeper ones, and must not
    // undo another allow.
    allows.sort_by_cached_key(|rule| converter.level(rule).unwrap_or(usize::MAX));
    for rule in allows {
        converter.rule(rule, Action::Allow);
    }
    for folder in texts(permissions.get("additionalDirectories"), report) {
        let pattern = format!("{}/*", folder.trim_end_matches('/'));
        converter.import.put("external_directory", &pattern, Action::Allow);
    }
    converter.protect_sensitive_files();
    // Where nobody is asked, an ask is a deny.
    for rule in asks {
        converter.rule(rule, defaults.fallback.max(Action::Ask));
    }
    for rule in denies {
        converter.rule(rule, Action::Deny);
    }
    for member in permissions.members() {
        if !OTHER_KEYS.contains(&&*member.key) && member.key.parse::<Action>().is_err() {
            import.leave_out(&*member.key, "askgate has no such setting");
        }
    }
}

/// What a `defaultMode` does where no rule matches.
#[derive(Clone, Copy)]
struct Defaults {
    fallback: Action,
    edits: Action,
}

impl Defaults {
    fn of(permissions: &Node<'_>, root: &str, import: &mut Import) -> Self {
        let mode = permissions.get("defaultMode").and_then(Node::text).unwrap_or("default");
        let why_not = match mode {
            "default" | "manual" => return Self { fallback: Action::Ask, edits: Action::Ask },
            "acceptEdits" => return Self { fallback: Action::Ask, edits: Action::Allow },
            "dontAsk" => return Self { fallback: Action::Deny, edits: Action::Deny },
            "plan" => "a session leaves that mode once its plan is approved",
            "bypassPermissions" if root == "." => "Claude Code ignores it in a project's settings",
            "bypassPermissions" if permissions.get("disableBypassPermissionsMode").is_some() => {
                "that mode is disabled"
            }
            "bypassPermissions" => return Self { fallback: Action::Allow, edits: Action::Allow },
            _ => "askgate has no such mode",
        };
        let reason = format!("{why_not}, so what no rule matches asks");
        import.leave_out(format!("defaultMode {mode}"), reason);
        Self { fallback: Action::Ask, edits: Action::Ask }
    }

    fn put(self, import: &mut Import) {
        import.put("*", "*", self.fallback);
        for tool in ["read", "grep", "find", "ls", "task"] {
            import.put(tool, "*", Action::Allow);
        }
        for tool in ["write", "edit"] {
            import.put(tool, "*", self.edits);
        }
        for surface in ["external_directory", "bash"] {
            import.put(surface, "*", self.fallback);
        }
    }
}

struct Converter<'a> {
    import: &'a mut Import,
    root: &'a str,
    defaults: Defaults,
}

impl Converter<'_> {
    /// How deep the path of an allow is, if it holds for that level alone.
    fn level(&self, rule: &str) -> Option<usize> {
        let path = rule.strip_prefix("Edit(").or(rule.strip_prefix("Read("))?.strip_suffix(')')?;
        let allowed = claude_paths::allowed(path, self.root).ok()?;
        allowed.excess.first().map(|pattern| pattern.matches('/').count())
    }

    fn protect_sensitive_files(&mut self) {
        for surface in ["edit", "write"] {
            let mut rules = self.import.policy.rules();
            let is_open = rules.any(|it| it.surface == surface && it.action == Action::Allow);
            drop(rules);
            if is_open && self.defaults.fallback != Action::Allow {
                for pattern in SENSITIVE {
                    self.import.put(surface, pattern, self.defaults.fallback);
                }
            }
        }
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
            ("Skill", name) => self.skill(name, action),
            ("Agent" | "Task", name) if !name.contains(':') => {
                self.import.put("task", name, action)
            }
            _ => {
                let (surface, pattern) = match tool {
                    _ if let Some(name) = tool.strip_prefix("mcp__") => ("mcp", mcp_pattern(name)),
                    "WebFetch" => ("webfetch", "*".to_owned()),
                    "Agent" | "Task" => ("task", "*".to_owned()),
                    "LS" => ("ls", "*".to_owned()),
                    other => (other, "*".to_owned()),
                };
                self.import.widen(rule, action, NO_SUCH_PATTERN, surface, &pattern);
            }
        }
    }

    /// Both `name *` and `name:*` stand for the skill with any arguments.
    fn skill(&mut self, name: &str, action: Action) {
        self.import.put("skill", name.trim_end_matches(" *"), action);
        if let Some(prefix) = name.strip_suffix(":*")
            && action.restricts()
        {
            self.import.put("skill", &format!("{prefix}*"), action);
        }
    }

    fn whole_tool(&mut self, rule: &str, tool: &str, action: Action) {
        let surfaces: &[&str] = match tool {
            _ if let Some(name) = tool.strip_prefix("mcp__") => {
                let server = name.split("__").next().unwrap_or_default();
                if action == Action::Allow && server.contains('*') {
                    let reason = "Claude Code ignores a wildcard in an allowed server's name";
                    return self.import.leave_out(rule, reason);
                }
                return self.import.put("mcp", &mcp_pattern(name), action);
            }
            _ if tool.contains('*') && action == Action::Allow => {
                return self
                    .import
                    .leave_out(rule, "Claude Code ignores a wildcard in an allowed tool's name");
            }
            _ if tool.contains('*') => return self.tools_matching(tool, action),
            "Bash" => &["bash"],
            "Read" if action == Action::Allow => {
                let reason = "it would let commands read outside the project too, so that asks";
                return self.import.leave_out(rule, reason);
            }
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
            self.import.put_everywhere(action);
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
        if self.import.admits_command(rule, &pattern, action)
            && (!has_literal_wildcard || self.import.admits_wildcard(rule, action))
        {
            self.import.put("bash", &pattern.replace("\\*", "?"), action);
        }
    }

    fn path(&mut self, rule: &str, is_edit: bool, path: &str, action: Action) {
        if path.starts_with('!') {
            return self.import.leave_out(rule, "askgate has no negated pattern");
        }
        if self.root != "." && path.starts_with('/') && !path.starts_with("//") {
            let root = self.root;
            let reason =
                format!("Claude Code starts one / from {root}; write // for the root of the disk");
            self.import.approximate(rule, reason);
        }
        if action == Action::Allow {
            return self.allow_path(rule, is_edit, path);
        }
        if let Some(difference) = claude_paths::difference(path) {
            self.import.approximate(rule, difference);
        }
        // These hold for shell commands too, and what may not be read may not be changed.
        let surfaces: &[&str] = match (is_edit, action) {
            (true, _) => &["path_write"],
            (false, Action::Deny) => &["path_read", "path_write"],
            (false, _) => &["path_read"],
        };
        for surface in surfaces {
            for pattern in claude_paths::restricted(path, self.root) {
                let rule =
                    NewRule { ignores_case: true, ..NewRule::new(*surface, pattern, action) };
                self.import.policy.put(rule);
            }
        }
    }

    fn allow_path(&mut self, rule: &str, is_edit: bool, path: &str) {
        let allowed = match claude_paths::allowed(path, self.root) {
            Ok(allowed) => allowed,
            Err(reason) => return self.import.leave_out(rule, reason),
        };
        let Defaults { fallback, edits } = self.defaults;
        let mut surfaces = if is_edit { vec![("edit", edits), ("write", edits)] } else { vec![] };
        if allowed.is_absolute {
            let surface = if is_edit { "external_directory" } else { "external_directory_read" };
            surfaces.push((surface, fallback));
        }
        for (surface, otherwise) in surfaces.into_iter().filter(|(_, it)| it.restricts()) {
            for pattern in &allowed.patterns {
                self.import.put(surface, pattern, Action::Allow);
            }
            for pattern in &allowed.excess {
                self.import.put(surface, pattern, otherwise);
            }
        }
    }

    fn domain(&mut self, rule: &str, domain: &str, action: Action) {
        let domain = domain.trim().trim_end_matches('.').to_lowercase();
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

/// The pattern on `mcp` for what follows `mcp__` in a tool's name.
fn mcp_pattern(name: &str) -> String {
    match name.split_once("__") {
        Some((server, tool)) => format!("{server}:{tool}"),
        None if name == "*" => name.to_owned(),
        None => format!("{name}:*"),
    }
}
