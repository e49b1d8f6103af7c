//! Rules on a path: on `path`, on `external_directory`, and on the tool's own surface.

use std::sync::Arc;

use super::judge::Judge;
use super::path_match::PathForms;
use crate::access::{Certainty, Extent, PathUser};
use crate::action::Strictness;
use crate::path::file_name;
use crate::place::{agents_folders_around, is_excepted_from};
use crate::policy::Surface;
use crate::{Action, Cause, CommandKind, Direction, FileTool, Finding, PathAccess, Pattern, Rule};

/// A path under each name that a rule could know it by.
struct Names<'a> {
    /// The file that would be opened. A path that is only known at run time has none.
    target: Option<PathForms<'a>>,
    /// The path as written, where a symlink makes it differ.
    written: Option<PathForms<'a>>,
    /// Both of those, as seen from the repository's root and from its worktrees.
    elsewhere: Vec<PathForms<'a>>,
}

impl<'a> Names<'a> {
    /// Those that can only add a specific restriction to the verdict on the target.
    fn aliases(&self, surface: Surface<'_>) -> impl Iterator<Item = &PathForms<'a>> {
        let is_external = matches!(surface, Surface::External(_));
        let aliases = self.written.iter().chain(&self.elsewhere);
        aliases.filter(move |alias| !(is_external && alias.is_in_project()))
    }
}

impl<'a> Judge<'a> {
    pub(super) fn path(self, path: &PathAccess, findings: &mut Vec<Finding>) {
        let is_named = path.certainty != Certainty::Unnamed;
        let names = self.names_of(path);
        let winner = |surface| self.path_winner(surface, &names);
        let is_only_a_word = matches!(path.certainty, Certainty::Possible | Certainty::Indirect);
        let secret_target = match path.certainty {
            Certainty::Unnamed => None,
            _ if path.holds_no_secret => None,
            // A sentence that is taken for a file's name opens nothing.
            Certainty::Certain
                if path.direction == Direction::Read && file_name(&path.target).contains(' ') =>
            {
                self.secret_in_word(&path.target)
            }
            Certainty::Certain => self.secret_at(&path.target),
            Certainty::Possible | Certainty::Indirect => self.secret_in_word(&path.target),
        };
        let written = path.written.as_deref().filter(|_| !path.holds_no_secret);
        let secret_written = written.and_then(|written| self.secret_at(written));
        let guarded = |direction, winner: Option<&Arc<Rule>>| {
            let (surface, mut winner) = (Surface::Path(direction), winner.cloned());
            let Some(target) = &names.target else { return winner };
            if secret_target.is_none() && secret_written.is_none() {
                return winner;
            }
            let action = self.guard_action(path, direction);
            if let Some(written) = &names.written {
                winner =
                    self.under_guard(surface, winner, secret_written, action, &[written, target]);
            }
            // A rule that names a symlink says nothing of the secret that it leads to.
            self.under_guard(surface, winner, secret_target, action, &[target])
        };

        if is_only_a_word {
            return self.by_direction(path.direction, findings, |direction| {
                let surface = Surface::Path(direction);
                let forms = names.target.iter().chain(names.aliases(surface));
                let rules = forms.filter_map(|forms| self.specific_restriction(surface, forms));
                let mut rule = guarded(direction, rules.max_by_key(|rule| rule.action));
                if path.certainty == Certainty::Indirect && path.is_outside {
                    let outside = names
                        .target
                        .as_ref()
                        .and_then(|it| self.specific_restriction(Surface::External(direction), it));
                    rule = outside.cloned().into_iter().chain(rule).max_by_key(|rule| rule.action);
                }
                let rule = rule?;
                match (rule.action, path.certainty) {
                    (Action::Allow, _) => None,
                    (_, Certainty::Indirect) => {
                        Some(Finding::could_be(Finding::by_rule("path", &rule)))
                    }
                    _ => Some(Finding::by_rule("path", &rule)),
                }
            });
        }
        self.by_direction(path.direction, findings, |direction| {
            let rule = guarded(direction, winner(Surface::Path(direction)))?;
            Some(Finding::by_rule("path", &rule))
        });
        if !is_named {
            self.by_direction(path.direction, findings, |direction| {
                let outside = self.finding(
                    Surface::EXTERNAL.as_str(),
                    self.view.catch_all(Surface::External(direction)),
                );
                // Even below a known folder, the unknown part could lead out of it.
                let least = if path.is_outside { Action::Ask } else { Action::Deny };
                if outside.action >= least { Some(Finding::could_be(outside)) } else { None }
            });
        } else if path.is_outside {
            self.by_direction(path.direction, findings, |direction| {
                Some(self.external(path, winner(Surface::External(direction))))
            });
        }
        match path.user {
            PathUser::Tool(tool) => {
                findings.push(self.finding(tool.as_str(), winner(Surface::Tool(tool.as_str()))))
            }
            PathUser::HiddenWrite => {
                findings.push(self.hidden_write(winner(Surface::Tool("write"))))
            }
            PathUser::Other => {}
        }
        if path.is_edited_by_command && self.view.preset_allows_edits() {
            // A catch-all has had its say on the command, and `write` on a hidden write.
            let surfaces = Surface::FOR_EDITING.into_iter();
            for surface in surfaces.skip(usize::from(path.user == PathUser::HiddenWrite)) {
                let is_own = |rule: &&Arc<Rule>| !rule.is_presets() && !rule.is_catch_all();
                let rule = winner(surface).filter(is_own).filter(|it| it.action.restricts());
                findings.extend(rule.map(|rule| Finding::by_rule(surface.as_str(), rule)));
            }
        }
        if path.is_unfollowable {
            findings.push(self.unfollowable(path));
        }
    }

