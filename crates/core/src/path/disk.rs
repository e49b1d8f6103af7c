use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use foldhash::HashMap;

use super::spelling::{DATA_VOLUME, folded, is_within_in_any_case};
use super::{Entry, FileStamp, PathProbe, TrackedFile, below, components, is_within, join, parent};
use crate::Workspace;
use crate::guard::HomePlaces;
use crate::place::{AutorunPlaces, ProtectedPlaces, find_caches, find_toolchains};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;
/// Enough for a bundle of every public certificate authority.
const MAX_TEXT_BYTES: u64 = 1 << 20;
/// How many names the walks of one call may list together.
const MAX_WALKED: usize = 500_000;

/// One look at the disk. It remembers what it saw, so it must not outlive the calls that it was
/// made for.
pub(crate) struct Disk {
    probe: Arc<dyn PathProbe>,
    workspace: Arc<Workspace>,
    project: OnceCell<String>,
    protected: OnceCell<ProtectedPlaces>,
    guarded_places: OnceCell<HomePlaces>,
    checkouts: OnceCell<Vec<String>>,
    autorun_places: OnceCell<AutorunPlaces>,
    caches: OnceCell<Vec<String>>,
    toolchains: OnceCell<Vec<String>>,
    /// A path, and another under which its text is read.
    handle: RefCell<(String, String)>,
    entries: RefCell<HashMap<Box<str>, Entry>>,
    listings: RefCell<HashMap<Box<str>, Arc<[String]>>>,
    texts: RefCell<HashMap<Box<str>, Option<Arc<str>>>>,
    named_places: RefCell<HashMap<Box<str>, Arc<Resolved>>>,
    /// The last index that was read, with its checkout.
    index: RefCell<Option<(String, Option<Index>)>>,
    walked: Cell<usize>,
}

type Index = Arc<[TrackedFile]>;

/// Where a path leads.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Resolved {
    /// Absolute, with every link followed that could be.
    pub target: String,
    /// What is there: never a link, and `Unreadable` if the way could not be followed to its end.
    pub entry: Entry,
    pub through_link: bool,
    /// Whether one of the links is in the project, where a repository or the agent could have put
    /// it.
    pub through_project_link: bool,
}

