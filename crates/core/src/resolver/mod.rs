//! Rules on accesses.

mod command;
mod command_shape;
mod judge;
mod mcp;
mod path;
mod path_match;
mod protection;
mod search_filter;
mod visibility;

use std::cell::OnceCell;
use std::sync::Arc;

use judge::Judge;

use crate::listing::list_accesses;
use crate::path::Disk;
use crate::policy::View;
use crate::{
    Access, Action, Cause, Config, ConfigIssue, Decision, Finding, Grant, LayerKind, Lift, PathProbe, Ruling,
    SessionRules, Settings, ToolCall, Workspace, decide,
};

/// Rules on one access.
#[cfg_attr(any(test, feature = "mock"), mockall::automock)]
pub trait ScopedPermissionResolver {
    /// The ruling on `access` for `agent`, with the session's grants and yolo mode applied.
    #[allow(clippy::needless_lifetimes, reason = "mockall needs the lifetime named")]
    fn resolve<'a>(&self, access: Access, agent: Option<&'a str>) -> Ruling;
}

/// One snapshot of the policy, with the session's grants. [`Gate::resolver`](crate::Gate::resolver) makes one.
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
    /// This policy can deny it or call for a person, and these grants or yolo mode can answer it. An allow rule here
    /// never answers the other policy's ask.
    pub fn review(&self, forwarded: Ruling) -> Ruling {
        let mut ruling = self.by_policy(forwarded.access, None);
        ruling.findings.retain(|finding| finding.action == Action::Deny || finding.needs_person);
        ruling.findings.retain(|finding| !forwarded.findings.contains(finding));
        ruling.findings.extend(forwarded.findings);
        self.lift(ruling, || self.grants())
    }

    /// What the policy says of `tool` as a whole. It is a deny only if no call to it could be allowed or asked for.
    pub fn tool_permission(&self, tool: &str, agent: Option<&str>) -> Action {
        let by_view = self.judges(agent).map(|judge| judge.tool_permission(tool));
        match by_view.max().unwrap_or(Action::Ask) {
            Action::Deny => Action::Deny,
            _ if self.breakage(agent).is_some() => Action::Ask,
            _ if self.config.settings.yolo_mode => Action::Allow,
            action => action,
        }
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
        View::all(&self.config.layers, agent).map(|view| Judge { view, disk: &self.disk, free_reads })
    }

    fn breakage(&self, agent: Option<&str>) -> Option<&ConfigIssue> {
        let mut layers = self.config.layers.iter();
        layers.find_map(|layer| {
            layer.broken.as_ref().filter(|_| layer.agent.is_none() || layer.agent.as_deref() == agent)
        })
    }

    fn by_policy(&self, access: Access, agent: Option<&str>) -> Ruling {
        let mut findings = Vec::new();
        for (index, judge) in self.judges(agent).enumerate() {
            if index == 0 {
                judge.rule_on(&access.kind, &mut findings);
            } else {
                let mut more = Vec::new();
                judge.rule_on(&access.kind, &mut more);
                tighten(&mut findings, more, judge.view.is_managed());
            }
        }
        findings.extend(protection::finding(&access.kind, &self.disk));
        // Nothing is added where no surface has a say, as for a word that is only possibly a path.
        let surface = findings.first().map(|finding| finding.surface.clone());
        if let (Some(issue), Some(surface)) = (self.breakage(agent), surface) {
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
            finding.lifted_by = match grants().iter().find(|grant| grant.answers(&ruling.access, finding, home)) {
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

/// Adds what another view found, where that is stricter than what is there.
fn tighten(findings: &mut Vec<Finding>, more: Vec<Finding>, is_managed: bool) {
    for mut found in more.into_iter().filter(|found| found.action.restricts()) {
        if is_managed {
            if found.rule.as_ref().is_none_or(|rule| rule.origin.layer != LayerKind::Managed) {
                continue;
            }
            found.needs_person = found.action == Action::Ask;
        }
        let is_alike = |known: &Finding| known.surface == found.surface && known.direction == found.direction;
        if !findings.iter().any(|known| is_alike(known) && known.strictness() >= found.strictness()) {
            findings.retain(|known| !is_alike(known));
            findings.push(found);
        }
    }
}
