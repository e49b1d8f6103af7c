//! What a project's policy would loosen.

use std::io::{self, Write};
use std::time::Duration;

use askgate_config_store::{Loosening, Trust, TrustReview};
use askgate_core::escape_controls;
use similar::{ChangeTag, TextDiff};

use super::style::{Style, Tone};
use crate::compose::trust::PolicyChange;

/// After it, lines that are the same may be shown as changed.
const LONGEST_COMPARISON: Duration = Duration::from_secs(1);
/// How many of the rules that one rule overrides are named.
const OVERRIDES_SHOWN: usize = 3;

pub(crate) fn write_review(
    out: &mut impl Write,
    style: Style,
    review: &TrustReview,
    changes: &[PolicyChange],
) -> io::Result<()> {
    let heading = |text| style.paint(Tone::Strong, text);
    writeln!(
        out,
        "{}",
        heading(if review.trust == Trust::Changed {
            "Files, changed since they were trusted"
        } else {
            "Files"
        })
    )?;
    for file in review.pins.keys() {
        writeln!(out, "  {}", escape_controls(file))?;
    }
    for change in changes {
        let name = escape_controls(&change.name);
        writeln!(out, "\n{}", style.paint(Tone::Strong, format_args!("What changed in {name}")))?;
        write_difference(out, style, change)?;
    }
    let (loosening, others): (Vec<_>, Vec<_>) = review.rules.iter().partition(|it| it.is_looser());
    for (title, rules) in [("Rules that loosen yours", loosening), ("Other allows", others)] {
        if !rules.is_empty() {
            writeln!(out, "\n{}", heading(title))?;
        }
        rules.into_iter().try_for_each(|rule| write_rule(out, style, rule))?;
    }
    if !review.settings.is_empty() {
        writeln!(out, "\n{}", heading("Settings that replace yours"))?;
    }
    for setting in &review.settings {
        writeln!(out, "  {} = {}", setting.key, escape_controls(&setting.value.to_string()))?;
    }
    if review.ends_preset {
        let warning = "It ends the preset and the secrets guard, so files such as .env and your \
                       SSH keys are no longer denied.";
        writeln!(out, "\n{}", style.paint(Tone::Caution, warning))?;
    } else if review.rules.is_empty() && review.settings.is_empty() {
        writeln!(out, "\nIt loosens nothing.")?;
    }
    writeln!(out)
}

fn write_difference(out: &mut impl Write, style: Style, change: &PolicyChange) -> io::Result<()> {
    let difference = TextDiff::configure()
        .timeout(LONGEST_COMPARISON)
        .diff_lines(&change.trusted, &change.present);
    for line in difference.iter_all_changes() {
        let (tone, sign) = match line.tag() {
            ChangeTag::Equal => continue,
            ChangeTag::Delete => (Tone::Faint, '-'),
            ChangeTag::Insert => (Tone::Caution, '+'),
        };
        let text = escape_controls(line.value().trim());
        writeln!(out, "  {}", style.paint(tone, format_args!("{sign} {text}")))?;
    }
    Ok(())
}

fn write_rule(out: &mut impl Write, style: Style, loosening: &Loosening) -> io::Result<()> {
    let Loosening { rule, agent, replaces, overrides, .. } = loosening;
    let was = if *replaces > rule.action {
        format!("{} -> ", style.paint(*replaces, replaces))
    } else {
        String::new()
    };
    let whom = agent
        .as_deref()
        .map(|agent| format!(", for the agent {}", escape_controls(agent)))
        .unwrap_or_default();
    let deferred = if rule.defers { ", deferred" } else { "" };
    writeln!(out, "  {was}{}{deferred}  {rule}{whom}", style.paint(rule.action, rule.action))?;
    let specific: Vec<_> =
        overrides.iter().filter(|earlier| !earlier.pattern.is_catch_all()).collect();
    for earlier in specific.iter().take(OVERRIDES_SHOWN) {
        writeln!(out, "      overrides {earlier}")?;
    }
    if specific.len() > OVERRIDES_SHOWN {
        writeln!(out, "      and {} more", specific.len() - OVERRIDES_SHOWN)?;
    }
    Ok(())
}
