//! Which rows of the table a path matches.

use std::borrow::Cow;

use super::index::Index;
use super::table::{HOME_PLACES, NAMES, PLACES, Secret};
use crate::Entry;
use crate::path::{Disk, below, file_name};
use crate::policy::wildcard_match;

/// What editors and people add to the name of a copy.
#[rustfmt::skip]
const BACKUP_ENDINGS: [&str; 14] = [
    "~", "#", ".bak", ".backup", ".bk", ".old", ".orig", ".save", ".swp", ".swo", ".tmp", " copy",
    " (copy)", " - Copy",
];

/// The name of the file that `name` is a copy of. File managers and browsers number their copies,
/// as in `.env 2` and `.env (1)`.
fn original_of(name: &str) -> Option<&str> {
    BACKUP_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)).or_else(|| {
        let (original, number) = name.rsplit_once(' ')?;
        number.trim_matches(['(', ')']).parse::<u16>().is_ok().then_some(original)
    })
}

/// A path that may be a secret.
pub(super) struct Candidate<'a> {
    pub disk: &'a Disk,
    /// Absolute and normal.
    pub path: &'a str,
    /// The file's name in lower case, without what marks it as a backup.
    pub name: Cow<'a, str>,
}

/// Where the guard's places in the home folder really are.
pub(crate) struct HomePlaces {
    home: String,
    /// Those that lead elsewhere, as into a repository of dotfiles, and where to.
    linked: Vec<(&'static Secret, String)>,
    /// Those that exist.
    pub(super) present: Vec<&'static Secret>,
}

impl HomePlaces {
    pub(crate) fn find(disk: &Disk) -> Self {
        let home = disk.home().target.clone();
        let (mut linked, mut present) = (Vec::new(), Vec::new());
        for secret in HOME_PLACES {
            let resolved = disk.resolve_at_home(secret.stem);
            if resolved.entry != Entry::Missing {
                present.push(secret);
            }
            if resolved.through_link && resolved.target != "/dev/null" {
                linked.push((secret, resolved.target));
            }
        }
        Self { home, linked, present }
    }
}

impl<'a> Candidate<'a> {
    pub(super) fn new(disk: &'a Disk, path: &'a str) -> Self {
        let mut name = file_name(path).trim_start_matches('#');
        while let Some(original) = original_of(name) {
            name = original;
        }
        let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
        let name = if has_capitals { name.to_ascii_lowercase().into() } else { name.into() };
        Self { disk, path, name }
    }

    pub(super) fn matching_rows(&self) -> impl Iterator<Item = &'static Secret> {
        const BY_NAME: &Index = &Index::new(NAMES);
        const AT_HOME: &Index = &Index::new(HOME_PLACES);
        // A wildcard stays within the name, so a folder's name makes no secret of a file.
        let by_name = BY_NAME.matching(&self.name).filter(|it| wildcard_match(it.stem, &self.name));

        let places = self.disk.guarded_places();
        let named_home = &self.disk.workspace().home;
        let in_home = below(named_home, self.path).or_else(|| below(&places.home, self.path));
        let at_home = in_home.into_iter().flat_map(move |path| {
            AT_HOME.starting(path).filter(move |secret| self.is_at(secret, path))
        });
        let linked = places.linked.iter().filter(|(_, target)| self.disk.holds(target, self.path));

        // Each of these places starts with a hidden folder.
        let hidden = self.path.as_bytes().array_windows().enumerate();
        let hidden = hidden.filter(|(_, pair)| *pair == b"/.");
        let hidden = hidden.filter_map(|(at, _)| self.path.get(at + 1..));
        let anywhere = hidden
            .flat_map(move |path| PLACES.iter().filter(move |secret| self.is_at(secret, path)));
        by_name.chain(at_home).chain(linked.map(|(secret, _)| *secret)).chain(anywhere)
    }

    /// Whether the relative `path` is the place of `secret`, a backup of it, or inside either.
    fn is_at(&self, secret: &Secret, path: &str) -> bool {
        let place = secret.stem;
        let Some((start, rest)) = path.split_at_checked(place.len()) else { return false };
        let ignores_case = self.disk.workspace().ignores_case;
        if !(start == place || ignores_case && start.eq_ignore_ascii_case(place)) {
            return false;
        }
        let ending = rest.split('/').next().unwrap_or_default();
        ending.is_empty() || BACKUP_ENDINGS.contains(&ending)
    }
}
