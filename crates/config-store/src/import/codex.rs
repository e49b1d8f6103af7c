//! Codex's `prefix_rule`s: each matches the leading words of a command, and the strictest match
//! wins.

use askgate_core::Action;

use super::starlark::{self, Call, Term};
use super::{Import, Verdict};
use crate::report::Report;

const MAX_ALTERNATIVES: usize = 1000;

struct PrefixRule {
    /// Each choice of words.
    prefixes: Vec<Vec<String>>,
    action: Action,
    justification: Option<String>,
}

pub(super) fn convert(text: &str, import: &mut Import, report: &mut Report<'_>) {
    let statements = starlark::statements(text, report);
    if let Some(first) =
        statements.first().filter(|_| !text.contains("_rule") && !text.contains("host_executable"))
    {
        return report.error(
            first.span,
            "there is no prefix_rule here",
            "give it a file from ~/.codex/rules",
        );
    }
    let mut rules = Vec::new();
    for statement in statements {
        let source = statement.span.of(text).split_whitespace().collect::<Vec<_>>().join(" ");
        match statement
            .call
            .as_ref()
            .ok_or("only calls on plain texts and lists are read")
            .and_then(prefix_rule)
        {
            Ok(rule) => rules.push((source, rule)),
            Err(reason) => import.leave_out(source, reason),
        }
    }
    import.put("bash", "*", Action::Ask);
    rules.sort_by_key(|(_, rule)| rule.action);
    for (source, rule) in rules {
        rule.prefixes.iter().for_each(|words| put(import, &source, words, &rule));
    }
    import.remarks.dedup();
}

fn put(import: &mut Import, source: &str, words: &[String], rule: &PrefixRule) {
    let pattern = words.join(" ") + " *";
    if words.iter().any(|word| word.is_empty() || word.contains(char::is_whitespace)) {
        // Joined up, `["a b"]` could not be told from `["a", "b"]`.
        if rule.action == Action::Allow {
            return import
                .leave_out(source, "a pattern cannot say that a space is part of one word");
        }
        import.approximate(source, "a pattern cannot say that a space is part of one word");
    }
    let has_wildcard = words.iter().any(|word| word.contains(['*', '?']));
    if import.admits_command(source, &pattern)
        && (!has_wildcard || import.admits_widening(source, rule.action))
    {
        let verdict = match rule.justification.clone().filter(|_| rule.action == Action::Deny) {
            Some(reason) => Verdict::Explained { action: rule.action, reason },
            None => rule.action.into(),
        };
        import.put("bash", &pattern, verdict);
    }
}

fn prefix_rule(call: &Call<'_>) -> Result<PrefixRule, &'static str> {
    if call.function != "prefix_rule" {
        return Err("only a prefix_rule can be carried over");
    }
    let argument = |name: &str, position: usize| {
        let named = call.arguments.iter().find(|(key, _)| *key == name);
        named
            .or(call.arguments.get(position).filter(|(key, _)| key.is_empty()))
            .map(|(_, term)| term)
    };
    let action = match argument("decision", 1).map_or(Some("allow"), Term::text) {
        Some("allow") => Action::Allow,
        Some("prompt") => Action::Ask,
        Some("forbidden") => Action::Deny,
        _ => return Err("its decision is none of allow, prompt and forbidden"),
    };
    // A misspelt `decision` would otherwise turn a restriction into an allow.
    let known = ["", "pattern", "decision", "justification", "match", "not_match"];
    if call.arguments.iter().any(|(key, _)| !known.contains(key)) {
        return Err("it has an argument that is not known");
    }
    let Some(Term::List(words)) = argument("pattern", 0) else { return Err("it has no pattern") };
    let mut prefixes = vec![Vec::new()];
    for word in words {
        let choices = if let Term::List(choices) = word {
            choices.as_slice()
        } else {
            std::slice::from_ref(word)
        };
        let choices: Vec<_> = choices
            .iter()
            .map(Term::text)
            .collect::<Option<_>>()
            .ok_or("its pattern is nested too deeply")?;
        if prefixes.len() * choices.len() > MAX_ALTERNATIVES {
            return Err("it has too many alternatives");
        }
        let extended =
            |prefix: &Vec<String>, choice: &str| [prefix.as_slice(), &[choice.to_owned()]].concat();
        prefixes = prefixes
            .iter()
            .flat_map(|prefix| choices.iter().map(|choice| extended(prefix, choice)))
            .collect();
    }
    if prefixes.first().is_none_or(Vec::is_empty) {
        return Err("its pattern is empty");
    }
    Ok(PrefixRule {
        prefixes,
        action,
        justification: argument("justification", 4).and_then(Term::text).map(Into::into),
    })
}
