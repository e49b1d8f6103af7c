//! `askgate test`.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, bail};
use askgate_config_store::PolicyFile;
use askgate_core::{
    Action, Config, ConfigIssue, ConfigReader, Layer, LayerKind, Operation, PermissionResolver,
    Severity, Span, ToolCall, escape_controls, normalize_path,
};
use serde::Serialize;

use super::exit::Outcome;
use super::named_file;
use super::options::{ConfinedOption, HostOption, JsonOption, ProjectOption, likely_slip};
use crate::agents::Calls;
use crate::agents::tools::fields::Fields;
use crate::render;
use crate::render::style::{Style, Tone};
use crate::{Environment, Host};

const TESTS_FILE: &str = "config.tests";
const LINE_SHAPE: &str = "a line is VERDICT [@AGENT] TOOL [VALUE], such as: deny bash cat .env";

#[derive(clap::Args)]
#[command(
    after_help = "Each line is VERDICT [@AGENT] TOOL [VALUE], such as `deny bash cat .env`. Nothing is run.\n\n\
                        Exit status: 0 all hold; 1 one fails, or there are none; 2 usage."
)]
pub(super) struct Args {
    /// Files of expectations [default: the config.tests beside each config.json]
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Judge under this policy alone [default: the config.json beside the file, else the policy in
    /// effect]
    #[arg(long, value_name = "FILE")]
    policy: Option<String>,
    /// Judge under the policy in effect, with all its layers
    #[arg(long, conflicts_with = "policy")]
    effective: bool,
    #[command(flatten)]
    confined: ConfinedOption,
    #[command(flatten)]
    host: HostOption,
    #[command(flatten)]
    project: ProjectOption,
    #[command(flatten)]
    json: JsonOption,
}

#[derive(Default, Serialize)]
struct Results {
    passed: usize,
    failures: Vec<Failure>,
    /// Lines that cannot be read, and what breaks a policy.
    errors: Vec<ConfigIssue>,
}

#[derive(Serialize)]
struct Failure {
    file: String,
    line: usize,
    expectation: String,
    action: Action,
    reason: String,
}

pub(super) fn run(args: &Args, environment: &Environment) -> Outcome {
    let host = args.host.open(&args.project, environment)?;
    let mut results = Results::default();
    for path in files(args, &host, environment)? {
        let beside = normalize_path(&path, "../config.json");
        // A project's expectations start from its policy's folder, wherever they are run from.
        let in_effect = host.config().current();
        let layer = in_effect.layers.iter().find(|layer| *layer.file == beside);
        let there = layer.and_then(|it| it.folder()).map(|it| args.host.open_in(it, environment));
        let host = there.as_ref().unwrap_or(&host);
        let config = match &args.policy {
            Some(policy) => alone(host, &environment.resolve(policy))?,
            None if !args.effective && Path::new(&beside).exists() => alone(host, &beside)?,
            None => host.config().current(),
        };
        results.errors.extend(
            config.issues.iter().filter(|issue| issue.severity == Severity::Error).cloned(),
        );
        results.run(
            &path,
            &named_file::text(&path)?,
            args,
            &host.gate_builder().config(config).build().resolver(),
        );
    }
    if results.passed + results.failures.len() + results.errors.len() == 0 {
        bail!("there are no expectations: {LINE_SHAPE}");
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json.wanted {
        render::json_line(&mut out, &results)?;
    } else {
        results.write(&mut out, Style::of(&io::stdout(), environment))?;
    }
    out.flush()?;
    Ok(if results.failures.is_empty() && results.errors.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn files(args: &Args, host: &Host, environment: &Environment) -> anyhow::Result<Vec<String>> {
    if !args.files.is_empty() {
        return Ok(args.files.iter().map(|file| environment.resolve(file)).collect());
    }
    let paths = host.config().paths();
    let policies = match &args.policy {
        Some(policy) => vec![environment.resolve(policy)],
        None => [paths.user_files().to_vec(), paths.repository_files()].concat(),
    };
    let places: Vec<_> =
        policies.iter().map(|policy| normalize_path(policy, &format!("../{TESTS_FILE}"))).collect();
    let found: Vec<_> = places.iter().filter(|place| Path::new(place).exists()).cloned().collect();
    Some(found).filter(|found| !found.is_empty()).with_context(|| {
        format!(
            "there is no {TESTS_FILE} beside a policy, and {LINE_SHAPE}\nlooked for {}",
            places.join("\nlooked for ")
        )
    })
}

/// One policy and its owner's agent files, trusted, so that the result is the same on every
/// machine.
fn alone(host: &Host, path: &str) -> anyhow::Result<Arc<Config>> {
    let current = host.config().current();
    let paths = host.config().paths();
    let in_effect = current.layers.iter().find(|layer| *layer.file == *path);
    let agent_kind = match in_effect.map(|layer| layer.kind) {
        Some(LayerKind::User) => Some(LayerKind::UserAgent),
        Some(LayerKind::Project) => Some(LayerKind::ProjectAgent),
        _ => None,
    };
    let text = named_file::text(path)?;
    // A project's file adds to the preset, and its patterns start from its own folder.
    let file = if paths.repository_files().iter().any(|file| file == path) {
        let folder = in_effect.and_then(|layer| layer.folder());
        PolicyFile::parse_project(path, folder.unwrap_or(&paths.project), &text)
    } else {
        named_file::policy(path, &text)?
    };
    let mut config = PolicyFile::combine([&file]);
    for layer in current.layers.iter().filter(|layer| Some(layer.kind) == agent_kind) {
        let mut layer = Layer::clone(layer);
        layer.trusted = true;
        config.issues.extend(layer.broken.clone());
        config.layers.push(Arc::new(layer));
    }
    Ok(Arc::new(config))
}

impl Results {
    fn run(&mut self, path: &str, text: &str, args: &Args, resolver: &PermissionResolver) {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut end = 0;
        for (index, raw) in text.split_inclusive('\n').enumerate() {
            let (line, span) = (raw.trim(), Span::new(end, end + raw.len()));
            end = span.end;
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let judge = |(expected, mut call): (Vec<Action>, ToolCall)| {
                call.can_be_confined = args.confined.is_certain;
                (expected, resolver.judge(&call))
            };
            match expectation(line, args.host.calls(resolver), resolver.config()).map(judge) {
                Ok((expected, decision)) if expected.contains(&decision.action()) => {
                    self.passed += 1
                }
                Ok((_, decision)) => self.failures.push(Failure {
                    file: path.to_owned(),
                    line: index + 1,
                    expectation: line.to_owned(),
                    action: decision.action(),
                    reason: decision.reason(),
                }),
                Err(message) => {
                    self.errors.push(
                        ConfigIssue::new(Severity::Error, path, message)
                            .at(&text, span)
                            .with_hint(LINE_SHAPE),
                    );
                }
            }
        }
    }

    fn write(&self, out: &mut impl Write, style: Style) -> io::Result<()> {
        self.errors.iter().try_for_each(|error| writeln!(out, "{}", style.issue(error)))?;
        for Failure { file, line, expectation, action, reason } in &self.failures {
            let label = style.paint(Tone::Bad, "failed");
            writeln!(
                out,
                "{label}: {}:{line}: {}",
                escape_controls(file),
                escape_controls(expectation)
            )?;
            writeln!(out, "  got {}: {reason}\n", style.paint(*action, action))?;
        }
        write!(out, "{} passed, {} failed", self.passed, self.failures.len())?;
        if !self.errors.is_empty() {
            write!(out, ", {}", render::counted(self.errors.len(), "error"))?;
        }
        writeln!(out, ".")
    }
}

/// line = verdict ("@" agent)? tool value? | a JSON call with "expect"
fn expectation(
    line: &str,
    calls: Calls<'_>,
    config: &Config,
) -> Result<(Vec<Action>, ToolCall), String> {
    let (verdict, call) = if line.starts_with('{') {
        let fields = Fields::parse(line.as_bytes()).map_err(|malformed| malformed.0)?;
        (
            fields.required("expect").map_err(|it| it.0)?.into_owned(),
            calls.request(&fields).map_err(|it| it.0)?,
        )
    } else {
        let (verdict, rest) = first_word(line);
        let (agent, rest) = rest
            .strip_prefix('@')
            .map(first_word)
            .map_or((None, rest), |(name, rest)| (Some(name), rest));
        let (tool, value) = first_word(rest);
        let mut call = calls.call_on(tool, Some(value).filter(|value| !value.is_empty()));
        call.agent = agent.map(Into::into);
        (verdict.to_owned(), call)
    };
    let expected = match verdict.parse() {
        Ok(action) => vec![action],
        Err(_) if verdict.eq_ignore_ascii_case("not-allow") => vec![Action::Ask, Action::Deny],
        Err(_) => return Err(format!("{verdict:?} is none of allow, ask, deny and not-allow")),
    };
    if call.tool.is_empty() {
        return Err("the tool is missing".into());
    }
    // Such a call is denied under any policy, so expecting that would prove nothing.
    let invalid = call.operations.iter().find_map(|operation| match operation {
        Operation::Malformed { why } => Some(why.clone()),
        _ => None,
    });
    invalid.or_else(|| likely_slip(&call, calls.agent, config)).map_or(Ok((expected, call)), Err)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
