//! Applies the secrets guard to a path, beneath the `path` rules.

use std::sync::Arc;

use super::judge::Judge;
use super::path_match::PathForms;
use crate::access::Purpose;
use crate::path::is_within;
use crate::policy::Surface;
use crate::{Action, Direction, Entry, PathAccess, Rule, guard};

impl<'a> Judge<'a> {
    /// The rule that decides a path once the guard has had its say, given the `winner` among the
    /// `path` rules.
    ///
    /// `secret` is the guard's pattern that the path falls under, and `action` what the guard says
    /// of this use. `names` are the spellings of the path that a rule may name it by. Such a rule
    /// takes the guard's place, and any other can only make the verdict stricter.
    pub(super) fn under_guard(
        self,
        surface: Surface<'_>,
        winner: Option<Arc<Rule>>,
        secret: Option<&'static str>,
        action: Action,
        names: &[&PathForms<'_>],
    ) -> Option<Arc<Rule>> {
        let Some(pattern) = secret.filter(|_| action.restricts()) else { return winner };
        let naming = self.view.last_specific(surface, |rule| {
            names.iter().any(|path| path.match_rule(rule))
                && rule.names_secret(self.disk.workspace())
        });
        let deciding =
            naming.cloned().unwrap_or_else(|| Arc::new(Rule { action, ..Rule::of_guard(pattern) }));
        match winner {
            Some(winner) if winner.action > deciding.action => Some(winner),
            // Lifting the guard would not help, so the user's own deny is the one to show.
            Some(winner) if winner.action == Action::Deny && naming.is_none() => Some(winner),
            _ => Some(deciding),
        }
    }

    /// What the guard says of using a secret so. Its ask always needs a person.
    pub(super) fn guard_action(self, path: &PathAccess, direction: Direction) -> Action {
        let is_new_in_repository = || {
            let top = self.disk.top();
            self.disk.resolve(&path.target).entry == Entry::Missing
                && is_within(top, &path.target)
                && !is_within(top, &self.disk.home().target)
        };
        let for_reading = match path.purpose {
            _ if direction == Direction::Write => Action::Allow,
            Purpose::Contents => Action::Deny,
            Purpose::Use => Action::Ask,
            Purpose::Name => Action::Allow,
        };
        let changes = direction != Direction::Read && !is_new_in_repository();
        for_reading.max(if changes { Action::Ask } else { Action::Allow })
    }

    /// The guard's pattern that the file at `path` falls under, if this view has the guard.
    pub(super) fn secret_at(self, path: &str) -> Option<&'static str> {
        if self.view.has_guard() { guard::secret_at(self.disk, path) } else { None }
    }

    /// The same for a word that may not be a path at all.
    pub(super) fn secret_in_word(self, path: &str) -> Option<&'static str> {
        if self.view.has_guard() { guard::secret_in_word(self.disk, path) } else { None }
    }
}
