//! `askgate trust`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, bail};
use askgate_config_store::{Loosening, Pins, Trust, TrustReview};
use askgate_core::{ConfigReader, escape_controls};
use serde_json::json;

use super::exit::Outcome;
use super::options::{JsonOption, ProjectOption};
use super::output;
use super::style::{Style, Tone};
use crate::{Environment, Host};

/// How many of the rules that one rule overrides are named.
const OVERRIDES_SHOWN: usize = 3;

#[derive(clap::Args)]
#[command(after_help = "On a terminal it asks before it pins. Without one it pins without asking.")]
pub(super) struct Args {
    /// Withdraw the trust, so that the project's policy can only tighten again
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    if args.revoke {
        return revoke(&host, args.json.wanted);
    }
    let store = host.config();
    output::report_issues(environment, &store.current().issues);
    let review = store.review_trust(host.workspace());
    let mut out = io::stdout().lock();
    let needs_pin = !matches!(review.trust, Trust::NoPolicy | Trust::Trusted);
    if needs_pin && io::stdin().is_terminal() {
        // The person sees the review wherever standard output goes.
        write_review(&mut io::stderr(), Style::of(&io::stderr(), environment), &review)?;
        if !confirm()? {
            bail!("nothing was pinned");
        }
    } else if review.trust != Trust::NoPolicy && !args.json.wanted {
        write_review(&mut out, Style::of(&io::stdout(), environment), &review)?;
    }
    if needs_pin {
        store.pin(&review.pins).context("cannot pin the policy")?;
    }
    let project = &host.workspace().project;
    if args.json.wanted {
        output::json_line(
            &mut out,
            &json!({"project": project, "trust": store.trust(), "review": review}),
        )?;
        return Ok(ExitCode::SUCCESS);
    }
    let project = escape_controls(project);
    match (review.trust, store.trust()) {
        (Trust::NoPolicy, _) => writeln!(out, "{project} has no policy to trust."),
        (Trust::Trusted, _) => writeln!(out, "The policy of {project} is already trusted."),
        (_, Trust::Trusted) => {
            writeln!(out, "The policy of {project} is trusted until it changes.")
        }
        _ => bail!("the policy changed after it was shown, so it is not trusted: run this again"),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn revoke(host: &Host, as_json: bool) -> Outcome {
    host.config().pin(&Pins::new()).context("cannot withdraw the trust")?;
    let (mut out, project) = (io::stdout().lock(), &host.workspace().project);
    if as_json {
        output::json_line(&mut out, &json!({"project": project, "trust": host.config().trust()}))?;
    } else {
        writeln!(
            out,
            "The policy of {} is not trusted: it can only tighten.",
            escape_controls(project)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}

fn confirm() -> io::Result<bool> {
    let answer = super::watch::line::ask_line("Trust this policy? [y/N]")?;
    Ok(matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes"))
}

pub(super) fn write_review(
    out: &mut impl Write,
    style: Style,
    review: &TrustReview,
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
    let (loosening, others): (Vec<_>, Vec<_>) =
        review.rules.iter().partition(|it| it.replaces > it.rule.action);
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
        let warning = "You have no policy of your own, so this one replaces the built-in preset and its denies of secret \
                       files. `askgate init` keeps them.";
        writeln!(out, "\n{}", style.paint(Tone::Caution, warning))?;
    } else if review.rules.is_empty() && review.settings.is_empty() {
        writeln!(out, "\nIt loosens nothing.")?;
    }
    writeln!(out)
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
    writeln!(out, "  {was}{}  {rule}{whom}", style.paint(rule.action, rule.action))?;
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
