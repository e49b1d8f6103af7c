//! `askgate lint`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use askgate_adapters_fs::DiskProbe;
use askgate_config_store::{Lint, PolicyFile, lint};
use askgate_core::{Config, ConfigReader, Layer, LayerKind, Workspace};
use serde::Serialize;

use super::exit::Outcome;
use super::named_file;
use super::options::{JsonOption, ProjectOption};
use crate::Environment;
use crate::render;
use crate::render::style::{Style, Tone};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 nothing found, or only notes; 1 a finding or an error; 2 usage."
)]
pub(super) struct Args {
    /// Policy or agent files, each checked by itself [default: all that apply in the project]
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Default, Serialize)]
pub(super) struct Linted {
    files: Vec<String>,
    pub findings: Vec<Lint>,
    /// What is harmless.
    pub notes: Vec<Lint>,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    let mut linted = Linted::default();
    if args.files.is_empty() {
        linted.check_all(&host.config().current(), host.workspace());
    }
    for path in args.files.iter().map(|file| environment.resolve(file)) {
        let text = named_file::text(&path)?;
        let file = named_file::policy(&path, &text)?;
        let alone = PolicyFile::combine([&file]);
        let stack: Vec<_> = alone.layers.iter().map(AsRef::as_ref).collect();
        linted.check(&file, &text, &stack, host.workspace());
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json.wanted {
        render::json_line(&mut out, &linted)?;
    } else {
        linted.write(&mut out, Style::of(&io::stdout(), environment))?;
    }
    out.flush()?;
    Ok(if linted.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Linted {
    pub(super) fn check_all(&mut self, config: &Config, workspace: &Workspace) {
        let layers: Vec<&Layer> = config.layers.iter().map(AsRef::as_ref).collect();
        for layer in layers.iter().filter(|layer| layer.kind > LayerKind::Preset) {
            let Ok(text) = named_file::text(&layer.file) else { continue };
            let file = match &layer.agent {
                Some(agent) => PolicyFile::parse_agent(layer.kind, &layer.file, agent, &text),
                None => Some(PolicyFile::parse(layer.kind, &layer.file, &text)),
            };
            // A project's file does not excuse the user's, which applies in other projects too.
            let applies = |other: &&Layer| {
                other.kind <= layer.kind && (other.agent.is_none() || other.agent == layer.agent)
            };
            let stack: Vec<_> = layers.iter().copied().filter(applies).collect();
            file.iter().for_each(|file| self.check(file, &text, &stack, workspace));
        }
        // A file that cannot be read, or one that is no longer looked at.
        let unchecked = config.issues.iter().filter(|issue| !self.files.contains(&issue.file));
        self.findings.extend(unchecked.cloned().map(Lint::from));
    }

    fn check(&mut self, file: &PolicyFile, text: &str, stack: &[&Layer], workspace: &Workspace) {
        self.files.push(file.layer().file.to_string());
        for found in lint(file, text, stack, workspace, &DiskProbe) {
            if found.kind.is_harmless() { &mut self.notes } else { &mut self.findings }.push(found);
        }
    }

    fn write(&self, out: &mut impl Write, style: Style) -> io::Result<()> {
        for note in &self.notes {
            writeln!(out, "{}", style.paint(Tone::Faint, format_args!("note: {}", note.issue)))?;
        }
        if !self.notes.is_empty() {
            writeln!(out)?;
        }
        for finding in &self.findings {
            writeln!(out, "{}", style.issue(&finding.issue))?;
        }
        let files = render::counted(self.files.len(), "file");
        match self.findings.len() {
            0 if self.files.is_empty() => {
                writeln!(out, "There is no policy file, so the built-in preset applies.")
            }
            0 => writeln!(out, "No findings in {files}."),
            count => writeln!(out, "{} in {files}.", render::counted(count, "finding")),
        }
    }
}
