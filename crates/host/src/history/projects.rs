//! Judges each logged call in the project that it was made in.

use askgate_adapters_fs::ReviewRecord;
use askgate_core::{Config, Gate, PastCall, PermissionResolver};
use foldhash::HashMap;

use crate::agents::Calls;
use crate::{CodingAgent, Environment, Host};

/// Past this many, all are forgotten and loaded again as they come up.
const MOST_PROJECTS: usize = 512;
/// A resolver remembers every path that it has seen, so all are renewed after this many calls.
const CALLS_PER_RESOLVER: usize = 20_000;

/// A gate with no grants for each coding agent in each project.
pub(crate) struct Projects<'a> {
    environment: &'a Environment,
    policy_of: &'a dyn Fn(&Host) -> Config,
    gates: HashMap<(String, CodingAgent), (Gate, PermissionResolver)>,
    calls: usize,
}

impl<'a> Projects<'a> {
    pub(crate) fn new(
        environment: &'a Environment,
        policy_of: &'a dyn Fn(&Host) -> Config,
    ) -> Self {
        Self { environment, policy_of, gates: HashMap::default(), calls: 0 }
    }

    /// The resolver for `record`. One that names no project is taken to be of the working folder.
    pub(crate) fn resolver(&mut self, record: &ReviewRecord) -> &PermissionResolver {
        self.calls += 1;
        if self.gates.len() > MOST_PROJECTS {
            self.gates.clear();
        } else if self.calls.is_multiple_of(CALLS_PER_RESOLVER) {
            for (gate, resolver) in self.gates.values_mut() {
                *resolver = gate.resolver();
            }
        }
        let project = record.project.as_deref().unwrap_or(self.environment.cwd());
        let agent = agent_of(record);
        let (_, resolver) = self.gates.entry((project.to_owned(), agent)).or_insert_with(|| {
            let host = Host::open(self.environment, agent, project);
            let gate = host.gate_builder().config((self.policy_of)(&host)).build();
            let resolver = gate.resolver();
            (gate, resolver)
        });
        resolver
    }

    /// The call of `record`, if it has ended, and the resolver to judge it again with.
    pub(crate) fn recall(
        &mut self,
        record: &ReviewRecord,
    ) -> Option<(PastCall, &PermissionResolver)> {
        let resolver = self.resolver(record);
        let (workspace, settings) = (resolver.workspace(), resolver.settings());
        let calls = Calls { agent: agent_of(record), workspace, settings };
        Some((record.past_call(|tool, input| calls.call(tool, Some(input), None))?, resolver))
    }
}

fn agent_of(record: &ReviewRecord) -> CodingAgent {
    record.coding_agent.as_deref().and_then(CodingAgent::named).unwrap_or(CodingAgent::DEFAULT)
}
