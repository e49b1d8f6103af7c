//! Opens a [`Host`] for an agent.

use askgate_config_store::ConfigStore;
use askgate_core::Workspace;

use super::{Agent, CodingAgent};
use crate::compose::environment::Environment;
use crate::compose::host::{AgentName, Host};
use crate::compose::workspace;

impl Host {
    /// Loads the policy for `agent`, started in the folder `project`. A file that is broken is no
    /// error here: it tightens every verdict.
    pub fn open(environment: &Environment, agent: CodingAgent, project: &str) -> Self {
        let workspace = workspace_of(agent.definition(), environment, project);
        Self::load(environment, name_of(agent.definition()), workspace, ConfigStore::load)
    }

    /// As [`open`](Self::open), for the calls of one `subagent` or of none, so that no other's file
    /// is read.
    pub(crate) fn open_for(
        environment: &Environment,
        agent: &dyn Agent,
        project: &str,
        subagent: Option<&str>,
    ) -> Self {
        let workspace = workspace_of(agent, environment, project);
        Self::load(environment, name_of(agent), workspace, |source, pins, paths| {
            ConfigStore::load_for(source, pins, paths, subagent)
        })
    }
}

fn name_of(agent: &dyn Agent) -> AgentName {
    AgentName { word: agent.word(), for_people: agent.name() }
}

fn workspace_of(agent: &dyn Agent, environment: &Environment, project: &str) -> Workspace {
    let mut workspace = workspace::describe(environment, &environment.resolve(project));
    // An agent that starts in a sub-folder reads the settings at the repository's root too.
    let below_root = workspace.repository.iter().filter(|it| it.root != it.start);
    for folder in [&workspace.project].into_iter().chain(below_root.map(|it| &it.root)) {
        // Any agent could switch the gate off in another, and then start that one.
        for any in CodingAgent::ALL {
            workspace.protected.extend(any.definition().loading_settings(environment, folder));
        }
    }
    workspace.shell = agent.shell(environment, &workspace.project);
    agent.add_own_folders(environment, &mut workspace);
    workspace
}
