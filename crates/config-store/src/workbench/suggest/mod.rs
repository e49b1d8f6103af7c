//! Finds the fewest, narrowest allow rules that would have saved the most prompts.
//!
//! It takes two passes over the past calls, so that a log of any length can be streamed. The first
//! learns what is out of bounds. The second gives each approved prompt the rules that it needs. The
//! rules are then chosen by prompts saved per rule.

mod candidates;
mod refusals;
mod restrictions;
mod tally;

use askgate_core::{
    Access, AccessKind, Action, Cause, CommandKind, Finding, LayerKind, PastCall, Pattern,
    PermissionResolver, Surface, ToolCall, Workspace,
};
use candidates::Alternatives;
use refusals::Refusals;
use restrictions::Restrictions;
use serde::Serialize;
use tally::Tally;
pub use tally::{SuggestLimits, Suggestion};

/// Proposes allow rules for the user's policy, from past calls.
///
/// Each call comes with the resolver of its own project, which should have no grants and no yolo
/// mode. Show it every policy and every refusal before the first approval.
///
/// ```
/// use askgate_config_store::{Advisor, SuggestLimits};
/// use askgate_core::{EmptyDisk, Ending, Gate, PastCall, ToolCall, Workspace};
///
/// let gate = Gate::builder(Workspace::new("/project", "/home/me"), EmptyDisk).build();
/// let resolver = gate.resolver();
///
/// let mut advisor = Advisor::new(&resolver);
/// advisor.learn_refusal(&PastCall::new(ToolCall::bash("git push"), Ending::Refused), &resolver);
/// for line in ["cargo test a", "cargo test b", "git push a", "git push b"] {
///     advisor.count_approval(&PastCall::new(ToolCall::bash(line), Ending::Approved), &resolver);
/// }
///
/// let found = advisor.conclude(SuggestLimits { most_rules: 10, fewest_prompts: 2 });
/// assert_eq!(Vec::from_iter(found.rules.iter().map(|it| &it.pattern)), ["cargo test *"]);
/// ```
#[derive(Debug)]
pub struct Advisor {
    home: String,
    bounds: Bounds,
    tally: Tally,
    counts: PromptCounts,
}

/// What no suggestion may cover.
#[derive(Debug)]
struct Bounds {
    refusals: Refusals,
    restrictions: Restrictions,
}

/// What an [`Advisor`] has found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Suggestions {
    /// The rules, best first.
    pub rules: Vec<Suggestion>,
    /// What became of the approvals.
    pub counts: PromptCounts,
}

/// What became of the approved prompts.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PromptCounts {
    /// Those that the policy would ask again.
    pub prompts: usize,
    /// Those of them that the suggestions save.
    pub saved: usize,
    /// Those of them that no rule may be suggested for.
    pub out_of_bounds: usize,
    /// Those whose call is not whole in the log.
    pub skipped: usize,
}

impl Advisor {
    /// One that suggests rules for the user's policy as `resolver` has it.
    pub fn new(resolver: &PermissionResolver) -> Self {
        let home = resolver.workspace().home.clone();
        let bounds =
            Bounds { refusals: Refusals::new(&home), restrictions: Restrictions::new(&home) };
        let mut advisor =
            Self { home, bounds, tally: Tally::default(), counts: PromptCounts::default() };
        advisor.learn_policy(resolver);
        advisor
    }

    /// Keeps clear of the restrictions of one more project, since a rule of the user's holds in
    /// all.
    pub fn learn_policy(&mut self, resolver: &PermissionResolver) {
        self.bounds.restrictions.add(resolver.config(), &resolver.workspace().project);
    }

    /// Keeps clear of all that asked in a call that was refused.
    pub fn learn_refusal(&mut self, past: &PastCall, resolver: &PermissionResolver) {
        self.bounds.refusals.add(past, resolver);
    }

    /// Counts a call that was approved.
    pub fn count_approval(&mut self, past: &PastCall, resolver: &PermissionResolver) {
        if past.omission.is_some() {
            self.counts.skipped += 1;
            return;
        }
        let decision = resolver.judge(&past.call);
        // What is left to the agent could prompt there again.
        let is_deferred = |finding: &Finding| past.was_asked_by_agent && finding.defers;
        if decision.action() != Action::Ask && !(past.was_asked_by_agent && decision.defers()) {
            return;
        }
        self.counts.prompts += 1;
        let mut needs = Vec::new();
        let findings = decision.rulings.iter().flat_map(|ruling| {
            let asking =
                ruling.findings.iter().filter(|it| it.action == Action::Ask || is_deferred(it));
            asking.map(|finding| (&ruling.access, finding))
        });
        for (access, finding) in findings {
            let Some(rules) = self.bounds.alternatives(access, finding, resolver.workspace())
            else {
                self.counts.out_of_bounds += 1;
                return;
            };
            needs.extend(rules.into_iter().map(|rule| (rule, example(access, &past.call))));
        }
        self.tally.add(needs);
    }

    /// Chooses the rules.
    pub fn conclude(self, limits: SuggestLimits) -> Suggestions {
        let (rules, saved) = self.tally.choose(limits, &self.home);
        Suggestions { rules, counts: PromptCounts { saved, ..self.counts } }
    }
}

impl Bounds {
    /// The rules that it takes to answer `finding`, each in the forms that are within bounds.
    fn alternatives(
        &mut self,
        access: &Access,
        finding: &Finding,
        workspace: &Workspace,
    ) -> Option<Vec<Alternatives>> {
        if !asks_by_default(finding) {
            return None;
        }
        let mut alternatives = candidates::alternatives(access, finding, workspace);
        for rule in &mut alternatives {
            rule.drop_too_wide(|surface, pattern| {
                self.refusals.covered_by(surface, pattern)
                    || self.restrictions.covered_by(surface, &Pattern::new(pattern))
            });
        }
        let is_possible =
            !alternatives.is_empty() && alternatives.iter().all(|it| !it.patterns.is_empty());
        if is_possible { Some(alternatives) } else { None }
    }
}

/// Whether a new rule of the user's would answer `finding` without undoing a rule that was written
/// to ask for this.
fn asks_by_default(finding: &Finding) -> bool {
    !finding.needs_person
        && match (&finding.cause, finding.rule.as_deref()) {
            (Cause::Fallback, rule) => rule.is_none_or(|rule| rule.is_fallback()),
            (Cause::Rule, Some(rule)) if rule.origin.layer == LayerKind::Preset => {
                rule.pattern.is_catch_all()
                    || !rule.action.restricts()
                    || rule.pattern.as_str() == CommandKind::Publish.as_str()
            }
            (Cause::Rule, Some(rule)) => {
                rule.pattern.is_catch_all()
                    && rule.origin.layer <= LayerKind::User
                    && Surface::named(&rule.surface).undirected().as_str() == finding.surface
            }
            _ => false,
        }
}

/// What an access is to a reader: the command as it was typed, the path, or the name.
fn example(access: &Access, call: &ToolCall) -> String {
    match (&access.kind, access.span.zip(call.command())) {
        (AccessKind::Command(_), Some((span, line))) => span.of(line).to_owned(),
        _ => access.subject().into_owned(),
    }
}
