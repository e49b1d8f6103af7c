//! `askgate undo`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{anyhow, bail};
use askgate_adapters_fs::SavedCall;
use askgate_core::ConfigReader;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::exit::Outcome;
use super::options::ProjectOption;
use crate::Environment;
use crate::approvers::watch::line::confirm;
use crate::compose::undoing::{Choice, Undoing};
use crate::render::style::Style;
use crate::render::undo::{call_line, write_plan, write_result};
use crate::render::{counted, json_line};

#[derive(clap::Args)]
#[command(
    after_help = "It first saves the files as they are now, so an undo can itself be undone.\n\n\
    Exit status: 0 if all was restored or there was nothing to undo, else 1."
)]
pub(super) struct Args {
    /// The call to undo [default: the last one in this repository that changed something]
    #[arg(conflicts_with_all = ["list", "since", "session"], value_parser = clap::builder::NonEmptyStringValueParser::new())]
    id: Option<String>,
    /// Only these files and directories
    #[arg(last = true, value_name = "PATH", conflicts_with = "list")]
    paths: Vec<String>,
    /// Undo every call since this time, such as 10m or 2026-03-01T14:00
    #[arg(long, value_name = "TIME", value_parser = super::history::time)]
    since: Option<SystemTime>,
    /// Undo every call of this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// List the calls, the newest first, and undo none
    #[arg(long)]
    list: bool,
    /// Write the list as JSON
    #[arg(long, requires = "list")]
    json: bool,
    /// Do not ask first
    #[arg(long, short, conflicts_with = "list")]
    yes: bool,
    /// Also restore the files that have changed since
    #[arg(long, conflicts_with = "list")]
    force: bool,
    #[command(flatten)]
    project: ProjectOption,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.project.open(environment)?;
    let mut undoing = Undoing::new(environment, &host);
    let choice = Choice { id: args.id.clone(), since: args.since, session: args.session.clone() };
    let (mut out, style) = (io::stdout(), Style::of(&io::stdout(), environment));
    let is_narrowed = args.since.is_some() || args.session.is_some() || !args.paths.is_empty();
    let nothing = if !host.config().current().settings.undo {
        "There is nothing to undo here. Undo is off: `askgate config set undo true` switches it on."
    } else if is_narrowed {
        "There is nothing to undo that matches. `askgate undo --list` shows all that is kept."
    } else {
        "There is nothing to undo here."
    };
    if args.list {
        let top = undoing.top.clone();
        let calls =
            Vec::from_iter(undoing.history.calls_in(Path::new(&top)).filter(|it| choice.takes(it)));
        if args.json {
            json_line(&mut out, &Vec::from_iter(calls.iter().map(as_json)))?;
        } else if calls.is_empty() {
            writeln!(out, "{nothing}")?;
        }
        for call in calls.iter().filter(|_| !args.json) {
            let undone = if call.is_undone { ", undone" } else { "" };
            writeln!(
                out,
                "{}  ({}{undone})",
                call_line(style, call),
                counted(call.paths.len(), "path")
            )?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let paths =
        Vec::from_iter(args.paths.iter().map(|path| PathBuf::from(environment.resolve(path))));
    let calls = undoing.choose(&choice, &paths)?;
    let plan = undoing.history.plan(&calls, &paths);
    if plan.steps.is_empty() {
        writeln!(out, "{nothing}")?;
        return Ok(ExitCode::SUCCESS);
    }
    write_plan(&mut out, style, &undoing, &calls, &plan)?;
    writeln!(out)?;
    if !args.yes && !io::stdin().is_terminal() {
        bail!("nothing was undone: there is no terminal to ask on, so add --yes");
    }
    if !args.yes && !confirm("Undo?")? {
        bail!("nothing was undone");
    }
    let restored = undoing
        .history
        .restore(&plan, &undoing.top, args.force)
        .map_err(|why| anyhow!("nothing was undone, since {why}"))?;
    write_result(&mut out, &undoing, &plan, &restored)?;
    Ok(if restored.left.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn as_json(call: &SavedCall) -> Value {
    json!({
        "id": call.id, "timestamp": Timestamp::try_from(call.time).ok(), "sessionId": call.session,
        "tool": call.tool, "summary": call.summary, "project": call.top, "isUndo": call.is_undo,
        "undone": call.is_undone, "paths": Vec::from_iter(call.paths.iter().map(|it| it.to_string_lossy())),
    })
}
