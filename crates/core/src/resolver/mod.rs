//! Turns the accesses of a call into rulings.
//!
//! An access is one thing that a call would do: run a command, read a file, load a skill. It goes
//! through four steps.
//!
//! 1. A [`Judge`] tries the rules of each surface that applies, and gives a [`Finding`] for each.
//!    It does so in every [`View`] of the policy, and the strictest findings stay. That is how an
//!    untrusted, broken or managed file only tightens.
//! 2. Two findings come from no rule: a change to the gate itself needs a person, and so does
//!    everything while a policy file is broken.
//! 3. A grant or yolo mode lifts each ask that needs no person.
//! 4. An embedder's [`ScopedPermissionResolver`], if there is one, has the last word.
//!
//! Findings are never merged into one. That costs a vector for each access, and in return a verdict
//! can always explain itself, and a grant can answer exactly the finding that asked.
//!
//! Take `cat ../notes > out` under the `balanced` preset, after a yes to reading `../notes`:
//!
//! | Access | Surface | Finding | After step 3 |
//! |---|---|---|---|
//! | run `cat ../notes` | `bash` | allow, by the kind `read` | allow |
//! | read `../notes` | `external_directory` | ask | allow, by the grant |
//! | write `out` | `write` | ask | ask |
//!
//! The strictest finding is the verdict, so the call asks, and its prompt names only the write.

mod command;
mod command_shape;
mod files;
mod judge;
mod lifting;
mod mcp;
mod opening;
mod path;
mod path_match;
mod port;
mod protection;
mod search_filter;
mod secrets;
mod synonyms;
#[cfg(test)]
pub(crate) mod tests;
mod tree;
mod visibility;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::sync::Arc;

use judge::Judge;
use port::FromFn;
#[cfg(any(test, feature = "mock"))]
pub use port::MockScopedPermissionResolver;
pub use port::{ResolverFactory, ScopedPermissionResolver, decide};

use crate::action::Strictness;
use crate::confinement::confine;
use crate::gate::OptionalPorts;
use crate::listing::list_accesses;
use crate::masking::{Blanks, KnownSecrets, Scope};
use crate::path::Disk;
use crate::policy::View;
use crate::{
    Access, AccessKind, Action, Cause, Config, ConfigIssue, Decision, Finding, Grant, LayerKind,
    PathProbe, Ruling, SessionRules, Settings, ToolCall, UndoStore, Workspace,
};

/// One snapshot of the policy, with the session's grants. [`Gate::resolver`](crate::Gate::resolver)
/// makes one.
pub struct PermissionResolver {
    config: Arc<Config>,
    session: Arc<SessionRules>,
    /// Read at the first ask, since most calls have none.
    grants: OnceCell<Vec<Grant>>,
    disk: Disk,
    ports: OptionalPorts,
    /// Those of the last agent that made a call.
    known_secrets: RefCell<Option<(Option<String>, Arc<KnownSecrets>)>>,
}

impl PermissionResolver {
    pub(crate) fn new(
        config: Arc<Config>,
        session: Arc<SessionRules>,
        probe: Arc<dyn PathProbe>,
        workspace: Arc<Workspace>,
        ports: OptionalPorts,
    ) -> Self {
        let disk = Disk::new(probe, workspace);
        Self {
            config,
            session,
            grants: OnceCell::new(),
            disk,
            ports,
            known_secrets: RefCell::default(),
        }
    }

    /// The same, for the asks of another project, where this one's saved grants do not hold.
    pub(crate) fn for_other_project(self) -> Self {
        Self { grants: self.session.grants_beyond_project().into(), ..self }
    }

    /// The verdict on `call`, with grants and yolo mode applied.
    pub fn judge(&self, call: &ToolCall) -> Decision {
        self.judge_and_blank(call).0
    }

