//! Turns another agent's rules into a policy that allows nothing which they restrict.
//!
//! Where no equal pattern exists, a restriction is widened and an allow is left out. Each such rule
//! gets a [`Remark`].

mod claude;
mod codex;
mod gemini;
mod merge;
mod opencode;
mod policy;
mod starlark;

use askgate_core::{Action, ConfigIssue};
use serde::Serialize;

pub use merge::Merge;
pub use policy::ImportedPolicy;

use crate::NewRule;
use crate::document::{Node, Value, jsonc};
use crate::report::Report;
use crate::workbench::command_pattern::{Unmatchable, one_access_of};

/// Why a rule on part of a tool's input has no equal.
const NO_SUCH_PATTERN: &str = "askgate's patterns do not match this part of the tool's input";

/// Whose rules a text holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// The `permissions` of a Claude Code `settings.json`.
    Claude {
        /// The folder that a path with one leading `/` starts from: `.` for a project's settings.
        root: String,
    },
    /// The `permission` map or the `permissions` list of an `opencode.json`.
    OpenCode,
    /// A Codex `.rules` file.
    Codex,
    /// One of Gemini CLI's policy files, or the `tools` of its `settings.json`.
    Gemini,
}

/// Another agent's rules as a policy.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Import {
    /// It serializes as a policy file, in order.
    pub policy: ImportedPolicy,
    /// The rules that were left out or changed.
    pub remarks: Vec<Remark>,
}

/// A rule that could not be carried over as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remark {
    /// The rule, as its agent writes it.
    pub rule: String,
    /// Whether something close to it is in the policy.
    pub carried: bool,
    /// Why it is not the same.
    pub reason: String,
}

/// Converts the `text` of `file`.
pub fn import(dialect: &Dialect, file: &str, text: &str) -> Result<Import, Box<ConfigIssue>> {
    let mut report = Report::new(file, text);
    let mut import = Import::default();
    match dialect {
        Dialect::Claude { root } => {
            claude::convert(&settings(text, &mut report), root, &mut import, &mut report)
        }
        Dialect::OpenCode => {
            opencode::convert(&settings(text, &mut report), &mut import, &mut report)
        }
        Dialect::Codex => codex::convert(text, &mut import, &mut report),
        Dialect::Gemini => gemini::convert(text, &mut import, &mut report),
    }
    import.remarks.dedup();
    report.first_error().cloned().map_or(Ok(import), |issue| Err(Box::new(issue)))
}

/// The top of a JSON file, which is null if there is none.
fn settings<'a>(text: &'a str, report: &mut Report<'_>) -> Node<'a> {
    jsonc::read(text, report).unwrap_or(Node { span: Default::default(), value: Value::Null })
}

impl Import {
    /// Adds a rule that wins over the others on its surface.
    fn put(&mut self, surface: &str, pattern: &str, action: Action) {
        self.policy.put(NewRule::new(surface, pattern, action));
    }

    /// Starts afresh, with `action` for every call.
    fn put_everywhere(&mut self, action: Action) {
        self.policy = ImportedPolicy::default();
        self.put("*", "*", action);
        self.put("bash", "*", action);
    }

    fn leave_out(&mut self, rule: impl Into<String>, reason: impl Into<String>) {
        self.remarks.push(Remark { rule: rule.into(), carried: false, reason: reason.into() });
    }

    fn approximate(&mut self, rule: impl Into<String>, reason: impl Into<String>) {
        self.remarks.push(Remark { rule: rule.into(), carried: true, reason: reason.into() });
    }

    /// Deals with a `rule` that no pattern can express, for the reason `cause`. An allow is left
    /// out. For a restriction, all that the wider `pattern` matches on `surface` asks.
    fn widen(&mut self, rule: &str, action: Action, cause: &str, surface: &str, pattern: &str) {
        if action == Action::Allow {
            return self.leave_out(rule, cause);
        }
        self.policy.ask_at_least(surface, pattern);
        self.approximate(rule, format!("{cause}, so \"{pattern}\" asks under \"{surface}\""));
    }

    /// Whether `pattern` can match a command. If not, `rule` is [widened](Self::widen).
    fn admits_command(&mut self, rule: &str, pattern: &str, action: Action) -> bool {
        let Some(fault) = Unmatchable::of(pattern) else { return true };
        let (surface, wider) = one_access_of(pattern);
        self.widen(rule, action, fault.cause(), surface, &wider);
        false
    }

    /// Whether a rule can be kept although a literal `*` or `?` in it becomes a wildcard.
    fn admits_wildcard(&mut self, rule: &str, action: Action) -> bool {
        const CAUSE: &str = "askgate has no way to write a literal * or ?";
        if action == Action::Allow {
            self.leave_out(rule, CAUSE)
        } else {
            self.approximate(rule, CAUSE)
        }
        action != Action::Allow
    }

    /// Adds a rule for the commands that start with the literal `prefix`.
    fn put_prefix(&mut self, rule: &str, prefix: &str, action: Action, reason: Option<&str>) {
        let pattern = format!("{prefix} *");
        if self.admits_command(rule, &pattern, action)
            && (!prefix.contains(['*', '?']) || self.admits_wildcard(rule, action))
        {
            self.policy.put(NewRule::new("bash", pattern, action).with_reason(reason));
        }
    }
}

/// The items of a JSON list of texts, if there is one.
fn texts<'a>(list: Option<&'a Node<'a>>, report: &mut Report<'_>) -> Vec<&'a str> {
    let Some(list) = list else { return Vec::new() };
    let texts = match &list.value {
        Value::List(items) => {
            items.iter().map(|item| item.text().map(str::trim).ok_or(item.span)).collect()
        }
        _ => Err(list.span),
    };
    texts.unwrap_or_else(|span| {
        report.error(span, "this should be a list of texts", "write it as [\"a\", \"b\"]");
        Vec::new()
    })
}
