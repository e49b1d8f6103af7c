//! Rules on accesses.

mod command;
mod command_shape;
mod judge;
mod mcp;
mod path;
mod path_match;
mod protection;
mod search_filter;
mod secrets;
#[cfg(test)]
pub(crate) mod tests;
mod visibility;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use judge::Judge;

use crate::listing::list_accesses;
use crate::path::Disk;
use crate::policy::View;
use crate::{
    Access, AccessKind, Action, Cause, Config, ConfigIssue, Decision, Direction, Finding, Grant,
    LayerKind, Lift, PathProbe, Ruling, SessionRules, Settings, ToolCall, Workspace, decide,
};

/// Rules on one access.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait ScopedPermissionResolver {
    /// The ruling on `access` for `agent`, with the session's grants and yolo mode applied.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the lifetime named")]
    fn resolve<'a>(&self, access: Access, agent: Option<&'a str>) -> Ruling;
}

/// One snapshot of the policy, with the session's grants. [`Gate::resolver`](crate::Gate::resolver)
/// makes one.
pub struct PermissionResolver {
    config: Arc<Config>,
    session: Arc<SessionRules>,
    /// Read at the first ask, since most calls have none.
    grants: OnceCell<Vec<Grant>>,
    disk: Disk,
}

impl PermissionResolver {
    pub(crate) fn new(
        config: Arc<Config>,
        session: Arc<SessionRules>,
        probe: Arc<dyn PathProbe>,
        workspace: Arc<Workspace>,
    ) -> Self {
        Self { config, session, grants: OnceCell::new(), disk: Disk::new(probe, workspace) }
    }

    /// The same, for the asks of another project, where this one's saved grants do not hold.
    pub(crate) fn for_other_project(self) -> Self {
        Self { grants: self.session.grants_beyond_project().into(), ..self }
    }

    /// The verdict on `call`, with grants and yolo mode applied.
    pub fn judge(&self, call: &ToolCall) -> Decision {
        decide(self, self.accesses(call), call.agent.as_deref())
    }

    /// All that `call` would do.
    pub fn accesses(&self, call: &ToolCall) -> Vec<Access> {
        list_accesses(call, &self.disk, &self.config.settings.command_effects)
    }

    /// The ruling on `access` without any grant. Yolo mode still applies.
    pub fn check(&self, access: Access, agent: Option<&str>) -> Ruling {
        self.lift(self.by_policy(access, agent), || &[])
    }

    /// The ruling on an access that another process has ruled on and forwarded.
    ///
    /// This policy can deny it or call for a person, and these grants or yolo mode can answer it.
    /// An allow rule here never answers the other policy's ask.
    pub(crate) fn review(&self, forwarded: Ruling) -> Ruling {
        let mut ruling = self.by_policy(forwarded.access, None);
        ruling.findings.retain(|finding| finding.action == Action::Deny || finding.needs_person);
        ruling.findings.retain(|finding| !forwarded.findings.contains(finding));
        ruling.findings.extend(forwarded.findings);
        self.lift(ruling, || self.grants())
    }

    /// What the policy says of `tool` as a whole. It is a deny only if no call to it could be
    /// allowed or asked for.
    pub fn tool_permission(&self, tool: &str, agent: Option<&str>) -> Action {
        let settings = &self.config.settings;
        let surface = if settings.shell_tools.contains_key(tool) { "bash" } else { tool };
        let by_view = self.judges(agent).map(|judge| match judge.tool_permission(surface) {
            Action::Ask if settings.yolo_mode && !judge.view.is_managed() => Action::Allow,
            action => action,
        });
        by_view.chain(self.breakage(agent).map(|_| Action::Ask)).max().unwrap_or(Action::Ask)
    }

    /// The settings of this snapshot.
    pub fn settings(&self) -> &Settings {
        &self.config.settings
    }

    /// What is wrong with the policy's files.
    pub fn config_issues(&self) -> &[ConfigIssue] {
        &self.config.issues
    }

    /// A number that changes when the policy does, for keying a cache.
    pub fn policy_stamp(&self) -> u64 {
        self.config.stamp
    }

    fn grants(&self) -> &[Grant] {
        self.grants.get_or_init(|| self.session.grants())
    }

    fn judges<'a>(&'a self, agent: Option<&'a str>) -> impl Iterator<Item = Judge<'a>> {
        let free_reads = &self.config.settings.pi_infrastructure_read_paths;
        View::all(&self.config.layers, agent).into_iter().map(|view| Judge {
            view,
            disk: &self.disk,
            free_reads,
        })
    }

