//! Places: sets of files that a pattern cannot spell, since they depend on the machine, the
//! repository or the agent.
//!
//! A path rule names one by its whole pattern, as in `"$repository": "allow"`. So a preset stays
//! plain data that `askgate config show` can list, and a user's later rule overrides it as it would
//! any other.

mod autorun;
mod built;
mod caches;
mod protected;
mod settings;
mod system;
#[cfg(test)]
mod tests;
mod toolchains;

pub(crate) use autorun::{AutorunPlaces, holds_autorun, is_autorun, is_git_record};
pub(crate) use built::{is_build_output, is_named_like_build};
pub use caches::MOVABLE_CACHES;
pub(crate) use caches::find_caches;
pub(crate) use protected::ProtectedPlaces;
pub(crate) use settings::{SHELL_START_UP, is_harmless_setting};
pub(crate) use toolchains::find_toolchains;

use crate::path::{Disk, below, components, is_within};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// The repository with its worktrees, or else the project.
    Repository,
    Temporary,
    /// The system's folders, toolchains and package caches.
    System,
    /// The agent's own folders.
    Agent,
    /// The agent's plans and memory.
    Notes,
    /// What is not to be read in the other places: credentials, transcripts and logs.
    Private,
    /// Files that run code later.
    Autorun,
    /// Every file, if the project is the home folder or above it.
    StartedAtHome,
}

impl Place {
    /// The place that a rule's whole `pattern` names.
    pub(crate) fn named(pattern: &str) -> Option<Self> {
        Some(match pattern.strip_prefix('$')? {
            "repository" => Self::Repository,
            "temporary" => Self::Temporary,
            "system" => Self::System,
            "agent" => Self::Agent,
            "notes" => Self::Notes,
            "private" => Self::Private,
            "autorun" => Self::Autorun,
            "started-at-home" => Self::StartedAtHome,
            _ => return None,
        })
    }

    /// Whether the absolute, normal `path` is in it.
    pub(crate) fn holds(self, disk: &Disk, path: &str) -> bool {
        match self {
            Self::Repository => is_within(disk.top(), path) || disk.is_in_worktree(path),
            Self::Temporary => disk.is_temporary(path) || disk.is_temporary_root(path),
            Self::System => system::holds(disk, path),
            Self::Agent => {
                let mut skills = disk.workspace().skill_roots.iter();
                agents_folders_around(disk, path).next().is_some()
                    || skills.any(|it| is_in_folder(disk, it, path))
            }
            Self::Notes => is_note(disk, path),
            Self::Private => system::is_private(path) || is_private(disk, path),
            Self::Autorun => is_autorun(disk, path),
            Self::StartedAtHome => is_within(disk.project(), &disk.home().target),
        }
    }
}

/// Those of the agent's own folders that hold `path`, as the workspace names them.
pub(crate) fn agents_folders_around<'a>(
    disk: &'a Disk,
    path: &'a str,
) -> impl Iterator<Item = &'a String> {
    disk.workspace().free_reads.iter().filter(move |folder| is_in_folder(disk, folder, path))
}

/// A symlink in the project could lead anywhere, so a folder that is reached by one opens nothing.
fn is_in_folder(disk: &Disk, folder: &str, path: &str) -> bool {
    let resolved = disk.named_place(folder);
    !resolved.through_project_link && is_within(&resolved.target, path)
}

/// Whether `path` is in one of the agent's own folders that lies inside the folder `private`, and
/// so is an exception to it.
pub(crate) fn is_excepted_from(disk: &Disk, private: &str, path: &str) -> bool {
    agents_folders_around(disk, path).any(|own| own != private && is_within(private, own))
}

fn is_private(disk: &Disk, path: &str) -> bool {
    let holds_path = |private: &String| {
        disk.holds(&disk.named_place(private).target, path)
            && !is_excepted_from(disk, private, path)
    };
    disk.workspace().private.iter().any(holds_path) && !is_note(disk, path)
}

fn is_note(disk: &Disk, path: &str) -> bool {
    disk.workspace().notes.iter().any(|notes| {
        let (folder, below_any) = notes.split_once("/*/").unwrap_or((notes, ""));
        let folder = disk.named_place(folder);
        let Some(rest) = below(&folder.target, path) else { return false };
        let mut names = components(rest).skip(1);
        !folder.through_project_link
            && (below_any.is_empty()
                || components(below_any)
                    .all(|wanted| names.next().is_some_and(|it| wanted == "*" || it == wanted)))
    })
}
