//! Only a person may let an agent change the gate, whatever the policy says.

use crate::access::{Certainty, Extent, Treatment};
use crate::path::{Disk, file_name, is_within, parent};
use crate::{AccessKind, Cause, Direction, Entry, Finding, PathAccess};

pub(super) fn finding(access: &AccessKind, disk: &Disk) -> Option<Finding> {
    let surface = match access {
        AccessKind::Command(command) if command.treatment == Treatment::ChangesTheGate => "bash",
        AccessKind::Path(path) if changes_the_gate(path, disk) => "path",
        AccessKind::Opening(opening) => {
            let moves_landmark =
                |path: &PathAccess| path.extent == Extent::Removed && disk.is_landmark(path.path());
            opening.target.path().filter(|it| changes_the_gate(it, disk) || moves_landmark(it))?;
            "path"
        }
        _ => return None,
    };
    Some(Finding::for_person(surface, Cause::SelfProtection))
}

fn changes_the_gate(path: &PathAccess, disk: &Disk) -> bool {
    if path.direction == Direction::Read || path.certainty == Certainty::Unnamed {
        return false;
    }
    let workspace = disk.workspace();
    disk.protected().iter().any(|(named, resolved)| {
        let exists = resolved.entry != Entry::Missing;
        let reaches = |touched: &str, protected: &str| {
            disk.holds(protected, touched)
                || has_protected_ending(touched, protected)
                || match path.extent {
                    Extent::Itself => false,
                    Extent::Removed => exists && disk.holds(touched, protected),
                    // Copying into the project or the home folder is everyday work. Supplying `.pi`
                    // is not.
                    Extent::Replaced => {
                        disk.holds(touched, protected)
                            && !is_within(touched, disk.project())
                            && !is_within(touched, &workspace.home)
                    }
                }
        };
        std::iter::once(&path.target).chain(&path.written).any(|touched| {
            reaches(touched, &resolved.target) || resolved.through_link && reaches(touched, named)
        })
    })
}

/// `folder/*.toml` stands for each name in that folder that ends so.
fn has_protected_ending(touched: &str, protected: &str) -> bool {
    touched.as_bytes().last() == protected.as_bytes().last()
        && file_name(protected).strip_prefix('*').is_some_and(|ending| touched.ends_with(ending))
        && parent(touched) == parent(protected)
}
