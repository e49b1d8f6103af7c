//! `askgate import`.

use std::io::{self, Write};
use std::process::ExitCode;

use askgate_config_store::{Dialect, Import, NewRule, Remark, Target, import};
use askgate_core::{Action, ConfigReader, escape_controls, normalize_path, shorten};
use serde::Serialize;

use super::exit::Outcome;
use super::options::{JsonOption, ProjectOption};
use super::{confinement, named_file, output};
use crate::render;
use crate::render::style::{Style, Tone};
use crate::{Environment, Host};

const RULE_LENGTH: usize = 200;
const WHOLE_POLICY: &str = "this is a whole policy, under which no command is confined; --apply \
    adds its rules to the default instead";

#[derive(clap::Args)]
#[command(
    after_help = "The policy goes to standard output. Each rule that was left out or changed is \
                  named on standard error."
)]
pub(super) struct Args {
    /// Whose rules the file holds
    #[arg(value_enum)]
    from: Source,
    /// The file to convert
    file: String,
    /// Add its specific rules to your own policy, instead of printing a whole one
    #[arg(long)]
    apply: bool,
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
    /// A file from Gemini CLI's policies folder, or its settings.json
    Gemini,
}

impl Source {
    fn dialect(self, path: &str, environment: &Environment) -> Dialect {
        let is_users = normalize_path(path, "..") == environment.in_home(".claude");
        match self {
            Self::Claude => {
                Dialect::Claude { root: if is_users { "~/.claude" } else { "." }.into() }
            }
            Self::Opencode => Dialect::OpenCode,
            Self::Codex => Dialect::Codex,
            Self::Gemini => Dialect::Gemini,
        }
    }
}

/// A file of an agent's with rules that the user's policy lacks.
pub(super) struct Importable {
    args: Args,
    count: usize,
}

impl Importable {
    /// `file`, if it has such rules for the agent that `word` names.
    pub(super) fn find(word: &str, file: &str, environment: &Environment) -> Option<Self> {
        let from = <Source as clap::ValueEnum>::from_str(word, false).ok()?;
        let text = named_file::text(file).ok()?;
        let imported = import(&from.dialect(file, environment), file, &text).ok()?;
        let host = ProjectOption::default().open(environment).ok()?;
        let count = imported.merge_into(&host.config().current(), host.workspace()).rules.len();
        let args =
            Args { from, file: file.to_owned(), apply: true, json: JsonOption { wanted: false } };
        (count > 0).then_some(Self { args, count })
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    /// As `askgate import --apply`.
    pub(super) fn apply(&self, environment: &Environment) -> Outcome {
        run(&self.args, environment)
    }
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let path = environment.resolve(&args.file);
    let dialect = args.from.dialect(&path, environment);
    let mut imported = match import(&dialect, &path, &named_file::text(&path)?) {
        Ok(imported) => imported,
        Err(issue) => {
            output::report_issues(environment, &[*issue]);
            return Ok(ExitCode::FAILURE);
        }
    };
    let mut out = io::stdout().lock();
    if args.apply {
        let applied = apply(&mut imported, environment)?;
        if args.json.wanted {
            render::json_line(&mut out, &applied)?;
            return Ok(ExitCode::SUCCESS);
        }
        match &applied.file {
            Some(file) => {
                let rules = render::counted(applied.added, "rule");
                writeln!(out, "Added {rules} to {}", escape_controls(file))?;
            }
            None => writeln!(out, "There is no rule to add to your policy.")?,
        }
        if !applied.unconfined.is_empty() {
            writeln!(out, "What these allow is {}:", confinement::CONSEQUENCE)?;
        }
        for pattern in &applied.unconfined {
            writeln!(out, "  {}", escape_controls(pattern))?;
        }
    } else if args.json.wanted {
        render::json_line(&mut out, &imported)?;
        return Ok(ExitCode::SUCCESS);
    } else {
        writeln!(out, "{}", serde_json::to_string_pretty(&imported.policy)?)?;
        let host = ProjectOption::default().open(environment)?;
        let merge = imported.merge_into(&host.config().current(), host.workspace());
        if !taken_out_of_confinement(&host, &merge.rules).is_empty() {
            writeln!(io::stderr(), "note: {WHOLE_POLICY}")?;
        }
    }
    let style = Style::of(&io::stderr(), environment);
    for remark in &imported.remarks {
        let label =
            style.paint(Tone::Caution, if remark.carried { "changed" } else { "not carried over" });
        let rule = shorten(&remark.rule, RULE_LENGTH);
        let (rule, reason) = (escape_controls(&rule), escape_controls(&remark.reason));
        writeln!(io::stderr(), "{label}: {rule}: {reason}")?;
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(Serialize)]
struct Applied {
    added: usize,
    file: Option<String>,
    remarks: Vec<Remark>,
    /// The patterns that take a command out of confinement.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unconfined: Vec<String>,
}

fn apply(imported: &mut Import, environment: &Environment) -> anyhow::Result<Applied> {
    let host = ProjectOption::default().open(environment)?;
    let merge = imported.merge_into(&host.config().current(), host.workspace());
    imported.remarks.extend(merge.remarks);
    let unconfined = taken_out_of_confinement(&host, &merge.rules);
    let mut file = None;
    if !merge.rules.is_empty() {
        file = Some(host.config().add_rules(Target::User, &merge.rules)?);
    }
    Ok(Applied { added: merge.rules.len(), file, remarks: imported.remarks.clone(), unconfined })
}

fn taken_out_of_confinement(host: &Host, rules: &[NewRule]) -> Vec<String> {
    let allows = rules.iter().filter(|rule| rule.action == Action::Allow);
    let ending =
        allows.filter(|it| confinement::is_ended_by_allowing(host, &it.surface, &it.pattern));
    ending.map(|rule| rule.pattern.clone()).collect()
}
