//! Files that run code later, with nobody asked: a change to one outlasts the call that made it.

use crate::path::{Disk, below, components, file_name, is_within, join};

/// In any folder, with all that is below them. They are written in lower case.
#[rustfmt::skip]
const ANYWHERE: &[&str] = &[
    ".husky", ".githooks", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml", ".envrc",
    ".mcp.json", ".claude.json", "opencode.json", "opencode.jsonc",
];

/// The folders of editors and code hosts, each with its parts that run code.
const TOOL_FOLDERS: &[(&str, &[&str])] = &[
    (".vscode", &["tasks.json", "launch.json", "settings.json", "mcp.json"]),
    (".zed", &["tasks.json", "debug.json", "settings.json"]),
    (".idea", &["runconfigurations", "workspace.xml", "watchertasks.xml", "startup.xml"]),
    (".github", &["hooks", "skills", "mcp.json"]),
];

#[rustfmt::skip]
const AGENT_FOLDERS: &[&str] = &[
    ".agents", ".claude", ".codex", ".copilot", ".cursor", ".gemini", ".opencode", ".pi", ".qwen",
];

/// What an agent loads from its folder.
#[rustfmt::skip]
const AGENT_PARTS: &[&str] = &[
    "settings.json", "settings.local.json", "config.toml", "hooks.json", "mcp.json", "mcp-config.json",
    "models.json", "agents", "bin", "commands", "extensions", "git", "hooks", "npm", "plugin",
    "plugins", "policies", "skills", "tool", "tools",
];

#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".bashrc.d",
    ".profile", ".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".oh-my-zsh", ".config/fish",
    ".config/zsh", ".config/direnv", ".gitconfig", ".config/git", ".ssh", ".codex/rules",
    ".config/opencode", ".config/autostart", ".config/systemd", "Library/LaunchAgents",
];

#[rustfmt::skip]
const ON_THE_SYSTEM: &[&str] = &[
    "/etc/profile", "/etc/profile.d", "/etc/bash.bashrc", "/etc/bashrc", "/etc/zsh", "/etc/zshrc",
    "/etc/gitconfig", "/etc/crontab", "/etc/cron.d", "/etc/systemd",
];

/// Packages ship such files, and nothing reads them there.
const PACKAGE_FOLDERS: &[&str] = &["node_modules", "site-packages"];

/// Where the files are that no name gives away.
pub(crate) struct AutorunPlaces {
    /// The folder that the repository's checkouts share.
    git_dir: Option<String>,
    hook_folders: Vec<String>,
    start_up_files: Vec<String>,
    /// An agent's folder may have been moved, and so have any name.
    agent_folders: Vec<String>,
}

impl AutorunPlaces {
    pub(crate) fn find(disk: &Disk) -> Self {
        let (home, mut start_up_files) = (disk.home(), Vec::new());
        for name in IN_HOME {
            let named = join(&home.target, name);
            // A start-up file is often a symlink into a repository of dotfiles.
            let resolved = disk.resolve_at_home(name);
            start_up_files.extend(resolved.through_link.then_some(resolved.target));
            start_up_files.push(named);
        }
        let own = disk.workspace().free_reads.iter();
        let agent_folders = own.map(|folder| disk.named_place(folder).target.clone()).collect();
        let git_dir = disk.git_dir(disk.top()).map(|own| disk.common_dir(&own));
        let hook_folders = git_dir.as_ref().map(|it| hook_folders(disk, it)).unwrap_or_default();
        Self { git_dir, hook_folders, start_up_files, agent_folders }
    }
}

/// Where the hooks of the repository's checkouts are, with symlinks followed.
fn hook_folders(disk: &Disk, common_dir: &str) -> Vec<String> {
    let named = disk.checkouts().iter().flat_map(|top| disk.hook_folders_of(top, common_dir));
    let resolved = named.map(|folder| disk.resolve(&folder).target);
    // `core.hooksPath = .` would make a hook of every file.
    resolved.filter(|folder| !is_within(folder, disk.top())).collect()
}

