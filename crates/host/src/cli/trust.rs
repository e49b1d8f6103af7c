//! `askgate trust`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, bail};
use askgate_config_store::{Pins, Trust};
use askgate_core::{ConfigReader, escape_controls};
use serde_json::json;

use super::exit::Outcome;
use super::options::{JsonOption, ProjectOption};
use super::output;
use crate::approvers::watch::line::confirm;
use crate::render;
use crate::render::style::Style;
use crate::render::trust::write_review;
use crate::{Environment, Host};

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
    let changes = host.changes_since_trust(&review);
    let mut out = io::stdout().lock();
    let needs_pin = !matches!(review.trust, Trust::NoPolicy | Trust::Trusted);
    if needs_pin && io::stdin().is_terminal() {
        // The person sees the review wherever standard output goes.
        write_review(&mut io::stderr(), Style::of(&io::stderr(), environment), &review, &changes)?;
        if !confirm("Trust this policy?")? {
            bail!("nothing was pinned");
        }
    } else if review.trust != Trust::NoPolicy && !args.json.wanted {
        write_review(&mut out, Style::of(&io::stdout(), environment), &review, &changes)?;
    }
    if needs_pin {
        host.trust(&review).context("cannot pin the policy")?;
    }
    let project = store.paths().trust_owner();
    if args.json.wanted {
        render::json_line(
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
    let (mut out, project) = (io::stdout().lock(), host.config().paths().trust_owner());
    if as_json {
        render::json_line(&mut out, &json!({"project": project, "trust": host.config().trust()}))?;
    } else {
        writeln!(
            out,
            "The policy of {} is not trusted: it can only tighten.",
            escape_controls(project)
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
