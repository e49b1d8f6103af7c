//! What is at a path.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{FileType, readlinkat};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::place::{Place, Places};
use super::refs;

/// A larger file is only compared by its stamp, unless its size is what it was.
const LARGEST_HASHED: u64 = 64 << 20;
/// A second change within one tick of the disk's clock could leave a stamp as it is.
const TICK: Duration = Duration::from_secs(2);

/// What is at a path at one moment. This is also how a journal writes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[non_exhaustive]
pub enum PathState {
    /// Nothing.
    Missing,
    /// A regular file.
    #[non_exhaustive]
    File {
        /// Its permission bits.
        mode: u32,
        /// Its length in bytes.
        size: u64,
        /// The SHA-256 of its content, or else a text that changes when the file does.
        content: String,
        /// While the file has this, it need not be read again.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        stamp: Option<String>,
    },
    /// A symlink.
    Symlink {
        /// Its text.
        #[serde(with = "super::journal::bytes_of_path")]
        target: PathBuf,
    },
    /// A directory.
    Directory {
        /// Its permission bits.
        mode: u32,
    },
    /// A branch or a tag, which git may keep in a file or in `packed-refs`.
    Ref {
        /// The object that it names.
        object: String,
    },
    /// One stash. Its path is that of the stashes' log, and then its place and its commit.
    Stash {
        /// Its line in that log.
        line: String,
    },
    /// A device, a pipe or a socket, which is neither saved nor removed.
    Special,
}

impl PathState {
    /// Whether it is the same as `other`, whenever each was seen.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::File { mode, content, .. },
                Self::File { mode: other_mode, content: other_content, .. },
            ) => (mode, content) == (other_mode, other_content),
            _ => self == other,
        }
    }

    /// What is at `path` now. `earlier` is what it was once.
    pub(super) fn now(places: &mut Places, path: &Path, earlier: &Self) -> io::Result<Self> {
        if matches!(earlier, Self::Ref { .. } | Self::Stash { .. }) {
            return Ok(if refs::exists(path, earlier) { earlier.clone() } else { Self::Missing });
        }
        let Some(place) = places.find(path)? else { return Ok(Self::Missing) };
        Self::at(&place, |file, size, stamp| match earlier {
            Self::File { content, stamp: Some(known), .. } if known == stamp => Ok(content.clone()),
            Self::File { size: known, .. } if *known == size => hash_of(file),
            _ if size > LARGEST_HASHED => Ok(stamp.to_owned()),
            _ => hash_of(file),
        })
    }

    /// What is at `place`. A file's `content` is found from the open file, its size and its stamp.
    pub(super) fn at(
        place: &Place<'_>,
        content: impl FnOnce(&mut File, u64, &str) -> io::Result<String>,
    ) -> io::Result<Self> {
        let Some(stat) = place.stat()? else { return Ok(Self::Missing) };
        #[allow(clippy::useless_conversion, reason = "macOS has a narrower type")]
        let mode = u32::from(stat.st_mode) & 0o7777;
        Ok(match FileType::from_raw_mode(stat.st_mode) {
            FileType::Directory => Self::Directory { mode },
            FileType::Symlink => {
                let target = readlinkat(&place.directory, place.name, Vec::new())?;
                Self::Symlink { target: OsString::from_vec(target.into_bytes()).into() }
            }
            FileType::RegularFile => {
                let mut file = place.open()?;
                let found = file.metadata()?;
                let changed =
                    Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32);
                let (size, stamp) =
                    (found.len(), format!("{:x}-{:x}", found.ino(), changed.as_nanos()));
                let is_settled = SystemTime::UNIX_EPOCH + changed + TICK < SystemTime::now();
                let content = content(&mut file, size, &stamp)?;
                Self::File { mode, size, content, stamp: is_settled.then_some(stamp) }
            }
            _ => Self::Special,
        })
    }
}

pub(super) fn hash_of(file: &mut File) -> io::Result<String> {
    let mut hash = Sha256::new();
    io::copy(&mut io::BufReader::with_capacity(64 << 10, file), &mut hash)?;
    Ok(format!("{:x}", hash.finalize()))
}
