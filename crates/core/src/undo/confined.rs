//! Saves each file as a confined command first touches it.

use foldhash::{HashMap, HashSet};

use super::calls::start_snapshot;
use super::{Change, Extent, Need, Snapshot, is_disposable};
use crate::masking::Scope;
use crate::path::{Disk, components, is_within, parent};
use crate::place::Place;
use crate::{Attempt, FileKind, PermissionResolver, ToolCall};

/// Git takes one of these before it deletes a branch or a stash.
const REF_LOCKS: [&str; 2] = ["/packed-refs.lock", "/refs/stash.lock"];

#[derive(Default)]
pub(crate) struct RunSaver {
    /// It starts at the first change, since most commands make none.
    snapshot: Option<Box<dyn Snapshot>>,
    touched: HashSet<String>,
    /// Whether each folder that has come up is skipped.
    folders: HashMap<String, bool>,
}

impl RunSaver {
    /// Saves what `attempt` of `call` would change. The error is a file that could not be saved,
    /// and why.
    pub(crate) fn save(
        &mut self,
        resolver: &PermissionResolver,
        call: &ToolCall,
        attempt: &Attempt<'_>,
    ) -> Result<(), (String, String)> {
        let Some(store) = resolver.undo_store() else { return Ok(()) };
        let (file, other, is_removal) = match *attempt {
            Attempt::Write(file) | Attempt::ReadWrite(file) | Attempt::SetAttributes(file) => {
                (file, None, false)
            }
            Attempt::Create(file) | Attempt::Place(file) => (file, None, false),
            Attempt::Remove(file) | Attempt::Move(file) => (file, None, true),
            Attempt::Carry { from, to } => (from, Some(to), true),
            _ => return Ok(()),
        };
        for path in [file.path].into_iter().chain(other) {
            if file.kind == FileKind::Special
                || self.touched.contains(path)
                || self.skips(resolver.disk(), path, file.kind)
            {
                continue;
            }
            let is_gits = components(parent(path)).any(|name| name == ".git");
            let change = match REF_LOCKS.iter().find_map(|lock| path.strip_suffix(lock)) {
                Some(git_dir) if is_gits => Change::new(git_dir, Extent::Refs, Need::Wanted),
                // Of git's own files, only those that were deleted are ever brought back.
                _ if is_gits && (!is_removal || file.is_own) => continue,
                _ => Change::new(path, Extent::Itself, Need::Required),
            };
            let snapshot = self.snapshot.get_or_insert_with(|| {
                let scope = Scope { resolver, agent: call.agent.as_deref() };
                let blanks = scope.secrets_in(call, &resolver.accesses(call));
                let summary = blanks.in_text(call.command().unwrap_or_default());
                start_snapshot(store, resolver, call, &summary)
            });
            snapshot.save(&[change], &|_| false).map_err(|why| (path.to_owned(), why))?;
            self.touched.insert(path.to_owned());
        }
        Ok(())
    }

    pub(crate) fn end(&mut self) {
        self.snapshot.iter_mut().for_each(|snapshot| snapshot.end());
    }

    fn skips(&mut self, disk: &Disk, path: &str, kind: FileKind) -> bool {
        let is_scratch = |path: &str| {
            // A test suite makes repositories in temporary folders, too.
            let is_elsewhere = disk.is_below_temporary_root(path)
                || disk.caches().iter().any(|it| is_within(it, path));
            is_elsewhere && !Place::Repository.holds(disk, path) || is_disposable(disk, path)
        };
        let folder = parent(path);
        if !self.folders.contains_key(folder) {
            self.folders.insert(folder.to_owned(), is_scratch(folder));
        }
        self.folders.get(folder) == Some(&true) || kind == FileKind::Folder && is_scratch(path)
    }
}
