//! The files of a log, held open so that rotation can neither hide a record nor repeat one.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::LogFile;

/// A log that could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {file}")]
#[non_exhaustive]
pub struct LogReadError {
    /// Its path.
    pub file: String,
    /// What went wrong.
    pub source: io::Error,
}

impl LogReadError {
    pub(super) fn at(file: impl AsRef<Path>) -> impl Fn(io::Error) -> Self {
        move |source| Self { file: file.as_ref().to_string_lossy().into_owned(), source }
    }
}

/// A log and its rotated files, with how far each has been read.
#[derive(Debug)]
pub struct LogSource {
    path: PathBuf,
    /// Whether a last line without its newline is left for later, since its writer may not have
    /// finished.
    waits_for_whole_lines: bool,
    /// What came through a pipe, which can be read only once.
    piped: Option<Arc<File>>,
    seen: Vec<FilePart>,
}

/// Some bytes of one file.
#[derive(Clone, Debug)]
pub(super) struct FilePart {
    pub name: Arc<str>,
    file: Arc<File>,
    identity: (u64, u64),
    pub bytes: Range<u64>,
}

/// What some logs held at one moment. It can be read any number of times.
#[derive(Debug)]
pub struct LogSnapshot {
    /// For each log, its files, oldest first.
    pub(super) logs: Vec<Vec<FilePart>>,
}

impl LogSource {
    /// The log that is written at `path`, if any ever is.
    pub fn at(path: &str) -> Self {
        Self { path: path.into(), waits_for_whole_lines: false, piped: None, seen: Vec::new() }
    }

    /// A log that a person named, so it must be there. It may be a pipe.
    pub fn named(path: &str) -> Result<Self, LogReadError> {
        let open = || {
            let mut file = File::open(path)?;
            let metadata = file.metadata()?;
            if metadata.is_dir() {
                return Err(io::Error::other("it is a folder"));
            }
            if metadata.is_file() {
                return Ok(Self::at(path));
            }
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut file, &mut copy)?;
            Ok(Self { piped: Some(Arc::new(copy)), ..Self::at(path) })
        };
        open().map_err(LogReadError::at(path))
    }

    /// The same log, to be looked at again and again while it is written.
    #[must_use]
    pub fn followed(self) -> Self {
        Self { waits_for_whole_lines: self.piped.is_none(), ..self }
    }

    /// All that was written since the last call.
    fn advance(&mut self) -> Result<Vec<FilePart>, LogReadError> {
        let present = self.open_steadily()?;
        let is_present =
            |seen: &&FilePart| present.iter().any(|file| file.identity == seen.identity);
        let removed: Vec<_> = self.seen.iter().filter(|seen| !is_present(seen)).cloned().collect();
        let mut news = [removed.as_slice(), &present].concat();
        for part in &mut news {
            let read = self
                .seen
                .iter()
                .find(|seen| seen.identity == part.identity)
                .map_or(0, |seen| seen.bytes.end);
            part.bytes = self.unread(&part.file, read).map_err(LogReadError::at(&*part.name))?;
        }
        self.seen = news.iter().skip(removed.len()).cloned().collect();
        Ok(news)
    }

    fn unread(&self, file: &File, read: u64) -> io::Result<Range<u64>> {
        let mut end = file.metadata()?.len();
        // A file that has shrunk was emptied and begun again.
        let start = if end < read { 0 } else { read };
        let mut buffer = [0; 4096];
        while self.waits_for_whole_lines && end > start {
            let from = start.max(end.saturating_sub(buffer.len() as u64));
            let count = file.read_at(&mut buffer, from)?.min((end - from) as usize);
            match buffer.iter().take(count).rposition(|byte| *byte == b'\n') {
                Some(newline) => return Ok(start..from + newline as u64 + 1),
                None => end = from,
            }
        }
        Ok(start..end)
    }

    /// A rotation renames the files one by one, so they are opened until two looks agree.
    fn open_steadily(&self) -> Result<Vec<FilePart>, LogReadError> {
        let mut files = self.open()?;
        loop {
            let again = self.open()?;
            if files.iter().map(|file| file.identity).eq(again.iter().map(|file| file.identity)) {
                return Ok(files);
            }
            files = again;
        }
    }

    fn open(&self) -> Result<Vec<FilePart>, LogReadError> {
        if let Some(piped) = &self.piped {
            let whole = FilePart::of(&self.path, piped.clone());
            return Ok(vec![whole.map_err(LogReadError::at(&self.path))?]);
        }
        let open = |path: PathBuf| match open_regular(&path)
            .and_then(|file| FilePart::of(&path, Arc::new(file)))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.map_err(LogReadError::at(&path))),
        };
        LogFile::generations(&self.path).into_iter().filter_map(open).collect()
    }
}

fn open_regular(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

impl FilePart {
    fn of(path: &Path, file: Arc<File>) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self {
            name: path.to_string_lossy().into(),
            identity: (metadata.dev(), metadata.ino()),
            file,
            bytes: 0..0,
        })
    }
}

impl Read for FilePart {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (buffer.len() as u64).min(self.bytes.end - self.bytes.start) as usize;
        let count =
            self.file.read_at(buffer.get_mut(..wanted).unwrap_or_default(), self.bytes.start)?;
        self.bytes.start += count as u64;
        Ok(count)
    }
}

impl LogSnapshot {
    /// What `logs` have gained since the last snapshot of them. A file that several of them name is
    /// taken once.
    pub fn take(logs: &mut [LogSource]) -> Result<Self, LogReadError> {
        let mut logs = logs.iter_mut().map(LogSource::advance).collect::<Result<Vec<_>, _>>()?;
        let mut taken = std::collections::HashSet::new();
        for files in &mut logs {
            files.retain(|file| taken.insert(file.identity) && !file.bytes.is_empty());
        }
        Ok(Self { logs })
    }

    /// How many bytes it holds.
    pub fn size(&self) -> u64 {
        self.logs.iter().flatten().map(|file| file.bytes.end - file.bytes.start).sum()
    }
}
