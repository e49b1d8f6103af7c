//! `askgate config`.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use askgate_config_store::{ConfigStore, SaveError, Trust};
use askgate_core::{
    Config, ConfigIssue, ConfigReader, Layer, LayerKind, Rule, Severity, escape_controls,
};
use serde::Serialize;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::exit::Outcome;
use super::options::{AgentOption, JsonOption, ProjectOption};
use super::output;
use super::style::{Style, Tone};
use crate::Environment;

/// A longer pattern pushes its own origin aside, and no other.
const WIDEST_ALIGNED_PATTERN: usize = 40;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the rules and settings in effect, and where each rule comes from
    Show(AgentOption),
    /// List the policy files that are looked for, lowest layer first
    Path,
    /// Change a setting in your own policy file, keeping its comments
    Set {
        /// Such as yoloMode, or permissionDialogKeys.approve
        key: String,
        /// JSON, or plain text
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    let (store, as_json) = (host.config(), args.json.wanted);
    let (mut out, style) =
        (BufWriter::new(io::stdout().lock()), Style::of(&io::stdout(), environment));
    if args.project.is_given() && matches!(args.command, Command::Set { .. }) {
        output::warn(
            "this changes your own file, and so every project; --project does not choose the file",
        );
    }
    match &args.command {
        Command::Show(agent) => {
            let config = store.current();
            let shown = Shown::of(&config, store.trust(), agent.name.as_deref());
            output::report_issues(environment, &config.issues);
            if as_json { output::json_line(&mut out, &shown) } else { shown.write(&mut out, style) }
        }
        Command::Path if as_json => {
            output::json_line(&mut out, &json!({"paths": store.log_resolved_paths()}))
        }
        Command::Path => write_paths(&mut out, style, store),
        Command::Set { key, value } => match set(store, key, value, environment)? {
            (file, value) if as_json => {
                output::json_line(&mut out, &json!({"key": key, "value": value, "file": file}))
            }
            (file, value) => {
                writeln!(out, "{}", escape_controls(&format!("Set {key} to {value} in {file}")))
            }
        },
    }?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn write_paths(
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

/// Saves a setting, and returns the file and the value as it was understood.
fn set(
    store: &ConfigStore,
    key: &str,
    text: &str,
    environment: &Environment,
) -> anyhow::Result<(String, Value)> {
    let save = |value: Value| store.save(key, &value).map(|file| (file, value));
    let saved = match serde_json::from_str(text).map(save) {
        // The dialog key 1 is text, although it reads as JSON.
        Ok(Err(SaveError::Invalid(_))) | Err(_) => save(text.into()),
        Ok(saved) => saved,
    };
    if let Err(SaveError::Broken(issue)) = &saved {
        output::report_issues(environment, std::slice::from_ref(issue));
        anyhow::bail!("nothing was saved: mend the file first");
    }
    let (file, value) = saved?;
    if let Some(later) = store.overriding_file(key) {
        let issue = ConfigIssue::new(
            Severity::Warning,
            later,
            format!("this file sets {key} too, and wins here"),
        );
        output::report_issues(environment, &[issue]);
    }
    Ok((file, value))
}

#[derive(Serialize)]
pub(super) struct Shown<'a> {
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
    rule: &'a Rule,
    /// Why the rule can only tighten.
    #[serde(skip_serializing_if = "Option::is_none")]
    only_tightens: Option<&'static str>,
    /// Whether a later layer has the same pattern on the same surface.
    replaced: bool,
}

impl<'a> Shown<'a> {
    pub(super) fn of(config: &'a Config, trust: Trust, agent: Option<&str>) -> Self {
        let is_for_agent =
            |layer: &&Layer| layer.agent.is_none() || layer.agent.as_deref() == agent;
        let mut layers: Vec<_> =
            config.layers.iter().map(AsRef::as_ref).filter(is_for_agent).collect();
        if layers.iter().any(|layer| {
            layer.trusted && !matches!(layer.kind, LayerKind::Preset | LayerKind::Managed)
        }) {
            layers.retain(|layer| layer.kind != LayerKind::Preset);
        }
        let mut rules: Vec<ShownRule<'_>> = Vec::new();
        let mut positions = HashMap::new();
        for layer in layers {
            let only_tightens = match layer.kind {
                _ if layer.broken.is_some() => Some("broken"),
                LayerKind::Managed => Some("managed"),
                _ => (!layer.trusted).then_some("untrusted"),
            };
            for rule in layer.rules() {
                if only_tightens.is_none()
                    && let Some(earlier) =
                        positions.insert((&rule.surface, &rule.pattern), rules.len())
                    && let Some(earlier) = rules.get_mut(earlier)
                {
                    earlier.replaced = true;
                }
                rules.push(ShownRule { rule, only_tightens, replaced: false });
            }
        }
        Self { trust, rules, settings: &config.settings, issues: &config.issues }
    }

    pub(super) fn write(&self, out: &mut impl Write, style: Style) -> io::Result<()> {
        let mut first_seen = HashMap::new();
        let mut rules: Vec<_> = self.rules.iter().collect();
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

impl ShownRule<'_> {
    fn write(&self, out: &mut impl Write, style: Style, column: usize) -> io::Result<()> {
        let Rule { action, pattern, origin, reason, .. } = self.rule;
        let pattern = escape_controls(pattern.as_str());
        let mut remarks = origin.to_string();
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
