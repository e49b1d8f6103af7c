//! Saves the files of one call.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use askgate_core::{Change, Extent, Need, Snapshot};

use super::journal::{Before, Header, Journal, Line};
use super::ledger::Ledger;
use super::objects::{Objects, on_disk};
use super::place::{Places, real_paths};
use super::state::PathState;
use super::{FileUndoStore, Limits, refs};

const LONGEST_SAVE: Duration = Duration::from_secs(20);
/// How much is spent on files that are not required. Each counts as at least one block.
const MOST_OPTIONAL_BYTES: u64 = 32 << 20;
const LONGEST_OPTIONAL: Duration = Duration::from_millis(500);

pub(super) struct FileSnapshot {
    store: FileUndoStore,
    header: Header,
    limits: Limits,
    pub journal: Option<Journal>,
    /// What has a line in the journal.
    pub saved: HashMap<PathBuf, PathState>,
    /// The size of all its files.
    size: u64,
}

/// One call of [`Snapshot::save`].
struct Saving<'a> {
    saved: &'a mut HashMap<PathBuf, PathState>,
    skips: &'a dyn Fn(&str) -> bool,
    objects: Objects,
    places: Places,
    lines: Vec<Line>,
    /// The bytes and the time that are left.
    room: u64,
    deadline: Instant,
}

impl FileSnapshot {
    pub(super) fn new(store: &FileUndoStore, header: Header, limits: Limits) -> Self {
        Self { store: store.clone(), header, limits, journal: None, saved: HashMap::new(), size: 0 }
    }

    /// Saves each path, and gives the bytes that this has added. The ledger must be open.
    pub(super) fn save_paths(
        &mut self,
        paths: impl Iterator<Item = (PathBuf, Extent, Need)>,
        skips: &dyn Fn(&str) -> bool,
    ) -> (u64, Result<(), String>) {
        let mut saving = Saving {
            saved: &mut self.saved,
            skips,
            objects: Objects::new(&self.store.folder),
            places: Places::default(),
            lines: Vec::new(),
            room: self.limits.bytes.saturating_sub(self.size),
            deadline: Instant::now() + LONGEST_SAVE,
        };
        let (mut result, mut is_optional) = (Ok(()), false);
        for (path, extent, need) in paths {
            if need != Need::Required && !std::mem::replace(&mut is_optional, true) {
                saving.room = saving.room.min(MOST_OPTIONAL_BYTES).min(self.limits.bytes / 8);
                saving.deadline = Instant::now() + LONGEST_OPTIONAL;
            }
            let room = saving.room;
            let saved = saving.add(&path, extent, need);
            self.size += room - saving.room;
            if need == Need::Required && result.is_ok() {
                result = saved;
            }
        }
        let Saving { lines, objects, .. } = saving;
        match self.write(&lines) {
            Ok(written) => (objects.added + written, result),
            Err(error) => {
                for line in &lines {
                    if let Line::Before(before) = line {
                        self.saved.remove(&before.path);
                    }
                }
                (objects.added, Err(unwritable(&error)))
            }
        }
    }

    fn write(&mut self, lines: &[Line]) -> io::Result<u64> {
        match &mut self.journal {
            _ if lines.is_empty() => Ok(0),
            Some(journal) => journal.append(lines),
            none => none
                .insert(Journal::create(&self.store.calls(), &self.header)?)
                .append(lines)
                .map(on_disk),
        }
    }
}

impl Snapshot for FileSnapshot {
    fn save(&mut self, changes: &[Change], skips: &dyn Fn(&str) -> bool) -> Result<(), String> {
        if changes.is_empty() {
            return Ok(());
        }
        let paths = changes
            .iter()
            .flat_map(|it| real_paths(&it.path).into_iter().map(|path| (path, it.extent, it.need)));
        let result = Ledger::open(&self.store.folder).map_err(|error| unwritable(&error)).and_then(
            |ledger| {
                let (added, result) = self.save_paths(paths, skips);
                ledger.close(added, self.limits);
                result
            },
        );
        // A call that only adds files loses nothing, even if that cannot be noted.
        let could_lose = |it: &Change| {
            let is_lost = |found: fs::Metadata| !found.is_dir() || it.extent != Extent::Itself;
            it.need == Need::Required
                && real_paths(&it.path).iter().any(|it| fs::symlink_metadata(it).is_ok_and(is_lost))
        };
        result.or_else(|why| if changes.iter().any(could_lose) { Err(why) } else { Ok(()) })
    }

