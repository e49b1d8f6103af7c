//! Which of a repository's pins concern the folders that are looked in.
//!
//! A repository has one record, in which each file is named by its path from the root. An agent
//! that starts in one package neither sees nor disturbs the pins of another.
//!
//! A folder may also have a record of its own, if it was trusted before it was in a repository or
//! with a release that knew of none. That record counts until the folder is pinned again.

use std::io;

use crate::paths::{ProjectFolder, Role};
use crate::{ConfigPaths, Pins, TrustPins};

/// The pins of the files in `folders`.
pub(crate) fn read(
    trust: &dyn TrustPins,
    paths: &ConfigPaths,
    folders: &[ProjectFolder],
) -> io::Result<Pins> {
    let mut pins = trust.get(paths.trust_owner())?;
    pins.retain(|name, _| folders.iter().any(|folder| folder.file_pinned_as(name).is_some()));
    for folder in folders.iter().filter(|folder| may_have_own_record(folder, paths)) {
        let own = trust.get(&folder.path)?;
        if !own.is_empty() {
            pins.retain(|name, _| folder.file_pinned_as(name).is_none());
            pins.extend(own.into_iter().map(|(name, it)| (format!("{}{name}", folder.prefix), it)));
        }
    }
    Ok(pins)
}

/// Puts `pins` in the place of those that [`read`] gives. With none, the whole repository is
/// forgotten.
pub(crate) fn write(trust: &dyn TrustPins, paths: &ConfigPaths, pins: &Pins) -> io::Result<()> {
    let folders = paths.project_folders();
    let mut record = Pins::new();
    if !pins.is_empty() {
        // A damaged record is replaced. `set` refuses to replace a newer one.
        record = trust.get(paths.trust_owner()).unwrap_or_default();
        record.retain(|name, _| folders.iter().all(|it| it.file_pinned_as(name).is_none()));
        record.extend(pins.clone());
    }
    trust.set(paths.trust_owner(), &record)?;
    for folder in folders.iter().filter(|folder| may_have_own_record(folder, paths)) {
        trust.set(&folder.path, &Pins::new())?;
    }
    Ok(())
}

fn may_have_own_record(folder: &ProjectFolder, paths: &ConfigPaths) -> bool {
    folder.role == Role::Own && folder.base.as_ref().is_some_and(|it| it != paths.trust_owner())
}
