//! Turns another agent's rules into a policy that gives the same verdicts.
//!
//! Where no equal pattern exists, a restriction is widened and an allow is left out. Each such rule
//! gets a [`Remark`].

mod claude;
mod codex;
mod gitignore;
mod opencode;
mod starlark;

use askgate_core::{Action, ConfigIssue, Pattern};
use serde::{Serialize, Serializer};

use crate::command_pattern::Unmatchable;
use crate::document::{Node, jsonc};
use crate::report::Report;
use crate::scope::pattern_contains;

/// Whose rules a text holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// The `permissions` of a Claude Code `settings.json`.
    Claude {
        /// The folder that a path with one leading `/` starts from: `.` for a project's settings.
        root: String,
    },
    /// The `permission` of an `opencode.json`.
    OpenCode,
    /// A Codex `.rules` file.
    Codex,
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

/// Rules by surface, in order.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ImportedPolicy {
    #[serde(serialize_with = "as_map")]
    permission: Vec<(String, Rules)>,
}

#[derive(Clone, Debug, Default)]
struct Rules(Vec<(Pattern, Verdict)>);

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum Verdict {
    Plain(Action),
    Explained { action: Action, reason: String },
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
    }
    report.first_error().cloned().map_or(Ok(import), |issue| Err(Box::new(issue)))
}

/// The top of a JSON file, which is null if there is none.
fn settings<'a>(text: &'a str, report: &mut Report<'_>) -> Node<'a> {
    jsonc::read(text, report)
        .unwrap_or(Node { span: Default::default(), value: crate::document::Value::Null })
}

impl Import {
    /// Adds a rule that wins over the others on its surface, and drops those that it leaves nothing
    /// to match.
    fn put(&mut self, surface: &str, pattern: &str, verdict: impl Into<Verdict>) {
        let surfaces = &mut self.policy.permission;
        if surfaces.iter().all(|(known, _)| known != surface) {
            surfaces.push((surface.to_owned(), Rules::default()));
        }
        let (pattern, Some((_, Rules(rules)))) =
            (Pattern::new(pattern), surfaces.iter_mut().find(|(known, _)| known == surface))
        else {
            return;
        };
        // No real folder is called this, so only patterns that both start at home are compared
        // there.
        rules.retain(|(earlier, _)| !pattern_contains(surface, &pattern, earlier, "/\0"));
        rules.push((pattern, verdict.into()));
    }

    fn leave_out(&mut self, rule: impl Into<String>, reason: impl Into<String>) {
        self.remarks.push(Remark { rule: rule.into(), carried: false, reason: reason.into() });
    }

    fn approximate(&mut self, rule: impl Into<String>, reason: impl Into<String>) {
        self.remarks.push(Remark { rule: rule.into(), carried: true, reason: reason.into() });
    }

    /// Whether `pattern` can match a command. If not, `rule` is left out.
    fn admits_command(&mut self, rule: &str, pattern: &str) -> bool {
        Unmatchable::of(pattern).inspect(|fault| self.leave_out(rule, fault.cause())).is_none()
    }

    /// Whether a rule can be kept although a literal `*` or `?` in it becomes a wildcard.
    fn admits_widening(&mut self, rule: &str, action: Action) -> bool {
        const CAUSE: &str = "askgate has no way to write a literal * or ?";
        if action == Action::Allow {
            self.leave_out(rule, CAUSE)
        } else {
            self.approximate(rule, CAUSE)
        }
        action != Action::Allow
    }
}

impl From<Action> for Verdict {
    fn from(action: Action) -> Self {
        Self::Plain(action)
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.as_slice() {
            [(pattern, Verdict::Plain(action))] if pattern.is_catch_all() => {
                action.serialize(serializer)
            }
            rules => as_map(rules, serializer),
        }
    }
}

fn as_map<S: Serializer>(
    pairs: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
