//! `askgate hook`.

use std::process::ExitCode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::agents::HookProtocol;
use crate::agents::hooks::command::HookOptions;
use crate::transports::hook::{self, Invocation};
use crate::{CodingAgent, Environment, EnvironmentError};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The agent whose payload is on standard input
    #[arg(value_parser = hook_agent())]
    agent: &'static dyn HookProtocol,
    /// The timeout that the agent gives this hook, which answers before then [default: the agent's
    /// own]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Leave asks to the agent's own prompt, where that is optional. A headless agent then hangs on
    /// them
    #[arg(long)]
    native_ask: bool,
    /// Leave a deferred ask to the agent's own permissions
    #[arg(long)]
    defer: bool,
    /// Confine commands, in an agent whose own sandbox has been switched off for that
    #[arg(long)]
    sandbox: bool,
    /// Only log that this call was denied for lack of time. The hook runs this itself
    #[arg(long, hide = true, value_name = "JSON")]
    overdue: Option<String>,
}

impl Args {
    fn options(&self) -> HookOptions {
        let Self { timeout, native_ask, defer, sandbox, .. } = *self;
        HookOptions { timeout, native_ask, defer, sandbox }
    }

    /// Reads `hook AGENT ...` from this process's arguments. It runs before every tool call, and
    /// building clap's parser would take longer than judging the call.
    pub(super) fn without_clap() -> Option<Self> {
        let words = std::env::args_os().skip(1).map(|word| word.into_string().ok());
        let words = words.collect::<Option<Vec<_>>>()?;
        let [hook, agent, options @ ..] = words.as_slice() else { return None };
        if hook != "hook" {
            return None;
        }
        let HookOptions { timeout, native_ask, defer, sandbox } =
            HookOptions::parse(options.iter().map(String::as_str))?;
        Some(Self { agent: hook_of(agent)?, timeout, native_ask, defer, sandbox, overdue: None })
    }
}

pub(super) fn run(args: &Args, environment: Result<&Environment, &EnvironmentError>) -> ExitCode {
    let invocation = Invocation { agent: args.agent, options: args.options() };
    let Some(call) = &args.overdue else { return hook::run(invocation, environment) };
    if let Ok(environment) = environment {
        hook::log_overdue(invocation, call, environment);
    }
    ExitCode::SUCCESS
}

fn hook_of(word: &str) -> Option<&'static dyn HookProtocol> {
    CodingAgent::named(word)?.definition().hook()
}

fn hook_agent() -> impl TypedValueParser<Value = &'static dyn HookProtocol> {
    let agents = CodingAgent::ALL.iter().filter_map(|agent| agent.definition().hook());
    PossibleValuesParser::new(agents.map(|it| PossibleValue::new(it.word()).help(it.name())))
        .try_map(|word| hook_of(&word).ok_or("no such agent"))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        args: Args,
    }

    #[test]
    fn the_options_are_read_alike_with_and_without_clap() {
        let agent = CodingAgent::ALL.iter().find_map(|it| it.definition().hook()).unwrap().word();
        for line in [
            "",
            "--timeout 9 --native-ask",
            "--native-ask --timeout=9",
            "--timeout 0",
            "--timeout",
            "--timeouts 9",
            "--timeout 1 --timeout 2",
            "--native-ask --native-ask",
            "--defer --timeout 9",
            "--defer --defer",
            "--sandbox",
            "other",
        ] {
            let words = line.split_whitespace();
            let by_clap = Line::try_parse_from(["hook", agent].into_iter().chain(words.clone()));
            let by_clap = by_clap.ok().map(|Line { args }| args.options());
            assert_eq!(HookOptions::parse(words), by_clap, "{line}");
        }
    }
}
