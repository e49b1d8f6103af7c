//! Which of git's commands change how a repository is set up: its config, or its list of worktrees.
//! A confined command may not, since those files can make git run a program later.

use super::{Words, is_listed};
use crate::kind::sets::EDIT;

/// When a command does so. To track a remote's branch is to note that in the config.
pub(crate) enum GitSetUp<'a> {
    Never,
    Always,
    /// It makes a repository in this folder.
    In(&'a str),
    /// If this start of a new branch is a remote's branch, as `origin/main` is.
    IfRemote(&'a str),
    /// If only a remote has a branch of this name.
    IfOnlyRemote(&'a str),
}

pub(crate) fn git_set_up<'a>(words: &Words<'a>) -> GitSetUp<'a> {
    let always_if = |is_so| if is_so { GitSetUp::Always } else { GitSetUp::Never };
    let first = words.operand(0);
    match words.subcommand() {
        // That is also the last word of `git submodule init`, which writes the config too.
        "init" if words.operands().all(|it| it.unknown.is_none()) => GitSetUp::In(first),
        "worktree" => always_if(is_listed("add move remove prune repair", first)),
        "remote" => always_if(is_listed("rename remove rm set-branches", first)),
        "sparse-checkout" => always_if(is_listed("init set disable", first)),
        "config" => always_if(!words.has("-f") && words.kinds().overlaps(EDIT)),
        "checkout" | "switch" | "branch" if words.has("--no-track") => GitSetUp::Never,
        "checkout" | "switch" | "branch" if words.has("-t --track") => GitSetUp::Always,
        "branch" if words.has("-u --unset-upstream -m -c") => GitSetUp::Always,
        "branch" if words.count() == 2 && !words.has("-d") => GitSetUp::IfRemote(words.operand(1)),
        "checkout" | "switch" if words.count() != 1 || words.has("-d --detach") => GitSetUp::Never,
        "checkout" if words.has("-b -B") => GitSetUp::IfRemote(first),
        "switch" if words.has("--create --force-create") => GitSetUp::IfRemote(first),
        "checkout" | "switch" => GitSetUp::IfOnlyRemote(first),
        _ => GitSetUp::Never,
    }
}
