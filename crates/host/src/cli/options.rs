//! Options that several subcommands share. Each takes those that apply to it with
//! `#[command(flatten)]`.

use askgate_config_store::meant_surface;
use askgate_core::{Config, PermissionResolver, Shell, ToolCall};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::output;
use crate::agents::Calls;
use crate::{CodingAgent, Environment, Host};

#[derive(clap::Args, Default)]
pub(super) struct ProjectOption {
    /// The folder that the agent was started in [default: the working folder]
    #[arg(long, value_name = "DIR", global = true)]
    project: Option<String>,
}

impl ProjectOption {
    /// The project's absolute path.
    pub(super) fn folder(&self, environment: &Environment) -> anyhow::Result<String> {
        match &self.project {
            Some(path) => Ok(environment.existing_folder(path)?),
            None => Ok(environment.cwd().to_owned()),
        }
    }

    pub(super) fn is_given(&self) -> bool {
        self.project.is_some()
    }

    /// The composition root, for a subcommand that judges no call.
    pub(super) fn open(&self, environment: &Environment) -> anyhow::Result<Host> {
        Ok(Host::open(environment, CodingAgent::DEFAULT, &self.folder(environment)?))
    }
}

#[derive(clap::Args)]
pub(super) struct HostOption {
    /// Judge as this coding agent does, with its own folders and its own names for tools
    #[arg(id = "host", long = "host", value_name = "AGENT", value_parser = coding_agent())]
    #[arg(default_value = CodingAgent::DEFAULT.as_str())]
    pub agent: CodingAgent,
    /// Read commands as this shell does [default: the one that the agent uses]
    #[arg(long, value_name = "SHELL")]
    #[arg(value_parser = PossibleValuesParser::new(["bash", "zsh"]).map(|name| Shell::at(&name)))]
    shell: Option<Shell>,
}

impl HostOption {
    pub(super) fn open(
        &self,
        project: &ProjectOption,
        environment: &Environment,
    ) -> anyhow::Result<Host> {
        Ok(self.open_in(&project.folder(environment)?, environment))
    }

    pub(super) fn open_in(&self, folder: &str, environment: &Environment) -> Host {
        let host = Host::open(environment, self.agent, folder);
        match self.shell {
            Some(shell) => host.with_shell(shell),
            None => host,
        }
    }

    /// Reads calls for `resolver` to judge.
    pub(super) fn calls<'a>(&self, resolver: &'a PermissionResolver) -> Calls<'a> {
        Calls { agent: self.agent, workspace: resolver.workspace(), settings: resolver.settings() }
    }
}

#[derive(clap::Args)]
pub(super) struct ConfinedOption {
    /// Judge as for an agent in which confinement is certain
    #[arg(long = "confined")]
    pub is_certain: bool,
}

#[derive(clap::Args)]
pub(super) struct AgentOption {
    /// Apply this named agent's own rules too, from agents/NAME.md
    #[arg(long = "agent", value_name = "NAME", global = true)]
    pub name: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct SessionOption {
    /// The session whose grants apply
    #[arg(id = "session", long = "session", value_name = "ID", global = true)]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub id: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct JsonOption {
    /// Write JSON
    #[arg(long = "json", global = true)]
    pub wanted: bool,
}

/// The call that `TOOL [VALUE]` stands for.
pub(super) fn named_call(
    host: &HostOption,
    resolver: &PermissionResolver,
    (tool, value): (&str, Option<&str>),
    agent: &AgentOption,
) -> ToolCall {
    let mut call = host.calls(resolver).call_on(tool, value);
    call.agent.clone_from(&agent.name);
    if let Some(slip) = likely_slip(&call, host.agent, resolver.config()) {
        output::warn(&slip);
    }
    call
}

/// A name that a person typed in `call` and that seems not to be what was meant.
pub(super) fn likely_slip(call: &ToolCall, host: CodingAgent, config: &Config) -> Option<String> {
    let tool = &call.tool;
    if let Some(meant) = meant_surface(tool)
        && host.definition().main_field(tool).is_none()
        && !config.settings.shell_tools.contains_key(tool)
        && !config.layers.iter().flat_map(|layer| layer.rules()).any(|it| *it.surface == **tool)
    {
        return Some(format!("{tool:?} is taken for a tool of that name; did you mean {meant:?}?"));
    }
    let agent = call.agent.as_ref()?;
    if config.layers.iter().any(|layer| layer.agent.as_ref() == Some(agent)) {
        return None;
    }
    Some(format!("the agent {agent:?} has no rules of its own"))
}

/// Reads `TOOL`, so that a command in its place is not taken for a tool's name.
pub(super) fn tool_name(word: &str) -> Result<String, &'static str> {
    if word.is_empty() || word.contains(char::is_whitespace) {
        return Err("name the tool first, as in: bash 'git status'");
    }
    Ok(word.to_owned())
}

/// Reads a coding agent's word. A derive would make clap a part of the library's API.
pub(super) fn coding_agent() -> impl TypedValueParser<Value = CodingAgent> {
    let words = CodingAgent::ALL.iter().map(|agent| agent.definition());
    let words = words.map(|agent| PossibleValue::new(agent.word()).help(agent.name()));
    PossibleValuesParser::new(words)
        .try_map(|word| CodingAgent::named(&word).ok_or("no such agent"))
}
