//! Streams the records of several logs in the order of their times.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use askgate_core::MAX_CALL_BYTES;
use serde::{Deserialize, Serialize};

use super::files::FilePart;
use super::{LogReadError, LogSnapshot, ReviewRecord, original};
use crate::logs::file::VERSION;

/// A record and where it stands.
#[derive(Debug)]
#[non_exhaustive]
pub struct LogEntry {
    /// The record.
    pub record: ReviewRecord,
    /// The line as it was written.
    pub json: String,
    /// The file's path.
    pub file: Arc<str>,
    /// The line's number, from 1.
    pub line: usize,
}

/// The lines that were passed over.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct UnreadLines {
    /// Those that are no record.
    pub damaged: usize,
    /// Those that a newer askgate wrote.
    pub newer: usize,
    /// The first of either, as `FILE:LINE`.
    pub first: Option<String>,
}

/// One pass over a snapshot.
pub struct LogReader<'a> {
    cursors: Vec<Cursor<'a>>,
    on_progress: &'a dyn Fn(u64),
}

/// How far one log has been read.
struct Cursor<'a> {
    files: std::slice::Iter<'a, FilePart>,
    open: Option<(BufReader<FilePart>, &'a FilePart)>,
    line: usize,
    next: Option<LogEntry>,
    /// That of pi-permission-system's latest session.
    project: Option<String>,
}

enum Fault {
    Damaged,
    Newer,
}

impl<'a> LogReader<'a> {
    /// `on_progress` is told the size of each line.
    pub fn new(snapshot: &'a LogSnapshot, on_progress: &'a dyn Fn(u64)) -> Self {
        let cursor = |files: &'a Vec<_>| Cursor {
            files: files.iter(),
            open: None,
            line: 0,
            next: None,
            project: None,
        };
        Self { cursors: snapshot.logs.iter().map(cursor).collect(), on_progress }
    }

    /// Visits every record, until `visit` fails.
    pub fn records<E: From<LogReadError>>(
        mut self,
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<UnreadLines, E> {
        let mut unread = UnreadLines::default();
        loop {
            for cursor in self.cursors.iter_mut().filter(|cursor| cursor.next.is_none()) {
                cursor.next = cursor.read(&mut unread, self.on_progress)?;
            }
            let waiting = self.cursors.iter_mut().map(|it| &mut it.next).filter(|it| it.is_some());
            let earliest = waiting.min_by_key(|it| it.as_ref().map(|entry| entry.record.timestamp));
            match earliest.and_then(Option::take) {
                Some(entry) => visit(entry)?,
                None => return Ok(unread),
            }
        }
    }

    /// Visits one record for each call: that of its strictest ending, where it left several.
    /// An approval in an agent's own prompt [comes later](ReviewRecord::approves_earlier_call), and
    /// is visited too.
    pub fn calls<E: From<LogReadError>>(
        self,
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<UnreadLines, E> {
        let mut held: Option<LogEntry> = None;
        let unread = self.records(|entry| -> Result<(), E> {
            if !entry.record.is_of_a_call() {
                return Ok(());
            }
            held = Some(match held.take() {
                Some(first) if original::continues(&first.record, &entry.record) => {
                    std::cmp::max_by_key(entry, first, |it| it.record.ending())
                }
                Some(other) => {
                    visit(other)?;
                    entry
                }
                None => entry,
            });
            Ok(())
        })?;
        if let Some(last) = held {
            visit(last)?;
        }
        Ok(unread)
    }
}

impl fmt::Debug for LogReader<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("LogReader").finish_non_exhaustive()
    }
}

impl Cursor<'_> {
    fn read(
        &mut self,
        unread: &mut UnreadLines,
        on_progress: &dyn Fn(u64),
    ) -> Result<Option<LogEntry>, LogReadError> {
        let mut bytes = Vec::new();
        loop {
            let Some((lines, file)) = &mut self.open else {
                let Some(file) = self.files.next() else { return Ok(None) };
                self.open = Some((BufReader::with_capacity(64 << 10, file.clone()), file));
                self.line = 0;
                continue;
            };
            let size = read_line(lines, &mut bytes).map_err(LogReadError::at(&*file.name))?;
            if size == 0 {
                self.open = None;
                continue;
            }
            self.line += 1;
            on_progress(size as u64);
            let text = str::from_utf8(&bytes).map_err(|_| Fault::Damaged);
            let json = text.map(|text| text.trim_start_matches('\u{feff}').trim_ascii());
            if matches!(json, Ok("")) {
                continue;
            }
            match json.and_then(|json| Ok((json, parse(json)?))) {
                Ok((json, mut record)) => {
                    if record.version.is_none() {
                        original::complete(&mut record, &mut self.project);
                    }
                    let (json, file) = (json.to_owned(), file.name.clone());
                    return Ok(Some(LogEntry { record, json, file, line: self.line }));
                }
                Err(Fault::Newer) => unread.newer += 1,
                Err(Fault::Damaged) => unread.damaged += 1,
            }
            // While a log is followed, lines are not counted from the start of its file.
            unread.first.get_or_insert_with(|| match file.bytes.start {
                0 => format!("{}:{}", file.name, self.line),
                _ => file.name.to_string(),
            });
        }
    }
}

/// Reads the next line into `bytes`, and returns its size. Of a line that is too long for a record,
/// only the start is kept.
fn read_line(lines: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<usize> {
    bytes.clear();
    let kept = lines.take(MAX_CALL_BYTES as u64).read_until(b'\n', bytes)?;
    if kept < MAX_CALL_BYTES || bytes.ends_with(b"\n") {
        return Ok(kept);
    }
    Ok(kept + lines.skip_until(b'\n')?)
}

fn parse(json: &str) -> Result<ReviewRecord, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let known = u64::from(VERSION);
    match serde_json::from_str::<ReviewRecord>(json) {
        Ok(record) if record.version <= Some(known) => Ok(record),
        _ if serde_json::from_str(json).is_ok_and(|it: Versioned| it.version > known) => {
            Err(Fault::Newer)
        }
        _ => Err(Fault::Damaged),
    }
}
