//! What the saved calls changed, and what undoing some of them would do.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use askgate_core::Settings;

use super::journal::Record;
use super::objects::Objects;
use super::place::Places;
use super::state::PathState;
use super::{FileUndoStore, Limits, refs};

/// The calls in the store at one moment.
pub struct UndoHistory {
    pub(super) store: FileUndoStore,
    pub(super) limits: Limits,
    /// The oldest first.
    records: Vec<Record>,
    undone: HashSet<String>,
}

/// One call in the store.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SavedCall {
    /// What a person calls it.
    pub id: String,
    /// When it was made.
    pub time: SystemTime,
    /// The agent's session.
    pub session: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// Its command, or its tool and file. It is the agent's text: escape it before showing it.
    pub summary: String,
    /// The top of the checkout that it worked in.
    pub top: String,
    /// Whether it is itself an undo.
    pub is_undo: bool,
    /// Whether it has been undone.
    pub is_undone: bool,
    /// Whether its end was reported. If not, a later change cannot be told from its own.
    pub has_ended: bool,
    /// The paths that it changed.
    pub paths: Vec<PathBuf>,
}

/// What undoing some calls would do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndoPlan {
    /// The calls' ids, the oldest first.
    pub ids: Vec<String>,
    /// One for each path that is not as it was, in the order of the paths.
    pub steps: Vec<Step>,
    /// Whether it takes in every path of the calls.
    pub is_whole: bool,
}

/// What an undo would do to one path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The path.
    pub path: PathBuf,
    /// What is there now.
    pub now: PathState,
    /// What was there before the calls.
    pub before: PathState,
    /// Whether something other than the calls has changed it.
    pub has_changed_since: bool,
}

/// What one call did to one path.
struct Effect {
    before: PathState,
    after: PathState,
}

impl FileUndoStore {
    /// The calls that are kept under `settings`.
    pub fn history(&self, settings: &Settings) -> UndoHistory {
        let limits = Limits::of(settings);
        let journals = fs::read_dir(self.calls()).into_iter().flatten().flatten();
        let mut records = Vec::from_iter(journals.filter_map(|it| Record::read(&it.path())));
        records.sort_by_key(|record| record.header.time);
        let mut undone = HashSet::new();
        for record in records.iter().rev() {
            // An undo that was undone has undone nothing.
            if !undone.contains(&record.id) {
                undone.extend(record.undid.iter().cloned());
            }
        }
        UndoHistory { store: self.clone(), limits, records, undone }
    }
}

impl UndoHistory {
    /// The calls that changed something in `folder`, or that worked there, the newest first.
    pub fn calls_in<'a>(&'a mut self, folder: &'a Path) -> impl Iterator<Item = SavedCall> + 'a {
        (0..self.records.len()).rev().filter_map(move |index| {
            let Record { header, before, .. } = self.records.get(index)?;
            let is_here =
                Path::new(&header.top) == folder || before.keys().any(|it| it.starts_with(folder));
            is_here.then(|| self.call_at(index)).flatten().filter(|call| !call.paths.is_empty())
        })
    }

    /// The calls whose ids start with `start`, wherever they worked.
    pub fn calls_named(&mut self, start: &str) -> Vec<SavedCall> {
        let found = self.records.iter().enumerate().filter(|(_, it)| it.id.starts_with(start));
        Vec::from_iter(found.map(|(index, _)| index))
            .into_iter()
            .filter_map(|it| self.call_at(it))
            .collect()
    }

