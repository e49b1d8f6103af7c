//! The subcommands that read the review log, and what they share.

pub(super) mod log;
mod progress;
pub(super) mod replay;
mod stats;
pub(super) mod suggest;

use std::io::{self, IsTerminal, Write};
use std::time::SystemTime;

use askgate_adapters_fs::{LogFilter, LogSnapshot, LogSource, UnreadLines};
use askgate_core::{Action, Ending, Pattern, escape_controls, shorten};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use super::output::warn;
use crate::Environment;
use crate::approvers::watch::rows::clip;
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
    since: Option<SystemTime>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<SystemTime>,
    /// With one of these verdicts, before anyone was asked: allow, ask, deny
    #[arg(long, value_name = "VERDICT", value_delimiter = ',')]
    verdict: Vec<Action>,
    /// That ended in one of these ways
    #[arg(long, value_name = "OUTCOME", value_delimiter = ',', value_parser = ending())]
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
    fn logs(&self, environment: &Environment) -> anyhow::Result<Vec<LogSource>> {
        if self.files.is_empty() {
            return Ok(own_logs(environment));
        }
        let path = |file: &str| {
            if file == "-" { "/dev/stdin".to_owned() } else { environment.resolve(file) }
        };
        self.files.iter().map(|file| Ok(LogSource::named(&path(file))?)).collect()
    }

    /// All that the logs hold now. If that is nothing, it says where it looked.
    fn snapshot(
        &self,
        logs: &mut [LogSource],
        environment: &Environment,
    ) -> anyhow::Result<LogSnapshot> {
        let snapshot = LogSnapshot::take(logs)?;
        if snapshot.size() == 0 && self.files.is_empty() {
            let [own, in_agent_dir] = own_paths(environment);
            tell(&format!("Nothing has been logged in {own} or in {in_agent_dir}."));
        }
        Ok(snapshot)
    }

    fn filter(&self, environment: &Environment) -> LogFilter {
        // The project may be gone, and its records still there.
        let folder = |path: &String| {
            environment.existing_folder(path).unwrap_or_else(|_| environment.resolve(path))
        };
        let mut filter = LogFilter::default();
        filter.since = self.since;
        filter.until = self.until;
        filter.verdicts.clone_from(&self.verdict);
        filter.endings.clone_from(&self.outcome);
        filter.tools = self.tool.iter().map(|tool| Pattern::new(tool.as_str())).collect();
        filter.agent.clone_from(&self.agent);
        filter.session.clone_from(&self.session);
        filter.project = self.project.as_ref().map(folder);
        filter.text.clone_from(&self.grep);
        filter
    }
}

fn ending() -> impl TypedValueParser<Value = Ending> {
    PossibleValuesParser::new(Ending::ALL.iter().map(|ending| ending.as_str())).try_map(|word| {
        Ending::ALL.iter().copied().find(|it| it.as_str() == word).ok_or("no such outcome")
    })
}

fn own_paths(environment: &Environment) -> [String; 2] {
    [false, true].map(|in_agent_dir| environment.log_files(in_agent_dir).0)
}

fn own_logs(environment: &Environment) -> Vec<LogSource> {
    own_paths(environment).iter().map(|path| LogSource::at(path)).collect()
}

pub(super) fn time(text: &str) -> Result<SystemTime, &'static str> {
    let local = || text.parse::<civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    let ago = || ZonedDateTime::now().checked_sub(text.parse::<Span>()?.abs());
    let time = text.parse().or_else(|_| local().or_else(|_| ago()).map(|zoned| zoned.timestamp()));
    time.and_then(SystemTime::try_from).map_err(|_| {
        "write a time ago such as 30m, 2h or 7d, or a date such as 2026-03-01 or 2026-03-01T14:00"
    })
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

fn warn_of(unread: &UnreadLines) {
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
