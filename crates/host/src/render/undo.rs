//! What an undo would do, and what it did.

use std::io::{self, Write};
use std::time::Duration;

use askgate_adapters_fs::{PathState, Restored, SavedCall, Step, UndoPlan};
use askgate_core::{OutputFilter, escape_controls, shorten};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use similar::TextDiff;

use super::counted;
use super::style::{Style, Tone};
use crate::compose::undoing::Undoing;

const MOST_STEPS: usize = 40;
const MOST_DIFFS: usize = 8;
const MOST_DIFF_LINES: usize = 40;
const LARGEST_COMPARED: u64 = 1 << 20;
const LONGEST_COMPARISON: Duration = Duration::from_millis(200);
const LONGEST_LINE: usize = 160;

/// One line: its id, its time and what it was.
pub(crate) fn call_line(style: Style, call: &SavedCall) -> String {
    let time =
        Timestamp::try_from(call.time).unwrap_or_default().to_zoned_datetime(TimeZone::system());
    let summary = shorten(&call.summary, LONGEST_LINE).replace(&format!(" {}/", call.top), " ");
    format!(
        "{}  {}  {}",
        style.paint(Tone::Strong, &call.id),
        time.strftime("%Y-%m-%d %H:%M:%S"),
        escape_controls(&summary)
    )
}

pub(crate) fn write_plan(
    out: &mut impl Write,
    style: Style,
    undoing: &Undoing,
    calls: &[SavedCall],
    plan: &UndoPlan,
) -> io::Result<()> {
    for call in calls {
        writeln!(out, "{}", call_line(style, call))?;
    }
    writeln!(out, "\nUndoing {} would:", if calls.len() == 1 { "it" } else { "them" })?;
    let (resolver, mut filter) = (undoing.gate.resolver(), undoing.gate.output_filter(None, None));
    let is_hidden = |step: &Step| resolver.hides_file(&step.path.to_string_lossy());
    // A secret may have been moved or copied to another name.
    let secrets = Vec::from_iter(
        plan.steps
            .iter()
            .filter(|it| is_hidden(it))
            .flat_map(|it| undoing.history.contents(it, LARGEST_COMPARED))
            .flatten(),
    );
    let mut diffs = 0;
    for (index, step) in plan.steps.iter().enumerate() {
        // Each file that has changed since is named, however many there are.
        if index >= MOST_STEPS && !step.has_changed_since {
            continue;
        }
        let note = if step.has_changed_since {
            style.paint(Tone::Caution, " (only with --force, as it has changed since)")
        } else {
            String::new()
        };
        writeln!(out, "  {}{note}", describe(undoing, step))?;
        let is_secret = |bytes: &Vec<u8>| !bytes.is_empty() && secrets.contains(bytes);
        match undoing.history.contents(step, LARGEST_COMPARED).filter(|_| diffs < MOST_DIFFS) {
            Some(contents) if is_hidden(step) || contents.iter().any(is_secret) => {
                writeln!(
                    out,
                    "    {}",
                    style.paint(Tone::Faint, "The policy denies this file, so it is not shown.")
                )?;
            }
            Some([now, before]) => {
                diffs += 1;
                write_diff(out, style, [&now, &before], filter.as_mut())?;
            }
            None => {}
        }
    }
    let unshown = plan.steps.iter().skip(MOST_STEPS).filter(|it| !it.has_changed_since).count();
    if unshown > 0 {
        writeln!(out, "  and {unshown} more")?;
    }
    if calls.iter().any(|call| !call.has_ended) {
        writeln!(
            out,
            "\nThe agent did not report the end of the call, so this may take in later changes."
        )?;
    }
    Ok(())
}

fn describe(undoing: &Undoing, step: &Step) -> String {
    let path = undoing.shown(&step.path);
    match (&step.now, &step.before) {
        (_, PathState::Ref { .. }) => format!(
            "bring back the ref {}",
            path.split_once("refs/").map_or(&*path, |(_, name)| name)
        ),
        (_, PathState::Stash { line }) => {
            format!("bring back the stash {:?}", line.split_once('\t').unwrap_or_default().1)
        }
        (PathState::Directory { .. }, PathState::Missing) => format!("remove {path}/"),
        (_, PathState::Missing) => format!("remove {path}"),
        (PathState::Missing, PathState::Directory { .. }) => format!("bring back {path}/"),
        (_, PathState::Symlink { target }) => {
            format!("bring back the symlink {path} -> {target:?}")
        }
        (PathState::Missing, _) => format!("bring back {path}"),
        (PathState::File { mode, .. }, PathState::File { mode: old, .. })
        | (PathState::Directory { mode }, PathState::Directory { mode: old })
            if mode != old =>
        {
            format!("restore {path}, with the mode {old:o}")
        }
        _ => format!("restore {path}"),
    }
}

fn write_diff(
    out: &mut impl Write,
    style: Style,
    contents: [&[u8]; 2],
    filter: Option<&mut OutputFilter>,
) -> io::Result<()> {
    let [Ok(now), Ok(before)] = contents.map(str::from_utf8) else { return Ok(()) };
    if now.contains('\0') || before.contains('\0') {
        return Ok(());
    }
    let diff = TextDiff::configure()
        .timeout(LONGEST_COMPARISON)
        .diff_lines(now, before)
        .unified_diff()
        .to_string();
    let mut diff = filter.and_then(|it| it.text(&diff)).unwrap_or(diff);
    // Line endings are shown only where they are part of the change.
    if now.contains("\r\n") == before.contains("\r\n") {
        diff = diff.replace("\r\n", "\n");
    }
    for line in diff.split_terminator('\n').take(MOST_DIFF_LINES) {
        let tone = match line.as_bytes().first() {
            Some(b'+') => Tone::Good,
            Some(b'-') => Tone::Bad,
            _ => Tone::Faint,
        };
        writeln!(
            out,
            "    {}",
            style.paint(tone, escape_controls(&shorten(&line.replace('\t', "    "), LONGEST_LINE)))
        )?;
    }
    match diff.lines().skip(MOST_DIFF_LINES).count() {
        0 => Ok(()),
        more => writeln!(out, "    and {}", counted(more, "more line")),
    }
}

pub(crate) fn write_result(
    out: &mut impl Write,
    undoing: &Undoing,
    plan: &UndoPlan,
    restored: &Restored,
) -> io::Result<()> {
    if let Some(id) = restored.id.as_ref().filter(|_| !restored.paths.is_empty()) {
        writeln!(
            out,
            "Restored {}. To take that back: askgate undo {id}",
            counted(restored.paths.len(), "path")
        )?;
    }
    for (path, why) in &restored.left {
        writeln!(out, "Left {} alone: {}.", undoing.shown(path), escape_controls(why))?;
    }
    let is_left = |step: &Step| step.has_changed_since && !restored.paths.contains(&step.path);
    if plan.steps.iter().any(is_left) {
        let how = match plan.ids.as_slice() {
            [id] if plan.is_whole => format!(": askgate undo {id} --force"),
            _ => ", add --force.".to_owned(),
        };
        writeln!(out, "To restore what has changed since too, and save it first{how}")?;
        writeln!(out, "To go further back instead, pick a call from `askgate undo --list`.")?;
    }
    Ok(())
}
