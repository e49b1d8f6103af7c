//! Gemini CLI's rules, of which the one with the highest priority wins. They stand in a TOML policy
//! file, or as lists of tools in its `settings.json`. The result is what holds in its default mode.

use askgate_core::{Action, Pattern, Span};
use serde::Deserialize;

use super::{Import, NO_SUCH_PATTERN, settings, texts};
use crate::NewRule;
use crate::document::{Node, start_of};
use crate::report::Report;

const SHELL: &str = "run_shell_command";
/// Each tool's names, its surface, and what Gemini does when no rule matches.
const TOOLS: [(&[&str], &str, Action); 11] = [
    (&[SHELL, "ShellTool"], "bash", Action::Ask),
    (&["read_file", "ReadFileTool", "read_many_files", "ReadManyFilesTool"], "read", Action::Allow),
    (&["grep_search", "search_file_content", "GrepTool"], "grep", Action::Allow),
    (&["glob", "GlobTool"], "find", Action::Allow),
    (&["list_directory", "LSTool"], "ls", Action::Allow),
    (&["write_file", "WriteFileTool"], "write", Action::Ask),
    (&["replace", "EditTool"], "edit", Action::Ask),
    (&["web_fetch", "WebFetchTool"], "webfetch", Action::Ask),
    (&["google_web_search", "WebSearchTool"], "google_web_search", Action::Allow),
    (&["activate_skill"], "skill", Action::Ask),
    (&["invoke_agent"], "task", Action::Ask),
];

#[derive(Deserialize)]
struct PolicyFile {
    rule: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    tool_name: Option<Texts>,
    mcp_name: Option<String>,
    command_prefix: Option<Texts>,
    command_regex: Option<String>,
    decision: Decision,
    #[serde(default)]
    priority: i64,
    #[serde(alias = "deny_message")]
    deny_message: Option<String>,
    modes: Option<Vec<String>>,
    /// Conditions that askgate has no equal for, such as `argsPattern`, and options of an allow.
    #[serde(flatten)]
    other: toml::Table,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Texts {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Allow,
    #[default]
    AskUser,
    Deny,
}

pub(super) fn convert(text: &str, import: &mut Import, report: &mut Report<'_>) {
    let body = text.get(start_of(text)..).unwrap_or_default();
    let mut rules = if body.trim_start().starts_with(['{', '/']) {
        in_settings(&settings(text, report), report)
    } else {
        in_policy_file(body, start_of(text), report)
    };
    import.put("*", "*", Action::Ask);
    import.put("external_directory", "*", Action::Ask);
    for (_, surface, action) in TOOLS {
        import.put(surface, "*", action);
    }
    rules.sort_by_key(|rule| (rule.priority, rule.action()));
    for rule in rules {
        rule.put(import);
    }
}

fn in_policy_file(body: &str, offset: usize, report: &mut Report<'_>) -> Vec<Rule> {
    match toml::from_str::<PolicyFile>(body) {
        Ok(file) => file.rule,
        Err(error) => {
            let span = error.span().unwrap_or_default();
            report.error(
                Span::new(offset + span.start, offset + span.end),
                error.message(),
                "give it a file of [[rule]] tables from ~/.gemini/policies, or a settings.json",
            );
            Vec::new()
        }
    }
}

/// An entry is a tool's name, or `run_shell_command(prefix)`.
fn in_settings(settings: &Node<'_>, report: &mut Report<'_>) -> Vec<Rule> {
    let setting = |group, key, old_key| {
        settings.get(group).and_then(|it| it.get(key)).or(settings.get(old_key))
    };
    let lists = [
        (setting("tools", "allowed", "allowedTools"), Decision::Allow),
        (setting("tools", "confirmationRequired", "confirmationRequired"), Decision::AskUser),
        (setting("tools", "exclude", "excludeTools"), Decision::Deny),
    ];
    let core = setting("tools", "core", "coreTools");
    let servers = setting("mcp", "excluded", "excludeMCPServers");
    if lists.iter().all(|(list, _)| list.is_none()) && core.or(servers).is_none() {
        let hint = "give it a file from ~/.gemini/policies";
        report.error(settings.span, "there is no list of tools here", hint);
    }
    let mut rules = Vec::new();
    for (list, decision) in lists {
        rules.extend(texts(list, report).into_iter().map(|it| Rule::of_entry(it, decision)));
    }
    for server in texts(servers, report) {
        let mcp_name = Some(server.to_owned());
        rules.push(Rule { mcp_name, decision: Decision::Deny, ..Rule::default() });
    }
    if core.is_some() {
        keep_to_core(&texts(core, report), &mut rules);
    }
    rules
}

/// Only the built-in tools in `core` exist, and of the shell only the commands that it names.
fn keep_to_core(core: &[&str], rules: &mut Vec<Rule>) {
    for (names, ..) in TOOLS {
        if core.iter().any(|entry| names.contains(entry)) {
            continue;
        }
        let is_named = |entry: &str| entry.split('(').next().is_some_and(|it| names.contains(&it));
        // No allow can bring such a tool back.
        rules.retain(|rule| rule.action() == Action::Deny || !rule.tools().any(is_named));
        for name in names.iter().take(1) {
            rules.push(Rule { priority: -2, ..Rule::of_entry(name, Decision::Deny) });
        }
        for entry in core.iter().filter(|entry| is_named(entry)) {
            rules.push(Rule { priority: -1, ..Rule::of_entry(entry, Decision::AskUser) });
        }
    }
}

impl Texts {
    fn all(texts: Option<&Self>) -> &[String] {
        match texts {
            Some(Self::One(text)) => std::slice::from_ref(text),
            Some(Self::Several(texts)) => texts,
            None => &[],
        }
    }
}

impl Rule {
    fn of_entry(entry: &str, decision: Decision) -> Self {
        let call = entry.strip_suffix(')').and_then(|it| it.split_once('('));
        Self {
            tool_name: Some(Texts::One(call.map_or(entry, |(tool, _)| tool).to_owned())),
            command_prefix: call.map(|(_, prefix)| Texts::One(prefix.to_owned())),
            decision,
            ..Self::default()
        }
    }

