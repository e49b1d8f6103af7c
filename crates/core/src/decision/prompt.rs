//! Puts an ask into the words of a prompt: what the call would do, worst part first. The rule that
//! asked is left to `explain`, since it rarely helps a person decide.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::wording::{SUBJECT_LENGTH, TRUST_ADVICE, explain_reach, gravest_kind, what_is_unknown};
use super::{Cause, Decision, Finding};
use crate::access::{Extent, PathUser, Purpose};
use crate::{
    Access, AccessKind, Action, CommandKind, Coverage, Direction, FileTool, Opening, PathAccess,
    Target, Undo, escape_controls, shorten,
};

impl Decision {
    /// What needs approval, worst first, each as a phrase such as ``run `git push`, which publishes
    /// changes``. They are safe to show.
    pub fn asks(&self) -> Vec<String> {
        let mut seen = HashSet::new();
        let phrases = self.worst_first().into_iter().map(|(access, it)| phrase(access, it));
        phrases.filter(|phrase| seen.insert(phrase.clone())).collect()
    }

    /// The worst thing that needs approval, with none of the agent's own text in it.
    pub(crate) fn worst_ask(&self) -> Option<String> {
        let (access, finding) = *self.worst_first().first()?;
        Some(match &access.kind {
            _ if finding.cause == Cause::SelfProtection => "change askgate itself".to_owned(),
            AccessKind::Command(_) => match gravest_kind(access, finding) {
                Some(CommandKind::Run) => "run a program".to_owned(),
                Some(kind) => format!("run a command that {}", kind.description()),
                None => "run a command".to_owned(),
            },
            AccessKind::Unknown { .. } => "run a command that cannot be followed".to_owned(),
            AccessKind::Path(path) => {
                let what = match finding {
                    _ if finding.is_by_guard() => "a secret",
                    _ if path.is_autorun => "a file that runs code later",
                    _ if path.is_outside && path.is_folder => "a folder outside the project",
                    _ if path.is_outside => "a file outside the project",
                    _ if path.is_folder => "a folder",
                    _ => "a file",
                };
                format!("{} {what}", verb(path))
            }
            AccessKind::Opening(opening) if opening.target == Target::Everything => {
                "run a command outside the sandbox".to_owned()
            }
            AccessKind::Opening(_) => "widen the sandbox".to_owned(),
            AccessKind::Tree(_) if finding.is_by_guard() => "use a secret".to_owned(),
            AccessKind::Secret { .. } => "pass on a secret".to_owned(),
            _ => return None,
        })
    }

    /// What to do if the project's policy would have spared this ask, had it been trusted.
    pub fn trust_advice(&self) -> Option<&'static str> {
        self.deciding().any(|(_, finding)| finding.awaits_trust).then_some(TRUST_ADVICE)
    }

    /// Whether the call can be undone, if it loses work.
    pub fn undo_advice(&self) -> Option<String> {
        let is_said =
            self.deciding().any(|(_, finding)| matches!(finding.cause, Cause::Unsaved(_)));
        match self.undo.as_ref().filter(|_| self.discards() && !is_said)? {
            Undo::Saved(_) => Some("`askgate undo` can bring back what it discards".to_owned()),
            Undo::Unsaved(why) => {
                Some(format!("it cannot be undone in full: {}", escape_controls(why)))
            }
        }
    }

    pub(crate) fn discards(&self) -> bool {
        let mut kinds = self.rulings.iter().filter_map(|ruling| ruling.access.kinds());
        kinds.any(|kinds| kinds.contains(CommandKind::Discard))
    }

    /// Each access that asks, with the finding that says most about it.
    fn worst_first(&self) -> Vec<(&Access, &Finding)> {
        let mut asks = Vec::new();
        for ruling in &self.rulings {
            let asking = ruling.findings.iter().filter(|finding| finding.action == Action::Ask);
            asks.extend(asking.max_by_key(|it| it.weight()).map(|it| (&ruling.access, it)));
        }
        asks.sort_by_key(|(access, finding)| {
            let harm = match &access.kind {
                AccessKind::Path(path) if path.is_autorun => Some(CommandKind::System),
                AccessKind::Path(path) if path.direction != Direction::Read => {
                    Some(CommandKind::Edit)
                }
                _ => access.kinds().and_then(|kinds| kinds.iter().next_back()),
            };
            Reverse((finding.strictness(), harm))
        });
        asks
    }
}

