//! Where a copy or a move puts things, and what a move or a removal takes away.

use super::operands::is_remote;
use super::program::Invocation;
use crate::access::Extent;
use crate::kind::sets::DISCARD;
use crate::path::{file_name, join, parent};
use crate::programs::{Argument, Role, Walk, Words};
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::tree::{Exclusion, Selection, TreeUse};
use crate::value::{Field, Value, span_of};
use crate::{AccessKind, Entry, PathAccess, TreeAccess};

impl Analysis<'_> {
    /// Where `cp`, `mv` or `ln` puts `sources`.
    pub(super) fn record_destination(
        &mut self,
        words: Words<'_>,
        target: &Field,
        argument: &Argument,
        sources: &[&Field],
    ) {
        let destination = target.value.after(argument.offset);
        if argument.role == Role::Target && is_remote(&destination) {
            return;
        }
        let must_be_folder =
            sources.len() > 1 || !argument.is_operand || destination.text.ends_with('/');
        let could_be =
            |entry| destination.as_known().is_some_and(|text| self.could_be(text, &entry));
        let (is_folder, is_file) =
            (could_be(Entry::Folder), could_be(Entry::File) || could_be(Entry::Missing));
        if sources.is_empty() || !must_be_folder && (is_file || !is_folder) {
            self.touch(&destination, Role::Replace, target.span);
        }
        if !must_be_folder && !is_folder {
            return;
        }
        if !self.afford(sources.len().saturating_sub(1) * (destination.text.len() / 8), target.span)
        {
            return;
        }
        let naming = Naming::of(words);
        for Field { value: source, .. } in sources {
            let mut inside = destination.clone();
            inside.text.push_str(if destination.text.ends_with('/') { "" } else { "/" });
            match source.known_end() {
                name if source.unknown.is_none() || name.trim_end_matches('/').contains('/') => {
                    let path = name.rsplit(':').next().unwrap_or(name);
                    inside.text.push_str(naming.name_of(path));
                }
                name => {
                    inside.push(&Value::unknown("…", source.uncertainty));
                    inside.text.push_str(name);
                }
            }
            self.touch(&inside, Role::Replace, target.span);
        }
    }

    /// Reports the files that come to lie below the destination, when whole folders are copied.
    pub(super) fn record_landings(&mut self, invocation: &Invocation<'_>, walk: &Walk) {
        let is_destination =
            |it: &&Argument| matches!(it.role, Role::Destination | Role::Target | Role::Replace);
        let Some(argument) = invocation.reading.arguments.iter().find(is_destination) else {
            return;
        };
        let destination = invocation.value(argument);
        if walk.usage != Some(TreeUse::Copy)
            || invocation.with_role(Role::Linked).next().is_some()
            || destination.unknown.is_some()
            || argument.role == Role::Target && is_remote(&destination)
        {
            return;
        }
        let (span, words) = (span_of(invocation.fields), invocation.words_read());
        let (naming, deletes) = (Naming::of(words), words.kinds().overlaps(DISCARD));
        for folder in self.folders_of(invocation) {
            let to = self.disk.resolve(&join(&folder, &destination.text));
            let goes_inside =
                argument.role != Role::Replace && (to.entry == Entry::Folder || naming.is_rsync);
            for source in walk.roots.iter().filter_map(Value::as_known) {
                let from = self.disk.resolve(&join(&folder, source));
                if from.entry != Entry::Folder || !self.afford(path_cost(to.target.len()), span) {
                    continue;
                }
                let name = if goes_inside { naming.name_of(source) } else { "." };
                let mut tree = TreeAccess {
                    root: self.disk.resolve(&join(&to.target, name)).target,
                    spelling: source.to_owned(),
                    selection: walk.selection.clone(),
                    usage: TreeUse::Change,
                    is_run_time: false,
                    exclusion: Exclusion::None,
                    copied_from: None,
                };
                if deletes {
                    let is_disposable = self.is_disposable_at(&tree.root);
                    let usage = if is_disposable { TreeUse::Remove } else { TreeUse::Change };
                    self.found(AccessKind::Tree(TreeAccess { usage, ..tree.clone() }.into()), span);
                }
                tree.copied_from = Some(from.target);
                self.found(AccessKind::Tree(tree.into()), span);
            }
        }
    }

    /// The files below `path`, if that is a folder which is removed or moved away.
    pub(super) fn files_removed_with(&self, path: &PathAccess) -> Option<TreeAccess> {
        let is_symlink = |written: &str| {
            let folder = self.disk.resolve(parent(written)).target;
            matches!(self.disk.entry(&join(&folder, file_name(written))), Entry::Link(_))
        };
        let takes_files = path.is_folder
            && path.extent == Extent::Removed
            && path.is_certain()
            && !path.written.as_deref().is_some_and(is_symlink)
            && !self.is_disposable_at(&path.target);
        takes_files.then(|| TreeAccess {
            root: path.target.clone(),
            spelling: String::new(),
            selection: Selection::default(),
            usage: TreeUse::Remove,
            is_run_time: false,
            exclusion: Exclusion::None,
            copied_from: None,
        })
    }
}

/// How a source is named in the folder that it is put in.
#[derive(Clone, Copy)]
struct Naming {
    is_rsync: bool,
    keeps_path: bool,
}

impl Naming {
    fn of(words: Words<'_>) -> Self {
        let is_rsync = words.program() == "rsync";
        Self { is_rsync, keeps_path: words.has(if is_rsync { "--relative" } else { "--parents" }) }
    }

    /// It is `.` where only the contents of `source` go there.
    fn name_of(self, source: &str) -> &str {
        if self.keeps_path {
            // rsync keeps only what follows a `/./`.
            let marked = source.split_once("/./").filter(|_| self.is_rsync);
            return marked.map_or(source, |(_, kept)| kept).trim_start_matches('/');
        }
        match file_name(source) {
            ".." => ".",
            _ if self.is_rsync && source.ends_with('/') => ".",
            name => name,
        }
    }
}