    fn action(&self) -> Action {
        match self.decision {
            Decision::Allow => Action::Allow,
            Decision::AskUser => Action::Ask,
            Decision::Deny => Action::Deny,
        }
    }

    fn tools(&self) -> impl Iterator<Item = &str> {
        let named = Texts::all(self.tool_name.as_ref()).iter().map(String::as_str);
        let is_for_shell = self.command_prefix.is_some() || self.command_regex.is_some();
        let implied = if is_for_shell { SHELL } else { "*" };
        named.chain(if self.tool_name.is_none() { Some(implied) } else { None })
    }

    /// How a remark names it.
    fn label(&self) -> String {
        let mut words: Vec<_> = self.mcp_name.as_deref().into_iter().chain(self.tools()).collect();
        words.extend(Texts::all(self.command_prefix.as_ref()).iter().map(String::as_str));
        words.extend(self.command_regex.as_deref());
        words.extend(self.other.get("argsPattern").and_then(toml::Value::as_str));
        format!("{}: {}", words.join(" "), self.action())
    }

    fn put(&self, import: &mut Import) {
        const HARMLESS: [&str; 3] = ["name", "allowRedirection", "allowCommandSubstitution"];
        let (label, action) = (self.label(), self.action());
        let is_default = |mode: &String| mode == "default";
        if self.modes.as_ref().is_some_and(|it| !it.is_empty() && !it.iter().any(is_default)) {
            return import.leave_out(label, "it holds only in another mode");
        }
        let condition = self.other.keys().find(|key| !HARMLESS.contains(&key.as_str()));
        let cause = match condition {
            Some(key) => Some(format!("askgate has no equal for its {key}")),
            None if self.command_regex.is_some() => {
                Some("askgate has no regular expressions".into())
            }
            None => None,
        };
        for tool in self.tools() {
            if tool == "*"
                && self.mcp_name.is_none()
                && self.command_prefix.is_none()
                && cause.is_none()
            {
                import.put_everywhere(action);
                import.put("external_directory", "*", action.max(Action::Ask));
                continue;
            }
            for (surface, pattern) in self.targets(tool) {
                let prefixes = Texts::all(self.command_prefix.as_ref());
                if surface == "bash" && cause.is_none() && self.command_prefix.is_some() {
                    for prefix in prefixes {
                        import.put_prefix(
                            &label,
                            prefix.trim(),
                            action,
                            self.deny_message.as_deref(),
                        );
                    }
                } else if let Some(cause) = &cause {
                    for wider in self.commands_around(&surface, pattern) {
                        import.widen(&label, action, cause, &surface, &wider);
                    }
                } else if self.command_prefix.is_some() {
                    import.widen(&label, action, NO_SUCH_PATTERN, &surface, &pattern);
                } else {
                    let rule = NewRule::new(surface, pattern, action);
                    import.policy.put(rule.with_reason(self.deny_message.as_deref()));
                }
            }
        }
    }

