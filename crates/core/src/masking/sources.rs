//! Where the secrets are.

use super::Scope;
use crate::guard::{self, is_template};
use crate::path::{file_name, is_within, join};
use crate::{Action, Entry};

/// A repository with more files that the user denies is taken to hold data there, not settings.
const MOST_DENIED_BY_USER: usize = 200;
const MOST_TRACKED_SETTINGS: usize = 500;
#[rustfmt::skip]
const SETTINGS_EXTENSIONS: &[&str] = &[
    "cfg", "cnf", "conf", "config", "env", "hcl", "ini", "json", "jsonc", "properties", "tf", "toml",
    "xml", "yaml", "yml",
];
const SETTINGS_NAMES: &[&str] = &["Containerfile", "Dockerfile", "Makefile", "Procfile"];

/// What masking needs from outside, beyond a [`PathProbe`](crate::PathProbe).
pub trait SecretSources: Send + Sync {
    /// The agent's environment.
    fn variables(&self) -> Vec<(String, String)>;

    /// The absolute paths of the files that `search` wants, the shallowest first. Installed packages
    /// and build output may be left out.
    fn files(&self, search: &FileSearch<'_>) -> Vec<String>;

    /// The text of the small file at `path`, in whatever encoding it was saved.
    fn text(&self, path: &str) -> Option<String>;

    /// The names that `pick` takes from the git index at `index`. They may be cached until that
    /// changes.
    fn names_in_index(&self, index: &str, pick: &dyn Fn() -> Vec<String>) -> Vec<String> {
        let _ = index;
        pick()
    }
}

/// A search of a whole checkout, whose result may be cached.
#[non_exhaustive]
pub struct FileSearch<'a> {
    /// The folder to search.
    pub top: &'a str,
    /// Whether a file, given by its absolute path, is wanted.
    pub wants: &'a dyn Fn(&str) -> bool,
    /// It is another text whenever `wants` would answer otherwise.
    pub key: &'a str,
    /// Whether a new file deep in the tree must be found within seconds.
    pub is_thorough: bool,
}

impl<'a> FileSearch<'a> {
    /// A thorough search.
    pub fn new(top: &'a str, wants: &'a dyn Fn(&str) -> bool, key: &'a str) -> Self {
        Self { top, wants, key, is_thorough: true }
    }
}

impl std::fmt::Debug for FileSearch<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("FileSearch").field("top", &self.top).finish_non_exhaustive()
    }
}

/// The files that matter to masking.
#[derive(Default)]
pub(super) struct Files {
    pub denied: Vec<String>,
    /// Templates such as `.env.example`, and secret files that a rule allows.
    pub public: Vec<String>,
}

impl Scope<'_> {
    pub(super) fn files(self, sources: &dyn SecretSources, is_thorough: bool) -> Files {
        let (disk, mut files) = (self.resolver.disk(), Files::default());
        let own_denies = self.resolver.own_read_denies(self.agent);
        let wants = |path: &str| {
            guard::is_listed(disk, path)
                || own_denies.is_some() && could_hold_settings(path) && self.denies(path)
        };
        let key = own_denies.as_deref().unwrap_or_default();
        let home = &disk.home().target;
        let mut tops = vec![disk.top()];
        tops.extend(disk.workspace().repository.as_ref().map(|it| it.main.as_str()));
        tops.dedup();
        let mut paths = Vec::new();
        for top in tops.into_iter().filter(|top| !is_within(top, home)) {
            paths.extend(sources.files(&FileSearch { top, wants: &wants, key, is_thorough }));
        }
        let mut by_user = 0;
        paths.retain(|path| {
            by_user += usize::from(!guard::is_listed(disk, path));
            by_user <= MOST_DENIED_BY_USER || guard::is_listed(disk, path)
        });
        let in_home = disk.entries(home).into_iter().filter(|(_, entry)| *entry != Entry::Folder);
        paths.extend(in_home.map(|(name, _)| join(home, &name)).filter(|path| wants(path)));
        paths.extend(guard::files_at_home(disk));
        for path in paths {
            match self.resolver.verdict_on_file(&path, self.agent) {
                Some(Action::Deny) if !files.denied.contains(&path) => files.denied.push(path),
                Some(Action::Allow) => files.public.push(path),
                None if is_template(file_name(&path)) => files.public.push(path),
                _ => {}
            }
        }
        files
    }

    /// The settings files that git tracks, and that the agent may read.
    pub(super) fn tracked_settings(self, sources: &dyn SecretSources) -> Vec<String> {
        let disk = self.resolver.disk();
        let pick = || {
            let tracked = disk.tracked(disk.top()).unwrap_or_default();
            let names = tracked.iter().filter(|file| !file.is_link && is_settings(&file.path));
            let mut names = Vec::from_iter(names.map(|file| &file.path));
            names.sort_by_key(|name| name.matches('/').count());
            names.into_iter().take(MOST_TRACKED_SETTINGS).cloned().collect()
        };
        let Some(git_dir) = disk.git_dir(disk.top()) else { return Vec::new() };
        let names = sources.names_in_index(&join(&git_dir, "index"), &pick);
        let paths = names.iter().map(|name| join(disk.top(), name));
        let is_open = |path: &String| {
            self.resolver.verdict_on_file(path, self.agent).is_none_or(|it| it == Action::Allow)
        };
        paths.filter(is_open).collect()
    }

    pub(super) fn denies(self, path: &str) -> bool {
        self.resolver.verdict_on_file(path, self.agent) == Some(Action::Deny)
    }
}

fn is_settings(path: &str) -> bool {
    let name = file_name(path);
    let has_extension =
        name.rsplit_once('.').is_some_and(|(_, it)| SETTINGS_EXTENSIONS.contains(&it));
    has_extension && !name.contains("lock.") || SETTINGS_NAMES.iter().any(|it| name.starts_with(it))
}

fn could_hold_settings(path: &str) -> bool {
    let name = file_name(path).trim_start_matches('.');
    is_settings(path) || !name.contains('.') || name.ends_with(".txt") || name.ends_with(".sh")
}