impl Disk {
    pub(crate) fn new(probe: Arc<dyn PathProbe>, workspace: Arc<Workspace>) -> Self {
        Self {
            probe,
            workspace,
            project: OnceCell::new(),
            protected: OnceCell::new(),
            guarded_places: OnceCell::new(),
            checkouts: OnceCell::new(),
            autorun_places: OnceCell::new(),
            caches: OnceCell::new(),
            toolchains: OnceCell::new(),
            handle: RefCell::default(),
            texts: RefCell::default(),
            entries: RefCell::default(),
            listings: RefCell::default(),
            named_places: RefCell::default(),
            index: RefCell::default(),
            walked: Cell::new(0),
        }
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// The project's folder, its links followed.
    pub(crate) fn project(&self) -> &str {
        self.project.get_or_init(|| self.walk(String::new(), &self.workspace.project, None).target)
    }

    /// Whether `path` is `folder` or inside it, in any letter case that the disk takes for the
    /// same.
    pub(crate) fn holds(&self, folder: &str, path: &str) -> bool {
        is_within(folder, path)
            || self.workspace.ignores_case && is_within_in_any_case(folder, path)
    }

    /// Follows an absolute path as the kernel would, one component at a time, and on past what does
    /// not exist.
    pub(crate) fn resolve(&self, path: &str) -> Resolved {
        let project = self.project();
        let (start, rest) =
            below(project, path).map_or(("", path), |rest| (project.trim_end_matches('/'), rest));
        let mut target = String::with_capacity(path.len() + 1);
        target.push_str(start);
        self.walk(target, rest, Some(project))
    }

    /// [`resolve`](Self::resolve) for the relative `path` in the home folder. Dozens are looked at
    /// in each process, so the way to that folder is followed only once.
    pub(crate) fn resolve_at_home(&self, path: &str) -> Resolved {
        let home = self.home();
        if home.entry != Entry::Folder {
            return self.resolve(&join(&home.target, path));
        }
        let mut target = String::with_capacity(home.target.len() + path.len() + 1);
        target.push_str(home.target.trim_end_matches('/'));
        self.walk(target, path, Some(self.project()))
    }

    /// [`resolve`](Self::resolve) for a path that the policy or the workspace names, and so comes
    /// up again and again. It may start with `~`.
    pub(crate) fn named_place(&self, path: &str) -> Arc<Resolved> {
        if let Some(known) = self.named_places.borrow().get(path) {
            return known.clone();
        }
        let resolved = Arc::new(self.resolve_named(path));
        self.named_places.borrow_mut().insert(path.into(), resolved.clone());
        resolved
    }

    pub(crate) fn protected(&self) -> &ProtectedPlaces {
        self.protected.get_or_init(|| ProtectedPlaces::find(self))
    }

    /// [`resolve`](Self::resolve) for a path that may start with `~`.
    pub(crate) fn resolve_named(&self, path: &str) -> Resolved {
        match path.strip_prefix('~') {
            Some(rest) => self.resolve(&join(&self.workspace.home, rest.trim_start_matches('/'))),
            None => self.resolve(path),
        }
    }

    pub(crate) fn guarded_places(&self) -> &HomePlaces {
        self.guarded_places.get_or_init(|| HomePlaces::find(self))
    }

    /// The top of each checkout of the repository, if there is one.
    pub(crate) fn checkouts(&self) -> &[String] {
        self.checkouts.get_or_init(|| {
            let repository = self.workspace.repository.as_ref();
            repository.map(|repository| repository.checkouts(self)).unwrap_or_default()
        })
    }

    pub(crate) fn autorun_places(&self) -> &AutorunPlaces {
        self.autorun_places.get_or_init(|| AutorunPlaces::find(self))
    }

    /// The package caches that a confined command may write.
    pub(crate) fn caches(&self) -> &[String] {
        self.caches.get_or_init(|| find_caches(self))
    }

    /// What `PATH` leads to.
    pub(crate) fn toolchains(&self) -> &[String] {
        self.toolchains.get_or_init(|| find_toolchains(self))
    }

    /// Looks at each file afresh from now on. Where the workspace's own places are stays known.
    pub(crate) fn forget_files(&self) {
        self.entries.borrow_mut().clear();
        self.listings.borrow_mut().clear();
        self.texts.borrow_mut().clear();
        self.handle.borrow_mut().0.clear();
    }

    /// Has the text of `path` read through `handle`, until another is set.
    pub(crate) fn read_through(&self, path: &str, handle: &str) {
        let (own_path, own_handle) = &mut *self.handle.borrow_mut();
        path.clone_into(own_path);
        handle.clone_into(own_handle);
    }

    /// The home folder, its links followed.
    pub(crate) fn home(&self) -> Arc<Resolved> {
        self.named_place(&self.workspace.home)
    }

    /// The text of the small file that `path` leads to.
    pub(crate) fn text(&self, path: &str) -> Option<Arc<str>> {
        /// One call can name thousands of files, and their texts must not all stay in memory.
        const MOST_KEPT: usize = 16;
        if let Some(known) = self.texts.borrow().get(path) {
            return known.clone();
        }
        let file = match &*self.handle.borrow() {
            (pinned, handle) if pinned == path => handle.clone(),
            _ => Some(self.resolve(path)).filter(|file| file.entry == Entry::File)?.target,
        };
        let text = self.probe.text(&file, MAX_TEXT_BYTES).map(Arc::from);
        let mut texts = self.texts.borrow_mut();
        if texts.len() == MOST_KEPT {
            texts.clear();
        }
        texts.insert(path.into(), text.clone());
        text
    }

    /// Whether `path` leads to a small text file that passes `test`.
    pub(crate) fn holds_text(&self, path: &str, test: fn(&str) -> bool) -> bool {
        self.text(path).is_some_and(|text| test(&text))
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, folder: &str) -> Arc<[String]> {
        if let Some(known) = self.listings.borrow().get(folder) {
            return known.clone();
        }
        let mut names = self.probe.list(folder);
        names.sort_unstable();
        let names = Arc::<[String]>::from(names);
        self.listings.borrow_mut().insert(folder.into(), names.clone());
        names
    }

    /// What a folder holds, sorted. A walk sees each folder once, so this is not remembered.
    pub(crate) fn entries(&self, folder: &str) -> Vec<(String, Entry)> {
        let mut entries = self.probe.entries(folder);
        entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        entries
    }

    /// Starts the count of walked names afresh, for the next call.
    pub(crate) fn begin_call(&self) {
        self.walked.set(0);
    }

    /// Whether this call may walk `names` more.
    pub(crate) fn pay_for_walking(&self, names: usize) -> bool {
        self.walked.set(self.walked.get().saturating_add(names));
        self.walked.get() <= MAX_WALKED
    }

    /// The files that git tracks in the checkout at `top`, sorted.
    pub(crate) fn tracked(&self, top: &str) -> Option<Index> {
        let mut index = self.index.borrow_mut();
        if index.as_ref().is_none_or(|(checkout, _)| checkout != top) {
            let path = join(&self.git_dir(top)?, "index");
            // A repository has no index until something is staged.
            let is_new = self.entry(&path) == Entry::Missing;
            let mut files = if is_new { Some(Vec::new()) } else { self.probe.tracked(&path) };
            files
                .iter_mut()
                .for_each(|files| files.sort_by(|left, right| left.path.cmp(&right.path)));
            *index = Some((top.to_owned(), files.map(Arc::from)));
        }
        index.as_ref()?.1.clone()
    }

    /// What the file at `path` was like when it was staged, if git tracks it.
    pub(crate) fn staged(&self, path: &str) -> Option<FileStamp> {
        let top = self.checkout_around(parent(path))?;
        let (files, name) = (self.tracked(&top)?, below(&top, path)?);
        let at = files.binary_search_by(|file| file.path.as_str().cmp(name)).ok()?;
        files.get(at).map(|file| file.stamp)
    }

    /// Whether the file at `path` is tracked, and has not changed since it was staged.
    pub(crate) fn is_as_staged(&self, path: &str) -> bool {
        self.staged(path).is_some_and(|stamp| self.stamp(path) == Some(stamp))
    }

    pub(crate) fn stamp(&self, path: &str) -> Option<FileStamp> {
        self.probe.stamp(path)
    }

    /// What is at a path whose folders are all resolved.
    pub(crate) fn entry(&self, path: &str) -> Entry {
        if let Some(known) = self.entries.borrow().get(path) {
            return known.clone();
        }
        let entry = match self.probe.entry(path) {
            _ if differs_by_process(path) => Entry::Unreadable,
            // The real name is not UTF-8, so this is not the file that would be opened.
            Entry::Missing if path.contains(char::REPLACEMENT_CHARACTER) => Entry::Unreadable,
            entry => entry,
        };
        self.entries.borrow_mut().insert(path.into(), entry.clone());
        entry
    }

    fn walk(&self, target: String, path: &str, project: Option<&str>) -> Resolved {
        let resolved = Resolved {
            target,
            entry: Entry::Folder,
            through_link: false,
            through_project_link: false,
        };
        let mut walk =
            Walk { disk: self, project, resolved, links: 0, past_the_end: 0, lost: false };
        walk.follow(path);
        let Walk { mut resolved, lost, .. } = walk;
        if resolved.target.is_empty() {
            resolved.target.push('/');
        }
        if lost {
            resolved.entry = Entry::Unreadable;
        }
        resolved
    }
}

/// `/proc/self/cwd` and `/proc/self/fd/3` lead somewhere else for the command than they do for the
/// gate.
fn differs_by_process(path: &str) -> bool {
    path.strip_prefix("/proc/").is_some_and(|rest| rest.ends_with("/cwd") || rest.contains("/fd/"))
}

struct Walk<'a> {
    disk: &'a Disk,
    project: Option<&'a str>,
    resolved: Resolved,
    links: usize,
    /// How many components of the target lie beyond the last real folder.
    past_the_end: usize,
    lost: bool,
}