    /// The surfaces and patterns that stand for all calls of `tool`.
    fn targets(&self, tool: &str) -> Vec<(String, String)> {
        let on = |surface: &str, pattern: &str| (surface.to_owned(), pattern.to_owned());
        let on_mcp = |server: &str, tool: &str| match (server, tool) {
            ("*", "*") => on("mcp", "*"),
            _ => on("mcp", &format!("{server}:{tool}")),
        };
        if let Some(server) = &self.mcp_name {
            return vec![on_mcp(server, tool)];
        }
        if let Some((server, tool)) = tool.split_once("__") {
            return vec![on_mcp(server, tool)];
        }
        if let Some(name) = tool.strip_prefix("mcp_") {
            let (server, tool) = name.split_once('_').unwrap_or((name, "*"));
            let mut targets = vec![on_mcp(server, tool)];
            // A server's own name may hold the `_`.
            if self.action().restricts() && name != "*" {
                targets.push(on("mcp", name));
            }
            return targets;
        }
        let names = Pattern::new(tool);
        let known = TOOLS.iter().filter(|(it, ..)| it.iter().any(|name| names.matches(name, "")));
        let mut targets: Vec<_> = known.map(|(_, surface, _)| on(surface, "*")).collect();
        if tool == "*" {
            targets.push(on("mcp", "*"));
        } else if targets.is_empty() && !crate::vocabulary::is_surface(tool) {
            targets.push(on(tool, "*"));
        }
        targets
    }

    /// Patterns that match all that this rule does, where `whole` matches each call of its tool.
    fn commands_around(&self, surface: &str, whole: String) -> Vec<String> {
        if surface != "bash" {
            return vec![whole];
        }
        if self.command_prefix.is_some() {
            let prefixes = Texts::all(self.command_prefix.as_ref()).iter();
            return prefixes.map(|prefix| format!("{} *", prefix.trim())).collect();
        }
        vec![format!("{}*", literal_start(self.command_regex.as_deref().unwrap_or_default()))]
    }
}

/// The text that each match of `regex` starts with.
fn literal_start(regex: &str) -> &str {
    let mut depth = 0_usize;
    for character in regex.chars() {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '|' if depth == 0 => return "",
            _ => {}
        }
    }
    let regex = regex.trim_start_matches('^');
    let is_literal = |it: char| it.is_ascii_alphanumeric() || " _-/".contains(it);
    let mut end = regex.find(|it| !is_literal(it)).unwrap_or(regex.len());
    if regex.get(end..).is_some_and(|rest| rest.starts_with(['?', '*', '{'])) {
        end = end.saturating_sub(1);
    }
    regex.get(..end).unwrap_or_default()
}
