//! The one way in which askgate replaces a file: all at once, or not at all.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use tempfile::NamedTempFile;

/// Whether a write must survive a power cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// It is on the disk before it takes the old file's place. For what a person would miss.
    Synced,
    /// Other processes see all of it or none, but it is not waited for. For messages.
    Cached,
}

/// Makes `folder` and any missing parents, each with mode 0700.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Puts a 0600 file that holds `content` at `path`, making its folder if need be.
///
/// The content is first written beside it, under a name that starts with `.` and ends in `.tmp`.
pub fn write_private(path: &Path, content: &[u8], durability: Durability) -> io::Result<()> {
    replace(path, content, durability, None)
}

/// Replaces the content of a file that a person keeps. A link stays a link and the file keeps its
/// mode; a new one is 0600.
pub fn rewrite(path: &Path, content: &[u8]) -> io::Result<()> {
    match fs::canonicalize(path) {
        Ok(target) => {
            let permissions = fs::metadata(&target)?.permissions();
            if permissions.readonly() {
                return Err(io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    "the file is read-only",
                ));
            }
            replace(&target, content, Durability::Synced, Some(permissions))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            write_private(path, content, Durability::Synced)
        }
        Err(error) => Err(error),
    }
}

/// A new 0600 file in `folder`, which is made if need be. It is removed unless it is given its
/// name.
pub(crate) fn start_private(folder: &Path) -> io::Result<NamedTempFile> {
    let create = || tempfile::Builder::new().prefix(".").suffix(".tmp").tempfile_in(folder);
    match create() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create_private_folder(folder).and_then(|()| create())
        }
        created => created,
    }
}

fn replace(
    path: &Path,
    content: &[u8],
    durability: Durability,
    mode: Option<fs::Permissions>,
) -> io::Result<()> {
    let mut file = start_private(path.parent().ok_or(io::ErrorKind::IsADirectory)?)?;
    file.write_all(content)?;
    if let Some(mode) = mode {
        file.as_file().set_permissions(mode)?;
    }
    if durability == Durability::Synced {
        file.as_file().sync_all()?;
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    fn mode(path: &Path) -> u32 {
        fs::metadata(path).unwrap().permissions().mode() & 0o777
    }

    #[test]
    fn a_new_file_and_its_folders_are_private_and_nothing_is_left_over() {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join("a/b/file");
        write_private(&file, b"one", Durability::Cached).unwrap();
        write_private(&file, b"two", Durability::Synced).unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"two");
        assert_eq!((mode(&file), mode(&root.path().join("a"))), (0o600, 0o700));
        assert_eq!(fs::read_dir(root.path().join("a/b")).unwrap().count(), 1);
    }

    #[test]
    fn rewriting_keeps_a_link_and_a_mode() {
        let root = tempfile::tempdir().unwrap();
        let (target, link) = (root.path().join("dotfile"), root.path().join("link"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &link).unwrap();
        rewrite(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read(&target).unwrap(), mode(&target)), (b"new".to_vec(), 0o640));
    }

    #[test]
    fn a_read_only_file_and_a_dangling_link_are_left_alone() {
        let root = tempfile::tempdir().unwrap();
        let (file, link) = (root.path().join("file"), root.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        symlink("nowhere", &link).unwrap();
        assert!(rewrite(&file, b"new").is_err() && rewrite(&link, b"new").is_err());
        assert!(link.is_symlink() && fs::read(&file).unwrap() == b"old");
    }
}
