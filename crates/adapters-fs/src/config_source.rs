use std::fs::{self, File, Metadata, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

use askgate_config_store::{ConfigSource, FileStamp, FileText, MAX_POLICY_BYTES};
use encoding_rs::{Encoding, UTF_8};

use crate::atomic;

/// File times are coarse, so a file changed less than this many seconds ago can change again and keep its stamp.
const SETTLING_SECONDS: u64 = 3;

/// Policy files on the disk.
#[derive(Clone, Copy, Debug, Default)]
pub struct FsConfigSource;

impl ConfigSource for FsConfigSource {
    fn read(&self, path: &str) -> io::Result<Option<FileText>> {
        let Some(file) = open(path)? else { return Ok(None) };
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            // A link to /dev/null is a way of saying that a file is empty.
            let is_null = fs::canonicalize(path).is_ok_and(|target| target == Path::new("/dev/null"));
            return if is_null { Ok(Some(FileText::new("", None))) } else { Err(io::Error::other("it is not a file")) };
        }
        if metadata.len() > MAX_POLICY_BYTES {
            return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_POLICY_BYTES >> 20)));
        }
        let mut bytes = vec![0; metadata.len() as usize];
        (&file).read_exact(&mut bytes)?;
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|other| encoding.decode_without_bom_handling(other.as_bytes()).0.into());
        Ok(Some(FileText::new(text, is_settled(&metadata).then(|| stamp_of(&metadata)))))
    }

    fn stamp(&self, path: &str) -> Option<FileStamp> {
        fs::metadata(path).ok().as_ref().map(stamp_of)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        match fs::read_dir(folder) {
            Ok(entries) => entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect(),
            Err(error) if is_absence(&error) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    fn replace(&self, path: &str, expected: Option<&str>, text: &str) -> io::Result<bool> {
        let folder = Path::new(path).parent().ok_or(ErrorKind::IsADirectory)?;
        atomic::create_private_folder(folder)?;
        // The folder is what is locked, because the file itself is about to be another one.
        let lock = File::open(folder)?;
        if let Err(error) = lock.lock() {
            tracing::debug!(%error, path, "saving without a lock, which this file system lacks");
        }
        if self.read(path)?.as_ref().map(|file| file.text.as_str()) != expected {
            return Ok(false);
        }
        atomic::rewrite(Path::new(path), text.as_bytes()).map(|()| true)
    }
}

/// Opens without waiting, as a pipe would make it. Not following a link at first tells a missing file from a dangling
/// link in one system call.
fn open(path: &str) -> io::Result<Option<File>> {
    let open_with = |flags| OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK | flags).open(path);
    match open_with(libc::O_NOFOLLOW) {
        Ok(file) => Ok(Some(file)),
        Err(error) if is_absence(&error) => Ok(None),
        Err(_) => open_with(0)
            .map(Some)
            .map_err(|error| if is_absence(&error) { io::Error::other("it is a link to nothing") } else { error }),
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn stamp_of(file: &Metadata) -> FileStamp {
    let mut hasher = DefaultHasher::new();
    (file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec())
        .hash(&mut hasher);
    FileStamp(hasher.finish())
}

fn is_settled(file: &Metadata) -> bool {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    now.abs_diff(file.ctime().unsigned_abs()) >= SETTLING_SECONDS
}