    /// The same, with the known secrets in the call, which the decision no longer shows.
    pub(crate) fn judge_and_blank(&self, call: &ToolCall) -> (Decision, Blanks) {
        let own = FromFn(|access, agent: Option<&str>| self.with_grants(access, agent));
        let (agent, mut accesses) = (call.agent.as_deref(), self.accesses(call));
        let mut blanks = Blanks::default();
        if self.secret_sources().is_some() && self.unusable_workspace().is_none() {
            let scope = Scope { resolver: self, agent };
            blanks = scope.secrets_in(call, &accesses);
            accesses.extend(scope.damage_by(call, &accesses).into_iter().chain(blanks.accesses()));
        }
        let decision = self.through_port(&own, |port| decide(port, accesses, agent));
        let mut decision = confine(self, call, decision);
        blanks.in_decision(&mut decision);
        (decision, blanks)
    }

    /// All that `call` would do.
    pub fn accesses(&self, call: &ToolCall) -> Vec<Access> {
        match self.unusable_workspace() {
            Some(invalid) => vec![invalid],
            None => list_accesses(call, &self.disk, &self.config.settings.command_effects),
        }
    }

    /// The ruling on `access` without any grant. Yolo mode still applies.
    pub fn check(&self, access: Access, agent: Option<&str>) -> Ruling {
        let own =
            FromFn(|access, agent: Option<&str>| self.lift(self.by_policy(access, agent), || &[]));
        self.through_port(&own, |port| port.resolve(access, agent))
    }

    /// The ruling on an access that another process has ruled on and forwarded.
    ///
    /// This policy can deny it or call for a person, and yolo mode or, if it `takes_grants`, these
    /// grants can answer it. An allow rule here never answers the other policy's ask.
    pub(crate) fn review(&self, forwarded: Ruling, takes_grants: bool) -> Ruling {
        let mut ruling = self.by_policy(forwarded.access, None);
        ruling.findings.retain(|finding| finding.action == Action::Deny || finding.needs_person);
        ruling.findings.retain(|finding| !forwarded.findings.contains(finding));
        ruling.findings.extend(forwarded.findings);
        self.tightened(self.lift(ruling, || if takes_grants { self.grants() } else { &[] }), None)
    }

    /// `ruling`, or that of the injected resolver if it is stricter. This is for a question that
    /// came from elsewhere, which no allow of this gate's may answer.
    pub(crate) fn tightened(&self, ruling: Ruling, agent: Option<&str>) -> Ruling {
        let own = FromFn(|_, _: Option<&str>| ruling.clone());
        let other = self.through_port(&own, |port| port.resolve(ruling.access.clone(), agent));
        let strictness = |it: &Ruling| it.findings.iter().map(Finding::strictness).max();
        if strictness(&other) > strictness(&ruling) { other } else { ruling }
    }

    /// What the policy says of `tool` as a whole. It is a deny only if no call to it could be
    /// allowed or asked for.
    pub fn tool_permission(&self, tool: &str, agent: Option<&str>) -> Action {
        if self.unusable_workspace().is_some() {
            return Action::Deny;
        }
        let settings = &self.config.settings;
        let surface = if settings.shell_tools.contains_key(tool) { "bash" } else { tool };
        let by_view = self.judges(agent).map(|judge| match judge.tool_permission(surface) {
            Action::Ask if settings.yolo_mode && !judge.view.is_managed() => Action::Allow,
            action => action,
        });
        by_view.chain(self.breakage(agent).map(|_| Action::Ask)).max().unwrap_or(Action::Ask)
    }

    /// The config that this is a snapshot of.
    pub fn config(&self) -> &Arc<Config> {
        &self.config
    }

    /// Where the agent runs.
    pub fn workspace(&self) -> &Workspace {
        self.disk.workspace()
    }

    pub(crate) fn disk(&self) -> &Disk {
        &self.disk
    }

