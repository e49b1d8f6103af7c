//! The files that a command changes though no word of it names them.

use std::cell::OnceCell;

use super::program::Invocation;
use crate::path::join;
use crate::programs::{Change, Walk};
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::tree::Source;
use crate::value::{Value, span_of};
use crate::{AccessKind, Entry, Span};

impl Analysis<'_> {
    pub(super) fn record_changes(&mut self, invocation: &Invocation<'_>) {
        let Some(find) = invocation.reading.entry.changes else { return };
        let folders = OnceCell::new();
        let folders = || folders.get_or_init(|| self.folders_of(invocation));
        let changes =
            find(&invocation.words_read().on_disk(&|word| self.exists_in(folders(), word)));
        if changes.is_empty() || invocation.words_read().only_helps() {
            return;
        }
        let (folders, span) = (folders().clone(), span_of(invocation.fields));
        for change in changes {
            match change {
                Change::File(file, role) => self.record_argument(&file, role, span),
                Change::Tree(walk) => {
                    folders.iter().for_each(|folder| self.record_changed_tree(&walk, folder, span));
                }
            }
        }
    }

    fn record_changed_tree(&mut self, walk: &Walk, folder: &str, span: Span) {
        let mut folder = self.disk.resolve(folder).target;
        if walk.starts_at_top {
            folder = self.disk.checkout_around(&folder).unwrap_or(folder);
        }
        for spelling in walk.roots.iter().filter_map(Value::as_known) {
            if !self.afford(path_cost(folder.len() + spelling.len()), span) {
                return;
            }
            let worktree = if walk.names_worktree {
                self.disk.worktree_named(&folder, spelling)
            } else {
                None
            };
            let root = self.disk.resolve(&worktree.unwrap_or_else(|| join(&folder, spelling)));
            let is_reached = match walk.selection.source {
                // Git also brings back what has been deleted.
                Source::Tracked => self.disk.checkout_around(&root.target).is_some(),
                _ => root.entry != Entry::Missing,
            };
            if is_reached && let Some(usage) = walk.usage {
                let tree = walk.tree_at(root.target, spelling, usage);
                self.found(AccessKind::Tree(tree.into()), span);
            }
        }
    }
}
