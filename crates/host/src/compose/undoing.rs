//! Chooses the calls that a person wants undone.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::bail;
use askgate_adapters_fs::{FileUndoStore, SavedCall, UndoHistory};
use askgate_core::{ConfigReader, Gate, escape_controls, with_tilde};

use crate::{Environment, Host};

/// The undo store, as it is seen from one checkout.
pub(crate) struct Undoing {
    pub history: UndoHistory,
    pub gate: Gate,
    pub top: String,
}

/// With nothing set, it is the last call that has not been undone.
#[derive(Default)]
pub(crate) struct Choice {
    pub id: Option<String>,
    pub since: Option<SystemTime>,
    pub session: Option<String>,
}

impl Choice {
    pub(crate) fn takes(&self, call: &SavedCall) -> bool {
        self.since.is_none_or(|since| call.time >= since)
            && (self.session.is_none() || call.session == self.session)
    }
}

impl Undoing {
    pub(crate) fn new(environment: &Environment, host: &Host) -> Self {
        let history = FileUndoStore::new(environment.undo_dir(), None)
            .history(&host.config().current().settings);
        let workspace = host.workspace();
        let top = workspace.repository.as_ref().map_or(&workspace.project, |it| &it.root).clone();
        Self { history, gate: host.gate(), top }
    }

    /// The calls of `choice`, the newest first. The last call is the last that changed one of any `paths`.
    pub(crate) fn choose(
        &mut self,
        choice: &Choice,
        paths: &[PathBuf],
    ) -> anyhow::Result<Vec<SavedCall>> {
        if let Some(id) = &choice.id {
            let calls = self.history.calls_named(id);
            return match calls.len() {
                1 => Ok(calls),
                0 => bail!(
                    "no call has the id {id:?}: `askgate undo --list` shows those that are kept, \
                     and a path goes after `--`"
                ),
                _ => bail!("the ids of several calls start with {id:?}"),
            };
        }
        let top = self.top.clone();
        let calls =
            self.history.calls_in(Path::new(&top)).filter(|it| !it.is_undo && !it.is_undone);
        let calls = Vec::from_iter(calls.filter(|call| choice.takes(call)));
        if choice.since.is_some() || choice.session.is_some() {
            return Ok(calls);
        }
        // One that the person has put right themselves is passed over.
        let last = calls
            .into_iter()
            .find(|call| !self.history.plan(std::slice::from_ref(call), paths).steps.is_empty());
        Ok(Vec::from_iter(last))
    }

    /// `path` as it is shown, which is safe for a terminal.
    pub(crate) fn shown(&self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.top).ok().filter(|it| !it.as_os_str().is_empty());
        let text = relative.unwrap_or(path).to_string_lossy();
        escape_controls(&with_tilde(&text, &self.gate.workspace().home)).into_owned()
    }
}
