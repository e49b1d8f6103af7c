//! `askgate suggest`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Context, bail};
use askgate_adapters_fs::{LogEntry, LogReader, LogSnapshot, UnreadLines};
use askgate_config_store::{
    Advisor, NewRule, PromptCounts, SuggestLimits, Suggestion, Suggestions, Target,
};
use askgate_core::{Action, Config, ConfigReader, Ending, LayerKind, escape_controls, is_within};
use serde::Serialize;

use super::progress::Progress;
use super::{Selection, columns, own_logs, shown, warn_of};
use crate::approvers::watch::line::ask_line;
use crate::cli::destination::{self, NOT_TRUSTED};
use crate::cli::exit::Outcome;
use crate::cli::options::JsonOption;
use crate::cli::output;
use crate::history::{LateApprovals, Projects};
use crate::render;
use crate::render::counted;
use crate::render::style::{Style, Tone};
use crate::{CodingAgent, Environment, Host};

const WIDEST_EXAMPLE: usize = 110;

#[derive(clap::Args)]
#[command(
    after_help = "No rule covers a call that you refused, an interpreter, sudo, or an ask or deny rule of yours."
)]
pub(in crate::cli) struct Args {
    /// Add the rules to your policy. On a terminal it asks which; without one it adds all
    #[arg(long)]
    apply: bool,
    /// Add only this rule, given by its number or its pattern, and do not ask. Numbers can be a
    /// list: 1,3
    #[arg(long, value_name = "RULE", requires = "apply")]
    only: Vec<String>,
    /// Whose policy to add them to. For the project's, only its own calls are studied
    #[arg(long, value_enum, default_value = "user", value_name = "POLICY")]
    to: Policy,
    /// Propose at most this many rules
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    limit: usize,
    /// Propose a rule only if it saves this many prompts
    #[arg(long, value_name = "N", default_value_t = 2)]
    min: usize,
    /// Take the asks whose answer is not known as approved
    #[arg(long)]
    unanswered: bool,
    #[command(flatten)]
    json: JsonOption,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Policy {
    /// Your own, which holds in every project
    User,
    /// That of the repository which --project names, or else of this one
    Project,
}

#[derive(Serialize)]
struct Report<'a> {
    suggestions: &'a [Suggestion],
    #[serde(flatten)]
    counts: PromptCounts,
    unanswered: usize,
    /// The numbers of the suggestions that were added, from 1.
    applied: Vec<usize>,
    file: Option<String>,
    unread: UnreadLines,
}

