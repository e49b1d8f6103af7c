//! The one way in which askgate replaces a file: all at once, or not at all.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, fchown, lchown};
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

/// Replaces the content of a file that a person keeps. A link stays a link, and the file keeps its
/// mode and its owner. A new one is 0600, and belongs to the owner of the folder that it is made
/// in.
///
/// A file that cannot be swapped for another, such as one that is mounted into a container, is
/// overwritten where it is.
pub fn rewrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = match fs::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
            return create_for_owner_of_folder(path, content);
        }
        target => target?,
    };
    let old = fs::metadata(&target)?;
    if old.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    match replace(&target, content, Durability::Synced, Some(&old)) {
        Err(error) if cannot_be_swapped(&error) => overwrite(&target, content),
        replaced => replaced,
    }
}

/// The file is a mount point, its folder takes no new file, or its owner cannot be given to one.
fn cannot_be_swapped(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), ResourceBusy | PermissionDenied | ReadOnlyFilesystem | InvalidInput)
}

fn overwrite(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::read(path)?;
    let file = fs::File::options().write(true).open(path)?;
    // The file is only cut once all is written, so on a full disk the old content still fits.
    let put = |content: &[u8]| {
        file.write_all_at(content, 0)?;
        file.set_len(content.len() as u64)?;
        file.sync_all()
    };
    put(content).inspect_err(|_| drop(put(&old)))
}

/// Root may be working in a user's home, where a private file of its own would be unreadable.
fn create_for_owner_of_folder(path: &Path, content: &[u8]) -> io::Result<()> {
    let new = Vec::from_iter(path.ancestors().take_while(|place| !place.exists()));
    let folder = path.ancestors().find_map(|place| fs::metadata(place).ok());
    write_private(path, content, Durability::Synced)?;
    if let Some(folder) = folder
        && folder.uid() != fs::metadata(path)?.uid()
    {
        for place in new {
            // Only root may give a file away.
            let _ = lchown(place, Some(folder.uid()), Some(folder.gid()));
        }
    }
    Ok(())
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
    old: Option<&fs::Metadata>,
) -> io::Result<()> {
    let mut file = start_private(path.parent().ok_or(io::ErrorKind::IsADirectory)?)?;
    file.write_all(content)?;
    if let Some(old) = old {
        let new = file.as_file().metadata()?;
        if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
            fchown(file.as_file(), Some(old.uid()), Some(old.gid()))?;
        }
        file.as_file().set_permissions(old.permissions())?;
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
    fn overwriting_keeps_the_file_itself_and_cuts_it_to_size() {
        let root = tempfile::tempdir().unwrap();
        let (file, other_name) = (root.path().join("file"), root.path().join("other"));
        fs::write(&file, "a longer text").unwrap();
        fs::hard_link(&file, &other_name).unwrap();
        overwrite(&file, b"new").unwrap();
        assert_eq!(fs::read(&other_name).unwrap(), b"new");
    }

    #[test]
    fn files_stay_with_their_owner_and_new_ones_go_to_the_folders() {
        let root = tempfile::tempdir().unwrap();
        let (old, new) = (root.path().join("old"), root.path().join("a/new"));
        fs::write(&old, "old").unwrap();
        // This takes effect for root, whose writes are the ones that could change an owner.
        let _ = (lchown(&old, Some(4321), Some(4321)), lchown(root.path(), Some(1234), None));
        let owner = |path: &Path| fs::metadata(path).unwrap().uid();
        let (files, folders) = (owner(&old), owner(root.path()));
        rewrite(&old, b"new").and_then(|()| rewrite(&new, b"new")).unwrap();
        assert_eq!([&*old, &new, new.parent().unwrap()].map(owner), [files, folders, folders]);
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
