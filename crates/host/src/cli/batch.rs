//! `askgate check --batch`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::Context;
use askgate_core::{Gate, MAX_CALL_BYTES, PermissionResolver, ToolCall};

use super::exit::Outcome;
use super::options::{AgentOption, ConfinedOption, HostOption};
use super::output;
use crate::agents::tools::fields::{Fields, Malformed};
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
    host_option: &HostOption,
    agent: &AgentOption,
    confined: &ConfinedOption,
    environment: &Environment,
) -> Outcome {
    let (mut input, mut out) =
        (Lines::new(io::stdin().lock(), MAX_CALL_BYTES), io::stdout().lock());
    let batch = Batch {
        gate,
        host: host_option,
        agent: agent.name.as_deref(),
        can_confine: confined.is_certain,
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
    host: &'a HostOption,
    agent: Option<&'a str>,
    can_confine: bool,
    cores: usize,
}

impl Batch<'_> {
    /// The answers to each share of `lines`, in order.
    fn answer_all(&self, lines: &[Line<'_>]) -> impl Iterator<Item = io::Result<Vec<u8>>> + use<> {
        let (shares, next) = (Vec::from_iter(lines.chunks(SHARE)), AtomicUsize::new(0));
        let work = || {
            let (resolver, mut answers) = (self.gate.resolver(), Vec::new());
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                let Some(share) = shares.get(number) else { return answers };
                answers.push((number, self.answer(&resolver, share)));
            }
        };
        let mut answers = thread::scope(|scope| {
            // If a thread cannot be started, the others take its shares.
            let start =
                |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
            let others = Vec::from_iter((1..self.cores.min(shares.len() / 4)).filter_map(start));
            let mut answers = work();
            for other in others {
                answers.extend(other.join().unwrap_or_else(|it| std::panic::resume_unwind(it)));
            }
            answers
        });
        answers.sort_by_key(|(number, _)| *number);
        answers.into_iter().map(|(_, answers)| answers)
    }

    fn answer(&self, resolver: &PermissionResolver, lines: &[Line<'_>]) -> io::Result<Vec<u8>> {
        let calls = self.host.calls(resolver);
        let mut answers = Vec::with_capacity(512 * lines.len());
        for line in lines {
            let judged = Malformed::contain(|| {
                let mut call =
                    calls.request(&Fields::parse(line.map_err(|_| Malformed::outsize())?)?)?;
                call.agent = call.agent.or_else(|| self.agent.map(str::to_owned));
                call.can_be_confined = self.can_confine;
                Ok(resolver.judge(&call))
            });
            let decision = judged
                .unwrap_or_else(|malformed| resolver.judge(&ToolCall::new("", [malformed.into()])));
            render::json_line(&mut answers, &Verdict::of(&decision))?;
        }
        Ok(answers)
    }
}
