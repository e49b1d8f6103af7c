//! `askgate init`.

use std::io::{self, Write};
use std::process::ExitCode;

use askgate_config_store::{Preset, Target};
use askgate_core::escape_controls;
use serde::Serialize;
use serde_json::json;

use super::exit::Outcome;
use super::options::JsonOption;
use crate::render;
use crate::{CodingAgent, Environment, Host};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The preset that the file extends. Secrets are denied under each
    #[arg(long, value_enum, default_value = "standard")]
    preset: PresetName,
    /// Write this project's policy instead of your own
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Clone, Copy, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum PresetName {
    /// Read freely, ask before what is hard to undo, and leave the rest to the agent
    Standard,
    /// Read freely in the project, and ask for the rest
    Balanced,
    /// Read freely in the project, and change nothing
    ReadOnly,
    /// Work freely in the project, and ask before what is hard to undo
    Permissive,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let (target, project) = match &args.project {
        Some(folder) => (Target::Project, environment.existing_folder(folder)?),
        None => (Target::User, environment.cwd().to_owned()),
    };
    let preset = match args.preset {
        PresetName::Standard => Preset::Standard,
        PresetName::Balanced => Preset::Balanced,
        PresetName::ReadOnly => Preset::ReadOnly,
        PresetName::Permissive => Preset::Permissive,
    };
    let file =
        Host::open(environment, CodingAgent::DEFAULT, &project).config().create(target, preset)?;
    let mut out = io::stdout().lock();
    if args.json.wanted {
        render::json_line(&mut out, &json!({"file": file, "preset": args.preset}))?;
    } else {
        writeln!(out, "Wrote {}", escape_controls(&file))?;
        if target == Target::Project {
            writeln!(
                out,
                "It can only tighten your own policy until you run `askgate trust` in the project."
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
