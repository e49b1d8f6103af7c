//! askgate as Claude Code's shell, through `CLAUDE_CODE_SHELL`.
//!
//! Claude Code falls back on bash without a word if that is missing, and a project's settings can
//! override it. It also chooses its shell once, at its first command. So each call checks again.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use askgate_adapters_fs::Tickets;
use askgate_core::Shell;
use jsonc_parser::cst::CstObject;
use serde_json::Value;

use super::Claude;
use super::doctor::settings_files;
use crate::agents::agent::Agent;
use crate::agents::hooks::doctor::{Settings, json_with_comments, last_set};
use crate::agents::setup::settings_file::{map_under, property};
use crate::agents::setup::{self};
use crate::agents::stand_in::{IN_USE, REAL_SHELL, StandIn, is_link, make_link, real_shell};
use crate::compose::environment::Environment;

const VARIABLE: &str = "CLAUDE_CODE_SHELL";
/// The user's own value of that, to put back.
const FORMER: &str = "ASKGATE_FORMER_SHELL";
const AFTER_LINE: &str = " && pwd -P >| ";
/// Claude Code takes longer than this to read its settings.
const START_UP: Duration = Duration::from_millis(50);

impl StandIn for Claude {
    fn holder(&self, environment: &Environment) -> Option<String> {
        let process = environment.variable("CLAUDE_PID")?;
        Some(format!("claude {process} {}", start_in_ticks(process).unwrap_or_default()))
    }

    fn runs(&self, script: &str, line: &str) -> bool {
        let evaluation = format!(" eval '{}'", line.replace('\'', r#"'"'"'"#));
        let Some((start, _)) = script.rsplit_once(AFTER_LINE) else { return false };
        start.strip_suffix(" < /dev/null").unwrap_or(start).ends_with(&evaluation)
    }

    /// It asks its shell for the environment, and has it write a snapshot of the user's set-up.
    fn is_errand(&self, script: &str) -> bool {
        !script.contains(" eval '") && script.ends_with(" && env")
            || script.trim_start().starts_with("\\builtin echo '--- claude-code-snapshot-started")
    }

    fn plumbing(&self, script: &str) -> Vec<String> {
        let first_word = |text: &str| shlex::Shlex::new(text).next();
        let snapshot = script.strip_prefix("source ").and_then(first_word);
        let last_folder = script.rsplit_once(AFTER_LINE).and_then(|(_, rest)| first_word(rest));
        let resolve = |path: String| {
            let path = Path::new(&path);
            let real = fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?);
            real.into_os_string().into_string().ok()
        };
        let snapshot = snapshot.filter(|it| it.contains("/shell-snapshots/"));
        snapshot
            .into_iter()
            .chain(last_folder.filter(|it| it.ends_with("-cwd")))
            .filter_map(resolve)
            .collect()
    }

    fn own_secrets(&self) -> &'static [&'static str] {
        &["CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"]
    }
}

/// Makes askgate the shell in the user's settings, whose object is `root`.
pub(super) fn wire(root: &CstObject, environment: &Environment) -> anyhow::Result<()> {
    let variables = map_under(root, "env")?;
    let former = text_under(&variables, VARIABLE).filter(|it| !looks_like_link(it));
    let chosen = former.clone().or_else(|| text_under(&variables, REAL_SHELL));
    let shell = chosen.as_deref().map_or_else(|| Claude.shell(environment, ""), Shell::at);
    let name = if shell == Shell::Zsh { "zsh" } else { "bash" };
    let link = make_link(environment, name, &setup::program(environment)?)?;
    let inherited = environment.absolute(VARIABLE).filter(|it| !looks_like_link(it));
    let real = chosen.or(inherited).unwrap_or_else(|| real_shell(environment, name));
    let values = [(VARIABLE, link), (REAL_SHELL, real)];
    for (key, value) in values.into_iter().chain(former.map(|former| (FORMER, former))) {
        match property(&variables, key) {
            _ if text_under(&variables, key).as_ref() == Some(&value) => {}
            Some(present) => present.set_value(value.into()),
            None => drop(variables.append(key, value.into())),
        }
    }
    Ok(())
}

/// Gives the user their own shell back. The symlink stays, since a running session still uses it.
pub(super) fn unwire(root: &CstObject) {
    let Some(entry) = property(root, "env") else { return };
    let Some(variables) = entry.object_value() else { return };
    let Some(own) = property(&variables, REAL_SHELL) else { return };
    if let Some(shell) = property(&variables, VARIABLE)
        && text_under(&variables, VARIABLE).is_some_and(|it| looks_like_link(&it))
    {
        match text_under(&variables, FORMER) {
            Some(former) => shell.set_value(former.into()),
            None => shell.remove(),
        }
    }
    own.remove();
    property(&variables, FORMER).into_iter().for_each(|former| former.remove());
    if variables.properties().is_empty() && !variables.children().iter().any(|it| it.is_comment()) {
        entry.remove();
    }
}

