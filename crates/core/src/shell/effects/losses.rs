//! Notes the work that a command loses, beyond the files that it is seen to write.

use super::program::Invocation;
use crate::Kinds;
use crate::kind::sets::DISCARD;
use crate::programs::{Handling, Role, git_losses, loses_ignored_files};
use crate::shell::analysis::Analysis;
use crate::undo::Loss;

impl Analysis<'_> {
    pub(super) fn record_loss(&mut self, invocation: &Invocation<'_>, kinds: Kinds) {
        let is_git = invocation.program.handling == Handling::Git;
        let loses_work =
            kinds.overlaps(DISCARD) || is_git && loses_ignored_files(&invocation.words_read());
        if !loses_work {
            return;
        }
        let folders = self.folders_of(invocation);
        let names_files = |role: Role| {
            role.writes() || matches!(role, Role::Target | Role::DeleteAll | Role::DeleteFound)
        };
        let mut found = Vec::new();
        if is_git {
            let exists = |word: &str| self.exists_in(&folders, word);
            for loss in git_losses(&invocation.words_read().on_disk(&exists)) {
                found.extend(folders.iter().map(|folder| Loss::Git(folder.clone(), loss.clone())));
            }
            let is_elsewhere = invocation.fields.iter().any(|it| {
                ["--git-dir", "--work-tree"].iter().any(|option| it.value.text.starts_with(option))
            });
            found.extend(
                (is_elsewhere || self.state.folders.current.is_lost).then_some(Loss::Unnamed),
            );
        } else if !invocation.reading.arguments.iter().any(|it| names_files(it.role)) {
            found.push(Loss::Unnamed);
        }
        self.losses.iter_mut().for_each(|losses| losses.append(&mut found));
    }
}
