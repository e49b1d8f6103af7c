//! A replay's result, as JSON.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};

use askgate_adapters_fs::LogEntry;
use askgate_config_store::Replayed;
use askgate_core::{Action, Omission};
use serde::Serialize;
use tempfile::SpooledTempFile;

use super::{CHANGES, Totals, reason};

const BYTES_IN_MEMORY: usize = 1 << 20;

/// Every change and every skipped record as JSON, kept on the disk until their order is known.
#[derive(Default)]
pub(super) struct Lists {
    /// By the place of the change in [`CHANGES`]. The skipped records have none.
    spools: BTreeMap<Option<usize>, BufWriter<SpooledTempFile>>,
}

#[derive(Serialize)]
struct Item<'a> {
    file: &'a str,
    line: usize,
    timestamp: jiff::Timestamp,
    project: Option<&'a str>,
    agent: Option<&'a str>,
    tool: &'a str,
    subject: &'a str,
    #[serde(flatten)]
    result: ItemResult,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ItemResult {
    Changed { was: Action, now: Action, reason: String },
    Skipped { why: Omission },
}

impl Lists {
    pub(super) fn add(
        &mut self,
        LogEntry { record, file, line, .. }: &LogEntry,
        replayed: &Replayed,
    ) -> io::Result<()> {
        let (place, result) = match *replayed {
            Replayed::Same => return Ok(()),
            Replayed::Skipped(why) => (None, ItemResult::Skipped { why }),
            Replayed::Changed { was, now: ref decision } => {
                let (now, reason) = (decision.action(), reason(record, decision));
                (
                    CHANGES.iter().position(|change| *change == (was, now)),
                    ItemResult::Changed { was, now, reason },
                )
            }
        };
        let (project, agent) = (record.project.as_deref(), record.agent_name.as_deref());
        let (timestamp, tool, subject) =
            (record.timestamp.try_into().unwrap_or_default(), record.tool(), record.subject());
        let separator: &[u8] = if self.spools.contains_key(&place) { b"," } else { b"" };
        let spool = self
            .spools
            .entry(place)
            .or_insert_with(|| BufWriter::new(SpooledTempFile::new(BYTES_IN_MEMORY)));
        spool.write_all(separator)?;
        Ok(serde_json::to_writer(
            spool,
            &Item { file, line: *line, timestamp, project, agent, tool, subject, result },
        )?)
    }

    pub(super) fn write(mut self, out: &mut impl Write, totals: &Totals) -> io::Result<()> {
        let skipped = self.spools.remove(&None);
        out.write_all(serde_json::to_vec(totals)?.strip_suffix(b"}").unwrap_or_default())?;
        write_array(out, "changes", self.spools.into_values())?;
        write_array(out, "skipped", skipped)?;
        writeln!(out, "}}")
    }
}

fn write_array(
    out: &mut impl Write,
    name: &str,
    spools: impl IntoIterator<Item = BufWriter<SpooledTempFile>>,
) -> io::Result<()> {
    write!(out, ",\"{name}\":[")?;
    for (index, spool) in spools.into_iter().enumerate() {
        out.write_all(if index > 0 { b"," } else { b"" })?;
        let mut items = spool.into_inner()?;
        items.rewind()?;
        io::copy(&mut items, out)?;
    }
    out.write_all(b"]")
}
