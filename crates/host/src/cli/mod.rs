//! The command line. Each subcommand is a module with `Args` and `run`.

mod authorize;
mod batch;
mod check;
mod config;
mod confinement;
mod destination;
mod doctor;
mod exit;
mod explain;
mod generated;
mod grants;
mod history;
mod hook;
mod import;
mod init;
mod install;
mod lint;
mod mask;
mod named_file;
mod options;
mod output;
mod overview;
mod rule;
mod run;
mod serve;
mod test;
mod trust;
mod undo;
mod watch;

use std::process::ExitCode;

use askgate_core::Action;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::Environment;

/// A permission gate for coding agents: allow, ask or deny each tool call from one policy
#[derive(Parser)]
#[command(name = "askgate", version, arg_required_else_help = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a tool call, without asking anyone or logging it
    Check(check::Args),
    /// Show each thing that a tool call would do, and the rule that decides it
    Explain(explain::Args),
    /// Answer the asks of agents that have no prompt of their own
    Watch(watch::Args),
    /// Bring back what an agent overwrote or deleted
    Undo(undo::Args),
    /// Run a command so that the kernel holds it to the policy
    Run(run::Args),
    /// Run a command outside the sandbox. When an agent does, a person is asked first
    Unconfined(run::What),
    /// Copy standard input to standard output, with known secrets hidden
    Mask(mask::Args),
    /// Add a rule that allows something
    Allow(rule::Args),
    /// Add a rule that asks about something
    Ask(rule::Args),
    /// Add a rule that denies something
    Deny(rule::Args),
    /// Show the policy in effect, list its files, or change a setting
    Config(config::Args),
    /// Show what the project's policy would loosen, and let it
    Trust(trust::Args),
    /// Write a first policy file, which extends a preset
    Init(init::Args),
    /// Print another agent's rules as a policy
    Import(import::Args),
    /// Find rules that cannot do what they seem to
    Lint(lint::Args),
    /// Check a policy against the verdicts that are expected of it
    Test(test::Args),
    /// Show, follow or sum up the review log
    Log(history::log::Args),
    /// Propose the allow rules that would have saved the most prompts
    Suggest(history::suggest::Args),
    /// Judge the logged calls again, and show which verdicts would change
    Replay(history::replay::Args),
    /// Print the JSON Schema of a policy file
    Schema(generated::SchemaArgs),
    /// Print a shell's completion script
    Completions(generated::CompletionsArgs),
    /// Print the manual page, in roff
    Man,
    /// Judge a tool call, ask a person if the policy says so, and log the decision
    Authorize(authorize::Args),
    /// List or revoke the approvals that are remembered
    Grants(grants::Args),
    /// Hold one session for an agent, as JSON-RPC lines on standard input and output
    Serve(serve::Args),
    /// Load askgate into your coding agents
    Install(install::Args),
    /// Take askgate out of your coding agents
    Uninstall(install::Target),
    /// Say whether the gate will really run in each coding agent, and how to mend it
    Doctor(doctor::Args),
    /// Answer a coding agent's hook
    Hook(hook::Args),
}

impl Command {
    fn run(self, environment: &Environment) -> exit::Outcome {
        match self {
            Self::Check(args) => check::run(&args, environment),
            Self::Explain(args) => explain::run(&args, environment),
            Self::Watch(args) => watch::run(&args, environment),
            Self::Undo(args) => undo::run(&args, environment),
            Self::Run(args) => run::run(&args, environment),
            Self::Unconfined(what) => run::unconfined(&what, environment),
            Self::Mask(args) => mask::run(&args, environment),
            Self::Allow(args) => rule::run(Action::Allow, &args, environment),
            Self::Ask(args) => rule::run(Action::Ask, &args, environment),
            Self::Deny(args) => rule::run(Action::Deny, &args, environment),
            Self::Config(args) => config::run(&args, environment),
            Self::Trust(args) => trust::run(&args, environment),
            Self::Init(args) => init::run(&args, environment),
            Self::Import(args) => import::run(&args, environment),
            Self::Lint(args) => lint::run(&args, environment),
            Self::Test(args) => test::run(&args, environment),
            Self::Log(args) => history::log::run(&args, environment),
            Self::Suggest(args) => history::suggest::run(&args, environment),
            Self::Replay(args) => history::replay::run(&args, environment),
            Self::Schema(_) => generated::schema(),
            Self::Completions(args) => generated::completions(&args),
            Self::Man => generated::man(),
            Self::Authorize(args) => authorize::run(&args, environment),
            Self::Grants(args) => grants::run(&args, environment),
            Self::Serve(args) => serve::run(&args, environment),
            Self::Install(args) => install::install(&args, environment),
            Self::Uninstall(args) => install::uninstall(&args, environment),
            Self::Doctor(args) => doctor::run(&args, environment),
            Self::Hook(args) => Ok(hook::run(&args, Ok(environment))),
        }
    }
}

/// Ends the process on a mistake, or once it has printed help.
fn parse() -> Command {
    let matches = overview::grouped(CommandLine::command()).get_matches();
    CommandLine::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

/// Runs the `askgate` command on this process's arguments, environment and standard streams.
pub fn run_command_line() -> ExitCode {
    exit::conclude(|| {
        if let Some(outcome) = run::as_shell() {
            return outcome;
        }
        let command = hook::Args::without_clap()
            .map(Command::Hook)
            .or_else(|| run::Args::alone().map(Command::Run))
            .unwrap_or_else(parse);
        match (command, Environment::of_this_process()) {
            // To an agent, an error is no deny.
            (Command::Hook(args), Err(error)) => Ok(hook::run(&args, Err(&error))),
            (command, environment) => command.run(&environment?),
        }
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_options_are_consistent() {
        super::CommandLine::command().debug_assert();
    }
}
