//! Applies the secrets guard to a path, beneath the `path` rules.

use std::sync::Arc;

use super::judge::Judge;
use super::path_match::PathForms;
use crate::policy::Surface;
use crate::{Action, Rule, guard};

impl<'a> Judge<'a> {
    /// The rule that decides a path once the guard has had its say, given the `winner` among the
    /// `path` rules.
    ///
    /// `secret` is the guard's pattern that the path falls under, and `names` are the spellings of
    /// the path that a rule may name it by. Such a rule takes the guard's place, and any other can
    /// only make the verdict stricter.
    pub(super) fn under_guard(
        self,
        surface: Surface<'_>,
        winner: Option<Arc<Rule>>,
        secret: Option<&'static str>,
        names: &[&PathForms<'_>],
    ) -> Option<Arc<Rule>> {
        let Some(pattern) = secret else { return winner };
        let naming = self.view.last_specific(surface, |rule| {
            names.iter().any(|path| path.match_rule(rule))
                && rule.names_secret(self.disk.workspace())
        });
        let deciding = naming.cloned().unwrap_or_else(|| Arc::new(Rule::of_guard(pattern)));
        match winner {
            Some(winner) if winner.action > deciding.action => Some(winner),
            // Lifting the guard would not help, so the user's own deny is the one to show.
            Some(winner) if winner.action == Action::Deny && naming.is_none() => Some(winner),
            _ => Some(deciding),
        }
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
