//! What an agent's own prompt shows of an ask. It cannot remember an answer for askgate, so it
//! names the command that does.

use askgate_core::{AllowRule, Decision, suggest_rules};

const MOST_ASKS: usize = 3;
const MOST_COMMANDS: usize = 3;

pub(super) fn text(decision: &Decision, home: &str) -> String {
    let mut asks = decision.asks();
    let unshown = asks.split_off(asks.len().min(MOST_ASKS)).len();
    let mut text = format!("This would {}", asks.join(", and "));
    if unshown > 0 {
        text += &format!(", and {unshown} more");
    }
    text.extend(decision.undo_advice().map(|advice| format!("; {advice}")));
    text.push('.');
    let commands: Vec<_> = suggest_rules(decision, home).iter().map(allow_command).collect();
    if let Some(advice) = decision.trust_advice() {
        text += &format!(" Note: {advice}.");
    } else if (1..=MOST_COMMANDS).contains(&commands.len()) {
        text += &format!(" To stop askgate asking: {}", commands.join(" && "));
    }
    text
}

fn allow_command(rule: &AllowRule) -> String {
    // Only a NUL cannot be quoted, and a rule has none.
    let quoted = |text| shlex::try_quote(text).unwrap_or_default();
    let place = if rule.is_for_project { " --project" } else { "" };
    let dashes =
        if rule.surface.starts_with('-') || rule.pattern.starts_with('-') { " --" } else { "" };
    format!("askgate allow{place}{dashes} {} {}", quoted(&rule.surface), quoted(&rule.pattern))
}
