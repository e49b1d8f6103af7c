//! The subcommands that read the review log, and what they share.

pub(super) mod log;
mod progress;
pub(super) mod replay;
mod stats;
pub(super) mod suggest;

use std::io::{self, IsTerminal, Write};

use askgate_core::{Action, Pattern, escape_controls, shorten};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::output::warn;
use crate::Environment;
use crate::approvers::watch::rows::clip;
use crate::history::{Ending, Filter, Log, Snapshot, Unread};
use crate::render::counted;

/// Which records to read.
#[derive(clap::Args)]
#[command(next_help_heading = "Which records")]
struct Selection {
    /// Logs to read, each with its rotated files; - is standard input [default: askgate's own, and
    /// the one under Pi]
    #[arg(value_name = "LOG")]
    files: Vec<String>,
    /// From this time on: 30m, 2h or 7d ago, or a local date such as 2026-03-01 or 2026-03-01T14:00
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
    /// With one of these verdicts, before anyone was asked: allow, ask, deny
    #[arg(long, value_name = "VERDICT", value_delimiter = ',')]
    verdict: Vec<Action>,
    /// That ended in one of these ways
    #[arg(long, value_name = "OUTCOME", value_delimiter = ',')]
    outcome: Vec<Ending>,
    /// Of one of these tools; * is a wildcard
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    tool: Vec<String>,
    /// Whose command, path or target holds this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Of this named agent
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Of this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Of this project [default: every project]
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
}

impl Selection {
    fn logs(&self, environment: &Environment) -> anyhow::Result<Vec<Log>> {
        if self.files.is_empty() {
            return Ok(own_logs(environment));
        }
        let path = |file: &str| {
            if file == "-" { "/dev/stdin".to_owned() } else { environment.resolve(file) }
        };
        self.files.iter().map(|file| Log::named(&path(file))).collect()
    }

    /// All that the logs hold now. If that is nothing, it says where it looked.
    fn snapshot(&self, logs: &mut [Log], environment: &Environment) -> anyhow::Result<Snapshot> {
        let snapshot = Snapshot::take(logs)?;
        if snapshot.size() == 0 && self.files.is_empty() {
            let [own, under_pi] = own_paths(environment);
            tell(&format!("Nothing has been logged in {own} or in {under_pi}."));
        }
        Ok(snapshot)
    }

    fn filter(&self, environment: &Environment) -> Filter {
        // The project may be gone, and its records still there.
        let folder = |path: &String| {
            super::existing_folder(environment, path).unwrap_or_else(|_| environment.resolve(path))
        };
        Filter {
            since: self.since,
            until: self.until,
            verdicts: self.verdict.clone(),
            endings: self.outcome.clone(),
            tools: self.tool.iter().map(|tool| Pattern::new(tool.as_str())).collect(),
            agent: self.agent.clone(),
            session: self.session.clone(),
            project: self.project.as_ref().map(folder),
            text: self.grep.clone(),
        }
    }
}

fn own_paths(environment: &Environment) -> [String; 2] {
    [false, true].map(|in_agent_dir| environment.log_files(in_agent_dir).0)
}

fn own_logs(environment: &Environment) -> Vec<Log> {
    own_paths(environment).iter().map(|path| Log::at(path)).collect()
}

fn time(text: &str) -> Result<Timestamp, &'static str> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    let time = text.parse().or_else(|_| local().or_else(|_| ago()).map(|zoned| zoned.timestamp()));
    time.map_err(|_| "write a time ago such as 30m, 2h or 7d, or a date such as 2026-03-01 or 2026-03-01T14:00")
}

/// To the second, in the local time zone.
fn local_time(time: Timestamp, zone: &TimeZone) -> impl std::fmt::Display {
    zone.to_datetime(time).strftime("%F %T").to_string()
}

/// How many columns a line of standard output may fill. Anything but a terminal gets whole lines.
fn columns() -> usize {
    let size = io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    size.map(|(columns, _)| usize::from(columns))
        .filter(|columns| *columns > 0)
        .unwrap_or(usize::MAX)
}

/// An agent's `text`, escaped and within `width`.
fn shown(text: &str, width: usize) -> String {
    match width {
        ..=10_000 => clip(&escape_controls(&shorten(text, width + 1)), width.max(20)),
        _ => escape_controls(text).into_owned(),
    }
}

fn warn_of(unread: &Unread) {
    let Some(first) = &unread.first else { return };
    let kinds =
        [(unread.damaged, "damaged line", ""), (unread.newer, "record", " of a newer askgate")];
    let kinds = kinds.iter().filter(|(count, ..)| *count > 0);
    let kinds: Vec<_> =
        kinds.map(|(count, noun, rest)| format!("{}{rest}", counted(*count, noun))).collect();
    warn(&format!("passed over {}, the first at {first}", kinds.join(" and ")));
}

fn tell(remark: &str) {
    // The results must not hang on whether a remark could be shown.
    let _ = writeln!(io::stderr(), "{}", escape_controls(remark));
}
