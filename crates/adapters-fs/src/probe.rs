//! The path probe over the real disk.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use askgate_core::{Entry, FileStamp, PathProbe, TrackedFile};
use gix_index::entry::{Mode, Stat};

/// The shortest path that some system refuses whole, though a program could still walk it a folder
/// at a time.
const SHORTEST_PATH_LIMIT: usize = 1024;
const LONGEST_NAME: usize = 255;

/// Looks at the real disk, afresh each time.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskProbe;

impl DiskProbe {
    /// Whether the disk finds `path` under its name in the other letter case too.
    pub fn ignores_case_at(self, path: &str) -> bool {
        let has_letters = |name: &str| name.bytes().any(|byte| byte.is_ascii_alphabetic());
        let mut named =
            Path::new(path).ancestors().filter_map(|it| Some((it, it.file_name()?.to_str()?)));
        let Some((path, name)) = named.find(|(_, name)| has_letters(name)) else { return false };
        let upper = name.to_ascii_uppercase();
        let other = if upper == name { name.to_ascii_lowercase() } else { upper };
        let Ok(found) = fs::symlink_metadata(path.with_file_name(&other)) else { return false };
        let is_same = |own: fs::Metadata| (own.dev(), own.ino()) == (found.dev(), found.ino());
        // Some disks number a file anew for each spelling, and two files can be hard links.
        found.is_dir() && fs::symlink_metadata(path).is_ok_and(is_same)
            || !self.list(&path.with_file_name("").to_string_lossy()).contains(&other)
    }
}

impl PathProbe for DiskProbe {
    fn entry(&self, path: &str) -> Entry {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => Entry::Folder,
            Ok(found) if found.is_symlink() => fs::read_link(path)
                .map_or(Entry::Unreadable, |text| Entry::Link(text.to_string_lossy().into_owned())),
            Ok(_) => Entry::File,
            Err(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidInput => {
                    Entry::Missing
                }
                ErrorKind::InvalidFilename if has_impossible_name(path) => Entry::Missing,
                _ => Entry::Unreadable,
            },
        }
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().map_while(Result::ok);
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    fn text(&self, path: &str, most_bytes: u64) -> Option<String> {
        // Opening a pipe would wait for a writer, and opening a device may do anything.
        fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= most_bytes)?;
        fs::read_to_string(path).ok()
    }

    fn entries(&self, folder: &str) -> Vec<(String, Entry)> {
        let with_entry = |found: fs::DirEntry| {
            let entry = match found.file_type() {
                Ok(file_type) if file_type.is_dir() => Entry::Folder,
                Ok(file_type) if !file_type.is_symlink() => Entry::File,
                _ => self.entry(&found.path().to_string_lossy()),
            };
            (found.file_name().to_string_lossy().into_owned(), entry)
        };
        fs::read_dir(folder).into_iter().flatten().map_while(Result::ok).map(with_entry).collect()
    }

    fn tracked(&self, index: &str) -> Option<Vec<TrackedFile>> {
        fs::metadata(index).ok().filter(fs::Metadata::is_file)?;
        // The checksum is what tells the two hashes apart.
        let read = |hash| gix_index::File::at(index, hash, false, Default::default()).ok();
        let index = read(gix_hash::Kind::Sha1).or_else(|| read(gix_hash::Kind::Sha256))?;
        let file = |entry: &gix_index::Entry| {
            let path = entry.path(&index).to_string();
            TrackedFile::new(path, entry.mode == Mode::SYMLINK, stamp_of(entry.stat))
        };
        Some(index.entries().iter().map(file).collect())
    }

    fn stamp(&self, path: &str) -> Option<FileStamp> {
        let metadata = gix_index::fs::Metadata::from_path_no_follow(path.as_ref()).ok()?;
        Stat::from_fs(&metadata).ok().map(stamp_of)
    }
}

fn stamp_of(stat: Stat) -> FileStamp {
    FileStamp([stat.size, stat.mtime.secs, stat.mtime.nsecs])
}

/// A long word, such as a message, names no file. A path that is only long in sum may well.
fn has_impossible_name(path: &str) -> bool {
    path.len() < SHORTEST_PATH_LIMIT
        || path.split('/').any(|name| name.chars().count() > LONGEST_NAME)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn the_last_component_is_not_followed() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| format!("{}/{name}", root.path().display());
        fs::write(at("file"), "").unwrap();
        symlink("nowhere", at("link")).unwrap();
        symlink("loop", at("loop")).unwrap();
        assert_eq!(DiskProbe.entry(&at("")), Entry::Folder);
        assert_eq!(DiskProbe.entry(&at("file")), Entry::File);
        assert_eq!(DiskProbe.entry(&at("link")), Entry::Link("nowhere".to_owned()));
        assert_eq!(DiskProbe.entry(&at("file/below")), Entry::Missing);
        assert_eq!(DiskProbe.entry(&at("loop/below")), Entry::Unreadable);
        let mut names = DiskProbe.list(&at(""));
        names.sort();
        assert_eq!(names, ["file", "link", "loop"]);
        assert!(DiskProbe.list(&at("file")).is_empty());
    }

    #[test]
    fn a_twin_in_another_case_does_not_pass_for_a_disk_that_ignores_case() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| format!("{}/{name}", root.path().display());
        fs::create_dir(at("project")).unwrap();
        let is_one_folder = fs::create_dir(at("PROJECT")).is_err();
        assert_eq!(DiskProbe.ignores_case_at(&at("project")), is_one_folder);
        assert_eq!(DiskProbe.ignores_case_at(&at("project/2026")), is_one_folder);
    }

    #[test]
    fn a_name_too_long_to_exist_is_missing_but_a_path_too_long_to_look_at_is_not() {
        assert_eq!(DiskProbe.entry(&format!("/{}", "x".repeat(9000))), Entry::Missing);
        assert_eq!(DiskProbe.entry(&"/x".repeat(9000)), Entry::Unreadable);
    }
}
