use std::fs::{self, File, Metadata, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use askgate_config_store::{ConfigSource, FileStamp, FileText, MAX_POLICY_BYTES};
use encoding_rs::{Encoding, UTF_8};

use crate::atomic;
use crate::lock::lock_within;

/// File times are coarse, so a file changed less than this many seconds ago can change again and
/// keep its stamp.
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
            let is_null =
                fs::canonicalize(path).is_ok_and(|target| target == Path::new("/dev/null"));
            return if is_null {
                Ok(Some(FileText::new("", None)))
            } else {
                Err(io::Error::other("it is not a file"))
            };
        }
        if metadata.len() > MAX_POLICY_BYTES {
            return Err(io::Error::other(format!(
                "it is over the limit of {} MiB",
                MAX_POLICY_BYTES >> 20
            )));
        }
        let mut bytes = vec![0; metadata.len() as usize];
        (&file).read_exact(&mut bytes)?;
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let text = String::from_utf8(bytes).unwrap_or_else(|other| {
            encoding.decode_without_bom_handling(other.as_bytes()).0.into()
        });
        Ok(Some(FileText::new(text, is_settled(&metadata).then(|| stamp_of(&metadata)))))
    }

    fn stamp(&self, path: &str) -> Option<FileStamp> {
        fs::metadata(path).ok().as_ref().map(stamp_of)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        match fs::read_dir(folder) {
            Ok(entries) => {
                entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
            }
            Err(error) if is_absence(&error) => {
                refuse_dangling_link(Path::new(folder)).map(|()| Vec::new())
            }
            Err(error) => Err(error),
        }
    }

    fn replace(&self, path: &str, expected: Option<&str>, text: &str) -> io::Result<bool> {
        let folder = Path::new(path).parent().ok_or(ErrorKind::IsADirectory)?;
        atomic::create_private_folder(folder)?;
        // The folder is what is locked, because the file itself is about to be another one.
        let lock = File::open(folder)?;
        match lock_within(&lock, Duration::from_secs(2)) {
            Err(error) if error.kind() == ErrorKind::TimedOut => return Err(error),
            Err(error) => {
                tracing::debug!(%error, path, "saving without a lock, which this file system lacks")
            }
            Ok(()) => {}
        }
        if self.read(path)?.as_ref().map(|file| file.text.as_str()) != expected {
            return Ok(false);
        }
        atomic::rewrite(Path::new(path), text.as_bytes()).map(|()| true)
    }
}

/// Opens without waiting, as a pipe would make it. Not following a link at first tells a missing
/// file from a dangling link in one system call.
fn open(path: &str) -> io::Result<Option<File>> {
    let open_with = |flags| {
        OpenOptions::new()
            .read(true)
            .custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY | flags)
            .open(path)
    };
    match open_with(libc::O_NOFOLLOW) {
        Ok(file) => Ok(Some(file)),
        Err(error) if is_absence(&error) => {
            Path::new(path).parent().map_or(Ok(()), refuse_dangling_link).map(|()| None)
        }
        Err(_) => open_with(0).map(Some).map_err(|error| {
            if is_absence(&error) { io::Error::other("it is a link to nothing") } else { error }
        }),
    }
}

/// A missing `folder` means that there is no policy. One behind a link that leads nowhere, as to
/// dotfiles that have moved, means that there is one and it cannot be read.
fn refuse_dangling_link(folder: &Path) -> io::Result<()> {
    let nearest = folder.ancestors().find_map(|it| Some((it, fs::symlink_metadata(it).ok()?)));
    match nearest {
        Some((link, found)) if found.is_symlink() && !link.exists() => {
            Err(io::Error::other(format!("{} is a link to nothing", link.display())))
        }
        _ => Ok(()),
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn stamp_of(file: &Metadata) -> FileStamp {
    let mut hasher = DefaultHasher::new();
    (
        file.dev(),
        file.ino(),
        file.len(),
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec(),
    )
        .hash(&mut hasher);
    FileStamp(hasher.finish())
}

fn is_settled(file: &Metadata) -> bool {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    now.abs_diff(file.ctime().unsigned_abs()) >= SETTLING_SECONDS
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use super::*;

    struct Folder(tempfile::TempDir);

    impl Folder {
        fn new() -> Self {
            Self(tempfile::tempdir().unwrap())
        }

        fn path(&self, name: &str) -> String {
            self.0.path().join(name).to_str().unwrap().to_owned()
        }

        fn text(&self, name: &str) -> io::Result<Option<String>> {
            FsConfigSource.read(&self.path(name)).map(|file| file.map(|file| file.text))
        }
    }

    #[test]
    fn text_is_decoded_by_its_byte_order_mark() {
        let folder = Folder::new();
        let forms: [(&[u8], &str); 4] = [
            (b"\xef\xbb\xbf\xc3\xa9", "\u{feff}é"),
            (b"\xff\xfe\xe9\0", "\u{feff}é"),
            (b"\xfe\xff\0\xe9", "\u{feff}é"),
            (b"a\xe9", "a\u{fffd}"),
        ];
        for (bytes, text) in forms {
            fs::write(folder.path("a"), bytes).unwrap();
            assert_eq!(folder.text("a").unwrap().unwrap(), text);
        }
    }

    #[test]
    fn only_what_is_not_there_is_absent() {
        let folder = Folder::new();
        fs::write(folder.path("file"), "text").unwrap();
        File::create(folder.path("large")).unwrap().set_len(MAX_POLICY_BYTES + 1).unwrap();
        let _socket = UnixListener::bind(folder.path("socket")).unwrap();
        assert!(
            std::process::Command::new("mkfifo")
                .arg(folder.path("pipe"))
                .status()
                .unwrap()
                .success()
        );
        for (name, target) in
            [("link", "file"), ("dangling", "nowhere"), ("loop", "loop"), ("null", "/dev/null")]
        {
            symlink(target, folder.path(name)).unwrap();
        }
        for (name, text) in
            [("missing", None), ("file/below", None), ("link", Some("text")), ("null", Some(""))]
        {
            assert_eq!(folder.text(name).unwrap().as_deref(), text, "{name}");
        }
        for name in ["dangling", "loop", "large", "socket", "pipe", "."] {
            assert!(folder.text(name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_stamp_follows_the_file() {
        let folder = Folder::new();
        let stamps = ["a", "bb"].map(|text| {
            fs::write(folder.path("file"), text).unwrap();
            FsConfigSource.stamp(&folder.path("file")).unwrap()
        });
        assert_ne!(stamps[0], stamps[1]);
        assert_eq!(FsConfigSource.stamp(&folder.path("missing")), None);
    }

    #[test]
    fn a_file_is_replaced_only_if_it_is_as_expected() {
        let folder = Folder::new();
        let replace = |expected, text| {
            FsConfigSource.replace(&folder.path("new/file"), expected, text).unwrap()
        };
        assert!(replace(None, "one") && !replace(None, "two") && !replace(Some("other"), "two"));
        assert!(replace(Some("one"), "three"));
        assert_eq!(folder.text("new/file").unwrap().unwrap(), "three");
        assert_eq!(FsConfigSource.list(&folder.path("new")).unwrap(), ["file"]);
    }
}
