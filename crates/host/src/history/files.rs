//! The files of a log, held open so that rotation can neither hide a record nor repeat one.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail};
use askgate_adapters_fs::LogFile;

/// A log and its rotated files, with how far each has been read.
pub(crate) struct Log {
    path: PathBuf,
    /// Whether a last line without its newline is left for later, since its writer may not have
    /// finished.
    waits_for_whole_lines: bool,
    /// What came through a pipe, which can be read only once.
    piped: Option<Arc<File>>,
    seen: Vec<Stretch>,
}

/// Some bytes of one file.
#[derive(Clone)]
pub(super) struct Stretch {
    pub name: Arc<str>,
    file: Arc<File>,
    identity: (u64, u64),
    pub bytes: Range<u64>,
}

/// What some logs held at one moment. It can be read any number of times.
pub(crate) struct Snapshot {
    /// For each log, its files, oldest first.
    pub(super) logs: Vec<Vec<Stretch>>,
}

impl Log {
    /// The log that is written at `path`, if any ever is.
    pub(crate) fn at(path: &str) -> Self {
        Self { path: path.into(), waits_for_whole_lines: false, piped: None, seen: Vec::new() }
    }

    /// A log that a person named, so it must be there. It may be a pipe.
    pub(crate) fn named(path: &str) -> anyhow::Result<Self> {
        let cannot_read = || format!("cannot read {path}");
        let mut file = File::open(path).with_context(cannot_read)?;
        let metadata = file.metadata().with_context(cannot_read)?;
        if metadata.is_dir() {
            bail!("cannot read {path}: it is a folder");
        } else if metadata.is_file() {
            return Ok(Self::at(path));
        }
        let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
        io::copy(&mut file, &mut copy).with_context(cannot_read)?;
        Ok(Self { piped: Some(Arc::new(copy)), ..Self::at(path) })
    }

    /// The same log, to be looked at again and again while it is written.
    pub(crate) fn followed(self) -> Self {
        Self { waits_for_whole_lines: self.piped.is_none(), ..self }
    }

    /// All that was written since the last call.
    fn advance(&mut self) -> anyhow::Result<Vec<Stretch>> {
        let present = self.open_steadily()?;
        let is_present =
            |seen: &&Stretch| present.iter().any(|file| file.identity == seen.identity);
        let removed: Vec<_> = self.seen.iter().filter(|seen| !is_present(seen)).cloned().collect();
        let mut news = [removed.as_slice(), &present].concat();
        for stretch in &mut news {
            let read = self
                .seen
                .iter()
                .find(|seen| seen.identity == stretch.identity)
                .map_or(0, |seen| seen.bytes.end);
            stretch.bytes = self
                .unread(&stretch.file, read)
                .with_context(|| format!("cannot read {}", stretch.name))?;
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
            match memchr::memrchr(b'\n', buffer.get(..count).unwrap_or_default()) {
                Some(newline) => return Ok(start..from + newline as u64 + 1),
                None => end = from,
            }
        }
        Ok(start..end)
    }

    /// A rotation renames the files one by one, so they are opened until two looks agree.
    fn open_steadily(&self) -> anyhow::Result<Vec<Stretch>> {
        let mut files = self.open()?;
        loop {
            let again = self.open()?;
            if files.iter().map(|file| file.identity).eq(again.iter().map(|file| file.identity)) {
                return Ok(files);
            }
            files = again;
        }
    }

    fn open(&self) -> anyhow::Result<Vec<Stretch>> {
        if let Some(piped) = &self.piped {
            return Ok(vec![Stretch::of(&self.path, piped.clone())?]);
        }
        let open = |path: PathBuf| match open_regular(&path)
            .and_then(|file| Stretch::of(&path, Arc::new(file)))
        {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened.with_context(|| format!("cannot read {}", path.display()))),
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

impl Stretch {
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

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = (buffer.len() as u64).min(self.bytes.end - self.bytes.start) as usize;
        let count =
            self.file.read_at(buffer.get_mut(..wanted).unwrap_or_default(), self.bytes.start)?;
        self.bytes.start += count as u64;
        Ok(count)
    }
}

impl Snapshot {
    /// What `logs` have gained since the last snapshot of them. A file that several of them name is
    /// taken once.
    pub(crate) fn take(logs: &mut [Log]) -> anyhow::Result<Self> {
        let mut logs = logs.iter_mut().map(Log::advance).collect::<anyhow::Result<Vec<_>>>()?;
        let mut taken = std::collections::HashSet::new();
        for files in &mut logs {
            files.retain(|file| taken.insert(file.identity) && !file.bytes.is_empty());
        }
        Ok(Self { logs })
    }

    /// How many bytes it holds.
    pub(crate) fn size(&self) -> u64 {
        self.logs.iter().flatten().map(|file| file.bytes.end - file.bytes.start).sum()
    }
}
