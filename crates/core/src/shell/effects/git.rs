//! What a git command does that depends on its repository: whether it would run a program that the
//! repository brings with it, and whether it changes how that is set up.

use super::program::Invocation;
use crate::Entry;
use crate::kind::sets::{EDIT, RUN};
use crate::path::{Disk, git_settings, join, parent};
use crate::place::Place;
use crate::programs::{
    GitSetUp, Role, Trait, git_set_up, git_setting_command, is_harmless_git_setting,
};
use crate::shell::analysis::Analysis;
use crate::value::{Value, span_of};

/// The hooks that `--no-verify` leaves out.
const VERIFYING_HOOKS: [&str; 4] = ["pre-commit", "commit-msg", "pre-push", "pre-merge-commit"];

/// A repository, as git finds it from some folder.
struct Found {
    /// Where its settings and hooks are.
    common_dir: String,
    /// The folder that a relative `core.hooksPath` starts from.
    top: String,
}

impl Analysis<'_> {
    pub(super) fn git_runs_programs(
        &self,
        invocation: &Invocation<'_>,
        folders: &[String],
    ) -> bool {
        // A setting that holds a command has that command judged.
        let has_own_setting = invocation.with_role(Role::Setting).any(|argument| {
            let setting = invocation.value(argument);
            let key = setting.known_start().split('=').next().unwrap_or_default();
            !is_harmless_git_setting(key) && git_setting_command(key, &Value::known("-")).is_none()
        });
        let skips = invocation.words_read().has("--no-verify");
        let hooks = invocation
            .reading
            .entry
            .hooks
            .split_whitespace()
            .filter(|it| !(skips && VERIFYING_HOOKS.contains(it)));
        let hooks: Vec<&str> = hooks.collect();
        // The disk does not show yet what an earlier command of the line will have laid out.
        let could_be_new = self.report.could_make_repository()
            && folders.iter().any(|folder| folder != self.disk.top());
        has_own_setting
            || could_be_new
            || folders.iter().filter(|it| !hooks.is_empty() || *it != self.disk.top()).any(
                |folder| {
                    find(self.disk, folder).is_some_and(|found| {
                        has_hook(self.disk, &found, &hooks)
                            || self.is_nested(&found) && names_a_program(self.disk, &found)
                    })
                },
            )
    }

    /// Reports the write of a `git config` whose setting could make git run a program later.
    pub(super) fn record_git_config(&mut self, invocation: &Invocation<'_>) {
        let names_program = || invocation.words_read().kinds().among(EDIT | RUN) == EDIT | RUN;
        if !invocation.reading.entry.has(Trait::ConfiguresGit) || !names_program() {
            return;
        }
        for folder in self.folders_of(invocation) {
            let common_dir = find(self.disk, &folder).map(|found| found.common_dir);
            let file = join(&common_dir.unwrap_or_else(|| join(&folder, ".git")), "config");
            self.touch(&Value::known(&file), Role::Write, span_of(invocation.fields));
        }
    }

    /// Whether it is sure to change the config or the worktrees of a repository, outside the
    /// temporary folders where a confined command may have its own.
    pub(super) fn sets_up_repository(&self, invocation: &Invocation<'_>) -> bool {
        let set_up = git_set_up(&invocation.words_read());
        if matches!(set_up, GitSetUp::Never)
            || self.state.folders.current.is_lost
            || invocation.with_role(Role::Folder).any(|it| invocation.value(it).unknown.is_some())
        {
            return false;
        }
        let disk = self.disk;
        self.folders_of(invocation).iter().all(|folder| {
            let inner = if let GitSetUp::In(inner) = set_up { inner } else { "" };
            let folder = &disk.resolve(&join(folder, inner)).target;
            let is_scratch = (disk.is_below_temporary_root(folder)
                || disk.is_temporary_root(folder))
                && !Place::Repository.holds(disk, folder);
            !is_scratch
                && match set_up {
                    GitSetUp::IfRemote(start) => find(disk, folder)
                        .is_some_and(|it| has_ref(disk, &it, &format!("refs/remotes/{start}"))),
                    GitSetUp::IfOnlyRemote(name) => find(disk, folder).is_some_and(|it| {
                        !has_ref(disk, &it, &format!("refs/heads/{name}"))
                            && is_at_a_remote(disk, &it, name)
                    }),
                    _ => true,
                }
        })
    }

    /// Whether it is another repository than the one that the agent was started in.
    fn is_nested(&self, found: &Found) -> bool {
        let own =
            self.disk.checkout_around(self.disk.project()).and_then(|top| self.disk.git_dir(&top));
        own.is_none_or(|git_dir| self.disk.common_dir(&git_dir) != found.common_dir)
    }
}

