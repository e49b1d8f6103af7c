//! Rules on the files below a folder that a command would show, copy or change.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::judge::Judge;
use super::protection;
use crate::access::{Extent, Purpose};
use crate::path::is_within;
use crate::policy::Surface;
use crate::tree::{Exclusion, Source, TooLarge, TreeUse, walk};
use crate::{AccessKind, Action, Cause, Direction, Entry, Finding, PathAccess, Rule, TreeAccess};

/// The reason names them, so that one more try can leave them all out.
const MOST_NAMED: usize = 8;

impl Judge<'_> {
    /// The strictest finding on any of the files, with those that it holds for.
    pub(super) fn tree(self, tree: &TreeAccess) -> Option<Finding> {
        let direction = match tree.usage {
            TreeUse::Show | TreeUse::Copy => Direction::Read,
            TreeUse::Change | TreeUse::Remove | TreeUse::Alter => Direction::Write,
            TreeUse::Unpack => return None,
        };
        let mut surfaces = vec![Surface::Path(direction), Surface::External(direction)];
        if tree.exclusion == Exclusion::ToolGlob {
            surfaces.push(Surface::Tool("grep"));
        }
        if direction == Direction::Write && self.view.preset_allows_edits() {
            surfaces.extend(Surface::FOR_EDITING);
        }
        surfaces.retain(|surface| self.restricts_files(*surface, tree));
        if surfaces.is_empty()
            && !self.view.has_guard()
            && direction == Direction::Read
            && !tree.selection.follows_links()
        {
            return None;
        }

        let is_new = |path: &str| {
            tree.copied_from.is_some() && self.disk.resolve(path).entry == Entry::Missing
        };
        // A preset judges a folder that is made, removed or altered as a whole. Only the user's
        // own rules look inside it.
        let is_whole = !tree.usage.opens_files() || is_new(&tree.root);
        let is_own = |rule: &Arc<Rule>| !rule.is_presets() && rule.action.restricts();
        let has_own_rule = |surface: &Surface<'_>| self.view.specific_rules(*surface).any(is_own);
        // Git puts other text in the gate's own files, where a new mode leaves them as they are.
        let is_altered = tree.usage == TreeUse::Alter;
        let is_put_back = is_altered && tree.selection.source != Source::Disk;
        if is_whole && !surfaces.iter().any(has_own_rule) {
            let could_revert_the_gate = is_put_back
                && self.disk.protected().are_changed_by(self.disk, &tree.root, Extent::Removed);
            if !could_revert_the_gate {
                return None;
            }
            surfaces.clear();
        }
        let counts = |file: &str, finding: &Finding| match &finding.rule {
            Some(_) if finding.is_by_guard() => !is_whole && !is_new(file),
            Some(rule) => !is_whole || is_own(rule),
            None => !is_altered || is_put_back,
        };

        let mut strictest: Option<Finding> = None;
        let judge = |file: &str, is_link: bool| {
            let finding = if is_link {
                self.through_link(file, tree, direction)
            } else {
                self.on_file(file, tree, direction, &surfaces)
            };
            finding.filter(|finding| counts(file, finding))
        };
        let walked = walk(self.disk, tree, judge, |file, finding| {
            let known = match &mut strictest {
                Some(known) if known.strictness() > finding.strictness() => {
                    return ControlFlow::Continue(());
                }
                // Confinement can answer the guard, so it must not hide the user's own rule.
                Some(known)
                    if known.strictness() == finding.strictness()
                        && (finding.is_by_guard() || !known.is_by_guard()) =>
                {
                    known
                }
                Some(known) if known.strictness() == finding.strictness() => {
                    *known = Finding { reached: std::mem::take(&mut known.reached), ..finding };
                    known
                }
                _ => strictest.insert(finding),
            };
            if known.reached.len() < MOST_NAMED && !known.reached.iter().any(|it| it == file) {
                known.reached.push(file.to_owned());
            }
            let is_final = known.action == Action::Deny || tree.is_run_time && known.needs_person;
            let is_done = is_final && (tree.is_run_time || known.reached.len() == MOST_NAMED);
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        match (walked, strictest) {
            (_, Some(found)) if found.action == Action::Deny && !tree.is_run_time => Some(found),
            (Err(TooLarge), _) => Some(self.too_large(&surfaces)),
            (Ok(()), Some(found)) if tree.is_run_time && found.cause == Cause::Rule => {
                let needs_person = found.needs_person;
                let could_be = Finding::could_be(found);
                Some(Finding { needs_person: needs_person || could_be.needs_person, ..could_be })
            }
            (Ok(()), found) => found,
        }
    }

    /// Whether a rule on `surface` could say more of a file than it does of the folder.
    fn restricts_files(self, surface: Surface<'_>, tree: &TreeAccess) -> bool {
        let is_external = matches!(surface, Surface::External(_));
        if is_external
            && is_within(self.disk.project(), &tree.root)
            && !tree.selection.follows_links()
        {
            return false;
        }
        self.view.specific_rules(surface).any(|rule| rule.action.restricts())
            || !is_external
                && self.view.catch_all(surface).is_some_and(|rule| rule.action == Action::Deny)
    }

    fn on_file(
        self,
        file: &str,
        tree: &TreeAccess,
        direction: Direction,
        surfaces: &[Surface<'_>],
    ) -> Option<Finding> {
        let by_guard = if tree.usage == TreeUse::Show { Action::Deny } else { Action::Ask };
        let path = Surface::Path(direction);
        let only_guard = if surfaces.contains(&path) || self.secret_at(file).is_none() {
            None
        } else {
            Some(path)
        };
        let findings = surfaces.iter().copied().chain(only_guard).filter_map(|surface| {
            let is_external = matches!(surface, Surface::External(_));
            if is_external && is_within(self.disk.project(), file) {
                return None;
            }
            let rule = self.winner_on_file(surface, file, by_guard)?;
            // A catch-all that asks has asked about the folder already.
            let counts = if rule.is_catch_all() {
                rule.action == Action::Deny && !is_external
            } else {
                rule.action.restricts()
            };
            if !counts {
                return None;
            }
            let mut finding = Finding::by_rule(surface.undirected().as_str().to_owned(), &rule);
            finding.direction = surface.direction();
            finding.needs_person = finding.action == Action::Ask && finding.is_by_guard();
            Some(finding)
        });
        findings.chain(self.protected(file, direction)).max_by_key(Finding::strictness)
    }

    fn protected(self, file: &str, direction: Direction) -> Option<Finding> {
        if direction == Direction::Read {
            return None;
        }
        protection::finding(
            &AccessKind::Path(PathAccess::at(file.to_owned(), direction)),
            self.disk,
            self.settings,
        )
    }

    /// A symlink can lead anywhere, so it is judged as a path that the command names.
    fn through_link(self, link: &str, tree: &TreeAccess, direction: Direction) -> Option<Finding> {
        let (mut path, _) = PathAccess::locate(self.disk, "/", link, direction)?;
        if tree.usage == TreeUse::Copy {
            path.purpose = Purpose::Use;
        }
        let mut findings = Vec::new();
        self.path(&path, &mut findings);
        // What holds for the folder too has been said of it.
        let is_root_outside = !is_within(self.disk.project(), &tree.root);
        findings.retain(|it| {
            it.action.restricts()
                && (it.is_specific()
                    || it.action == Action::Deny
                    || !is_root_outside && it.surface != "path")
        });
        for finding in &mut findings {
            finding.needs_person |= finding.action == Action::Ask && finding.is_by_guard();
        }
        findings
            .into_iter()
            .chain(self.protected(&path.target, direction))
            .max_by_key(Finding::strictness)
    }

    fn too_large(self, surfaces: &[Surface<'_>]) -> Finding {
        let denies =
            |surface: &Surface<'_>| self.view.rule_in_force(*surface, Action::Deny).is_some();
        let needs_person = self.view.has_guard() || surfaces.iter().any(denies);
        Finding { needs_person, ..Finding::new("path", Action::Ask, Cause::Unknown) }
    }
}
