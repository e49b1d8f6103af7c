//! `askgate import`.

use std::io::{self, Write};
use std::process::ExitCode;

use askgate_config_store::{Dialect, import};
use askgate_core::{escape_controls, normalize_path, shorten};

use super::exit::Outcome;
use super::options::JsonOption;
use super::{named_file, output};
use crate::Environment;
use crate::render;
use crate::render::style::{Style, Tone};

const RULE_LENGTH: usize = 200;

#[derive(clap::Args)]
#[command(
    after_help = "The policy goes to standard output. Each rule that was left out or changed is named on standard error."
)]
pub(super) struct Args {
    /// Whose rules the file holds
    #[arg(value_enum)]
    from: Source,
    /// The file to convert
    file: String,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Source {
    /// Claude Code's settings.json
    Claude,
    /// opencode.json
    Opencode,
    /// A file from Codex's rules folder
    Codex,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let path = environment.resolve(&args.file);
    let is_users = normalize_path(&path, "..") == environment.in_home(".claude");
    let dialect = match args.from {
        Source::Claude => Dialect::Claude { root: if is_users { "~/.claude" } else { "." }.into() },
        Source::Opencode => Dialect::OpenCode,
        Source::Codex => Dialect::Codex,
    };
    let imported = match import(&dialect, &path, &named_file::text(&path)?) {
        Ok(imported) => imported,
        Err(issue) => {
            output::report_issues(environment, &[*issue]);
            return Ok(ExitCode::FAILURE);
        }
    };
    let mut out = io::stdout().lock();
    if args.json.wanted {
        render::json_line(&mut out, &imported)?;
        return Ok(ExitCode::SUCCESS);
    }
    writeln!(out, "{}", serde_json::to_string_pretty(&imported.policy)?)?;
    let style = Style::of(&io::stderr(), environment);
    for remark in &imported.remarks {
        let label =
            style.paint(Tone::Caution, if remark.carried { "changed" } else { "not carried over" });
        writeln!(
            io::stderr(),
            "{label}: {}: {}",
            escape_controls(&shorten(&remark.rule, RULE_LENGTH)),
            remark.reason
        )?;
    }
    Ok(ExitCode::SUCCESS)
}
