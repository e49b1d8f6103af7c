//! Where a copy or a move puts things.

use super::operands::is_remote;
use super::program::Invocation;
use crate::kind::sets::DISCARD;
use crate::path::{file_name, join};
use crate::programs::{Argument, Role, Walk};
use crate::shell::analysis::Analysis;
use crate::shell::budget::path_cost;
use crate::tree::{Exclusion, TreeUse};
use crate::value::{Field, Value, span_of};
use crate::{AccessKind, Entry, TreeAccess};

impl Analysis<'_> {
    /// Where `cp`, `mv` or `ln` puts `sources`.
    pub(super) fn record_destination(
        &mut self,
        program: &str,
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
        for Field { value: source, .. } in sources {
            let mut inside = destination.clone();
            inside.text.push_str(if destination.text.ends_with('/') { "" } else { "/" });
            match source.known_end() {
                name if source.unknown.is_none() || name.trim_end_matches('/').contains('/') => {
                    let path = name.rsplit(':').next().unwrap_or(name);
                    inside.text.push_str(landing_name(program, path));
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
        let (program, deletes) = (words.program(), words.kinds().overlaps(DISCARD));
        for folder in self.folders_of(invocation) {
            let to = self.disk.resolve(&join(&folder, &destination.text));
            let goes_inside =
                argument.role != Role::Replace && (to.entry == Entry::Folder || program == "rsync");
            for source in walk.roots.iter().filter_map(Value::as_known) {
                let from = self.disk.resolve(&join(&folder, source));
                if from.entry != Entry::Folder || !self.afford(path_cost(to.target.len()), span) {
                    continue;
                }
                let name = if goes_inside { landing_name(program, source) } else { "." };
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
                    self.found(AccessKind::Tree(tree.clone().into()), span);
                }
                tree.copied_from = Some(from.target);
                self.found(AccessKind::Tree(tree.into()), span);
            }
        }
    }
}

/// The name that `source` gets in the folder that it is put in. It is `.` where only its contents go
/// there.
fn landing_name<'a>(program: &str, source: &'a str) -> &'a str {
    match file_name(source) {
        ".." => ".",
        _ if program == "rsync" && source.ends_with('/') => ".",
        name => name,
    }
}