    /// Adds what the rules on `write` and `edit` restrict of a confined command's change. A fallback
    /// that asks is about the tools, and has had its say on the command.
    pub(super) fn as_edit(self, path: &PathAccess, findings: &mut Vec<Finding>) {
        let names = self.names_of(path);
        for surface in Surface::FOR_EDITING {
            let rule = self.path_winner(surface, &names);
            let rule = rule.filter(|it| it.action.restricts() && !it.is_fallback());
            findings.extend(rule.map(|rule| Finding::by_rule(surface.as_str(), rule)));
        }
    }

    fn names_of(self, path: &'a PathAccess) -> Names<'a> {
        let target = (path.certainty != Certainty::Unnamed).then_some(path.target.as_str());
        let mut elsewhere = Vec::new();
        if self.view.has_relative_restrictions() {
            for name in target.into_iter().chain(path.written.as_deref()) {
                elsewhere.extend(PathForms::from_other_vantages(self.disk, name));
            }
        }
        let is_replaced = path.extent == Extent::Replaced && path.is_certain();
        let forms = |name| PathForms::new(self.disk, name).replaced_if(is_replaced);
        Names { target: target.map(forms), written: path.written.as_deref().map(forms), elsewhere }
    }

    /// The target is always judged, and its other names can add a specific restriction.
    fn path_winner(self, surface: Surface<'_>, names: &Names<'_>) -> Option<&'a Arc<Rule>> {
        let target = names.target.as_ref();
        let on_target =
            self.view.winner(surface, |rule| target.is_some_and(|target| target.match_rule(rule)));
        let aliases = names.aliases(surface);
        let restrictions = aliases.filter_map(|alias| self.specific_restriction(surface, alias));
        let Some(added) = restrictions.max_by_key(|rule| rule.strictness()) else {
            return on_target;
        };
        let floor = match (on_target, self.view.otherwise(surface)) {
            (Some(rule), _) | (None, (_, Some(rule))) => rule.strictness(),
            (None, (action, None)) => Strictness::of(action, false),
        };
        let says_more = added.strictness() == floor && on_target.is_none_or(|it| it.is_catch_all());
        if added.strictness() > floor || says_more { Some(added) } else { on_target }
    }

    fn specific_restriction(
        self,
        surface: Surface<'_>,
        path: &PathForms<'_>,
    ) -> Option<&'a Arc<Rule>> {
        self.view
            .matching(surface, |rule| path.match_rule(rule))
            .specific
            .filter(|rule| rule.action.restricts() && path.is_concerned_with(rule))
    }

    /// The rule that decides the file at `path` on `surface`, for a command that would reach it.
    /// `by_guard` is what the secrets guard says if the file is a secret.
    pub(super) fn winner_on_file(
        self,
        surface: Surface<'_>,
        path: &str,
        by_guard: Action,
    ) -> Option<Arc<Rule>> {
        let elsewhere = if self.view.has_relative_restrictions() {
            PathForms::from_other_vantages(self.disk, path)
        } else {
            Vec::new()
        };
        let names =
            Names { target: Some(PathForms::new(self.disk, path)), written: None, elsewhere };
        let winner = self.path_winner(surface, &names).cloned();
        match (surface, &names.target) {
            (Surface::Path(_), Some(target)) => {
                self.under_guard(surface, winner, self.secret_at(path), by_guard, &[target])
            }
            _ => winner,
        }
    }

