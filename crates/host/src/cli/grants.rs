//! `askgate grants`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::bail;
use askgate_adapters_fs::StoredGrant;
use askgate_core::escape_controls;

use super::exit::Outcome;
use super::options::{JsonOption, ProjectOption, SessionOption};
use crate::Environment;
use crate::render;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show every grant or, with --session or --project, those in force there
    List,
    /// Remove grants, so that their calls ask again
    Revoke {
        /// An id that `askgate grants list` shows
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<String>,
        /// Remove every grant or, with --session or --project, those made for that session or
        /// project
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let session = args.session.id.as_deref();
    let store = args.project.open(environment)?.grant_store(session);
    let is_narrowed = session.is_some() || args.project.is_given();
    let listing = if is_narrowed { store.list() } else { store.list_all() };
    match &args.command {
        Command::List => show(args, &listing.grants, "")?,
        Command::Revoke { all: true, .. } => {
            let is_meant = |grant: &&StoredGrant| {
                !is_narrowed
                    || grant.session_id.is_some()
                    || grant.project.is_some() && args.project.is_given()
            };
            let ids: Vec<_> =
                listing.grants.iter().filter(is_meant).map(|grant| grant.id.as_str()).collect();
            show(args, &store.revoke(&ids)?, "revoked ")?;
        }
        Command::Revoke { ids, .. } => {
            let known = store.list_all().grants;
            if let Some(unknown) = ids.iter().find(|id| known.iter().all(|grant| grant.id != **id))
            {
                bail!(
                    "there is no grant {unknown:?}, so nothing was revoked; `askgate grants list` shows the ids"
                );
            }
            show(
                args,
                &store.revoke(&ids.iter().map(String::as_str).collect::<Vec<_>>())?,
                "revoked ",
            )?;
            return Ok(ExitCode::SUCCESS);
        }
    }
    if !listing.problems.is_empty() {
        bail!(
            "{}",
            listing.problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn show(args: &Args, grants: &[StoredGrant], prefix: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if args.json.wanted {
        return render::json_line(&mut out, &grants);
    }
    if grants.is_empty() {
        return writeln!(out, "No grants.");
    }
    grants.iter().try_for_each(|grant| {
        let reach = match (&grant.session_id, &grant.project) {
            (Some(session), _) => format!("session {session}"),
            (_, Some(project)) => format!("project {project}"),
            _ => "everywhere".to_owned(),
        };
        writeln!(out, "{prefix}{}  {}  ({})", grant.id, grant.text, escape_controls(&reach))
    })
}
