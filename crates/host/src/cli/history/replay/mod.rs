//! `askgate replay`.

mod lists;
mod summary;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::bail;
use askgate_adapters_fs::{LogReader, ReviewRecord, UnreadLines};
use askgate_config_store::{PolicyFile, Replayed, replay};
use askgate_core::{Action, Config, ConfigReader, Decision, LayerKind};
use lists::Lists;
use serde::Serialize;
use summary::Summary;

use super::progress::Progress;
use super::{Selection, warn_of};
use crate::cli::exit::Outcome;
use crate::cli::named_file;
use crate::cli::options::JsonOption;
use crate::cli::output;
use crate::history::Projects;
use crate::render::style::Style;
use crate::{CodingAgent, Environment, Host};

/// Every change of verdict: what loosens first, and of each kind what goes furthest.
const CHANGES: [(Action, Action); 6] = {
    use Action::{Allow, Ask, Deny};
    [(Deny, Allow), (Deny, Ask), (Ask, Allow), (Allow, Deny), (Ask, Deny), (Allow, Ask)]
};

#[derive(clap::Args)]
#[command(
    after_help = "Nothing is run. Paths are looked up on the disk as it is now, and no grant counts."
)]
pub(in crate::cli) struct Args {
    /// Judge as if this file were your policy, or as if this project's file were trusted [default:
    /// the policy in effect]
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Show this many different calls for each reason; --json lists them all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 5)]
    limit: usize,
    #[command(flatten)]
    json: JsonOption,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Default, Serialize)]
struct Totals {
    replayed: usize,
    unchanged: usize,
    loosened: usize,
    tightened: usize,
    unread: UnreadLines,
}

pub(in crate::cli) fn run(args: &Args, environment: &Environment) -> Outcome {
    let draft = args
        .policy
        .as_deref()
        .map(|path| Draft::read(&environment.resolve(path), environment))
        .transpose()?;
    let policy_of = |host: &Host| match &draft {
        Some(draft) if draft.applies_in(host) => host.config().preview(&draft.file),
        _ => Config::clone(&host.config().current()),
    };
    let snapshot = args.selection.snapshot(&mut args.selection.logs(environment)?, environment)?;
    let (mut totals, mut summary, mut lists) =
        (Totals::default(), Summary::new(args.limit), Lists::default());
    let progress = Progress::new(snapshot.size());
    let advance = |bytes| progress.advance(bytes);
    let (reader, filter) =
        (LogReader::new(&snapshot, &advance), args.selection.filter(environment));
    let mut projects = Projects::new(environment, &policy_of);
    let unread = reader.calls(|entry| -> anyhow::Result<()> {
        if entry.record.approves_earlier_call() {
            return Ok(());
        }
        if filter.admits(&entry.record)
            && let Some((past, resolver)) = projects.recall(&entry.record)
        {
            let replayed = replay(&past, resolver);
            totals.count(&replayed);
            if args.json.wanted {
                lists.add(&entry, &replayed)?;
            } else {
                summary.add(&entry, &replayed);
            }
        }
        Ok(())
    })?;
    drop(progress);
    warn_of(&unread);
    totals.unread = unread;

    let mut out = BufWriter::new(io::stdout().lock());
    if args.json.wanted {
        lists.write(&mut out, &totals)?;
    } else {
        summary.write(&mut out, Style::of(&io::stdout(), environment), &totals)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// The policy to try.
struct Draft {
    file: PolicyFile,
    /// Whether it is one of the files of the project in the working folder.
    is_the_projects: bool,
}

impl Draft {
    fn read(path: &str, environment: &Environment) -> anyhow::Result<Self> {
        let file = named_file::policy(path, &named_file::text(path)?)?;
        output::report_issues(environment, file.issues());
        if file.layer().broken.is_some() {
            bail!("{path} is broken, so nothing was replayed");
        }
        let config =
            Host::open(environment, CodingAgent::DEFAULT, environment.cwd()).config().current();
        let kind = config.layers.iter().find(|layer| *layer.file == *path).map(|layer| layer.kind);
        Ok(Self {
            file,
            is_the_projects: matches!(kind, Some(LayerKind::Project | LayerKind::ProjectAgent)),
        })
    }

    fn applies_in(&self, host: &Host) -> bool {
        !self.is_the_projects
            || host
                .config()
                .current()
                .layers
                .iter()
                .any(|layer| layer.file == self.file.layer().file)
    }
}

impl Totals {
    fn count(&mut self, replayed: &Replayed) {
        *match replayed {
            Replayed::Skipped(_) => return,
            Replayed::Same => &mut self.unchanged,
            Replayed::Changed { was, now } if now.action() < *was => &mut self.loosened,
            Replayed::Changed { .. } => &mut self.tightened,
        } += 1;
        self.replayed += 1;
    }
}

/// Why the verdict is what it is now. Of a line that is allowed, the `part` that was not is what a
/// reader asks about.
fn reason(record: &ReviewRecord, now: &Decision) -> String {
    let (part, command) = (record.part.as_deref(), record.command.as_deref());
    let held = now.deciding().filter(|(access, _)| {
        now.action() == Action::Allow
            && part.is_some()
            && access.span.zip(command).map(|(span, it)| span.of(it)) == part
    });
    let principal = held.last().or_else(|| now.principal());
    principal.map_or_else(|| now.reason(), |(access, finding)| finding.explain(access))
}
