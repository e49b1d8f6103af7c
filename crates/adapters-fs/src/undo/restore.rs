//! Carries out an undo.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use askgate_core::{Extent, Need, Snapshot};
use rustix::fs::{self, AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::history::{Step, UndoHistory, UndoPlan};
use super::journal::{Header, Line};
use super::ledger::Ledger;
use super::objects::Objects;
use super::place::{Place, Places};
use super::snapshot::FileSnapshot;
use super::state::PathState;
use super::{Limits, refs};

/// What a file is called until it is whole. An undo that is run again clears it away.
const DRAFT: &str = ".askgate-undo.tmp";

/// What came of an undo.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Restored {
    /// The id under which the undo can itself be undone.
    pub id: Option<String>,
    /// The paths that are as they were again.
    pub paths: Vec<PathBuf>,
    /// Each path that was left alone, and why.
    pub left: Vec<(PathBuf, String)>,
}

impl UndoHistory {
    /// Saves what is there now, and then carries out `plan` for the checkout at `top`. A path that has
    /// changed since is left alone, unless the person `insists`. On an error nothing has changed.
    pub fn restore(&self, plan: &UndoPlan, top: &str, insists: bool) -> Result<Restored, String> {
        let mut restored = Restored::default();
        let (mut steps, changed): (Vec<_>, Vec<_>) =
            plan.steps.iter().partition(|it| insists || !it.has_changed_since);
        let unusable = |error| format!("the undo store cannot be used: {error}");
        // Two undos at once would each take the other's work for a change.
        let turn = File::open(self.store.calls())
            .and_then(|it| it.lock().map(|()| it))
            .map_err(unusable)?;
        let ledger = Ledger::open(&self.store.folder).map_err(unusable)?;
        let summary = format!("askgate undo {}", plan.ids.join(" "));
        let header = Header { is_undo: true, ..Header::new(None, "undo", &summary, top) };
        // Refusing to save would keep the person from their own files.
        let mut present =
            FileSnapshot::new(&self.store, header, Limits { bytes: u64::MAX, ..self.limits });
        let paths = steps.iter().map(|it| (it.path.clone(), Extent::Itself, Need::Required));
        let (added, saved) = present.save_paths(paths, &|_| false);
        if let Err(why) = saved {
            Box::new(present).discard();
            return Err(why);
        }
        let is_as_shown =
            |step: &&Step| present.saved.get(&step.path).is_some_and(|it| is_same(it, &step.now));
        let changed =
            changed.into_iter().chain(steps.iter().copied().filter(|it| !is_as_shown(it)));
        restored
            .left
            .extend(changed.map(|it| (it.path.clone(), "it has changed since".to_owned())));
        steps.retain(is_as_shown);

        let objects = Objects::new(&self.store.folder);
        // What is in a directory goes before it does, and comes back after it.
        restored.run(steps.iter().rev(), clear);
        restored.run(steps.iter(), |places, step| put_back(places, step, &objects));
        restored.run(steps.iter().rev(), set_mode_of_directory);
        restored.paths =
            steps.iter().map(|it| it.path.clone()).filter(|it| !restored.has_left(it)).collect();

        present.end();
        if let Some(journal) =
            present.journal.as_mut().filter(|_| plan.is_whole && restored.left.is_empty())
        {
            // Without it, the calls are only still offered.
            let _ = journal.append(&[Line::Undid(plan.ids.clone())]);
        }
        restored.id = present.id();
        drop(turn);
        // The calls may be needed again for what was left alone, so the sweep waits for the next one.
        ledger.close(added, Limits { bytes: u64::MAX, ..self.limits });
        Ok(restored)
    }
}

impl Restored {
    fn run<'a>(
        &mut self,
        steps: impl Iterator<Item = &'a &'a Step>,
        work: impl Fn(&mut Places, &Step) -> io::Result<()>,
    ) {
        let mut places = Places::default();
        for step in steps {
            if !self.has_left(&step.path)
                && let Err(error) = work(&mut places, step)
            {
                self.left.push((step.path.clone(), error.to_string()));
            }
        }
    }

    fn has_left(&self, path: &Path) -> bool {
        self.left.iter().any(|(left, _)| left == path)
    }
}

/// A large file was not read for the plan, so there its stamp stands for its content.
fn is_same(saved: &PathState, shown: &PathState) -> bool {
    match (saved, shown) {
        (PathState::File { size, .. }, PathState::File { size: shown_size, content, .. })
            if content.contains('-') =>
        {
            size == shown_size
        }
        _ => saved.is_like(shown),
    }
}

/// Removes what no rename can replace.
fn clear(places: &mut Places, Step { path, now, before, .. }: &Step) -> io::Result<()> {
    let flags = match (now, before) {
        (PathState::Special, _) => return Err(io::Error::other("it is no file that can be saved")),
        (PathState::Directory { .. }, PathState::Directory { .. }) | (PathState::Missing, _) => {
            return Ok(());
        }
        (PathState::Directory { .. }, _) => AtFlags::REMOVEDIR,
        (_, PathState::Missing | PathState::Directory { .. }) => AtFlags::empty(),
        _ => return Ok(()),
    };
    let Some(place) = places.find(path)? else { return Ok(()) };
    match fs::unlinkat(&place.directory, place.name, flags) {
        Err(Errno::NOTEMPTY | Errno::EXIST) => Err(io::Error::other("other files are in it")),
        removed => Ok(removed?),
    }
}

fn put_back(
    places: &mut Places,
    Step { path, now, before, .. }: &Step,
    objects: &Objects,
) -> io::Result<()> {
    match before {
        PathState::Ref { .. } | PathState::Stash { .. } => refs::restore(places, path, before),
        PathState::Directory { .. } if !matches!(now, PathState::Directory { .. }) => {
            let place = places.make(path)?;
            Ok(fs::mkdirat(&place.directory, place.name, Mode::RWXU)?)
        }
        PathState::Symlink { target } => replace(&places.make(path)?, |place| {
            Ok(fs::symlinkat(target, &place.directory, DRAFT)?)
        }),
        PathState::File { mode, content, .. } => {
            let mut saved = objects.open(content)?;
            replace(&places.make(path)?, |place| {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let mut draft = File::from(fs::openat(
                    &place.directory,
                    DRAFT,
                    flags,
                    Mode::RUSR | Mode::WUSR,
                )?);
                io::copy(&mut saved, &mut draft)?;
                draft.set_permissions(Permissions::from_mode(*mode))
            })
        }
        _ => Ok(()),
    }
}

/// Has `draft` make the new file beside `place`, and swaps it in.
fn replace(place: &Place<'_>, draft: impl FnOnce(&Place<'_>) -> io::Result<()>) -> io::Result<()> {
    let clear_draft =
        || fs::unlinkat(&place.directory, DRAFT, AtFlags::empty()).unwrap_or_default();
    clear_draft();
    draft(place)
        .and_then(|()| Ok(fs::renameat(&place.directory, DRAFT, &place.directory, place.name)?))
        .inspect_err(|_| clear_draft())
}

fn set_mode_of_directory(places: &mut Places, Step { path, before, .. }: &Step) -> io::Result<()> {
    match (before, places.find(path)?) {
        (PathState::Directory { mode }, Some(place)) => {
            place.open()?.set_permissions(Permissions::from_mode(*mode))
        }
        _ => Ok(()),
    }
}
