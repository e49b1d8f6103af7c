//! Rules on a path: on `path`, on `external_directory`, and on the tool's own surface.

use std::sync::Arc;

use super::judge::Judge;
use super::path_match::PathForms;
use crate::access::{Certainty, PathUser};
use crate::path::is_within;
use crate::policy::Surface;
use crate::{Action, Cause, Direction, FileTool, Finding, PathAccess, Pattern, Rule};

impl<'a> Judge<'a> {
    pub(super) fn path(self, path: &PathAccess, findings: &mut Vec<Finding>) {
        let is_named = path.certainty != Certainty::Unnamed;
        let target = is_named.then(|| PathForms::new(self.disk, &path.target));
        let written = path.written.as_deref().map(|written| PathForms::new(self.disk, written));
        let winner = |surface| self.path_winner(surface, target.as_ref(), written.as_ref());

        if matches!(path.certainty, Certainty::Possible | Certainty::Feeding) {
            return self.by_direction(path.direction, findings, |write| {
                let forms = target.iter().chain(&written);
                let rules = forms
                    .filter_map(|forms| self.specific_restriction(Surface::Path { write }, forms));
                let finding = Finding::by_rule("path", rules.max_by_key(|rule| rule.action)?);
                Some(if path.certainty == Certainty::Feeding {
                    Finding::could_be(finding)
                } else {
                    finding
                })
            });
        }
        self.by_direction(path.direction, findings, |write| {
            winner(Surface::Path { write }).map(|rule| Finding::by_rule("path", rule))
        });
        if !is_named {
            self.by_direction(path.direction, findings, |write| {
                let outside = self.finding(
                    "external_directory",
                    self.view.catch_all(Surface::External { write }),
                );
                (outside.action == Action::Deny).then(|| Finding::could_be(outside))
            });
        } else if path.is_outside {
            let written = written.as_ref().filter(|written| !written.is_in_project());
            self.by_direction(path.direction, findings, |write| {
                Some(self.external(
                    path,
                    self.path_winner(Surface::External { write }, target.as_ref(), written),
                ))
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
        if path.is_unfollowable {
            findings.push(self.unfollowable(path));
        }
    }

    /// The target is always judged, and the path as written can add a specific restriction.
    fn path_winner(
        self,
        surface: Surface<'_>,
        target: Option<&PathForms<'_>>,
        written: Option<&PathForms<'_>>,
    ) -> Option<&'a Arc<Rule>> {
        let on_target =
            self.view.winner(surface, |rule| target.is_some_and(|target| target.match_rule(rule)));
        let Some(added) = written.and_then(|written| self.specific_restriction(surface, written))
        else {
            return on_target;
        };
        let floor = match (on_target, surface) {
            (Some(rule), _) => rule.action,
            (None, Surface::Path { .. }) => Action::Allow,
            (None, _) => self.view.fallback().0,
        };
        let says_more = added.action == floor && on_target.is_none_or(|rule| rule.is_catch_all());
        if added.action > floor || says_more { Some(added) } else { on_target }
    }

    fn specific_restriction(
        self,
        surface: Surface<'_>,
        path: &PathForms<'_>,
    ) -> Option<&'a Arc<Rule>> {
        self.view
            .contest(surface, |rule| path.match_rule(rule))
            .specific
            .filter(|rule| rule.action.restricts())
    }

    fn external(self, path: &PathAccess, winner: Option<&Arc<Rule>>) -> Finding {
        let finding = self.finding("external_directory", winner);
        let is_insisted_on = finding.action == Action::Deny && finding.is_specific();
        if finding.action.restricts()
            && !is_insisted_on
            && !self.view.is_managed()
            && self.is_free_read(path)
        {
            return Finding::new("external_directory", Action::Allow, Cause::FreeRead);
        }
        finding
    }

    fn is_free_read(self, path: &PathAccess) -> bool {
        let PathUser::Tool(tool) = path.user else { return false };
        let workspace = self.disk.workspace();
        let target = PathForms::new(self.disk, &path.target);
        let holds_target = |folder: &String| {
            let resolved = self.disk.landmark(folder);
            !resolved.through_project_link && is_within(&resolved.target, &path.target)
        };
        let matches_target = |entry: &String| {
            let is_pattern = entry.contains(['*', '?']);
            let pattern = if is_pattern {
                entry.clone()
            } else {
                format!("{}/*", entry.trim_end_matches('/'))
            };
            target.match_pattern(&Pattern::new(pattern), false)
        };
        // A search shows the contents of all that is below it.
        let shows_private = |private: &String| {
            let private = &self.disk.landmark(private).target;
            self.disk.holds(private, &path.target)
                || tool == FileTool::Grep && self.disk.holds(&path.target, private)
        };
        let own = || workspace.free_reads.iter().filter(|folder| holds_target(folder));
        let is_excepted =
            |private: &String| own().any(|folder| folder != private && is_within(private, folder));
        path.direction == Direction::Read
            && (own().next().is_some() || self.free_reads.iter().any(matches_target))
            && !workspace
                .private
                .iter()
                .any(|private| shows_private(private) && !is_excepted(private))
    }

    /// Without a `write` rule, a redirect is as free as the more permissive of the fallback and an
    /// open shell.
    fn hidden_write(self, winner: Option<&Arc<Rule>>) -> Finding {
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
        for (write, direction) in [(false, Direction::Read), (true, Direction::Write)] {
            if path.direction.includes(direction) {
                surfaces.extend([Surface::Path { write }, Surface::External { write }]);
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
        Finding { rule, needs_person, direction: Some(path.direction), ..unknown }
    }

    /// Judges each way that `direction` goes, and reports the two as one where they agree.
    fn by_direction(
        self,
        direction: Direction,
        findings: &mut Vec<Finding>,
        judge: impl Fn(bool) -> Option<Finding>,
    ) {
        let directed = |found: Option<Finding>, way| {
            found.map(|found| Finding { direction: Some(way), ..found })
        };
        if direction != Direction::Both || !self.view.tells_directions_apart() {
            return findings.extend(directed(judge(direction == Direction::Write), direction));
        }
        let (read, write) = (judge(false), judge(true));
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