impl Walk<'_> {
    fn follow(&mut self, path: &str) {
        for component in components(path) {
            match component {
                "" | "." => {}
                ".." => self.leave(),
                name => self.enter(name),
            }
        }
    }

    fn leave(&mut self) {
        let target = &mut self.resolved.target;
        target.truncate(target.rfind('/').unwrap_or(0));
        self.past_the_end = self.past_the_end.saturating_sub(1);
        self.resolved.entry = if self.past_the_end == 0 { Entry::Folder } else { Entry::Missing };
    }

    /// The ASCII name that the disk takes `name` for, as it takes `.ſſh` for `.ssh`.
    fn plain_spelling(&self, name: &str) -> Option<String> {
        if !self.disk.workspace.ignores_case || name.is_ascii() {
            return None;
        }
        let folder = if self.resolved.target.is_empty() { "/" } else { &self.resolved.target };
        let is_listed = || self.disk.list(folder).iter().any(|listed| listed == name);
        Some(folded(name)).filter(|plain| plain.is_ascii() && !is_listed())
    }

    fn enter(&mut self, name: &str) {
        if self.past_the_end == 0
            && self.resolved.target.eq_ignore_ascii_case(DATA_VOLUME)
            && self.disk.entry(&join("/", name)) == Entry::Folder
        {
            self.resolved.target.clear();
        }
        let plain = self.plain_spelling(name);
        self.resolved.target.extend(["/", plain.as_deref().unwrap_or(name)]);
        match if self.past_the_end > 0 {
            Entry::Missing
        } else {
            self.disk.entry(&self.resolved.target)
        } {
            Entry::Folder => self.resolved.entry = Entry::Folder,
            Entry::Link(text) if self.links < MAX_LINKS => {
                self.links += 1;
                self.resolved.through_link = true;
                self.resolved.through_project_link |=
                    self.project.is_some_and(|project| is_within(project, &self.resolved.target));
                self.leave();
                if text.starts_with('/') {
                    self.resolved.target.clear();
                }
                self.follow(&text);
            }
            end => {
                self.lost |= matches!(end, Entry::Link(_) | Entry::Unreadable);
                self.past_the_end += 1;
                self.resolved.entry = end;
            }
        }
    }
}