    fn external(self, path: &PathAccess, winner: Option<&Arc<Rule>>) -> Finding {
        let finding = self.finding(Surface::EXTERNAL.as_str(), winner);
        if finding.yields_to_free_read() && !self.view.is_managed() && self.is_free_read(path) {
            return Finding::new(Surface::EXTERNAL.as_str(), Action::Allow, Cause::FreeRead);
        }
        finding
    }

    fn is_free_read(self, path: &PathAccess) -> bool {
        let PathUser::Tool(tool) = path.user else { return false };
        let workspace = self.disk.workspace();
        let target = PathForms::new(self.disk, &path.target);
        let matches_target = |entry: &String| {
            let is_pattern = entry.contains(['*', '?']);
            let pattern = if is_pattern {
                entry.clone()
            } else {
                format!("{}/*", entry.trim_end_matches('/'))
            };
            target.match_allowing(&Pattern::new(pattern))
        };
        // A search shows the contents of all that is below it.
        let shows_private = |private: &String| {
            let private = &self.disk.named_place(private).target;
            self.disk.holds(private, &path.target)
                || tool == FileTool::Grep && self.disk.holds(&path.target, private)
        };
        let is_excepted = |private: &String| is_excepted_from(self.disk, private, &path.target);
        path.direction == Direction::Read
            && (agents_folders_around(self.disk, &path.target).next().is_some()
                || self.settings.pi_infrastructure_read_paths.iter().any(matches_target))
            && !workspace
                .private
                .iter()
                .any(|private| shows_private(private) && !is_excepted(private))
    }

    /// Without a `write` rule, a redirect goes by the rule for the kind `edit`. Without that
    /// either, it is as free as the more permissive of the fallback and an open shell.
    fn hidden_write(self, winner: Option<&Arc<Rule>>) -> Finding {
        let winner = winner.or_else(|| self.view.kind_rule(CommandKind::Edit));
        let finding = self.finding("write", winner);
        match self.view.catch_all(Surface::BASH) {
            Some(shell) if winner.is_none() && shell.action < finding.action => {
                Finding { cause: Cause::Fallback, ..Finding::by_rule("write", shell) }
            }
            _ => finding,
        }
    }

    /// The link could lead to any file, so to whatever is restricted on the surfaces that it is
    /// judged on.
    fn unfollowable(self, path: &PathAccess) -> Finding {
        let mut surfaces = Vec::new();
        for direction in [Direction::Read, Direction::Write] {
            if path.direction.includes(direction) {
                surfaces.extend([Surface::Path(direction), Surface::External(direction)]);
            }
        }
        match path.user {
            PathUser::Tool(tool) => surfaces.push(Surface::Tool(tool.as_str())),
            PathUser::HiddenWrite => surfaces.push(Surface::Tool("write")),
            PathUser::Other => {}
        }
        let unknown = Finding::new("path", Action::Ask, Cause::UnfollowableLink);
        let Finding { rule, needs_person, .. } =
            self.strictest_on(&surfaces).map_or(unknown.clone(), Finding::could_be);
        let needs_person = needs_person || self.view.has_guard();
        Finding { rule, needs_person, direction: Some(path.direction), ..unknown }
    }

    /// Judges each way that `direction` goes, and reports the two as one where they agree.
    fn by_direction(
        self,
        direction: Direction,
        findings: &mut Vec<Finding>,
        judge: impl Fn(Direction) -> Option<Finding>,
    ) {
        let directed = |found: Option<Finding>, way| {
            found.map(|found| Finding { direction: Some(way), ..found })
        };
        if direction != Direction::Both || !self.view.tells_directions_apart() {
            return findings.extend(directed(judge(direction), direction));
        }
        let (read, write) = (judge(Direction::Read), judge(Direction::Write));
        if read == write {
            findings.extend(directed(read, Direction::Both));
        } else {
            findings.extend(
                directed(read, Direction::Read)
                    .into_iter()
                    .chain(directed(write, Direction::Write)),
            );
        }
    }
}
