//! A file of JSON lines that stays whole and bounded.

use std::fmt;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use crate::atomic::create_private_folder;
use crate::lock::lock_within;

pub(super) const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;
const OLDER_FILES: u32 = 4;
const LOCK_PATIENCE: Duration = Duration::from_millis(200);
const RECORD_START: &[u8] = br#"{"timestamp":"#;
/// How far back the start of a torn record is looked for.
const TORN_RECORD_REACH: u64 = 1 << 20;

/// Where a log is written. It is opened for each record, so any process may rotate or remove it.
pub struct LogFile {
    path: PathBuf,
    max_bytes: u64,
    warn: Box<dyn Fn(&str) + Send + Sync>,
    warned: Once,
}

#[derive(Serialize)]
struct Line<'a, Fields> {
    timestamp: String,
    extension: &'a str,
    stream: &'a str,
    event: &'a str,
    version: u32,
    #[serde(flatten)]
    fields: Fields,
}

impl LogFile {
    /// A log at `path`. `warn` is called the first time that it cannot be written.
    pub fn new(path: impl Into<PathBuf>, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self { path: path.into(), max_bytes: MAX_BYTES, warn: Box::new(warn), warned: Once::new() }
    }

    /// The files of the log at `path` that exist, oldest first: the rotated ones, then `path`
    /// itself.
    pub fn generations(path: &Path) -> Vec<PathBuf> {
        (0..=OLDER_FILES)
            .rev()
            .map(|age| generation(path, age))
            .filter(|path| path.exists())
            .collect()
    }