/// Whether the absolute, normal `path` is such a file, or a folder of them.
pub(crate) fn is_autorun(disk: &Disk, path: &str) -> bool {
    let AutorunPlaces { hook_folders, start_up_files, agent_folders, .. } = disk.autorun_places();
    let is_agents_own = |folder: &String| {
        let part = below(folder, path).and_then(|rest| components(rest).next());
        part.is_some_and(|part| AGENT_PARTS.contains(&part))
    };
    has_autorun_name(&path.to_ascii_lowercase())
        || ON_THE_SYSTEM.iter().any(|place| is_within(place, path))
        || hook_folders.iter().chain(start_up_files).any(|place| disk.holds(place, path))
        || agent_folders.iter().any(is_agents_own)
}

/// Whether a folder that is put in the place of `path` could bring such a file with it.
pub(crate) fn holds_autorun(disk: &Disk, path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    AGENT_FOLDERS.contains(&name.as_str())
        || TOOL_FOLDERS.iter().any(|(folder, _)| *folder == name)
        || !is_within(path, disk.top())
            && disk.autorun_places().hook_folders.iter().any(|it| is_within(path, it))
}

fn has_autorun_name(path: &str) -> bool {
    let names: Vec<&str> =
        components(path).take_while(|name| !PACKAGE_FOLDERS.contains(name)).collect();
    let starts_one = |rest: &[&str]| match rest {
        [".git", inside @ ..] => !is_harmless_in_git(inside),
        [name, ..] if ANYWHERE.contains(name) => true,
        [name] => name.ends_with(".code-workspace"),
        [".pi", "agent", part, ..] => AGENT_PARTS.contains(part),
        [folder, part, ..] if AGENT_FOLDERS.contains(folder) => AGENT_PARTS.contains(part),
        [folder, part, ..] => {
            TOOL_FOLDERS.iter().any(|(name, parts)| name == folder && parts.contains(part))
        }
        [] => false,
    };
    (0..names.len()).filter_map(|start| names.get(start..)).any(starts_one)
}

/// Besides its config and hooks, several files in `.git` can point git at others. So only those
/// that people do write by hand are left out.
fn is_harmless_in_git(inside: &[&str]) -> bool {
    match inside {
        ["info", "exclude"] | ["commit_editmsg" | "merge_msg"] => true,
        [.., name] => name.ends_with(".lock"),
        [] => false,
    }
}

/// Whether `path` is in the repository's git folder, and is read, or is one of the records that git
/// itself writes at every commit. What could make git run a program is none.
pub(crate) fn is_git_record(disk: &Disk, path: &str, is_read: bool) -> bool {
    const RUNS_CODE: [&str; 4] = ["config", "config.worktree", "commondir", "gitdir"];
    let AutorunPlaces { git_dir, hook_folders, .. } = disk.autorun_places();
    let Some(inside) = git_dir.as_ref().and_then(|git_dir| below(git_dir, path)) else {
        return false;
    };
    // A branch can have any name. A submodule's name can have slashes, so its records stay suspect.
    let runs_code = match Vec::from_iter(components(inside)).as_slice() {
        ["refs" | "logs" | "objects", _, ..] | ["worktrees", _, "refs" | "logs", _, ..] => false,
        // A symlink or a moved folder in the place of these could bring such a file.
        [""] | ["modules" | "worktrees"] | ["worktrees", _] => true,
        ["modules", ..] if disk.entry(path) != crate::Entry::File && !is_in_records(inside) => true,
        names => names.contains(&"hooks") || RUNS_CODE.contains(&file_name(path)),
    };
    is_read || !runs_code && !hook_folders.iter().any(|folder| is_within(folder, path))
}

fn is_in_records(inside: &str) -> bool {
    inside.ends_with(".lock")
        || ["/objects/", "/refs/", "/logs/"].iter().any(|it| inside.contains(it))
}
