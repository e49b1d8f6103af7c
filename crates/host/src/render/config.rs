//! The policy in effect, and the files that it comes from.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, Write};

use askgate_config_store::{ConfigStore, Trust};
use askgate_core::{Config, ConfigIssue, Layer, LayerKind, ListedRule, Rule, escape_controls};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::style::{Style, Tone};

/// A longer pattern pushes its own origin aside, and no other.
const WIDEST_ALIGNED_PATTERN: usize = 40;

pub(crate) fn write_paths(
    out: &mut impl Write,
    style: Style,
    store: &ConfigStore,
) -> io::Result<()> {
    store.log_resolved_paths().iter().try_for_each(|place| {
        let (tone, state) =
            if place.exists { (Tone::Good, "found  ") } else { (Tone::Faint, "missing") };
        writeln!(
            out,
            "{:13}  {}  {}",
            place.layer.as_str(),
            style.paint(tone, state),
            escape_controls(&place.path)
        )
    })
}

#[derive(Serialize)]
pub(crate) struct Shown<'a> {
    trust: Trust,
    /// Lowest layer first.
    rules: Vec<ShownRule<'a>>,
    settings: &'a askgate_core::Settings,
    issues: &'a [ConfigIssue],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ShownRule<'a> {
    #[serde(flatten)]
    rule: Cow<'a, Rule>,
    /// Why the rule can only tighten.
    #[serde(skip_serializing_if = "Option::is_none")]
    only_tightens: Option<&'static str>,
    /// Whether a later layer has the same pattern on the same surface.
    replaced: bool,
}

impl<'a> Shown<'a> {
    pub(crate) fn of(config: &'a Config, trust: Trust, agent: Option<&'a str>) -> Self {
        let policy = config.policy(agent);
        let mut rules = Vec::new();
        if policy.layers().any(|layer| layer.kind == LayerKind::Guard) {
            let shown =
                |rule| ShownRule { rule: Cow::Owned(rule), only_tightens: None, replaced: false };
            rules.extend(Layer::guard_rules().map(shown));
        }
        for ListedRule { rule, layer, is_replaced: replaced, .. } in policy.rules() {
            let only_tightens = match layer.kind {
                _ if layer.broken.is_some() => Some("broken"),
                LayerKind::Managed => Some("managed"),
                _ if !layer.trusted => Some("untrusted"),
                _ => None,
            };
            rules.push(ShownRule { rule: Cow::Borrowed(rule), only_tightens, replaced });
        }
        Self { trust, rules, settings: &config.settings, issues: &config.issues }
    }

    pub(crate) fn write(&self, out: &mut impl Write, style: Style) -> io::Result<()> {
        let mut first_seen = HashMap::new();
        let (guard, mut rules): (Vec<_>, Vec<_>) =
            self.rules.iter().partition(|shown| shown.rule.origin.layer == LayerKind::Guard);
        write_guard(out, style, &guard)?;
        rules.sort_by_cached_key(|shown| {
            let next = first_seen.len();
            *first_seen.entry(&shown.rule.surface).or_insert(next)
        });
        let widths = rules.iter().map(|shown| shown.rule.pattern.as_str().width());
        let column =
            widths.filter(|width| *width <= WIDEST_ALIGNED_PATTERN).max().unwrap_or_default();
        for group in rules.chunk_by(|one, two| one.rule.surface == two.rule.surface) {
            let surface =
                group.first().map(|shown| escape_controls(&shown.rule.surface)).unwrap_or_default();
            writeln!(
                out,
                "{}",
                style.paint(
                    Tone::Strong,
                    if surface == "*" { "* (the fallback)" } else { &surface }
                )
            )?;
            group.iter().try_for_each(|shown| shown.write(out, style, column))?;
        }
        if rules.is_empty() {
            writeln!(out, "There are no rules, so every call asks.")?;
        }
        writeln!(out, "\n{}", style.paint(Tone::Strong, "settings"))?;
        for (key, value) in serde_json::to_value(self.settings)?.as_object().into_iter().flatten() {
            writeln!(out, "  {key} = {}", escape_controls(&value.to_string()))?;
        }
        if matches!(self.trust, Trust::Untrusted | Trust::Changed) {
            writeln!(
                out,
                "\nThe project's policy is not trusted as it stands. `askgate trust` shows what it would loosen."
            )?;
        }
        Ok(())
    }
}

/// The guard's patterns are many and all say the same, so they share lines.
fn write_guard(out: &mut impl Write, style: Style, rules: &[&ShownRule<'_>]) -> io::Result<()> {
    const WIDTH: usize = 80;
    if rules.is_empty() {
        return Ok(());
    }
    let heading = style.paint(Tone::Strong, "secrets guard");
    writeln!(
        out,
        "{heading}: denied, unless a path rule names the file or it is plainly harmless"
    )?;
    let mut line = String::new();
    for pattern in rules.iter().map(|shown| shown.rule.pattern.as_str()) {
        if line.len() + 2 + pattern.len() > WIDTH {
            writeln!(out, "{}", std::mem::take(&mut line))?;
        }
        line.extend(["  ", pattern]);
    }
    writeln!(out, "{line}")
}

impl ShownRule<'_> {
    fn write(&self, out: &mut impl Write, style: Style, column: usize) -> io::Result<()> {
        let Rule { action, pattern, origin, reason, defers, .. } = &*self.rule;
        let pattern = escape_controls(pattern.as_str());
        let mut remarks = origin.to_string();
        remarks.extend(defers.then_some(" (deferred)"));
        remarks.extend(self.only_tightens.map(|cause| format!(" ({cause}: only tightens)")));
        remarks.extend(self.replaced.then_some(" (replaced below)"));
        remarks.extend(reason.as_deref().map(|reason| format!(" \"{}\"", escape_controls(reason))));
        let gap = " ".repeat(column.saturating_sub(pattern.width()));
        writeln!(
            out,
            "  {}  {pattern}{gap}  {}",
            style.paint(*action, format_args!("{action:5}")),
            style.paint(Tone::Faint, remarks)
        )
    }
}