    /// Where changes are saved, unless undo is off.
    pub(crate) fn undo_store(&self) -> Option<&dyn UndoStore> {
        self.ports.undo.as_deref().filter(|_| self.config.settings.undo)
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

    /// Hands `work` the injected resolver, which is made from `own`, or else `own` itself.
    fn through_port<T>(
        &self,
        own: &dyn ScopedPermissionResolver,
        work: impl FnOnce(&dyn ScopedPermissionResolver) -> T,
    ) -> T {
        match &self.ports.resolver {
            // Nothing may allow a call where no path means what it says.
            Some(make) if self.unusable_workspace().is_none() => work(&*make(own)),
            _ => work(own),
        }
    }

    /// What stands for each access in a workspace where none can be judged.
    fn unusable_workspace(&self) -> Option<Access> {
        let error = self.workspace().check().err()?;
        Some(AccessKind::Invalid { why: error.to_string() }.into())
    }

    fn with_grants(&self, access: Access, agent: Option<&str>) -> Ruling {
        self.lift(self.by_policy(access, agent), || self.grants())
    }

    fn grants(&self) -> &[Grant] {
        self.grants.get_or_init(|| self.session.grants())
    }

    fn judges<'a>(&'a self, agent: Option<&'a str>) -> impl Iterator<Item = Judge<'a>> {
        View::all(&self.config.layers, agent).into_iter().map(|view| Judge {
            view,
            disk: &self.disk,
            settings: &self.config.settings,
        })
    }

    fn breakage(&self, agent: Option<&str>) -> Option<&ConfigIssue> {
        let mut layers = self.config.layers.iter().filter(|layer| layer.applies_to(agent));
        layers.find_map(|layer| layer.broken.as_ref())
    }

    fn by_policy(&self, access: Access, agent: Option<&str>) -> Ruling {
        let access = self.unusable_workspace().unwrap_or(access);
        let mut findings = Vec::with_capacity(1);
        for (index, judge) in self.judges(agent).enumerate() {
            if index == 0 {
                judge.rule_on(&access.kind, &mut findings);
            } else {
                let mut more = Vec::new();
                judge.rule_on(&access.kind, &mut more);
                more.retain(|found| !judge.view.is_managed() || is_managed(found));
                let so_far = findings.iter().map(Finding::strictness).max();
                for found in &mut more {
                    found.awaits_trust = judge.view.omits_untrusted()
                        && found.action.restricts()
                        && Some(found.strictness()) > so_far;
                }
                tighten(&mut findings, more);
            }
        }
        for finding in &mut findings {
            finding.needs_person |=
                finding.action == Action::Ask && (is_managed(finding) || finding.is_by_guard());
            finding.defers &= !finding.needs_person;
        }
        findings.extend(protection::finding(&access.kind, &self.disk, &self.config.settings));
        if let Some(issue) = self.breakage(agent)
            && let Some(surface) = surface_at_stake(&access.kind, &findings)
        {
            findings.retain(|finding| finding.action.restricts());
            findings.push(Finding::for_person(surface, Cause::BrokenPolicy(issue.to_string())));
        }
        Ruling { access, findings }
    }
}

impl ScopedPermissionResolver for PermissionResolver {
    fn resolve(&self, access: Access, agent: Option<&str>) -> Ruling {
        let own = FromFn(|access, agent: Option<&str>| self.with_grants(access, agent));
        self.through_port(&own, |port| port.resolve(access, agent))
    }
}

impl fmt::Debug for PermissionResolver {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PermissionResolver")
            .field("workspace", self.workspace())
            .field("policy_stamp", &self.config.stamp)
            .finish_non_exhaustive()
    }
}

fn is_managed(finding: &Finding) -> bool {
    finding.rule.as_ref().is_some_and(|rule| rule.origin.layer == LayerKind::Managed)
}

/// Adds what another view found, unless what is there is as hard to get past.
fn tighten(findings: &mut Vec<Finding>, more: Vec<Finding>) {
    for found in more.into_iter().filter(|found| found.strictness() > Strictness::Allow) {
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
            findings.retain(|known| {
                !is_alike(known) || known.action.restricts() && known.action >= found.action
            });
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
        (None, AccessKind::Opening(_)) => Some("path".into()),
        (None, _) => None,
    }
}
