//! `askgate log`.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::process::ExitCode;
use std::time::Duration;

use askgate_adapters_fs::{LogEntry, LogFilter, LogReader, LogSnapshot, LogSource, ReviewRecord};
use askgate_core::{Action, Ending};
use jiff::tz::TimeZone;

use super::progress::Progress;
use super::{Selection, columns, local_time, shown, stats, warn_of};
use crate::Environment;
use crate::cli::exit::Outcome;
use crate::cli::options::JsonOption;
use crate::render::style::{Style, Tone};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);
const LINES_BEFORE_FOLLOWING: usize = 10;
const BARS: usize = 15;
/// The width of a line's time and outcome.
const MARGIN: usize = 33;
const AGENT_WIDTH: usize = 6;
const PROJECT_WIDTH: usize = 12;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Show only the last N, or with --stats the N that prompt most
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Show the last 10, and then each record as it is written
    #[arg(short, long)]
    follow: bool,
    /// Show how calls ended, and what prompts most
    #[arg(long, conflicts_with_all = ["follow", "all", "why"])]
    stats: bool,
    /// Show every event, and not only the verdict on each call
    #[arg(long)]
    all: bool,
    /// Give the reason under each verdict
    #[arg(long)]
    why: bool,
    #[command(flatten)]
    json: JsonOption,
    #[command(flatten)]
    selection: Selection,
}

pub(in crate::cli) fn run(args: &Args, environment: &Environment) -> Outcome {
    let mut logs = args.selection.logs(environment)?;
    if args.follow {
        logs = logs.into_iter().map(LogSource::followed).collect();
    }
    let snapshot = args.selection.snapshot(&mut logs, environment)?;
    let filter = args.selection.filter(environment);
    if args.stats {
        return stats::run(&snapshot, &filter, args.limit.unwrap_or(BARS), &args.json, environment);
    }
    let (style, zone) = (Style::of(&io::stdout(), environment), TimeZone::system());
    let mut listing =
        Listing { args, filter, style, zone, out: BufWriter::new(io::stdout().lock()) };
    let by_default =
        (args.follow && args.selection.since.is_none()).then_some(LINES_BEFORE_FOLLOWING);
    listing.show(&snapshot, args.limit.or(by_default))?;
    if args.follow {
        loop {
            std::thread::sleep(FOLLOW_INTERVAL);
            listing.show(&LogSnapshot::take(&mut logs)?, None)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

struct Listing<'a> {
    args: &'a Args,
    filter: LogFilter,
    style: Style,
    zone: TimeZone,
    out: BufWriter<StdoutLock<'static>>,
}

impl Listing<'_> {
    fn show(&mut self, snapshot: &LogSnapshot, last: Option<usize>) -> anyhow::Result<()> {
        if snapshot.size() == 0 {
            return Ok(());
        }
        let passes = 1 + u64::from(last.is_some());
        let progress = std::cell::RefCell::new(Some(Progress::new(passes * snapshot.size())));
        let advance = |bytes| progress.borrow().iter().for_each(|progress| progress.advance(bytes));
        // Counting first keeps the last million in as little memory as the last ten.
        let mut to_skip = 0;
        if let Some(last) = last {
            LogReader::new(snapshot, &advance).records(|entry| -> anyhow::Result<()> {
                to_skip += usize::from(self.wants(&entry.record));
                Ok(())
            })?;
            to_skip = to_skip.saturating_sub(last);
        }
        let width = columns().saturating_sub(MARGIN + AGENT_WIDTH + PROJECT_WIDTH + 4);
        let is_on_screen = io::stdout().is_terminal();
        let unread = LogReader::new(snapshot, &advance).records(|entry| -> anyhow::Result<()> {
            match (self.wants(&entry.record), to_skip) {
                (false, _) => {}
                (true, 1..) => to_skip -= 1,
                (true, 0) => {
                    // The bar would be drawn over the lines.
                    drop(progress.borrow_mut().take_if(|_| is_on_screen));
                    self.write(&entry, width)?;
                }
            }
            Ok(())
        })?;
        drop(progress);
        self.out.flush()?;
        warn_of(&unread);
        Ok(())
    }

    fn wants(&self, record: &ReviewRecord) -> bool {
        (self.args.all || record.ending().is_some()) && self.filter.admits(record)
    }

    fn write(&mut self, LogEntry { record, json, .. }: &LogEntry, width: usize) -> io::Result<()> {
        if self.args.json.wanted {
            return writeln!(self.out, "{json}");
        }
        let time = self.style.paint(
            Tone::Faint,
            local_time(record.timestamp.try_into().unwrap_or_default(), &self.zone),
        );
        let agent = record.agent_name.as_ref().map(|agent| format!("@{agent}")).unwrap_or_default();
        let link = record.answered_by.as_deref().filter(|_| record.was_answered_by_link());
        let link = link.map(|link| format!("({link})")).unwrap_or_default();
        let call = [&agent, &link, record.tool(), record.subject()];
        let (label, words) = match record.ending() {
            Some(ending) => {
                (self.style.paint(tone(ending), format_args!("{ending:10}")), call.to_vec())
            }
            None if record.tool().is_empty() => (
                format!("{:10}", "event"),
                vec![&record.event, record.message.as_deref().unwrap_or_default()],
            ),
            None => {
                (format!("{:10}", "event"), [&[record.event.as_str()], call.as_slice()].concat())
            }
        };
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        let project = record.project.as_deref().and_then(|it| it.rsplit('/').next());
        let program = shown(record.coding_agent.as_deref().unwrap_or("-"), AGENT_WIDTH);
        let project = shown(project.unwrap_or("-"), PROJECT_WIDTH);
        let place = format!("{program:AGENT_WIDTH$}  {project:PROJECT_WIDTH$}");
        let (place, call) = (self.style.paint(Tone::Faint, place), shown(&words.join(" "), width));
        writeln!(self.out, "{time}  {label}  {place}  {call}")?;
        let reasons = [&*record.message, &*record.denial_reason].into_iter().flatten();
        if !self.args.why || record.ending().is_none() && link.is_empty() {
            return Ok(());
        }
        for reason in reasons {
            writeln!(
                self.out,
                "{:MARGIN$}{}",
                "",
                self.style.paint(Tone::Faint, shown(reason, usize::MAX))
            )?;
        }
        Ok(())
    }
}

pub(super) fn tone(ending: Ending) -> Tone {
    match ending {
        Ending::Unanswered | Ending::Refused => Action::Deny.into(),
        _ => ending.verdict().into(),
    }
}
