//! The saved contents, each under its hash.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::state::hash_of;
use crate::atomic;

/// A larger file is copied by the kernel, which shares its blocks where the disk has reflinks.
const LARGEST_READ: u64 = 256 << 10;
/// The least that a file takes on a disk.
const BLOCK: u64 = 4096;

pub(super) struct Objects {
    folder: PathBuf,
    /// The bytes that this has added to the disk.
    pub added: u64,
}

pub(super) fn on_disk(size: u64) -> u64 {
    size.max(1).next_multiple_of(BLOCK)
}

impl Objects {
    pub(super) fn new(store: &Path) -> Self {
        Self { folder: store.join("objects"), added: 0 }
    }

    /// Stores what `file` holds, and gives its hash.
    pub(super) fn put(&mut self, file: &mut File, size: u64) -> io::Result<String> {
        if size > LARGEST_READ {
            let mut copy = self.copy_of(file)?;
            copy.rewind()?;
            let hash = hash_of(copy.as_file_mut())?;
            return self.keep(copy, &hash, size).map(|()| hash);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(u64::MAX).read_to_end(&mut bytes)?;
        let (hash, size) = (format!("{:x}", Sha256::digest(&bytes)), bytes.len() as u64);
        let path = self.path(&hash);
        if !fs::metadata(&path).is_ok_and(|known| known.len() == size) {
            let mut copy = atomic::start_private(path.parent().unwrap_or(&self.folder))?;
            copy.write_all(&bytes)?;
            self.keep(copy, &hash, size)?;
        }
        Ok(hash)
    }

    /// The content under `hash`, once it is checked to be whole.
    pub(super) fn open(&self, hash: &str) -> io::Result<File> {
        let lost = |why| io::Error::other(format!("its saved copy is {why}"));
        let mut file = File::open(self.path(hash)).map_err(|_| lost("gone"))?;
        if hash_of(&mut file)? != hash {
            return Err(lost("damaged"));
        }
        file.rewind().map(|()| file)
    }

    /// Every file in the store with its hash, and any that a killed process has left.
    pub(super) fn all(&self) -> impl Iterator<Item = (String, PathBuf)> {
        let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        list(&self.folder).flat_map(move |group| {
            let start = group.file_name().to_string_lossy().into_owned();
            let stray = start.starts_with('.').then(|| (start.clone(), group.path()));
            let named = list(&group.path())
                .map(move |it| (format!("{start}{}", it.file_name().display()), it.path()));
            named.chain(stray)
        })
    }

    #[cfg(not(target_os = "macos"))]
    fn copy_of(&self, file: &mut File) -> io::Result<NamedTempFile> {
        let mut copy = atomic::start_private(&self.folder)?;
        io::copy(file, copy.as_file_mut()).map(|_| copy)
    }

    #[cfg(target_os = "macos")]
    fn copy_of(&self, file: &mut File) -> io::Result<NamedTempFile> {
        use rustix::fs::{CWD, CloneFlags, fclonefileat};
        atomic::create_private_folder(&self.folder)?;
        tempfile::Builder::new().prefix(".").make_in(&self.folder, |path| {
            if fclonefileat(&*file, CWD, path, CloneFlags::empty()).is_err() {
                io::copy(file, &mut File::create_new(path)?)?;
            }
            File::open(path)
        })
    }

    fn keep(&mut self, copy: NamedTempFile, hash: &str, size: u64) -> io::Result<()> {
        let path = self.path(hash);
        match copy.persist(&path) {
            Err(failure) if failure.error.kind() == ErrorKind::NotFound => {
                atomic::create_private_folder(path.parent().unwrap_or(&self.folder))?;
                failure.file.persist(&path)?
            }
            kept => kept?,
        };
        self.added += on_disk(size);
        Ok(())
    }

    fn path(&self, hash: &str) -> PathBuf {
        let (group, rest) = hash.split_at_checked(2).unwrap_or_default();
        self.folder.join(group).join(rest)
    }
}
