//! `askgate allow`, `askgate ask` and `askgate deny`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use askgate_adapters_fs::DiskProbe;
use askgate_config_store::{NewRule, Target, folder_contents, meant_surface};
use askgate_core::{
    Action, ConfigReader, Decision, Direction, FileTool, Layer, LayerKind, Pattern, Rule,
    SandboxMode, Surface, escape_controls,
};
use serde_json::json;

use super::confinement;
use super::destination::{self, Added, NOT_TRUSTED};
use super::exit::Outcome;
use super::options::{JsonOption, ProjectOption};
use crate::agents::Calls;
use crate::render::{self, verdict::Verdict};
use crate::{CodingAgent, Environment, Host};

/// How many of the rules that the new one wins over are named.
const OVERRIDES_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  askgate allow bash 'npm test *'\n  askgate ask command_kind \
                        install\n  askgate deny path 'customers/*' --project")]
pub(super) struct Args {
    /// bash, command_kind, path, read, write, edit, network, webfetch, mcp, or another surface or tool
    #[arg(value_parser = super::options::tool_name)]
    tool: String,
    /// What the rule matches, in quotes. `*` stands for any text, and a directory for all that is in it
    pattern: String,
    /// Add it to this repository's policy instead of your own
    #[arg(long)]
    project: bool,
    #[command(flatten)]
    json: JsonOption,
}

pub(super) fn run(action: Action, args: &Args, environment: &Environment) -> Outcome {
    let (surface, pattern) = (args.tool.as_str(), args.pattern.trim());
    if pattern.is_empty() {
        bail!("the pattern is empty: write '*' for everything");
    }
    if let Some(meant) = meant_surface(surface) {
        bail!("{surface:?} is no surface, so nothing was added: did you mean {meant:?}?");
    }
    let host = ProjectOption::default().open(environment)?;
    let contents = folder_contents(surface, pattern, host.workspace(), &DiskProbe);
    let pattern = contents.as_ref().map_or(pattern, Pattern::as_str);
    let example = Example::of(surface, pattern);
    let judge = || example.as_ref().map(|example| example.judge(&host));
    let (before, overridden) = (judge(), overridden(&host, surface, pattern, action));

    let ends_confinement =
        action == Action::Allow && confinement::is_ended_by_allowing(&host, surface, pattern);

    let surfaces = [surface].into_iter().chain(outside_surface(surface, action, before.as_ref()));
    let rules = surfaces.map(|surface| NewRule::new(surface, pattern, action).overriding());
    let target = if args.project { Target::Project } else { Target::User };
    let Added { file, rules, is_trusted } =
        destination::add(&host, environment, target, rules.collect())?;
    host.refresh();
    let after = judge();

    let mut out = io::stdout().lock();
    if args.json.wanted {
        let rules = rules
            .iter()
            .map(|it| json!({"surface": it.surface, "pattern": it.pattern, "action": it.action}));
        let report = json!({
            "file": file, "rules": Vec::from_iter(rules), "trusted": is_trusted,
            "endsConfinement": ends_confinement,
            "before": before.as_ref().map(Verdict::of), "after": after.as_ref().map(Verdict::of),
        });
        render::json_line(&mut out, &report)?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "Added to {}:", escape_controls(&file))?;
    for rule in &rules {
        let written = format!("{}: {{{}: \"{action}\"}}", json!(rule.surface), json!(rule.pattern));
        writeln!(out, "  {}", escape_controls(&written))?;
    }
    if let (Some(example), Some(before), Some(after)) = (&example, &before, &after) {
        let call = format!("{} {}", example.tool, example.value.as_deref().unwrap_or_default());
        let (call, was, is) = (escape_controls(call.trim_end()), standing(before), standing(after));
        if after.action() != action || after.defers() {
            writeln!(out, "But `{call}` is {is}: {}", after.reason())?;
        } else if was == is {
            writeln!(out, "`{call}` was {was} already.")?;
        } else {
            writeln!(out, "`{call}` was {was}, and is now {is}.")?;
        }
    }
    if ends_confinement {
        writeln!(out, "Such a command is {}.", confinement::CONSEQUENCE)?;
    }
    for rule in overridden.iter().take(OVERRIDES_SHOWN) {
        writeln!(out, "Where both match, it wins over {rule}, which says {}.", rule.action)?;
    }
    if !is_trusted && action != Action::Deny {
        writeln!(out, "{NOT_TRUSTED}")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A call that the rule matches, to show what it changes.
struct Example<'a> {
    tool: &'a str,
    value: Option<String>,
}

impl<'a> Example<'a> {
    fn of(surface: &'a str, pattern: &str) -> Option<Self> {
        let tool = match Surface::named(surface) {
            Surface::COMMAND_KIND | Surface::NETWORK => return None,
            _ if pattern.starts_with('$') || surface.contains(['*', '?']) => return None,
            Surface::Tool(tool) => tool,
            on_paths if on_paths.direction() == Some(Direction::Write) => "write",
            _ => "read",
        };
        let value = pattern.strip_suffix(" *").unwrap_or(pattern).replace(['*', '?'], "x");
        let takes_value = CodingAgent::DEFAULT.definition().main_field(tool).is_some();
        Some(Self { tool, value: (takes_value || pattern != "*").then_some(value) })
    }

    fn judge(&self, host: &Host) -> Decision {
        let resolver = host.gate_builder().build().resolver();
        let (workspace, settings) = (resolver.workspace(), resolver.settings());
        let calls = Calls { agent: CodingAgent::DEFAULT, workspace, settings };
        let mut call = calls.call_on(self.tool, self.value.as_deref());
        // Every line would otherwise be denied, whatever the rule says.
        call.can_be_confined = settings.sandbox == SandboxMode::Always;
        resolver.judge(&call)
    }
}

/// A file outside the project is judged on `external_directory` too, so an allow for a file tool
/// needs a second rule there.
fn outside_surface(
    surface: &str,
    action: Action,
    before: Option<&Decision>,
) -> Option<&'static str> {
    let tool = FileTool::named(surface).filter(|_| action == Action::Allow)?;
    let mut findings = before?.rulings.iter().flat_map(|ruling| &ruling.findings);
    let held = findings.find(|it| {
        it.surface == Surface::EXTERNAL.as_str() && (it.action == Action::Ask || it.defers)
    })?;
    let direction = if tool == FileTool::Edit { Direction::Both } else { held.direction? };
    Some(Surface::External(direction).as_str())
}

/// The user's and the project's own specific restrictions that the new rule makes an exception to.
fn overridden(host: &Host, surface: &str, pattern: &str, action: Action) -> Vec<Rule> {
    let new = Layer::new(LayerKind::User, "new").rule(surface, pattern, action, 0);
    let config = host.config().current();
    let mut rules = config.policy(None).overridden_by(&new, host.workspace()).rules;
    rules.retain(|rule| {
        rule.origin.layer == LayerKind::User
            && !rule.pattern.is_catch_all()
            && rule.pattern.contains(&new.pattern, &host.workspace().home)
    });
    rules
}

fn standing(decision: &Decision) -> &'static str {
    match decision.action() {
        _ if decision.defers() => "left to the agent",
        Action::Allow => "allowed",
        Action::Ask => "asked about",
        Action::Deny => "denied",
    }
}
