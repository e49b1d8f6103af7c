//! Streams the records of several logs in the order of their times.

use std::sync::Arc;

use anyhow::Context;
use askgate_core::MAX_CALL_BYTES;
use serde::{Deserialize, Serialize};

use super::files::Stretch;
use super::{Record, Snapshot, original};
use crate::process::lines::Lines;

const KNOWN_VERSION: u64 = 1;

/// A record and where it stands.
pub(crate) struct Entry {
    pub record: Record,
    /// The line as it was written.
    pub json: String,
    pub file: Arc<str>,
    pub line: usize,
}

/// The lines that were passed over.
#[derive(Default, Serialize)]
pub(crate) struct Unread {
    /// Those that are no record.
    pub damaged: usize,
    /// Those that a newer askgate wrote.
    pub newer: usize,
    /// The first of either, as `FILE:LINE`.
    pub first: Option<String>,
}

/// One pass over a snapshot.
pub(crate) struct Reader<'a> {
    cursors: Vec<Cursor<'a>>,
    on_progress: &'a dyn Fn(u64),
}

struct Cursor<'a> {
    files: std::slice::Iter<'a, Stretch>,
    open: Option<(Lines<Stretch>, &'a Arc<str>)>,
    line: usize,
    /// Whether `line` counts from the start of the file, which it does not while a log is followed.
    is_from_start: bool,
    next: Option<Entry>,
    /// That of pi-permission-system's latest session.
    project: Option<String>,
}

enum Fault {
    Damaged,
    Newer,
}

impl<'a> Reader<'a> {
    /// `on_progress` is told the size of each line.
    pub(crate) fn new(snapshot: &'a Snapshot, on_progress: &'a dyn Fn(u64)) -> Self {
        let cursor = |files: &'a Vec<_>| Cursor {
            files: files.iter(),
            open: None,
            line: 0,
            is_from_start: true,
            next: None,
            project: None,
        };
        Self { cursors: snapshot.logs.iter().map(cursor).collect(), on_progress }
    }

    /// Visits every record.
    pub(crate) fn records(
        mut self,
        mut visit: impl FnMut(Entry) -> anyhow::Result<()>,
    ) -> anyhow::Result<Unread> {
        let mut unread = Unread::default();
        loop {
            for cursor in self.cursors.iter_mut().filter(|cursor| cursor.next.is_none()) {
                cursor.next = cursor.read(&mut unread, self.on_progress)?;
            }
            let waiting = self
                .cursors
                .iter_mut()
                .map(|cursor| &mut cursor.next)
                .filter(|next| next.is_some());
            match waiting
                .min_by_key(|next| next.as_ref().map(|entry| entry.record.timestamp))
                .and_then(Option::take)
            {
                Some(entry) => visit(entry)?,
                None => return Ok(unread),
            }
        }
    }

    /// Visits one record for each call: that of its strictest ending, where it left several.
    pub(super) fn calls(
        self,
        mut visit: impl FnMut(Entry) -> anyhow::Result<()>,
    ) -> anyhow::Result<Unread> {
        let mut held: Option<Entry> = None;
        let unread = self.records(|entry| match held.take() {
            first if !entry.record.is_of_a_call() => {
                held = first;
                Ok(())
            }
            Some(first) if original::continues(&first.record, &entry.record) => {
                held = Some(std::cmp::max_by_key(entry, first, |it| it.record.ending()));
                Ok(())
            }
            first => {
                held = Some(entry);
                first.map_or(Ok(()), &mut visit)
            }
        })?;
        held.map_or(Ok(()), visit).map(|()| unread)
    }
}

impl Cursor<'_> {
    fn read(
        &mut self,
        unread: &mut Unread,
        on_progress: &dyn Fn(u64),
    ) -> anyhow::Result<Option<Entry>> {
        loop {
            let Some((lines, name)) = &mut self.open else {
                let Some(file) = self.files.next() else { return Ok(None) };
                (self.open, self.line) =
                    (Some((Lines::new(file.clone(), MAX_CALL_BYTES), &file.name)), 0);
                self.is_from_start = file.bytes.start == 0;
                continue;
            };
            lines.wait().with_context(|| format!("cannot read {name}"))?;
            let Some(bytes) = lines.take() else {
                self.open = None;
                continue;
            };
            self.line += 1;
            on_progress(bytes.as_ref().map_or(MAX_CALL_BYTES, |bytes| bytes.len() + 1) as u64);
            let text =
                bytes.ok().and_then(|bytes| str::from_utf8(bytes).ok()).ok_or(Fault::Damaged);
            let json = text.as_ref().map(|text| text.trim_start_matches('\u{feff}').trim_ascii());
            match json.map(|json| (json, parse(json))) {
                Ok(("", _)) => continue,
                Ok((json, Ok(mut record))) => {
                    if record.version.is_none() {
                        original::complete(&mut record, &mut self.project);
                    }
                    return Ok(Some(Entry {
                        record,
                        json: json.to_owned(),
                        file: Arc::clone(name),
                        line: self.line,
                    }));
                }
                Ok((_, Err(Fault::Newer))) => unread.newer += 1,
                _ => unread.damaged += 1,
            }
            unread.first.get_or_insert_with(|| {
                if self.is_from_start { format!("{name}:{}", self.line) } else { name.to_string() }
            });
        }
    }
}

fn parse(json: &str) -> Result<Record, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    match serde_json::from_str::<Record>(json) {
        Ok(record) if record.version <= Some(KNOWN_VERSION) => Ok(record),
        _ if serde_json::from_str(json).is_ok_and(|it: Versioned| it.version > KNOWN_VERSION) => {
            Err(Fault::Newer)
        }
        _ => Err(Fault::Damaged),
    }
}
