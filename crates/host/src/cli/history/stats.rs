//! `askgate log --stats`.

use std::io::{self, Write};
use std::process::ExitCode;

use askgate_adapters_fs::{LogFilter, LogReader, LogSnapshot};
use jiff::tz::TimeZone;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::log::tone;
use super::progress::Progress;
use super::{columns, local_time, shown, warn_of};
use crate::Environment;
use crate::cli::exit::Outcome;
use crate::cli::options::JsonOption;
use crate::history::{Kind, Stats};
use crate::render::style::{Style, Tone};
use crate::render::{counted, json_line};

const BAR_WIDTH: usize = 20;
const WIDEST_LABEL: usize = 70;

pub(super) fn run(
    snapshot: &LogSnapshot,
    filter: &LogFilter,
    bars: usize,
    json: &JsonOption,
    environment: &Environment,
) -> Outcome {
    let mut stats = Stats::new(environment.home());
    let progress = Progress::new(snapshot.size());
    let unread = LogReader::new(snapshot, &|bytes| progress.advance(bytes)).records(
        |entry| -> anyhow::Result<()> {
            if filter.admits(&entry.record) {
                stats.count(&entry.record);
            }
            Ok(())
        },
    )?;
    drop(progress);
    warn_of(&unread);
    let (mut out, commonest) = (io::stdout().lock(), stats.commonest(bars));
    if json.wanted {
        let fields = json!({
            "calls": stats.calls(), "prompts": stats.prompts(), "first": stats.first, "last": stats.last,
            "outcomes": stats.endings, "top": commonest, "unread": unread,
        });
        json_line(&mut out, &fields)?;
    } else {
        write(&mut out, Style::of(&io::stdout(), environment), &stats, &commonest)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write(
    out: &mut impl Write,
    style: Style,
    stats: &Stats,
    commonest: &[Kind<'_>],
) -> io::Result<()> {
    let Some(times) = stats.first.zip(stats.last) else { return writeln!(out, "No calls.") };
    let zone = TimeZone::system();
    let [first, last] = [times.0, times.1].map(|time| local_time(time, &zone));
    writeln!(
        out,
        "{} and {}, from {first} to {last}",
        counted(stats.calls(), "call"),
        counted(stats.prompts(), "prompt")
    )?;

    writeln!(out, "\n{}", style.paint(Tone::Strong, "How they ended"))?;
    let most = stats.endings.values().copied().max().unwrap_or(1);
    let digits = most.max(stats.prompts()).to_string().len();
    for (&ending, &count) in &stats.endings {
        writeln!(
            out,
            "  {count:digits$}  {}  {ending}",
            style.paint(tone(ending), bar(count, most))
        )?;
    }

    let Some(most) = commonest.first().map(|kind| kind.answers.prompts) else { return Ok(()) };
    writeln!(out, "\n{}", style.paint(Tone::Strong, "What prompts most"))?;
    let room = columns().saturating_sub(digits + BAR_WIDTH + 20).min(WIDEST_LABEL);
    let label =
        |kind: &Kind<'_>| shown(format!("{} {}", kind.surface, kind.subject).trim_end(), room);
    let widest = commonest.iter().map(|kind| label(kind).width()).max().unwrap_or_default();
    for kind in commonest {
        let (count, label) = (kind.answers.prompts, label(kind));
        write!(
            out,
            "  {count:digits$}  {}  {label}",
            style.paint(Tone::Caution, bar(count, most))
        )?;
        if kind.answers.refused > 0 {
            let refused = style.paint(Tone::Bad, format_args!("{} refused", kind.answers.refused));
            write!(out, "{}  {refused}", " ".repeat(widest - label.width()))?;
        }
        writeln!(out)?;
    }
    match stats.prompts() - commonest.iter().map(|kind| kind.answers.prompts).sum::<usize>() {
        0 => Ok(()),
        rest => writeln!(out, "  {rest:digits$}  {:BAR_WIDTH$}  all else", ""),
    }
}

/// In eighths of a column, and never empty.
fn bar(count: usize, most: usize) -> String {
    let eighths = (count * BAR_WIDTH * 8).div_ceil(most);
    let tip = "▏▎▍▌▋▊▉".chars().nth((eighths % 8).wrapping_sub(1));
    format!("{:BAR_WIDTH$}", std::iter::repeat_n('█', eighths / 8).chain(tip).collect::<String>())
}
