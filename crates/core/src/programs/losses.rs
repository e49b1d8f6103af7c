//! What each of git's discarding subcommands loses.

use super::{Words, is_listed};
use crate::undo::GitLoss;

/// `words` are those of a git command of kind `discard`.
pub(crate) fn git_loss(words: &Words<'_>) -> GitLoss {
    match words.subcommand() {
        "clean" => {
            GitLoss::Untracked { paths: plain_paths(words), ignored_too: words.has("-x -X") }
        }
        "checkout" if words.has("-f") && words.after_dashes().is_none() => {
            GitLoss::Tracked(Vec::new())
        }
        "checkout" | "restore" | "rm" => GitLoss::Tracked(plain_paths(words)),
        name if is_listed(
            "reset switch checkout-index merge cherry-pick revert rebase am",
            name,
        ) =>
        {
            GitLoss::Tracked(Vec::new())
        }
        "stash" | "tag" | "update-ref" => GitLoss::Refs,
        "branch" if words.has("-d") => GitLoss::Refs,
        "worktree" => GitLoss::Worktree(words.operand(1).to_owned()),
        _ => GitLoss::History,
    }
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
