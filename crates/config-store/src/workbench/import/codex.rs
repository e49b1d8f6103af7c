//! Codex's `prefix_rule`s: each matches the leading words of a command, and the strictest match
//! wins.

use askgate_core::Action;

use super::Import;
use super::starlark::{self, Call, Term};
use crate::report::Report;

const MAX_ALTERNATIVES: usize = 1000;
const RESTRICTIONS: [&str; 2] = ["forbidden", "prompt"];

struct PrefixRule {
    /// Each choice of words.
    prefixes: Vec<Vec<String>>,
    action: Action,
    justification: Option<String>,
    /// Why `action` is an ask in the place of the rule's own decision.
    fault: Option<&'static str>,
}

pub(super) fn convert(text: &str, import: &mut Import, report: &mut Report<'_>) {
    let statements = starlark::statements(text, report);
    if let Some(first) = statements.first()
        && !text.contains("_rule")
        && !text.contains("host_executable")
    {
        return report.error(
            first.span,
            "there is no prefix_rule here",
            "give it a file from ~/.codex/rules",
        );
    }
    let (mut rules, mut has_unread_rule) = (Vec::new(), false);
    let (mut unread, mut read_to) = (String::new(), 0);
    for statement in statements {
        let source = statement.span.of(text).split_whitespace().collect::<Vec<_>>().join(" ");
        let call = statement.call.as_ref().ok_or("only calls on plain texts and lists are read");
        match call.and_then(prefix_rule) {
            Ok(rule) => {
                unread += text.get(read_to..statement.span.start).unwrap_or_default();
                read_to = statement.span.end;
                rules.push((source, rule));
            }
            Err(reason) => {
                has_unread_rule |= source.contains("prefix_rule");
                import.leave_out(source, reason);
            }
        }
    }
    unread += text.get(read_to..).unwrap_or_default();
    let may_restrict = has_unread_rule && RESTRICTIONS.iter().any(|word| unread.contains(word));
    import.put("bash", "*", Action::Ask);
    rules.sort_by_key(|(_, rule)| rule.action);
    for (source, rule) in rules {
        if may_restrict && rule.action == Action::Allow {
            import.leave_out(source, "a rule that could not be read may restrict it");
            continue;
        }
        if let Some(fault) = rule.fault {
            import.approximate(&source, format!("{fault}, so it asks"));
        }
        for words in &rule.prefixes {
            put(import, &source, words, &rule);
        }
    }
}

fn put(import: &mut Import, source: &str, words: &[String], rule: &PrefixRule) {
    if words.iter().any(|word| word.is_empty() || word.contains(char::is_whitespace)) {
        // Joined up, `["a b"]` could not be told from `["a", "b"]`.
        const CAUSE: &str = "a pattern cannot say that a space is part of one word";
        if rule.action == Action::Allow {
            return import.leave_out(source, CAUSE);
        }
        import.approximate(source, CAUSE);
    }
    import.put_prefix(source, &words.join(" "), rule.action, rule.justification.as_deref());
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
    // A misspelt `decision` would otherwise turn a restriction into an allow.
    let known = ["", "pattern", "decision", "justification", "match", "not_match"];
    let has_unknown = call.arguments.iter().any(|(key, _)| !known.contains(key));
    let (action, fault) = match argument("decision", 1).map_or(Some("allow"), Term::text) {
        Some("forbidden") => (Action::Deny, None),
        Some("prompt") => (Action::Ask, None),
        Some("allow") if has_unknown => (Action::Ask, Some("it has an argument that is not known")),
        Some("allow") => (Action::Allow, None),
        _ => (Action::Ask, Some("its decision is none of allow, prompt and forbidden")),
    };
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
        fault,
        justification: argument("justification", 4).and_then(Term::text).map(Into::into),
    })
}
