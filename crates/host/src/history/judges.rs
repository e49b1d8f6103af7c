//! Judges each logged call in the project that it was made in.

use std::sync::Arc;

use askgate_core::{Config, Decision, Gate, PermissionResolver, ToolCall};
use foldhash::HashMap;

use super::Record;
use crate::{CodingAgent, Environment, Host};

/// Past this many, all are forgotten and loaded again as they come up.
const MOST_PROJECTS: usize = 512;
/// A resolver remembers every path that it has seen, so all are renewed after this many calls.
const CALLS_PER_LOOK: usize = 20_000;

pub(super) struct Judges<'a> {
    environment: &'a Environment,
    policy_of: &'a dyn Fn(&Host) -> Config,
    by_place: HashMap<(String, &'static str), Judge>,
    calls: usize,
}

/// One coding agent in one project, with no grants.
pub(super) struct Judge {
    pub config: Arc<Config>,
    pub gate: Gate,
    resolver: Option<PermissionResolver>,
}

impl<'a> Judges<'a> {
    pub(super) fn new(
        environment: &'a Environment,
        policy_of: &'a dyn Fn(&Host) -> Config,
    ) -> Self {
        Self { environment, policy_of, by_place: HashMap::default(), calls: 0 }
    }

    /// The judge for `record`. One that names no project is taken to be of the working folder.
    pub(super) fn of(&mut self, record: &Record) -> &mut Judge {
        self.calls += 1;
        if self.by_place.len() > MOST_PROJECTS {
            self.by_place.clear();
        } else if self.calls.is_multiple_of(CALLS_PER_LOOK) {
            self.by_place.values_mut().for_each(|judge| judge.resolver = None);
        }
        let agent =
            record.coding_agent.as_deref().and_then(CodingAgent::named).unwrap_or(CodingAgent::Pi);
        let project = record.project.as_deref().unwrap_or(self.environment.cwd());
        self.by_place.entry((project.to_owned(), agent.as_str())).or_insert_with(|| {
            let host = Host::open(self.environment, agent, project);
            let config = Arc::new((self.policy_of)(&host));
            Judge { gate: host.gate_under(config.clone()), config, resolver: None }
        })
    }
}

impl Judge {
    pub(super) fn decide(&mut self, call: &ToolCall) -> Decision {
        self.resolver.get_or_insert_with(|| self.gate.resolver()).judge(call)
    }

    /// The call of `record` as far as it was logged, and the verdict on it.
    pub(super) fn judge(&mut self, record: &Record) -> Option<(ToolCall, Decision)> {
        let call = record.call(self.gate.workspace(), &self.config.settings)?;
        let decision = self.decide(&call);
        Some((call, decision))
    }
}