/// As in ``let `npm test *` read `/app/.env`, which is a secret, now and from now on``.
fn opening_phrase(access: &Access, opening: &Opening, finding: &Finding) -> String {
    if opening.target == Target::Everything {
        return "run outside the sandbox, with all of your rights".to_owned();
    }
    let inner = match &opening.target {
        Target::Path(path) => {
            AccessKind::Path(PathAccess { purpose: Purpose::Contents, ..path.clone() }).into()
        }
        _ => access.clone(),
    };
    let what = plain_phrase(&inner, finding);
    if !opening.is_retry {
        return what;
    }
    let quoted = |command: &Coverage| {
        format!("`{}`", escape_controls(&shorten(&command.to_string(), SUBJECT_LENGTH)))
    };
    match Vec::from_iter(opening.commands.iter().map(quoted)).join(" and ") {
        commands if commands.is_empty() => format!("let the command {what}"),
        commands => format!("let {commands} {what}, now and from now on in this project"),
    }
}

fn phrase(access: &Access, finding: &Finding) -> String {
    match &access.kind {
        AccessKind::Opening(opening) => opening_phrase(access, opening, finding),
        _ => plain_phrase(access, finding),
    }
}

fn plain_phrase(access: &Access, finding: &Finding) -> String {
    let subject = access.subject();
    // A command is shown whole beside this, and anything else only here.
    let is_command = access.kinds().is_some();
    let subject = if is_command { shorten(&subject, SUBJECT_LENGTH) } else { subject.clone() };
    let mut phrase = match &access.kind {
        AccessKind::Path(path) => format!("{} `{}`", verb(path), escape_controls(&subject)),
        AccessKind::Tool { name, value: Some(url) } if name == "webfetch" => {
            format!("fetch `{}`", escape_controls(url))
        }
        _ => format!("{} `{}`", access.verb(), escape_controls(&subject)),
    };
    match (&finding.cause, &access.kind) {
        (Cause::SelfProtection, _) => {
            phrase.push_str(", which could change askgate's own policy, state or setup");
        }
        (Cause::BrokenPolicy(issue), _) => {
            phrase.extend([", while a policy file is broken: ", &escape_controls(issue)]);
        }
        (Cause::Unsaved(why), _) => {
            phrase.extend([", which cannot be undone: ", &escape_controls(why)])
        }
        (Cause::KnownSecret, _) => phrase.push_str(", a secret that stands in the call"),
        (Cause::Privileged, _) => phrase.push_str(", which runs as another user"),
        (Cause::Unknown | Cause::UnfollowableLink, _) => {
            phrase.extend([", where ", &escape_controls(what_is_unknown(access, finding))]);
            if finding.needs_person {
                phrase.push_str(", so it could hide something that is denied");
            }
        }
        (_, AccessKind::Path(_)) if finding.is_by_guard() => phrase.push_str(", which is a secret"),
        (_, AccessKind::Path(path)) if path.is_autorun => {
            phrase.push_str(", which runs code later");
        }
        (_, AccessKind::Path(path)) if path.is_outside => phrase.push_str(", outside the project"),
        _ => {
            if let Some(kind) = gravest_kind(access, finding) {
                phrase.extend([", which ", kind.description()]);
            }
        }
    }
    if let AccessKind::Tree(tree) = &access.kind {
        explain_reach(&mut phrase, tree, finding);
    }
    phrase
}

fn verb(path: &PathAccess) -> &'static str {
    match (path.user, path.extent) {
        _ if !path.is_certain() => path.verb(),
        _ if path.overwrites => "replace",
        (PathUser::Tool(FileTool::Edit), _) => "edit",
        (_, Extent::Removed) if path.direction == Direction::Write => "delete",
        (_, Extent::Removed) => "move",
        _ => path.verb(),
    }
}