pub(in crate::cli) fn run(args: &Args, environment: &Environment) -> Outcome {
    let folder = match args.selection.project.as_deref().filter(|_| args.to == Policy::Project) {
        Some(project) => environment.existing_folder(project)?,
        None => environment.cwd().to_owned(),
    };
    let host = Host::open(environment, CodingAgent::DEFAULT, &folder);
    let config = host.config().current();
    output::report_issues(environment, &config.issues);
    if config.layers.iter().any(|layer| layer.kind == LayerKind::User && layer.broken.is_some()) {
        bail!("your policy is broken, so every call asks and no rule would help: mend it first");
    }
    let Study { advisor, unanswered, unread } = study(args, &host, environment)?;
    let limits = SuggestLimits { most_rules: args.limit, fewest_prompts: args.min };
    let Suggestions { rules: suggestions, counts, .. } = advisor.conclude(limits);
    warn_of(&unread);

    let mut report = Report {
        suggestions: &suggestions,
        counts,
        unanswered,
        applied: Vec::new(),
        file: None,
        unread,
    };
    let asks =
        args.apply && args.only.is_empty() && !suggestions.is_empty() && io::stdin().is_terminal();
    if asks {
        // The person sees the rules wherever standard output goes.
        report.write(&mut io::stderr(), Style::of(&io::stderr(), environment))?;
        report.applied = ask_which(&suggestions)?;
    } else if args.apply {
        report.applied = if args.only.is_empty() {
            all(&suggestions)
        } else {
            chosen(&args.only, &suggestions)?
        };
    }
    let rule = |it: &Suggestion| NewRule::new(&it.surface, &it.pattern, Action::Allow);
    let rules: Vec<_> = report.added().map(rule).collect();
    if !rules.is_empty() {
        let target = if args.to == Policy::Project { Target::Project } else { Target::User };
        let added = destination::add(&host, environment, target, rules)?;
        if !added.is_trusted {
            output::warn(NOT_TRUSTED);
        }
        report.file = Some(added.file);
    }

    let mut out = io::stdout().lock();
    if args.json.wanted {
        render::json_line(&mut out, &report)?;
    } else if !args.apply || suggestions.is_empty() {
        report.write(&mut out, Style::of(&io::stdout(), environment))?;
        if !suggestions.is_empty() {
            writeln!(
                out,
                "`askgate suggest --apply` adds them to your policy, and `--apply --only 1,2` adds some."
            )?;
        }
    } else {
        report.write_added(&mut out)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// What the logs have taught.
struct Study {
    advisor: Advisor,
    /// How many prompts have no known answer, and were not taken as approved.
    unanswered: usize,
    unread: UnreadLines,
}

fn study(args: &Args, host: &Host, environment: &Environment) -> anyhow::Result<Study> {
    let snapshot = args.selection.snapshot(&mut args.selection.logs(environment)?, environment)?;
    // The user's own refusals hold whichever log is studied.
    let mut own = if args.selection.files.is_empty() { Vec::new() } else { own_logs(environment) };
    let own = LogSnapshot::take(&mut own)?;
    let progress = Progress::new(own.size() + 2 * snapshot.size());
    let advance = |bytes| progress.advance(bytes);
    let mut projects = Projects::new(environment, &without_yolo);
    let mut advisor = Advisor::new(&host.gate().resolver());

    // A rule holds everywhere and from now on, so no filter applies to what is out of bounds.
    for logs in [&own, &snapshot] {
        LogReader::new(logs, &advance).records(
            |LogEntry { record, .. }| -> anyhow::Result<()> {
                if record.is_of_a_call() {
                    advisor.learn_policy(projects.resolver(&record));
                    if record.ending() == Some(Ending::Refused)
                        && !record.was_answered_by_link()
                        && let Some((past, resolver)) = projects.recall(&record)
                    {
                        advisor.learn_refusal(&past, resolver);
                    }
                }
                Ok(())
            },
        )?;
    }
    let (filter, mut unanswered) = (args.selection.filter(environment), 0);
    let root = destination::project_root(host.workspace());
    let is_in_project =
        |entry: &LogEntry| entry.record.project.as_deref().is_some_and(|it| is_within(root, it));
    let mut late_approvals = LateApprovals::default();
    let unread = LogReader::new(&snapshot, &advance).calls(|entry| -> anyhow::Result<()> {
        if !filter.admits(&entry.record) || args.to == Policy::Project && !is_in_project(&entry) {
            return Ok(());
        }
        if late_approvals.replaced_by(&entry.record) == Some(Ending::Delegated) {
            if args.unanswered {
                return Ok(());
            }
            unanswered -= 1;
        }
        match entry.record.ending().filter(|_| !entry.record.was_answered_by_link()) {
            Some(Ending::Delegated | Ending::Unanswered) if !args.unanswered => unanswered += 1,
            Some(Ending::Approved | Ending::Delegated | Ending::Unanswered) => {
                if let Some((past, resolver)) = projects.recall(&entry.record) {
                    advisor.count_approval(&past, resolver);
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(Study { advisor, unanswered, unread })
}

fn without_yolo(host: &Host) -> Config {
    let mut config = Config::clone(&host.config().current());
    config.settings.yolo_mode = false;
    config
}

fn all(suggestions: &[Suggestion]) -> Vec<usize> {
    (1..=suggestions.len()).collect()
}

/// The numbers of the suggestions that `names` stand for.
fn chosen(names: &[String], suggestions: &[Suggestion]) -> anyhow::Result<Vec<usize>> {
    let mut numbers = Vec::new();
    for name in names {
        let by_pattern: Vec<_> = (1..)
            .zip(suggestions)
            .filter(|(_, it)| it.pattern == *name)
            .map(|(at, _)| at)
            .collect();
        let by_number = name.split([',', ' ']).filter(|word| !word.is_empty());
        let by_number = by_number.map(|word| {
            word.parse().ok().filter(|number| (1..=suggestions.len()).contains(number))
        });
        let found = if by_pattern.is_empty() { by_number.collect() } else { Some(by_pattern) };
        numbers.extend(found.with_context(|| {
            format!("{name:?} is not among the suggestions, so nothing was added")
        })?);
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}

fn ask_which(suggestions: &[Suggestion]) -> anyhow::Result<Vec<usize>> {
    match ask_line("Add which? [all, numbers such as 1,3, or nothing]")?.trim() {
        "a" | "all" => Ok(all(suggestions)),
        "n" | "no" | "none" | "nothing" => Ok(Vec::new()),
        names => chosen(&[names.to_owned()], suggestions),
    }
}

impl Report<'_> {
    fn added(&self) -> impl Iterator<Item = &Suggestion> {
        self.applied.iter().filter_map(|number| self.suggestions.get(number - 1))
    }

    fn write(&self, out: &mut impl Write, style: Style) -> io::Result<()> {
        let width = columns().saturating_sub(6).min(WIDEST_EXAMPLE);
        for (number, suggestion) in (1..).zip(self.suggestions) {
            let rule = style.paint(Tone::Strong, as_written(suggestion));
            writeln!(out, "{number:>2}. {rule}  {}", counted(suggestion.prompts, "prompt"))?;
            for example in &suggestion.examples {
                writeln!(out, "      {}", style.paint(Tone::Faint, shown(example, width)))?;
            }
        }
        let PromptCounts { prompts, saved, out_of_bounds, skipped, .. } = self.counts;
        let unanswered = self.unanswered;
        let approved = counted(prompts, "approved prompt");
        match self.suggestions.len() {
            0 if prompts == 0 => {
                writeln!(out, "Nothing to suggest: no approved call would prompt again.")?
            }
            0 => writeln!(
                out,
                "Nothing to suggest for {approved}: no rule that is safe to propose saves enough (--min)."
            )?,
            rules => {
                let (rules, percent) = (counted(rules, "rule"), saved * 100 / prompts.max(1));
                writeln!(out, "\n{rules} would have saved {saved} of {approved} ({percent}%).")?;
            }
        }
        for (count, remark) in [
            (
                out_of_bounds,
                "No rule is safe (an interpreter, a refusal, a restriction or an unknown word)",
            ),
            (unanswered, "Not counted without --unanswered, since the answer is not known"),
            (skipped, "Not counted, since the call is cut, masked or incomplete in the log"),
        ] {
            if count > 0 {
                writeln!(out, "{remark}: {}.", counted(count, "prompt"))?;
            }
        }
        Ok(())
    }

    fn write_added(&self, out: &mut impl Write) -> io::Result<()> {
        let Some(file) = &self.file else { return writeln!(out, "Nothing was added.") };
        writeln!(
            out,
            "Added {} to {}",
            counted(self.applied.len(), "rule"),
            escape_controls(file)
        )?;
        self.added().try_for_each(|it| {
            writeln!(out, "  {}  {}", as_written(it), counted(it.prompts, "prompt"))
        })
    }
}

fn as_written(Suggestion { surface, pattern, .. }: &Suggestion) -> String {
    format!("{}: {}", escape_controls(surface), escape_controls(pattern))
}
