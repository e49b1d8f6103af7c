//! `askgate config`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use askgate_config_store::{ConfigStore, SaveError};
use askgate_core::{ConfigIssue, ConfigReader, Severity, escape_controls};
use serde_json::{Value, json};

use super::exit::Outcome;
use super::options::{AgentOption, JsonOption, ProjectOption};
use super::output;
use crate::Environment;
use crate::render;
use crate::render::config::{Shown, write_paths};
use crate::render::style::Style;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the rules and settings in effect, and where each rule comes from
    Show(AgentOption),
    /// List the policy files that are looked for, lowest layer first
    Path,
    /// Change a setting in your own policy file, keeping its comments
    Set {
        /// Such as yoloMode, or permissionDialogKeys.approve
        key: String,
        /// JSON, or plain text
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    let (store, as_json) = (host.config(), args.json.wanted);
    let (mut out, style) =
        (BufWriter::new(io::stdout().lock()), Style::of(&io::stdout(), environment));
    if args.project.is_given() && matches!(args.command, Command::Set { .. }) {
        output::warn(
            "this changes your own file, and so every project; --project does not choose the file",
        );
    }
    match &args.command {
        Command::Show(agent) => {
            let config = store.current();
            let shown = Shown::of(&config, store.trust(), agent.name.as_deref());
            output::report_issues(environment, &config.issues);
            if as_json { render::json_line(&mut out, &shown) } else { shown.write(&mut out, style) }
        }
        Command::Path if as_json => {
            render::json_line(&mut out, &json!({"paths": store.log_resolved_paths()}))
        }
        Command::Path => write_paths(&mut out, style, store),
        Command::Set { key, value } => match set(store, key, value, environment)? {
            (file, value) if as_json => {
                render::json_line(&mut out, &json!({"key": key, "value": value, "file": file}))
            }
            (file, value) => {
                writeln!(out, "{}", escape_controls(&format!("Set {key} to {value} in {file}")))
            }
        },
    }?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// Saves a setting, and returns the file and the value as it was understood.
fn set(
    store: &ConfigStore,
    key: &str,
    text: &str,
    environment: &Environment,
) -> anyhow::Result<(String, Value)> {
    let save = |value: Value| store.save(key, &value).map(|file| (file, value));
    let saved = match serde_json::from_str(text).map(save) {
        // The dialog key 1 is text, although it reads as JSON.
        Ok(Err(SaveError::Invalid(_))) | Err(_) => save(text.into()),
        Ok(saved) => saved,
    };
    if let Err(SaveError::Broken(issue)) = &saved {
        output::report_issues(environment, std::slice::from_ref(issue));
        anyhow::bail!("nothing was saved: mend the file first");
    }
    let (file, value) = saved?;
    if let Some(later) = store.overriding_file(key) {
        let issue = ConfigIssue::new(
            Severity::Warning,
            later,
            format!("this file sets {key} too, and wins here"),
        );
        output::report_issues(environment, &[issue]);
    }
    Ok((file, value))
}
