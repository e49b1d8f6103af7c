//! Only a person may let an agent change the gate, whatever the policy says.

use std::ops::ControlFlow;

use crate::access::{Certainty, Extent, Treatment};
use crate::path::{Disk, file_name, join};
use crate::tree::walk;
use crate::{AccessKind, Action, Cause, Direction, Entry, Finding, PathAccess, Settings};

pub(super) fn finding(access: &AccessKind, disk: &Disk, settings: &Settings) -> Option<Finding> {
    let changes_the_gate =
        |path, disk| changes_the_gate(path, disk) || changes_a_link(path, disk, settings);
    if breaks_a_seal(access, disk) {
        return Some(Finding::new("path", Action::Deny, Cause::SelfProtection));
    }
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

fn breaks_a_seal(access: &AccessKind, disk: &Disk) -> bool {
    let sealed = || disk.workspace().sealed.iter().map(|folder| disk.named_place(folder));
    // Most calls are spared the look at the disk.
    let is_sealed = |path: &str| {
        let path_has =
            |folder: &String| disk.workspace().ignores_case || path.contains(file_name(folder));
        disk.workspace().sealed.iter().any(path_has)
            && sealed().any(|it| disk.holds(&it.target, path))
    };
    match access {
        AccessKind::Path(path) => is_sealed(&path.target),
        AccessKind::Opening(opening) => {
            opening.target.path().is_some_and(|it| is_sealed(&it.target))
        }
        AccessKind::Tree(tree)
            if tree.usage.opens_files()
                && sealed().any(|it| {
                    it.entry == Entry::Folder && disk.holds(tree.folder(), &it.target)
                }) =>
        {
            let mut is_reached = false;
            let walked = walk(
                disk,
                tree,
                |path, _| is_sealed(path).then_some(()),
                |_, ()| {
                    is_reached = true;
                    ControlFlow::Break(())
                },
            );
            is_reached || walked.is_err()
        }
        _ => false,
    }
}

fn changes_the_gate(path: &PathAccess, disk: &Disk) -> bool {
    if path.direction == Direction::Read || path.certainty == Certainty::Unnamed {
        return false;
    }
    let mut names = std::iter::once(&path.target).chain(&path.written);
    names.any(|touched| disk.protected().are_changed_by(disk, touched, path.extent))
}

/// Whether it changes a link's program, a program that would be found in its place, or a file among its
/// arguments.
fn changes_a_link(path: &PathAccess, disk: &Disk, settings: &Settings) -> bool {
    if path.direction == Direction::Read || path.certainty == Certainty::Unnamed {
        return false;
    }
    let workspace = disk.workspace();
    settings.authorizers.values().any(|link| {
        let program = link.command.first().filter(|it| !it.contains('/'));
        let on_path = program
            .into_iter()
            .flat_map(|it| workspace.search_path.iter().map(|folder| join(folder, it)));
        // As in `--config=FILE`.
        let values = link.command.iter().filter_map(|word| Some(word.split_once('=')?.1));
        let words = link.command.iter().map(String::as_str).chain(values);
        words.map(|word| link.path_of(word, &workspace.home)).chain(on_path).any(|named| {
            let file = disk.named_place(&named);
            let is_swept_along = path.extent != Extent::Itself && file.entry == Entry::File;
            let reaches = |touched: &String| {
                [&named, &file.target].iter().any(|it| {
                    disk.holds(touched, it) && (is_swept_along || touched.len() == it.len())
                })
            };
            file.entry != Entry::Folder
                && std::iter::once(&path.target).chain(&path.written).any(reaches)
        })
    })
}