/// The state folder may have been another when it was made.
fn looks_like_link(path: &str) -> bool {
    path.contains("/askgate/shell/")
}

fn text_under(map: &CstObject, key: &str) -> Option<String> {
    property(map, key)?.value()?.as_string_lit()?.decoded_value().ok()
}

/// Why a session that is started in `project` will not have its commands confined.
pub(super) fn obstacle(environment: &Environment, project: &str) -> Option<String> {
    let files = settings_files(environment, project);
    if let Some(path) = own_sandbox(&files) {
        return Some(format!("its own sandbox is on, in {path}, and askgate leaves it to that"));
    }
    match last_set(&files, &format!("/env/{VARIABLE}")) {
        Some((Value::String(shell), _)) if leads_here(environment, shell) => None,
        Some((Value::String(shell), path)) if !looks_like_link(shell) => {
            Some(format!("{VARIABLE} in {path} gives it another shell than askgate"))
        }
        _ => Some("askgate is not its shell: run `askgate install claude`".to_owned()),
    }
}

/// Whether the session that calls the hook is certain to hand its next command to askgate.
pub(super) fn is_certain(environment: &Environment, project: &str) -> bool {
    let (Some(shell), Some(process), Some(holder)) = (
        environment.variable(VARIABLE).filter(|shell| leads_here(environment, shell)),
        environment.variable("CLAUDE_PID"),
        Claude.holder(environment),
    ) else {
        return false;
    };
    let mut files = settings_files(environment, project);
    files.extend(settings_in_arguments(process, project));
    own_sandbox(&files).is_none()
        && (Tickets::new(environment.state_dir(), &holder).recall(IN_USE).is_some()
            || started_at(process).is_some_and(|start| is_as_it_was(shell, &files, start)))
}

fn leads_here(environment: &Environment, shell: &str) -> bool {
    let real = fs::canonicalize(shell).ok();
    is_link(environment, shell)
        && real.is_some()
        && real.as_deref().and_then(Path::to_str) == environment.executable()
}

fn own_sandbox(files: &[Settings]) -> Option<&str> {
    last_set(files, "/sandbox/enabled").filter(|(value, _)| **value == true).map(|(_, path)| path)
}

/// What `--settings` has given the running `process`.
fn settings_in_arguments(process: &str, project: &str) -> Option<Settings> {
    let arguments = fs::read(format!("/proc/{process}/cmdline")).ok()?;
    let arguments = String::from_utf8_lossy(&arguments).replace("--settings=", "--settings\0");
    let value = arguments.split_once("\0--settings\0")?.1.split('\0').next()?;
    let path = askgate_core::normalize_path(project, value);
    let mut settings = Settings::load(path, None, json_with_comments);
    if let Ok(inline) = serde_json::from_str(value) {
        settings.value = inline;
    }
    Some(settings)
}

/// Whether nothing that decides the shell has changed since `start`. Then Claude Code either has
/// chosen none yet, or has chosen this one.
fn is_as_it_was(shell: &str, files: &[Settings], start: SystemTime) -> bool {
    let is_older = |found: fs::Metadata| {
        let changed = Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32);
        SystemTime::UNIX_EPOCH + changed < start + START_UP
    };
    // A project's file that has been deleted shows in its folder.
    let folders = files
        .iter()
        .filter(|file| file.is_the_projects())
        .filter_map(|it| Path::new(&it.path).parent());
    let paths =
        files.iter().map(|file| Path::new(&file.path)).chain(folders).chain([Path::new(shell)]);
    paths
        .filter_map(|path| fs::metadata(path).ok())
        .chain(fs::symlink_metadata(shell))
        .all(is_older)
}

fn start_in_ticks(process: &str) -> Option<u64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    stat.rsplit_once(") ")?.1.split(' ').nth(19)?.parse().ok()
}

/// Linux counts it in hundredths of a second since it was started itself.
fn started_at(process: &str) -> Option<SystemTime> {
    let uptime: f64 = fs::read_to_string("/proc/uptime").ok()?.split(' ').next()?.parse().ok()?;
    let start = Duration::from_millis(start_in_ticks(process)? * 10);
    Some(SystemTime::now() - Duration::try_from_secs_f64(uptime).ok()?.saturating_sub(start))
}