    fn id(&self) -> Option<String> {
        self.journal.as_ref().map(|journal| journal.id.clone())
    }

    fn end(&mut self) {
        // Without it, an undo only cannot tell the call's changes from later ones.
        let _ = self.journal.as_mut().map(Journal::end);
    }

    fn discard(self: Box<Self>) {
        let _ = self.journal.map(|journal| fs::remove_file(journal.path));
    }
}

fn unwritable(error: &io::Error) -> String {
    format!("the undo store cannot be written: {error}")
}

impl Saving<'_> {
    fn add(&mut self, root: &Path, extent: Extent, need: Need) -> Result<(), String> {
        if extent == Extent::Refs {
            let refs = refs::of(root)?;
            refs.into_iter().for_each(|(path, state)| self.note(Before::new(path, state)));
            return Ok(());
        }
        let (mut rest, mut result) = (vec![root.to_owned()], Ok(()));
        while let Some(path) = rest.pop() {
            match self.add_one(&path, extent, need) {
                Ok(children) => rest.extend(children),
                Err(error) => {
                    self.lines.push(Line::Skipped(path.clone()));
                    result =
                        result.and(Err(format!("{} cannot be saved: {error}", path.display())));
                    if error.kind() == ErrorKind::TimedOut || error.kind() == ErrorKind::StorageFull
                    {
                        self.lines.extend(rest.drain(..).map(Line::Skipped));
                    }
                }
            }
        }
        result
    }

    /// Gives the paths below it that are to be saved too.
    fn add_one(&mut self, path: &Path, extent: Extent, need: Need) -> io::Result<Vec<PathBuf>> {
        let is_listed = extent != Extent::Itself;
        if self.saved.get(path).is_some_and(|it| !is_listed || matches!(it, PathState::File { .. }))
        {
            return Ok(Vec::new());
        }
        if Instant::now() > self.deadline {
            return Err(io::Error::new(ErrorKind::TimedOut, "saving takes too long"));
        }
        let is_guess = need == Need::Guessed;
        let Some(place) = self.places.find(path)? else {
            // The call may make the directories on the way, too.
            for above in path.ancestors().skip(1).take_while(|it| fs::symlink_metadata(it).is_err())
            {
                self.note(Before { is_guess, ..Before::new(above.to_owned(), PathState::Missing) });
            }
            self.note(Before {
                path: path.to_owned(),
                state: PathState::Missing,
                is_listed,
                is_guess,
            });
            return Ok(Vec::new());
        };
        let state = PathState::at(&place, |file, size, _| {
            let too_large = || io::Error::other("it does not fit in \"undoMaxMegabytes\"");
            self.room = self.room.checked_sub(on_disk(size)).ok_or_else(too_large)?;
            self.objects.put(file, size)
        })?;
        let mut children = Vec::new();
        if is_listed && matches!(state, PathState::Directory { .. }) {
            if extent == Extent::Contents && path.ends_with(".git")
                || (self.skips)(&path.to_string_lossy())
            {
                self.lines.push(Line::Skipped(path.to_owned()));
                return Ok(children);
            }
            children = place.children(path)?;
        }
        self.note(Before { path: path.to_owned(), state, is_listed, is_guess });
        Ok(children)
    }

    fn note(&mut self, before: Before) {
        if before.is_listed || !self.saved.contains_key(&before.path) {
            self.saved.insert(before.path.clone(), before.state.clone());
            self.lines.push(Line::Before(before));
        }
    }
}
