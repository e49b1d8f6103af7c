//! What each of git's discarding subcommands loses.

use super::{Words, is_listed};
use crate::undo::GitLoss;

/// `deinit` and `update` are those of `git submodule`.
const OVERWRITE_THE_CHECKOUT: &str =
    "reset switch checkout-index read-tree merge cherry-pick revert rebase am apply deinit update";

/// Whether a git command that is no `discard` deletes ignored files all the same.
pub(crate) fn loses_ignored_files(words: &Words<'_>) -> bool {
    words.subcommand() == "worktree" && words.operand(0) == "remove"
}

/// `words` are those of a git command of kind `discard`, or of one that [`loses_ignored_files`].
pub(crate) fn git_losses(words: &Words<'_>) -> Vec<GitLoss> {
    let all_tracked = GitLoss::Tracked(Vec::new());
    let name = words.subcommand();
    let mut losses = match name {
        "clean" => {
            vec![GitLoss::Untracked { paths: plain_paths(words), ignored_too: words.has("-x -X") }]
        }
        "checkout" if words.has("-f") && words.after_dashes().is_none() => vec![all_tracked],
        "checkout" | "restore" | "rm" => vec![GitLoss::Tracked(plain_paths(words))],
        _ if is_listed(OVERWRITE_THE_CHECKOUT, name) => vec![all_tracked],
        // The stash that it drops may only be made earlier in the line.
        "stash" => vec![GitLoss::Refs, all_tracked],
        "tag" | "update-ref" => vec![GitLoss::Refs],
        "branch" if words.has("-d") => vec![GitLoss::Refs],
        "worktree" => {
            vec![GitLoss::Worktree {
                name: words.operand(1).to_owned(),
                is_forced: words.has("-f"),
            }]
        }
        _ => vec![GitLoss::History],
    };
    let moves_branch = match name {
        "reset" => !matches!(words.operand(0), "" | "HEAD" | "@"),
        "checkout" | "switch" => words.has("-B -C"),
        _ => false,
    };
    losses.extend(moves_branch.then_some(GitLoss::Commits));
    losses
}

/// The files and folders that it is limited to. With none, it may reach the whole checkout.
fn plain_paths(words: &Words<'_>) -> Vec<String> {
    let operands = match words.after_dashes() {
        Some(paths) => Vec::from_iter(paths),
        // The first may be a commit.
        None if words.subcommand() == "checkout" && !words.is_pathspec(words.operand(0)) => {
            words.operands().skip(1).collect()
        }
        None => words.operands().collect(),
    };
    let is_plain = |path: &&str| !path.contains(['*', '?', '[', ':', '\\']);
    let paths = operands.iter().map(|it| it.as_known().filter(is_plain).map(str::to_owned));
    paths.collect::<Option<_>>().filter(|_| words.is_understood()).unwrap_or_default()
}
