//! Denies a search whose glob picks out denied files and nothing else.

use std::collections::VecDeque;

use globset::GlobBuilder;

use super::judge::Judge;
use super::path_match::PathForms;
use crate::glob::alternatives;
use crate::path::{below, file_name, join};
use crate::policy::Surface;
use crate::{Action, Direction, Entry, Finding, normalize_path};

/// Stands for what a wildcard matches. No rule spells it, so only a rule's own wildcard can match
/// it.
const ANY_NAME: &str = "\u{e000}";
const WHERE_A_SEARCH_IS_JUDGED: [Surface<'static>; 3] =
    [Surface::Path(Direction::Read), Surface::External(Direction::Read), Surface::Tool("grep")];
const MAX_GLOB_BYTES: usize = 4096;
const MAX_ENTRIES_VISITED: usize = 5_000;

impl Judge<'_> {
    pub(super) fn search_filter(self, folder: &str, glob: &str) -> Option<Finding> {
        if glob.starts_with('!') || glob.len() > MAX_GLOB_BYTES {
            return None;
        }
        let glob = glob.trim_start_matches("./").trim_start_matches('/');
        self.denies_all_it_could_match(folder, glob)
            .or_else(|| self.denies_all_it_does_match(folder, glob))
    }

    fn denial(self, file: &str) -> Option<Finding> {
        let forms = PathForms::new(self.disk, file);
        let applies = |surface: &Surface<'_>| {
            !matches!(surface, Surface::External(_)) || !forms.is_in_project()
        };
        WHERE_A_SEARCH_IS_JUDGED.into_iter().filter(applies).find_map(|surface| {
            let rule = &self.winner_on_file(surface, file, Action::Deny)?;
            let direction = (!matches!(surface, Surface::Tool(_))).then_some(Direction::Read);
            // A free read yields only to a specific deny.
            let holds = !matches!(surface, Surface::External(_)) || !rule.is_catch_all();
            (rule.action == Action::Deny && holds).then(|| Finding {
                direction,
                ..Finding::by_rule(surface.undirected().as_str(), rule)
            })
        })
    }

    fn denies_all_it_could_match(self, folder: &str, glob: &str) -> Option<Finding> {
        let mut denial = None;
        for alternative in alternatives(glob)? {
            let sample = alternative.replace("**/", "").replace(['*', '?'], ANY_NAME);
            denial =
                Some(self.denial(&normalize_path(folder, &sample)).filter(Finding::is_specific)?);
        }
        denial
    }

    /// Ends at the first match that is not denied, which for an ordinary search comes at once.
    fn denies_all_it_does_match(self, folder: &str, glob: &str) -> Option<Finding> {
        let is_in_project = PathForms::new(self.disk, folder).is_in_project();
        let could_deny = |&surface: &Surface<'_>| match surface {
            Surface::External(_) if is_in_project => false,
            _ => {
                self.view.rule_in_force(surface, Action::Deny).is_some()
                    || self.view.catch_all(surface).is_some_and(|rule| rule.action == Action::Deny)
            }
        };
        if !self.view.has_guard() && !WHERE_A_SEARCH_IS_JUDGED.iter().any(could_deny) {
            return None;
        }
        let matcher =
            GlobBuilder::new(glob).literal_separator(true).build().ok()?.compile_matcher();
        let mut folders = VecDeque::from([folder.to_owned()]);
        let (mut denial, mut visited) = (None, 0);
        while let Some(current) = folders.pop_front() {
            for name in self.disk.list(&current).iter().filter(|name| *name != ".git") {
                visited += 1;
                if visited > MAX_ENTRIES_VISITED {
                    return denial;
                }
                let path = join(&current, name);
                if self.disk.entry(&path) == Entry::Folder {
                    folders.push_back(path);
                } else if matcher.is_match(if glob.contains('/') {
                    below(folder, &path)?
                } else {
                    file_name(&path)
                }) {
                    denial = Some(self.denial(&path)?);
                }
            }
        }
        denial
    }
}