    /// Tries whether a record could be added to the log at `path`, and adds none.
    pub fn try_writing(path: &Path) -> io::Result<()> {
        match path.ancestors().find(|it| fs::symlink_metadata(it).is_ok()) {
            Some(file) if file == path && !file.is_file() => {
                Err(io::Error::other("it is not a regular file"))
            }
            Some(file) if file == path => File::options().append(true).open(file).map(drop),
            Some(folder) => {
                let trial = folder.join(format!(".askgate-{}.tmp", std::process::id()));
                File::create_new(&trial).and_then(|_| fs::remove_file(&trial))
            }
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    pub(super) fn write(&self, stream: &str, event: &str, fields: impl Serialize) {
        let timestamp =
            humantime::format_rfc3339_millis(SystemTime::now().max(SystemTime::UNIX_EPOCH))
                .to_string();
        let line =
            Line { timestamp, extension: "askgate", stream, event, version: VERSION, fields };
        let mut bytes = Vec::with_capacity(1024);
        let written =
            serde_json::to_writer(&mut bytes, &line).map_err(io::Error::from).and_then(|()| {
                bytes.push(b'\n');
                self.append(&bytes)
            });
        if let Err(error) = written {
            let message = format!("cannot write the {stream} log {}: {error}", self.path.display());
            self.warned.call_once(|| (self.warn)(&askgate_core::escape_controls(&message)));
        }
    }

    fn append(&self, line: &[u8]) -> io::Result<()> {
        let mut may_rotate = true;
        loop {
            let mut file = self.open()?;
            // Appending needs no lock. It guards rotation and repair, which are left to another
            // writer without it.
            let is_locked = lock_within(&file, LOCK_PATIENCE).is_ok();
            let metadata = file.metadata()?;
            if !metadata.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            if metadata.mode() & 0o077 != 0 {
                file.set_permissions(Permissions::from_mode(0o600))?;
            }
            if !is_locked {
                return file.write_all(line);
            }
            if may_rotate && metadata.len() >= self.max_bytes {
                self.rotate(&metadata)?;
                may_rotate = false;
                continue;
            }
            let whole_length = mend_last_line(&mut file, metadata.len())?;
            // On a full disk, part of the line may have been written.
            return file.write_all(line).inspect_err(|_| drop(file.set_len(whole_length)));
        }
    }

    fn open(&self) -> io::Result<File> {
        let open =
            || File::options().read(true).append(true).create(true).mode(0o600).open(&self.path);
        match (open(), self.path.parent()) {
            (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
                create_private_folder(folder).and_then(|()| open())
            }
            (opened, _) => opened,
        }
    }

    /// Moves the file that `full` describes aside, unless another writer has.
    fn rotate(&self, full: &Metadata) -> io::Result<()> {
        if !fs::metadata(&self.path).is_ok_and(|current| current.ino() == full.ino()) {
            return Ok(());
        }
        (0..OLDER_FILES).rev().try_for_each(|age| {
            match fs::rename(generation(&self.path, age), generation(&self.path, age + 1)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
                renamed => renamed,
            }
        })
    }
}

fn generation(path: &Path, age: u32) -> PathBuf {
    if age == 0 { path.to_owned() } else { path.with_added_extension(age.to_string()) }
}

/// Makes the file end at a line's end, and returns its length. Half a record, from a writer that
/// was killed, is dropped.
fn mend_last_line(file: &mut File, length: u64) -> io::Result<u64> {
    let mut last = [b'\n'];
    if length > 0 {
        file.read_at(&mut last, length - 1)?;
    }
    if last == *b"\n" {
        return Ok(length);
    }
    let reach = length.min(TORN_RECORD_REACH);
    let mut tail = vec![0; reach as usize];
    file.read_exact_at(&mut tail, length - reach)?;
    let line = tail.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    let is_record = line.starts_with(RECORD_START) || RECORD_START.starts_with(line);
    if is_record && serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err() {
        let whole_length = length - line.len() as u64;
        file.set_len(whole_length).map(|()| whole_length)
    } else {
        file.write_all(b"\n").map(|()| length + 1)
    }
}

impl fmt::Debug for LogFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("LogFile").field("path", &self.path).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use serde_json::{Value, json};
    use tempfile::tempdir;

    use super::*;

    fn log(path: &Path) -> LogFile {
        LogFile::new(path, |warning| panic!("{warning}"))
    }

    fn records(path: &Path) -> Vec<Value> {
        fs::read_to_string(path)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[test]
    fn writers_that_rotate_at_once_lose_and_tear_nothing() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("logs/review.jsonl");
        std::thread::scope(|scope| {
            for writer in 0..8 {
                let log = LogFile { max_bytes: 500_000, ..log(&path) };
                let fields = move |count| json!({"number": writer * 40 + count, "padding": "x".repeat(5000)});
                scope.spawn(move || {
                    (0..40).for_each(|count| log.write("review", "test", fields(count)))
                });
            }
        });
        let files = LogFile::generations(&path);
        let mut numbers: Vec<_> =
            files.iter().flat_map(|file| records(file)).map(|it| it["number"].as_u64()).collect();
        numbers.sort();
        assert_eq!(numbers, (0..320).map(Some).collect::<Vec<_>>());
        assert!(
            files.len() > 1
                && files.iter().all(|file| file.metadata().unwrap().mode() & 0o777 == 0o600)
        );
    }

    #[test]
    fn the_oldest_file_is_dropped() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("review.jsonl");
        let log = LogFile { max_bytes: 1, ..log(&path) };
        (0..7).for_each(|number| log.write("review", "test", json!({"number": number})));
        let kept: Vec<_> = LogFile::generations(&path)
            .iter()
            .map(|file| records(file)[0]["number"].clone())
            .collect();
        assert_eq!(kept, [2, 3, 4, 5, 6]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
    }

    #[test]
    fn half_a_record_is_dropped_and_a_whole_one_kept() {
        for (tail, count) in
            [(r#"{"timestamp":"2026-"#, 2), (r#"{"ti"#, 2), (r#"{"timestamp":"x"}"#, 3)]
        {
            let folder = tempdir().unwrap();
            let path = folder.path().join("review.jsonl");
            fs::write(&path, format!("{{}}\n{tail}")).unwrap();
            fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
            log(&path).write("review", "test", json!({}));
            assert_eq!(
                (records(&path).len(), path.metadata().unwrap().mode() & 0o777),
                (count, 0o600),
                "{tail}"
            );
        }
    }

    #[test]
    fn a_stopped_holder_of_the_lock_keeps_no_record_out() {
        let folder = tempdir().unwrap();
        let path = folder.path().join("review.jsonl");
        let holder = File::create(&path).unwrap();
        holder.lock().unwrap();
        log(&path).write("review", "test", json!({}));
        assert_eq!(records(&path).len(), 1);
    }

    #[test]
    fn a_log_that_cannot_be_written_warns_once() {
        let folder = tempdir().unwrap();
        let (sender, warnings) = mpsc::channel();
        let log =
            LogFile::new(folder.path(), move |warning| sender.send(warning.to_owned()).unwrap());
        (0..3).for_each(|_| log.write("review", "test", json!({})));
        let warnings: Vec<_> = warnings.try_iter().collect();
        assert!(
            matches!(&*warnings, [only] if only.contains(folder.path().to_str().unwrap())),
            "{warnings:?}"
        );
    }
}
