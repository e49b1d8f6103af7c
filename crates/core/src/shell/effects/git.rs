//! Whether a git command would run a program that a repository brings with it.

use super::program::Invocation;
use crate::Entry;
use crate::path::{Disk, join, parent};
use crate::programs::{Role, git_setting_command, is_harmless_git_setting};
use crate::shell::analysis::Analysis;
use crate::value::Value;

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
        has_own_setting
            || folders.iter().filter(|it| !hooks.is_empty() || *it != self.disk.top()).any(
                |folder| {
                    find(self.disk, folder).is_some_and(|found| {
                        has_hook(self.disk, &found, &hooks)
                            || self.is_nested(&found) && names_a_program(self.disk, &found)
                    })
                },
            )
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

fn has_hook(disk: &Disk, found: &Found, hooks: &[&str]) -> bool {
    if hooks.is_empty() {
        return false;
    }
    let home = &disk.workspace().home;
    let mut folders = vec![join(&found.common_dir, "hooks")];
    for file in [
        join(&found.common_dir, "config"),
        join(home, ".gitconfig"),
        join(home, ".config/git/config"),
    ] {
        let text = disk.text(&file).unwrap_or_default();
        for (key, value) in settings(&text) {
            if key == "core.hookspath" {
                folders.push(
                    value
                        .strip_prefix("~/")
                        .map_or_else(|| join(&found.top, value), |rest| join(home, rest)),
                );
            } else if key.starts_with("hook.") {
                return true;
            }
        }
    }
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
            && disk.text(&path).is_none_or(|text| !settings(&text).all(is_harmless))
}

/// Each setting of a git config, as `section.name` in lower case, with its value. A line that is
/// not understood gives a name that is no setting's.
fn settings(text: &str) -> impl Iterator<Item = (String, &str)> {
    let mut section = String::new();
    text.lines().filter_map(move |line| {
        let mut line = line.trim();
        if let Some((heading, rest)) = line.strip_prefix('[').and_then(|it| it.split_once(']')) {
            section =
                heading.split([' ', '.', '\t']).next().unwrap_or_default().to_ascii_lowercase();
            line = rest.trim();
        }
        if line.is_empty() || line.starts_with(['#', ';']) {
            return None;
        }
        let (name, value) = line.split_once('=').unwrap_or((line, ""));
        let is_plain = !line.ends_with('\\')
            && name.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let key = if is_plain {
            format!("{section}.{}", name.trim().to_ascii_lowercase())
        } else {
            String::from("?")
        };
        Some((key, value.trim().trim_matches('"')))
    })
}