    /// What undoing `calls` would do, at or below each of `paths`, or with none of those everywhere.
    pub fn plan(&mut self, calls: &[SavedCall], paths: &[PathBuf]) -> UndoPlan {
        let (mut ids, mut effects) = (Vec::new(), BTreeMap::<PathBuf, (Effect, bool)>::new());
        let chosen = HashSet::<_>::from_iter(calls.iter().map(|call| &call.id));
        for index in 0..self.records.len() {
            let Some(id) =
                self.records.get(index).map(|it| it.id.clone()).filter(|it| chosen.contains(it))
            else {
                continue;
            };
            ids.push(id);
            for (path, effect) in self.effects_of(index) {
                match effects.get_mut(&path) {
                    Some((earlier, has_gap)) => {
                        *has_gap |= !earlier.after.is_like(&effect.before);
                        earlier.after = effect.after;
                    }
                    None => drop(effects.insert(path, (effect, false))),
                }
            }
        }
        let (mut places, mut steps, mut is_whole) = (Places::default(), Vec::new(), true);
        for (path, (Effect { before, after }, has_gap)) in effects {
            let now = PathState::now(&mut places, &path, &before).unwrap_or(PathState::Special);
            if now.is_like(&before) || !may_be_restored(&path, &now) {
                continue;
            }
            if !paths.is_empty() && !paths.iter().any(|it| path.starts_with(it)) {
                is_whole = false;
                continue;
            }
            // An undo that was cut short has made the directory, and not yet set its mode.
            let is_directory = |state: &PathState| matches!(state, PathState::Directory { .. });
            let is_begun = is_directory(&now) && is_directory(&before) && !is_directory(&after);
            steps.push(Step {
                has_changed_since: !is_begun && (has_gap || !now.is_like(&after)),
                path,
                now,
                before,
            });
        }
        UndoPlan { ids, steps, is_whole }
    }

    /// The content of the step's file now and before, where each is at most `most_bytes`. A file that
    /// is missing is empty.
    pub fn contents(&self, step: &Step, most_bytes: u64) -> Option<[Vec<u8>; 2]> {
        let read = |state: &PathState, is_now: bool| {
            let mut bytes = Vec::new();
            match state {
                PathState::Missing => {}
                PathState::File { size, content, .. } if *size <= most_bytes => {
                    let file = if is_now {
                        Places::default().find(&step.path).ok()??.open()
                    } else {
                        Objects::new(&self.store.folder).open(content)
                    };
                    file.ok()?.take(most_bytes).read_to_end(&mut bytes).ok()?;
                }
                _ => return None,
            }
            Some(bytes)
        };
        Some([read(&step.now, true)?, read(&step.before, false)?])
    }

    fn call_at(&mut self, index: usize) -> Option<SavedCall> {
        let paths = self.effects_of(index).into_iter().map(|(path, _)| path).collect();
        let Record { id, header, has_ended, .. } = self.records.get(index)?;
        Some(SavedCall {
            id: id.clone(),
            time: SystemTime::UNIX_EPOCH + Duration::from_micros(header.time),
            session: header.session.clone(),
            tool: header.tool.clone(),
            summary: header.summary.clone(),
            top: header.top.clone(),
            is_undo: header.is_undo,
            is_undone: self.undone.contains(id),
            has_ended: *has_ended,
            paths,
        })
    }

    /// Where the call's end was not reported, a path is taken to have been left as the next call
    /// found it, or else as it is now.
    fn effects_of(&mut self, index: usize) -> Vec<(PathBuf, Effect)> {
        let Some((record, later)) = self.records.get_mut(index..).and_then(<[_]>::split_first_mut)
        else {
            return Vec::new();
        };
        if !record.has_ended {
            record.add_new_paths();
        }
        let (mut places, mut effects) = (Places::default(), Vec::new());
        for (path, entry) in &record.before {
            let before = &entry.state;
            let after = match record.after.get(path) {
                Some(after) => Some(after.clone()),
                None if entry.is_guess => None,
                None => match later.iter().find_map(|it| it.before.get(path)) {
                    Some(next) => Some(next.state.clone()),
                    None => PathState::now(&mut places, path, before).ok(),
                },
            };
            if let Some(after) = after.filter(|it| !it.is_like(before) && may_be_restored(path, it))
            {
                effects.push((path.clone(), Effect { before: before.clone(), after }));
            }
        }
        effects.retain(|(_, effect)| effect.before != PathState::Special);
        effects
    }
}

/// Of git's own files, only one that was deleted comes back.
fn may_be_restored(path: &Path, now: &PathState) -> bool {
    !path.iter().any(|name| name == ".git")
        || *now == PathState::Missing && !refs::is_outdated(path)
}

impl std::fmt::Debug for UndoHistory {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("UndoHistory").field("store", &self.store).finish_non_exhaustive()
    }
}
