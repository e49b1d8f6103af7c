//! `askgate check --batch`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, thread};

use anyhow::Context;
use askgate_core::{Gate, MAX_CALL_BYTES, PermissionResolver, ToolCall};

use super::exit::{self, Outcome};
use super::options::AgentOption;
use super::output;
use crate::agents::fields::{Fields, Malformed};
use crate::agents::pi;
use crate::process::lines::{Line, Lines};
use crate::render;
use crate::render::verdict::Verdict;
use crate::{Environment, Host};

/// How many lines a thread takes at a time. So few are judged faster than another thread starts.
const SHARE: usize = 32;
/// As much as the main thread has, so that the deepest command fits.
const STACK_BYTES: usize = 8 << 20;

pub(super) fn run(
    host: &Host,
    gate: &Gate,
    agent: &AgentOption,
    environment: &Environment,
) -> Outcome {
    let (mut input, mut out) =
        (Lines::new(io::stdin().lock(), MAX_CALL_BYTES), io::stdout().lock());
    let batch = Batch {
        gate,
        agent: agent.name.as_deref(),
        cores: thread::available_parallelism().map_or(1, usize::from),
    };
    while input.wait().context("cannot read standard input")? {
        // The lines at hand were all written before this look at the policy and the disk, so it is
        // fresh for each.
        output::report_issues(environment, &host.refresh());
        for answers in batch.answer_all(&input.take_all()) {
            out.write_all(&answers?)?;
        }
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

struct Batch<'a> {
    gate: &'a Gate,
    agent: Option<&'a str>,
    cores: usize,
}

impl Batch<'_> {
    /// The answers to each share of `lines`, in order.
    fn answer_all(&self, lines: &[Line<'_>]) -> impl Iterator<Item = io::Result<Vec<u8>>> + use<> {
        let (shares, next) = (Vec::from_iter(lines.chunks(SHARE)), AtomicUsize::new(0));
        let work =
            || {
                let resolver = self.gate.resolver();
                let numbers = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                Vec::from_iter(numbers.map_while(|number| {
                    Some((number, self.answer(&resolver, shares.get(number)?)))
                }))
            };
        let mut answers = thread::scope(|scope| {
            // If a thread cannot be started, the others take its shares.
            let start =
                |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
            let others = Vec::from_iter((1..self.cores.min(shares.len() / 4)).filter_map(start));
            let joined = others
                .into_iter()
                .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Vec::from_iter(iter::once(work()).chain(joined).flatten())
        });
        answers.sort_by_key(|(number, _)| *number);
        answers.into_iter().map(|(_, answers)| answers)
    }

    fn answer(&self, resolver: &PermissionResolver, lines: &[Line<'_>]) -> io::Result<Vec<u8>> {
        let tools = pi::Tools { workspace: self.gate.workspace(), settings: resolver.settings() };
        let mut answers = Vec::with_capacity(512 * lines.len());
        for line in lines {
            let judged = exit::contain(|| {
                let mut call =
                    tools.request(&Fields::parse(line.map_err(|_| Malformed::outsize())?)?)?;
                call.agent = call.agent.or_else(|| self.agent.map(str::to_owned));
                Ok(resolver.judge(&call))
            });
            let decision = judged
                .unwrap_or_else(|malformed| resolver.judge(&ToolCall::new("", [malformed.into()])));
            render::json_line(&mut answers, &Verdict::of(&decision))?;
        }
        Ok(answers)
    }
}
