//! The secrets on the real disk.

mod listing;

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use askgate_core::{FileSearch, SecretSources};
use listing::Listing;
use sha2::{Digest, Sha256};

use crate::atomic::{self, Durability};

const LARGEST_FILE: u64 = 1 << 20;
/// For so long after every directory was checked, only the shallowest are.
const FRESH: Duration = Duration::from_secs(2);
const SHALLOWEST: usize = 16;
const LONGEST_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// So few directories are listed about as fast as a cache is read.
const MOST_UNCACHED: usize = 4;
/// The same for a git index of so many bytes.
const LARGEST_UNCACHED_INDEX: u64 = 16 << 10;

/// Finds the files that hold secrets, and reads them. It caches their names, and never a value.
pub struct DiskSecrets {
    caches: PathBuf,
    variables: Vec<(String, String)>,
}

impl DiskSecrets {
    /// For an agent that has these `variables`. Its caches go under `state`, which is usually
    /// `$XDG_STATE_HOME/askgate`.
    pub fn new(state: impl AsRef<Path>, variables: Vec<(String, String)>) -> Self {
        Self { caches: state.as_ref().join("secret-files"), variables }
    }

    fn cache_of(&self, key: &[&str]) -> PathBuf {
        let key = Sha256::digest([&[env!("CARGO_PKG_VERSION")], key].concat().join("\0"));
        self.caches.join(format!("{key:.32x}"))
    }

    /// Removes the caches of projects that have long been idle.
    fn sweep(&self) {
        for cache in fs::read_dir(&self.caches).into_iter().flatten().flatten() {
            if cache.metadata().is_ok_and(|it| age_of(&it) > LONGEST_KEPT) {
                let _ = fs::remove_file(cache.path());
            }
        }
    }
}

impl SecretSources for DiskSecrets {
    fn variables(&self) -> Vec<(String, String)> {
        self.variables.clone()
    }

    fn files(&self, search: &FileSearch<'_>) -> Vec<String> {
        let cache = self.cache_of(&[search.top, search.key]);
        let (mut file, mut text) = (File::open(&cache).ok(), String::new());
        if file.as_mut().is_some_and(|file| file.read_to_string(&mut text).is_err()) {
            text.clear();
        }
        let known = Listing::read(search.top, &text);
        let is_fresh = || file.iter().flat_map(File::metadata).any(|it| age_of(&it) < FRESH);
        let checked = if search.is_thorough && !is_fresh() { usize::MAX } else { SHALLOWEST };
        // A cache that cannot be written only costs time.
        if known.still_holds(checked) {
            if let (Some(file), usize::MAX) = (file, checked) {
                let _ = file.set_modified(SystemTime::now());
            }
            return known.files();
        }
        let text = known.updated(search.wants);
        let listing = Listing::read(search.top, &text);
        if file.is_some() || listing.directories().nth(MOST_UNCACHED).is_some() {
            if file.is_none() {
                self.sweep();
            }
            let _ = atomic::write_private(&cache, text.as_bytes(), Durability::Cached);
        }
        listing.files()
    }

    fn text(&self, path: &str) -> Option<String> {
        // Opening a pipe would wait for a writer.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
        let size = file.metadata().ok().filter(fs::Metadata::is_file)?.len().min(LARGEST_FILE);
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).ok()?;
        Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    fn names_in_index(&self, index: &str, pick: &dyn Fn() -> Vec<String>) -> Vec<String> {
        let large = fs::metadata(index).ok().filter(|it| it.len() > LARGEST_UNCACHED_INDEX);
        let Some(file) = large else { return pick() };
        // Git writes an index as a new file.
        let stamp = format!("{:?}\0", (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        let cache = self.cache_of(&[index]);
        if let Some(names) = fs::read_to_string(&cache).unwrap_or_default().strip_prefix(&stamp) {
            return names.split_terminator('\0').map(str::to_owned).collect();
        }
        let names = pick();
        let text = names.iter().fold(stamp, |text, name| text + name + "\0");
        let _ = atomic::write_private(&cache, text.as_bytes(), Durability::Cached);
        names
    }
}

impl std::fmt::Debug for DiskSecrets {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("DiskSecrets").field("caches", &self.caches).finish_non_exhaustive()
    }
}

fn age_of(metadata: &fs::Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or(Duration::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cached_list_follows_the_disk_and_leaves_packages_out() {
        let (root, state) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let top = root.path().to_str().unwrap();
        let write = |name: &str| {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "")).unwrap();
        };
        (0..40).for_each(|n| write(&format!("src/{n}/main.rs")));
        [".env", "node_modules/x/.env", "out/CACHEDIR.TAG", "out/.env"].into_iter().for_each(write);
        let sources = DiskSecrets::new(state.path(), Vec::new());
        let wants = |path: &str| path.ends_with(".env");
        let found = || {
            // As if the last search were long ago.
            for cache in fs::read_dir(&sources.caches).into_iter().flatten() {
                let cache = File::open(cache.unwrap().path()).unwrap();
                cache.set_modified(SystemTime::now() - 2 * FRESH).unwrap();
            }
            sources.files(&FileSearch::new(top, &wants, "")).join(" ").replace(top, "")
        };
        assert_eq!(found(), "/.env");
        write("src/39/new\nline/.env");
        assert_eq!(found(), "/.env /src/39/new\nline/.env");
        fs::remove_dir_all(root.path().join("src/39")).unwrap();
        assert_eq!(found(), "/.env");
        assert_eq!(fs::read_dir(&sources.caches).unwrap().count(), 1);
    }

    #[test]
    fn the_names_in_a_large_index_are_picked_again_only_when_it_changes() {
        let root = tempfile::tempdir().unwrap();
        let (index, sources) = (root.path().join("index"), DiskSecrets::new(&root, Vec::new()));
        let names = |picked: &[&str]| {
            let pick = || picked.iter().map(ToString::to_string).collect();
            sources.names_in_index(index.to_str().unwrap(), &pick)
        };
        fs::write(&index, [0; 20_000]).unwrap();
        assert_eq!(names(&["a\nb", "c"]), ["a\nb", "c"]);
        assert_eq!(names(&[]), ["a\nb", "c"]);
        fs::write(root.path().join("index.lock"), [0; 20_000]).unwrap();
        fs::rename(root.path().join("index.lock"), &index).unwrap();
        assert_eq!(names(&["d"]), ["d"]);
    }

    #[test]
    fn a_file_is_read_however_it_was_saved() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("file");
        for bytes in [&b"A=b"[..], b"\xef\xbb\xbfA=b", b"\xff\xfeA\0=\0b\0"] {
            fs::write(&path, bytes).unwrap();
            let text = DiskSecrets::new("/", Vec::new()).text(path.to_str().unwrap());
            assert_eq!(text.as_deref(), Some("A=b"));
        }
    }
}