/// Git also takes a folder for a repository if it is laid out as one, and such a folder can be
/// committed to another.
fn find(disk: &Disk, folder: &str) -> Option<Found> {
    let start = disk.resolve(folder).target;
    let mut folder = start.as_str();
    loop {
        let has = |name| disk.entry(&join(folder, name)) != Entry::Missing;
        let git_dir = if has(".git") { disk.git_dir(folder) } else { None };
        let is_bare = || has("HEAD") && (has("objects") && has("refs") || has("commondir"));
        if let Some(git_dir) =
            git_dir.or_else(|| if is_bare() { Some(folder.to_owned()) } else { None })
        {
            return Some(Found { common_dir: disk.common_dir(&git_dir), top: folder.to_owned() });
        }
        if folder == "/" {
            return None;
        }
        folder = parent(folder);
    }
}

fn is_at_a_remote(disk: &Disk, found: &Found, branch: &str) -> bool {
    let remotes = join(&found.common_dir, "refs/remotes");
    let is_loose = |remote| disk.entry(&format!("{remotes}/{remote}/{branch}")) == Entry::File;
    let is_meant = |name: &str| {
        let below_remote = name.strip_prefix("refs/remotes/").and_then(|it| it.split_once('/'));
        below_remote.is_some_and(|(_, name)| name == branch)
    };
    disk.list(&remotes).iter().any(is_loose) || has_packed_ref(disk, found, is_meant)
}

fn has_ref(disk: &Disk, found: &Found, name: &str) -> bool {
    disk.entry(&join(&found.common_dir, name)) == Entry::File
        || has_packed_ref(disk, found, |it| it == name)
}

fn has_packed_ref(disk: &Disk, found: &Found, is_meant: impl Fn(&str) -> bool) -> bool {
    let text = disk.text(&join(&found.common_dir, "packed-refs")).unwrap_or_default();
    text.lines().filter_map(|line| line.split_once(' ')).any(|(_, name)| is_meant(name))
}

fn has_hook(disk: &Disk, found: &Found, hooks: &[&str]) -> bool {
    if hooks.is_empty() {
        return false;
    }
    let configs = disk.git_configs(&found.common_dir);
    if configs.iter().any(|text| git_settings(text).any(|(key, _)| key.starts_with("hook."))) {
        return true;
    }
    let folders = disk.hook_folders_of(&found.top, &found.common_dir);
    folders.iter().any(|folder| {
        hooks.iter().any(|hook| disk.resolve(&join(folder, hook)).entry != Entry::Missing)
    })
}

fn names_a_program(disk: &Disk, found: &Found) -> bool {
    const AS_CLONED: [&str; 7] = [
        "remote.url",
        "remote.fetch",
        "remote.promisor",
        "remote.tagopt",
        "submodule.url",
        "submodule.active",
        "core.worktree",
    ];
    let path = join(&found.common_dir, "config");
    let is_harmless = |(key, value): (String, &str)| {
        is_harmless_git_setting(&key) && key != "extensions.worktreeconfig"
            || AS_CLONED.contains(&key.as_str()) && !value.contains("::")
    };
    // `status` may write the index, and so run this hook.
    has_hook(disk, found, &["post-index-change"])
        || disk.entry(&path) != Entry::Missing
            && disk.text(&path).is_none_or(|text| !git_settings(&text).all(is_harmless))
}
