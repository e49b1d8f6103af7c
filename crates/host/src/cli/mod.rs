//! The command line. Each subcommand is a module with `Args` and `run`.

mod batch;
mod check;
mod config;
mod exit;
mod explain;
mod generated;
mod import;
mod init;
mod install;
mod lint;
mod named_file;
mod options;
mod output;
mod style;
mod test;
mod trust;
mod verdict;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Show the policy in effect, list its files, or change a setting
    Config(config::Args),
    /// Show what the project's policy would loosen, and let it
    Trust(trust::Args),
    /// Write a first policy file from a preset
    Init(init::Args),
    /// Print another agent's rules as a policy
    Import(import::Args),
    /// Find rules that cannot do what they seem to
    Lint(lint::Args),
    /// Check a policy against the verdicts that are expected of it
    Test(test::Args),
    /// Print the JSON Schema of a policy file
    Schema(generated::SchemaArgs),
    /// Print a shell's completion script
    Completions(generated::CompletionsArgs),
    /// Print the manual page, in roff
    Man,
    /// Load askgate into a coding agent
    Install(install::Args),
    /// Take askgate out of a coding agent
    Uninstall(install::Args),
}

impl Command {
    fn run(self, environment: &Environment) -> exit::Outcome {
        match self {
            Self::Check(args) => check::run(&args, environment),
            Self::Explain(args) => explain::run(&args, environment),
            Self::Watch(args) => watch::run(&args, environment),
            Self::Config(args) => config::run(&args, environment),
            Self::Trust(args) => trust::run(&args, environment),
            Self::Init(args) => init::run(&args, environment),
            Self::Import(args) => import::run(&args, environment),
            Self::Lint(args) => lint::run(&args, environment),
            Self::Test(args) => test::run(&args, environment),
            Self::Schema(_) => generated::schema(),
            Self::Completions(args) => generated::completions(&args),
            Self::Man => generated::man(),
            Self::Install(args) => install::install(&args, environment),
            Self::Uninstall(args) => install::uninstall(&args, environment),
        }
    }
}

/// Runs the `askgate` command on this process's arguments, environment and standard streams.
pub fn run_command_line() -> ExitCode {
    exit::conclude(|| CommandLine::parse().command.run(&Environment::of_this_process()?))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_options_are_consistent() {
        super::CommandLine::command().debug_assert();
    }
}
