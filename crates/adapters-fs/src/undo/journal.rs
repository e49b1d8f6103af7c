//! The record of one call: lines of JSON, of which a damaged one is passed over.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::place::Places;
use super::state::PathState;
use crate::atomic;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Header {
    /// Microseconds since 1970.
    pub time: u64,
    pub session: Option<String>,
    pub tool: String,
    pub summary: String,
    pub top: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_undo: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Before {
    #[serde(with = "bytes_of_path")]
    pub path: PathBuf,
    pub state: PathState,
    /// Whether all that was below it has a line, so that anything else there is new.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_listed: bool,
    /// Whether the call only named it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guess: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Line {
    Call(Header),
    Before(Before),
    /// A directory that was left out, so that nothing in it counts as new.
    Skipped(#[serde(with = "bytes_of_path")] PathBuf),
    /// The call has ended. Each path above that is not listed here was as before.
    Ended(Vec<After>),
    /// This undo has brought back all that these calls changed.
    Undid(Vec<String>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct After(#[serde(with = "bytes_of_path")] PathBuf, PathState);

/// A journal that is being written. No sweep drops it meanwhile.
pub(super) struct Journal {
    pub id: String,
    pub path: PathBuf,
    file: File,
}

/// A journal as it was read.
pub(super) struct Record {
    pub id: String,
    pub header: Header,
    pub before: BTreeMap<PathBuf, Before>,
    /// The state of each path when the call ended, as far as that was reported.
    pub after: BTreeMap<PathBuf, PathState>,
    pub has_ended: bool,
    pub undid: Vec<String>,
    skipped: BTreeSet<PathBuf>,
}

impl Header {
    pub(super) fn new(session: Option<String>, tool: &str, summary: &str, top: &str) -> Self {
        let (tool, summary, top) = (tool.into(), summary.into(), top.into());
        Self { time: 0, session, tool, summary, top, is_undo: false }
    }
}

impl Before {
    pub(super) fn new(path: PathBuf, state: PathState) -> Self {
        Self { path, state, is_listed: false, is_guess: false }
    }
}

impl Journal {
    pub(super) fn create(calls: &Path, header: &Header) -> io::Result<Self> {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let id = format!(
            "{:.10x}",
            Sha256::digest(format!(
                "{time:?} {:?} {}",
                std::thread::current().id(),
                std::process::id()
            ))
        );
        let path = path_of(calls, &id);
        let create = || File::options().append(true).create_new(true).mode(0o600).open(&path);
        let file = match create() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                atomic::create_private_folder(calls).and_then(|()| create())
            }
            created => created,
        }?;
        file.lock_shared()?;
        let mut journal = Self { id, path, file };
        journal
            .append(&[Line::Call(Header { time: time.as_micros() as u64, ..header.clone() })])?;
        Ok(journal)
    }

    pub(super) fn reopen(calls: &Path, id: &str) -> io::Result<Self> {
        let path = path_of(calls, id);
        Ok(Self { id: id.to_owned(), file: File::options().append(true).open(&path)?, path })
    }

    /// Gives the number of bytes.
    pub(super) fn append(&mut self, lines: &[Line]) -> io::Result<u64> {
        let mut bytes = Vec::new();
        for line in lines {
            // A line break comes first, since the last write may have been cut short.
            bytes.push(b'\n');
            serde_json::to_writer(&mut bytes, line)?;
        }
        self.file.write_all(&bytes).map(|()| bytes.len() as u64)
    }

    pub(super) fn end(&mut self) -> io::Result<()> {
        let mut record = Record::read(&self.path).ok_or(ErrorKind::InvalidData)?;
        let new = record.add_new_paths();
        let (mut places, mut changed) = (Places::default(), Vec::new());
        for Before { path, state, .. } in record.before.values() {
            let now = PathState::now(&mut places, path, state).unwrap_or(PathState::Special);
            if !now.is_like(state) {
                changed.push(After(path.clone(), now));
            }
        }
        let lines = new.into_iter().map(Line::Before).chain([Line::Ended(changed)]);
        self.append(&Vec::from_iter(lines)).map(drop)
    }
}

fn path_of(calls: &Path, id: &str) -> PathBuf {
    calls.join(format!("{id}.jsonl"))
}

impl Record {
    /// `None` if it is gone, or its first line is damaged.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let mut lines =
            bytes.split(|byte| *byte == b'\n').filter_map(|it| serde_json::from_slice(it).ok());
        let Line::Call(header) = lines.next()? else { return None };
        let mut record = Self {
            id: path.file_stem()?.to_str()?.to_owned(),
            header,
            before: BTreeMap::new(),
            after: BTreeMap::new(),
            has_ended: false,
            undid: Vec::new(),
            skipped: BTreeSet::new(),
        };
        for line in lines {
            match line {
                Line::Call(_) => {}
                Line::Before(before) => drop(record.before.insert(before.path.clone(), before)),
                Line::Skipped(path) => drop(record.skipped.insert(path)),
                Line::Undid(ids) => record.undid.extend(ids),
                Line::Ended(changed) => {
                    let same = record.before.values().map(|it| (it.path.clone(), it.state.clone()));
                    record.after = same
                        .chain(changed.into_iter().map(|After(path, state)| (path, state)))
                        .collect();
                    record.has_ended = true;
                }
            }
        }
        Some(record)
    }

    /// Adds each path that has appeared in a listed directory, and gives those.
    pub(super) fn add_new_paths(&mut self) -> Vec<Before> {
        let mut rest = Vec::from_iter(
            self.before.values().filter(|it| it.is_listed).map(|it| it.path.clone()),
        );
        let (mut places, mut new) = (Places::default(), Vec::new());
        while let Some(path) = rest.pop() {
            let children = places.find(&path).ok().flatten().and_then(|it| it.children(&path).ok());
            for child in children.into_iter().flatten() {
                if !self.before.contains_key(&child)
                    && !self.skipped.contains(&child)
                    && !child.ends_with(".git")
                {
                    rest.push(child.clone());
                    new.push(Before::new(child, PathState::Missing));
                }
            }
        }
        self.before.extend(new.iter().map(|it| (it.path.clone(), it.clone())));
        new
    }
}

/// A path as text, in which `%` and each byte that is not ASCII are percent-encoded.
pub(super) mod bytes_of_path {
    use std::ffi::OsString;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
    use serde::{Deserialize, Deserializer, Serializer};

    const ENCODED: &AsciiSet = &CONTROLS.add(b'%');

    pub(in crate::undo) fn serialize<S: Serializer>(
        path: &Path,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        out.collect_str(&percent_encode(path.as_os_str().as_bytes(), ENCODED))
    }

    pub(in crate::undo) fn deserialize<'a, D: Deserializer<'a>>(
        from: D,
    ) -> Result<PathBuf, D::Error> {
        Ok(OsString::from_vec(percent_decode_str(&String::deserialize(from)?).collect()).into())
    }
}