    fn breakage(&self, agent: Option<&str>) -> Option<&ConfigIssue> {
        self.config
            .layers
            .iter()
            .filter(|layer| layer.applies_to(agent))
            .find_map(|layer| layer.broken.as_ref())
    }

    fn by_policy(&self, access: Access, agent: Option<&str>) -> Ruling {
        let mut findings = Vec::with_capacity(1);
        for (index, judge) in self.judges(agent).enumerate() {
            if index == 0 {
                judge.rule_on(&access.kind, &mut findings);
            } else {
                let mut more = Vec::new();
                judge.rule_on(&access.kind, &mut more);
                more.retain(|found| !judge.view.is_managed() || is_managed(found));
                tighten(&mut findings, more);
            }
        }
        for finding in &mut findings {
            finding.needs_person |= finding.action == Action::Ask && is_managed(finding);
        }
        findings.extend(protection::finding(&access.kind, &self.disk));
        if let Some(issue) = self.breakage(agent)
            && let Some(surface) = surface_at_stake(&access.kind, &findings)
        {
            findings.retain(|finding| finding.action.restricts());
            findings.push(Finding::for_person(surface, Cause::BrokenPolicy(issue.to_string())));
        }
        Ruling { access, findings }
    }

    fn lift<'a>(&self, mut ruling: Ruling, grants: impl Fn() -> &'a [Grant]) -> Ruling {
        let home = &self.disk.workspace().home;
        for finding in &mut ruling.findings {
            if finding.strictness() != (Action::Ask, false) {
                continue;
            }
            finding.lifted_by = match answering(grants(), &ruling.access, finding, home) {
                Some(grant) => Some(Lift::Grant(grant.coverage.to_string())),
                None => self.config.settings.yolo_mode.then_some(Lift::Yolo),
            };
            if finding.lifted_by.is_some() {
                finding.action = Action::Allow;
            }
        }
        ruling
    }
}

impl ScopedPermissionResolver for PermissionResolver {
    fn resolve(&self, access: Access, agent: Option<&str>) -> Ruling {
        self.lift(self.by_policy(access, agent), || self.grants())
    }
}

fn is_managed(finding: &Finding) -> bool {
    finding.rule.as_ref().is_some_and(|rule| rule.origin.layer == LayerKind::Managed)
}

/// Adds what another view found, unless what is there is as hard to get past.
fn tighten(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    for found in more.into_iter().filter(|found| found.action.restricts()) {
        let is_alike =
            |known: &Finding| known.surface == found.surface && known.direction == found.direction;
        // A grant answers one rule, so an ask from another does not stand in for a specific or a
        // managed one.
        let stands_alone =
            found.action == Action::Ask && (found.is_specific() || is_managed(&found));
        let makes_needless = |known: &Finding| {
            known.strictness() > found.strictness()
                || known.strictness() == found.strictness()
                    && (!stands_alone || known.rule == found.rule)
        };
        if !findings.iter().any(|known| is_alike(known) && makes_needless(known)) {
            findings.retain(|known| !is_alike(known) || known.action >= found.action);
            findings.push(found);
        }
    }
}

/// A surface on which a broken file could have restricted `access`. A word that is only possibly a
/// path has none.
fn surface_at_stake(access: &AccessKind, findings: &[Finding]) -> Option<Cow<'static, str>> {
    match (findings.first(), access) {
        (Some(finding), _) => Some(finding.surface.clone()),
        (None, AccessKind::Incidental { name }) => Some(name.clone().into()),
        (None, AccessKind::Path(path)) if path.is_certain() => Some("path".into()),
        (None, _) => None,
    }
}

/// A grant that answers `finding`. One for reading and one for writing together answer an ask for
/// both.
fn answering<'a>(
    grants: &'a [Grant],
    access: &Access,
    finding: &Finding,
    home: &str,
) -> Option<&'a Grant> {
    let find = |finding: &Finding| grants.iter().find(|grant| grant.answers(access, finding, home));
    let one_way = |direction| find(&Finding { direction: Some(direction), ..finding.clone() });
    find(finding).or_else(|| {
        (finding.direction == Some(Direction::Both)).then_some(())?;
        one_way(Direction::Read).and(one_way(Direction::Write))
    })
}
