//! Options that several subcommands share. Each takes those that apply to it with
//! `#[command(flatten)]`.

use std::fs;

use anyhow::{Context, bail};
use askgate_config_store::meant_surface;
use askgate_core::{Config, ConfigReader, PermissionResolver, ToolCall};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::output;
use crate::agents::pi;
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
        self.project.as_deref().map_or_else(
            || Ok(environment.cwd().to_owned()),
            |path| existing_folder(environment, path),
        )
    }

    pub(super) fn is_given(&self) -> bool {
        self.project.is_some()
    }

    /// The composition root for calls in Pi's shapes.
    pub(super) fn open(&self, environment: &Environment) -> anyhow::Result<Host> {
        Ok(Host::open(environment, CodingAgent::Pi, &self.folder(environment)?))
    }
}

/// The folder as an agent started in it would know it: absolute, with its links followed.
pub(crate) fn existing_folder(environment: &Environment, path: &str) -> anyhow::Result<String> {
    let folder = fs::canonicalize(environment.resolve(path))
        .with_context(|| format!("cannot use the project {path}"))?;
    if !folder.is_dir() {
        bail!("cannot use the project {path}: it is not a folder");
    }
    folder
        .into_os_string()
        .into_string()
        .ok()
        .with_context(|| format!("the path of the project {path} is not UTF-8"))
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
    host: &Host,
    resolver: &PermissionResolver,
    (tool, value): (&str, Option<&str>),
    agent: &AgentOption,
) -> ToolCall {
    let mut call = pi::Tools { workspace: host.workspace(), settings: resolver.settings() }
        .call_on(tool, value);
    call.agent.clone_from(&agent.name);
    likely_slip(&call, &host.config().current()).inspect(|slip| output::warn(slip));
    call
}

/// A name that a person typed in `call` and that seems not to be what was meant.
pub(super) fn likely_slip(call: &ToolCall, config: &Config) -> Option<String> {
    let tool = &call.tool;
    let is_named = || {
        config.settings.shell_tools.contains_key(tool)
            || config
                .layers
                .iter()
                .flat_map(|layer| layer.rules())
                .any(|rule| *rule.surface == **tool)
    };
    let has_rules =
        |agent: &&String| config.layers.iter().any(|layer| layer.agent.as_ref() == Some(agent));
    meant_surface(tool)
        .filter(|_| !is_named())
        .map(|meant| format!("{tool:?} is taken for a tool of that name; did you mean {meant:?}?"))
        .or_else(|| {
            call.agent
                .as_ref()
                .filter(|agent| !has_rules(agent))
                .map(|agent| format!("the agent {agent:?} has no rules of its own"))
        })
}

/// Reads `TOOL`, so that a command in its place is not taken for a tool's name.
pub(super) fn tool_name(word: &str) -> Result<String, &'static str> {
    let is_name = !word.is_empty() && !word.contains(char::is_whitespace);
    is_name.then(|| word.to_owned()).ok_or("name the tool first, as in: bash 'git status'")
}

/// Reads a coding agent's word. A derive would make clap a part of the library's API.
pub(super) fn coding_agent() -> impl TypedValueParser<Value = CodingAgent> {
    let words = CodingAgent::ALL.map(|agent| PossibleValue::new(agent.as_str()).help(agent.name()));
    PossibleValuesParser::new(words)
        .try_map(|word| CodingAgent::named(&word).ok_or("no such agent"))
}
