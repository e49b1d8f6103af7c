//! Finds the git repository around a folder, from its files alone. Running `git` would be slow, and
//! a repository's config can make it run programs.

use std::sync::Arc;

use super::{Disk, Entry, PathProbe, Resolved, below, file_name, is_within, join, parent};
use crate::Workspace;

/// The repository that an agent was started in. Every path is absolute, with its symlinks followed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repository {
    /// The folder that the agent was started in.
    pub start: String,
    /// The top of the checkout that holds `start`.
    pub root: String,
    /// The top of the main checkout. It differs from `root` in a linked worktree, and is what trust
    /// and project grants belong to.
    pub main: String,
    /// The top of the outermost repository that holds `root`, as a superproject holds a submodule.
    /// Usually it is `root` itself.
    pub outermost: String,
}

impl Repository {
    /// The repository around the workspace's project. The home folder is never one, since a
    /// repository of dotfiles there would make one project of everything.
    pub fn find(probe: Arc<dyn PathProbe>, workspace: &Workspace) -> Option<Self> {
        let disk = Disk::new(probe, Arc::new(Workspace::new(&workspace.project, &workspace.home)));
        let (start, home) = (disk.project(), disk.resolve(&workspace.home).target);
        let mut roots = Vec::new();
        let mut folder = start;
        while folder != home && folder != "/" {
            if disk.entry(&join(folder, ".git")) != Entry::Missing {
                roots.push(folder);
            }
            folder = parent(folder);
        }
        let (root, outermost) = (*roots.first()?, *roots.last()?);
        let main = main_checkout(&disk, root).filter(|main| *main != home);
        Some(Self {
            start: start.to_owned(),
            root: root.to_owned(),
            main: main.unwrap_or_else(|| root.to_owned()),
            outermost: outermost.to_owned(),
        })
    }

    /// The top of each of its checkouts as they now stand: the main one, then the linked worktrees.
    pub(super) fn checkouts(&self, disk: &Disk) -> Vec<String> {
        let mut checkouts = vec![self.main.clone()];
        // A bare repository has no `.git` of its own, and a submodule's points elsewhere.
        let git_dir = disk.git_dir(&self.main).unwrap_or_else(|| self.main.clone());
        checkouts.extend(linked_worktrees(disk, &git_dir));
        checkouts
    }
}

/// The top of each worktree that is linked to the repository in `common_dir`.
fn linked_worktrees(disk: &Disk, common_dir: &str) -> Vec<String> {
    let worktrees = join(common_dir, "worktrees");
    let dot_git = |name: &String| pointer(disk, &format!("{worktrees}/{name}/gitdir"));
    disk.list(&worktrees).iter().filter_map(dot_git).map(|it| parent(&it).to_owned()).collect()
}

impl Disk {
    /// The top of the checkout that holds the resolved `folder`.
    pub(crate) fn checkout_around(&self, mut folder: &str) -> Option<String> {
        while self.entry(&join(folder, ".git")) == Entry::Missing {
            if folder == "/" {
                return None;
            }
            folder = parent(folder);
        }
        Some(folder.to_owned())
    }

    /// Where git keeps the index of the checkout at `top`.
    pub(crate) fn git_dir(&self, top: &str) -> Option<String> {
        let found = self.resolve(&join(top, ".git"));
        if found.entry == Entry::Folder { Some(found.target) } else { pointer(self, &found.target) }
    }

    /// Where the checkouts of one repository keep its settings and hooks.
    pub(crate) fn common_dir(&self, git_dir: &str) -> String {
        pointer(self, &join(git_dir, "commondir")).unwrap_or_else(|| git_dir.to_owned())
    }

    /// The one worktree, of the repository around `folder`, whose path ends in `name`. Git tries that
    /// before it takes `name` for a path.
    pub(crate) fn worktree_named(&self, folder: &str, name: &str) -> Option<String> {
        let common_dir = self.common_dir(&self.git_dir(&self.checkout_around(folder)?)?);
        let mut found = linked_worktrees(self, &common_dir);
        found.retain(|top| top.ends_with(&format!("/{name}")));
        if found.len() == 1 { found.pop() } else { None }
    }

    /// The top of the repository that the agent works in, or else the folder that it started in.
    pub(crate) fn top(&self) -> &str {
        self.workspace().repository.as_ref().map_or(self.project(), |it| &it.root)
    }

    /// Whether the resolved `path` is in one of the repository's checkouts. A worktree must name
    /// the repository in turn, since an archive can bring a `.git` that claims any folder.
    pub(crate) fn is_in_worktree(&self, path: &str) -> bool {
        let Some(repository) = &self.workspace().repository else { return false };
        self.checkouts().iter().any(|top| {
            is_within(top, path)
                && !is_within(top, &self.home().target)
                && (*top == repository.main
                    || main_checkout(self, top).is_some_and(|main| main == repository.main))
        })
    }

    /// Whether the resolved `path` is `/tmp` or `$TMPDIR` itself, with no home folder in it.
    pub(crate) fn is_temporary_root(&self, path: &str) -> bool {
        self.temporary_roots().any(|root| root.target == path)
            && !is_within(path, &self.home().target)
    }

    pub(crate) fn is_below_temporary_root(&self, path: &str) -> bool {
        let home = &self.home().target;
        self.temporary_roots().any(|root| {
            is_within(&root.target, parent(path))
                && !(is_within(&root.target, home) && is_within(home, path))
        })
    }

    /// Whether moving the resolved `folder` away would let another take the place of the project or
    /// of a temporary folder.
    pub(crate) fn is_landmark(&self, folder: &str) -> bool {
        is_within(folder, self.project())
            || self.temporary_roots().any(|it| is_within(folder, &it.target))
    }

    fn temporary_roots(&self) -> impl Iterator<Item = Arc<Resolved>> {
        let named = ["/tmp"].into_iter().chain(self.workspace().temporary.as_deref());
        named.map(|root| self.named_place(root))
    }

    /// Whether the resolved `path` lies in a temporary folder, and is no part of a repository or a
    /// home folder that lies there.
    pub(crate) fn is_temporary(&self, path: &str) -> bool {
        let home = &self.home().target;
        self.temporary_roots().any(|root| {
            let folder = &root.target;
            let lies_there = |place: &str| {
                is_within(folder, place) && (is_within(place, path) || is_within(path, place))
            };
            below(folder, path).is_some_and(|rest| !rest.is_empty())
                && !lies_there(self.top())
                && !lies_there(home)
                && self.checkout_around(path).is_none_or(|top| !is_within(folder, &top))
        })
    }
}

/// Where the repository of the linked worktree at `root` is. Any folder can claim to be a worktree,
/// and so claim a repository's trust and grants, so the repository must name it in turn.
fn main_checkout(disk: &Disk, root: &str) -> Option<String> {
    let dot_git = join(root, ".git");
    let own_dir = pointer(disk, &dot_git)?;
    let worktrees = parent(&own_dir);
    if file_name(worktrees) != "worktrees" || pointer(disk, &join(&own_dir, "gitdir"))? != dot_git {
        return None;
    }
    let git_dir = parent(worktrees);
    Some(if file_name(git_dir) == ".git" { parent(git_dir) } else { git_dir }.to_owned())
}

/// Where a file leads in which git keeps the path of another.
fn pointer(disk: &Disk, file: &str) -> Option<String> {
    let text = disk.text(file)?;
    let path = text.strip_prefix("gitdir: ").unwrap_or(&text).trim_end_matches(['\n', '\r']);
    Some(disk.resolve(&join(parent(file), path)).target)
}
