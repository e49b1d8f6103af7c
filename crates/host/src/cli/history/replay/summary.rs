//! A replay's result, for a person.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use askgate_adapters_fs::LogEntry;
use askgate_config_store::Replayed;
use askgate_core::{Action, Omission, shorten};

use super::{CHANGES, Totals, reason};
use crate::cli::history::{columns, shown};
use crate::render::counted;
use crate::render::style::{Style, Tone};

const WIDEST_CALL: usize = 110;
/// Past this many reasons for one kind of change, the others are counted together.
const MOST_REASONS: usize = 1000;

/// The changes by their reasons, each with its first few calls.
pub(super) struct Summary {
    most_calls: usize,
    changes: BTreeMap<(Action, Action), BTreeMap<String, Calls>>,
    skipped: BTreeMap<Omission, Calls>,
}

#[derive(Default)]
struct Calls {
    count: usize,
    /// Each with how often it came.
    first: Vec<(String, usize)>,
}

impl Summary {
    pub(super) fn new(most_calls: usize) -> Self {
        Self { most_calls, changes: BTreeMap::new(), skipped: BTreeMap::new() }
    }

    pub(super) fn add(
        &mut self,
        LogEntry { record, file, line, .. }: &LogEntry,
        replayed: &Replayed,
    ) {
        let call = || format!("{} {}", record.tool(), shorten(record.subject(), WIDEST_CALL));
        match replayed {
            Replayed::Same => {}
            Replayed::Skipped(gap) => {
                self.skipped
                    .entry(*gap)
                    .or_default()
                    .add(format!("{file}:{line}: {}", call()), self.most_calls);
            }
            Replayed::Changed { was, now } => {
                let reasons = self.changes.entry((*was, now.action())).or_default();
                let reason = Some(reason(record, now));
                let reason = reason
                    .filter(|reason| reasons.len() < MOST_REASONS || reasons.contains_key(reason));
                reasons
                    .entry(reason.unwrap_or_else(|| "for other reasons".to_owned()))
                    .or_default()
                    .add(call(), self.most_calls);
            }
        }
    }

    pub(super) fn write(
        &self,
        out: &mut impl Write,
        style: Style,
        totals: &Totals,
    ) -> io::Result<()> {
        let width = columns().saturating_sub(12).min(WIDEST_CALL);
        for (was, now) in CHANGES {
            let mut reasons: Vec<_> = self.changes.get(&(was, now)).into_iter().flatten().collect();
            reasons.sort_by_key(|(_, calls)| Reverse(calls.count));
            let count: usize = reasons.iter().map(|(_, calls)| calls.count).sum();
            if count == 0 {
                continue;
            }
            let kind = style.paint(Tone::Strong, if now < was { "Loosened" } else { "Tightened" });
            writeln!(
                out,
                "{kind}, {} -> {}: {}",
                style.paint(was, was),
                style.paint(now, now),
                counted(count, "call")
            )?;
            for (reason, calls) in reasons {
                writeln!(out, "  {} {reason}", calls.count)?;
                calls.write(out, style, width)?;
            }
            writeln!(out)?;
        }
        for (gap, calls) in &self.skipped {
            let why = match gap {
                Omission::Cut => "cut to reviewLogFieldMaxWidth",
                Omission::Masked => "a secret was masked",
                _ => "the record does not hold the call",
            };
            writeln!(
                out,
                "{}, {why}: {}",
                style.paint(Tone::Strong, "Not replayed"),
                counted(calls.count, "call")
            )?;
            calls.write(out, style, columns().saturating_sub(6))?;
            writeln!(out)?;
        }
        let Totals { replayed, unchanged, loosened, tightened, .. } = totals;
        write!(
            out,
            "{} replayed: {loosened} loosened, {tightened} tightened, {unchanged} unchanged.",
            counted(*replayed, "call")
        )?;
        match self.skipped.values().map(|calls| calls.count).sum() {
            0_usize => writeln!(out),
            skipped => writeln!(out, " {skipped} could not be replayed."),
        }
    }
}

impl Calls {
    fn add(&mut self, call: String, most: usize) {
        self.count += 1;
        let has_room = self.first.len() < most;
        match self.first.iter_mut().find(|(known, _)| *known == call) {
            Some((_, count)) => *count += 1,
            None if has_room => self.first.push((call, 1)),
            None => {}
        }
    }

    fn write(&self, out: &mut impl Write, style: Style, width: usize) -> io::Result<()> {
        for (call, count) in &self.first {
            let times = if *count > 1 {
                style.paint(Tone::Faint, format_args!("  ×{count}"))
            } else {
                String::new()
            };
            writeln!(out, "      {}{times}", shown(call.trim_end(), width))?;
        }
        match self.count - self.first.iter().map(|(_, count)| count).sum::<usize>() {
            rest if rest == 0 || self.first.is_empty() => Ok(()),
            rest => {
                writeln!(out, "      {}", style.paint(Tone::Faint, format_args!("and {rest} more")))
            }
        }
    }
}
