//! What the policy says of showing a file that no call has named, for [masking](crate::masking).

use std::fmt::Write;
use std::sync::Arc;

use super::PermissionResolver;
use crate::masking::{KnownSecrets, Scope};
use crate::path::{is_within, join};
use crate::policy::Surface;
use crate::{Action, Direction, LayerKind, SecretSources};

const READING: [Surface<'static>; 3] =
    [Surface::Path(Direction::Read), Surface::External(Direction::Read), Surface::Tool("read")];

impl PermissionResolver {
    /// The files that git tracks and the policy denies, from the top of the checkout.
    pub fn tracked_denied_files(&self) -> Vec<String> {
        let (top, tracked) = (self.disk.top(), self.disk.tracked(self.disk.top()));
        let names = tracked.iter().flat_map(|files| files.iter().map(|file| &file.path));
        let is_denied = |name: &&String| self.verdict_on_file(&join(top, name), None);
        names.filter(|name| is_denied(name) == Some(Action::Deny)).cloned().collect()
    }

    /// Whether the file at the absolute `path` is a secret, or one that the user keeps from the agent.
    pub fn hides_file(&self, path: &str) -> bool {
        self.verdict_on_file(path, None).is_some_and(Action::restricts)
    }

    /// Where secrets are found, unless the guard is off.
    pub(crate) fn secret_sources(&self) -> Option<&dyn SecretSources> {
        let has_guard = self.config.layers.iter().any(|layer| layer.kind == LayerKind::Guard);
        self.ports.secrets.as_deref().filter(|_| has_guard)
    }

    pub(crate) fn known_secrets(&self, agent: Option<&str>) -> Arc<KnownSecrets> {
        if let Some((of, known)) = &*self.known_secrets.borrow()
            && of.as_deref() == agent
        {
            return known.clone();
        }
        let known = Arc::new(KnownSecrets::read(Scope { resolver: self, agent }, false));
        self.known_secrets.replace(Some((agent.map(str::to_owned), known.clone())));
        known
    }

    /// What the guard, or a rule of the user's that singles the file out, says of reading it.
    pub(crate) fn verdict_on_file(&self, path: &str, agent: Option<&str>) -> Option<Action> {
        let mut verdict = None;
        for judge in self.judges(agent) {
            for surface in READING {
                let is_path = matches!(surface, Surface::Path(_));
                if matches!(surface, Surface::External(_)) && is_within(self.disk.project(), path) {
                    continue;
                }
                let Some(rule) = judge.winner_on_file(surface, path, Action::Deny) else {
                    continue;
                };
                let counts = match rule.action {
                    Action::Deny => is_path || !rule.is_catch_all(),
                    _ => is_path && !rule.is_presets() && judge.secret_at(path).is_some(),
                };
                verdict = verdict.max(counts.then_some(rule.action));
            }
        }
        verdict
    }

    /// The user's rules on reading as one text, if any of them denies.
    pub(crate) fn own_read_denies(&self, agent: Option<&str>) -> Option<String> {
        let (mut text, mut has_deny) = (String::new(), false);
        for judge in self.judges(agent) {
            let catch_all = judge.view.catch_all(Surface::Path(Direction::Read));
            let specific = READING.into_iter().flat_map(|it| judge.view.specific_rules(it));
            for rule in specific.chain(catch_all).filter(|rule| !rule.is_presets()) {
                has_deny |= rule.action == Action::Deny;
                let _ = writeln!(
                    text,
                    "{} {} {}",
                    rule.origin.file,
                    rule.pattern.as_str(),
                    rule.action
                );
            }
        }
        has_deny.then_some(text)
    }
}
