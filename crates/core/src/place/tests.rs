use std::sync::Arc;

use super::Place::{self, *};
use crate::normalize_path;
use crate::path::Disk;
use crate::testing::{HOME, PROJECT, Setup};

fn disk_of(mut setup: Setup) -> Disk {
    let probe = Arc::new(setup.disk);
    setup.workspace.repository = crate::Repository::find(probe.clone(), &setup.workspace);
    Disk::new(probe, Arc::new(setup.workspace))
}

#[track_caller]
fn check(disk: &Disk, place: Place, inside: &[&str], outside: &[&str]) {
    for (paths, expected) in [(inside, true), (outside, false)] {
        for path in paths {
            let absolute = normalize_path(PROJECT, &path.replace('~', HOME));
            assert_eq!(place.holds(disk, &absolute), expected, "{place:?} {path}");
        }
    }
}

#[test]
fn a_worktree_is_the_repositorys_only_if_it_says_so_too() {
    let disk = disk_of(Setup::new("").on_disk(&[
        ".git/worktrees/a/gitdir <- /home/me/topic/.git",
        "../topic/.git <- gitdir: /home/me/project/.git/worktrees/a",
        ".git/worktrees/b/gitdir <- /home/me/claimed/.git",
        "../claimed/.git/",
    ]));
    check(&disk, Repository, &["a", "../topic/a"], &["../claimed/a", "../topical/a", "~"]);
}

#[test]
fn the_system_holds_toolchains_and_no_login() {
    let mut setup = Setup::new("");
    setup.workspace.toolchains = vec!["/data/go".into(), "/home".into()];
    let disk = disk_of(setup);
    check(
        &disk,
        System,
        &["/usr/include/a.h", "/proc/cpuinfo", "~/.cargo/registry/a", "/data/go/a"],
        &["~/.cargo/config.toml", "~/.m2/settings.xml", "~/.npm/_logs/a", "~/a", "/var/log/a", "/"],
    );
    let private = ["/proc/1/environ", "/proc/1/task/1/environ", "/run/secrets/a", "/etc/shadow"];
    check(&disk, Private, &private, &["/proc/1/status", "/etc/hosts"]);
}

#[test]
fn an_agents_notes_are_not_private_though_they_lie_among_its_transcripts() {
    let mut setup = Setup::new("");
    setup.workspace.free_reads = vec![format!("{HOME}/.agent")];
    setup.workspace.private = vec![format!("{HOME}/.agent/projects")];
    setup.workspace.notes = vec![format!("{HOME}/.agent/projects/*/memory")];
    let (disk, note) = (disk_of(setup), "~/.agent/projects/a/memory/b.md");
    check(&disk, Notes, &[note], &["~/.agent/projects/a", "~/.agent/projects/a/b/memory"]);
    check(&disk, Private, &["~/.agent/projects/a/log.jsonl"], &[note, "~/.agent/docs/a"]);
    check(&disk, Autorun, &["~/.agent/extensions/a.ts"], &[note]);
}

#[test]
fn files_that_run_code_later_are_found_by_name_by_setting_and_through_a_symlink() {
    let disk = disk_of(Setup::new("").on_disk(&[
        ".git/config <- [core]\n\thooksPath = tools/hooks",
        "../.zshrc -> project/dotfiles/zshrc",
    ]));
    check(
        &disk,
        Autorun,
        &[
            ".git",
            ".git/config",
            ".git/modules/a/hooks/pre-push",
            "web/.husky/pre-commit",
            "tools/hooks/pre-commit",
            "dotfiles/zshrc",
            ".MCP.json",
            ".vscode/tasks.json",
            ".claude/skills/a/SKILL.md",
            "~/.pi/agent/extensions/a.ts",
            "~/.ssh/config",
            "~/.gitconfig",
        ],
        &[
            ".git/index.lock",
            ".git/info/exclude",
            ".gitignore",
            ".github/workflows/ci.yml",
            ".vscode/extensions.json",
            ".claude/plans/a.md",
            ".claude/worktrees/a/src/hooks/b.ts",
            "node_modules/a/.husky/pre-commit",
            "src/hooks/a.ts",
            "tools/a.sh",
        ],
    );
}
