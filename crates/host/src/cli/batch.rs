//! `askgate check --batch`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Context;
use askgate_core::{Gate, MAX_CALL_BYTES, ToolCall};

use super::exit::{self, Outcome};
use super::options::AgentOption;
use super::output;
use super::verdict::Verdict;
use crate::agents::fields::{Fields, Malformed};
use crate::agents::pi;
use crate::lines::Lines;
use crate::{Environment, Host};

const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

pub(super) fn run(host: &Host, gate: &Gate, agent: &AgentOption, environment: &Environment) -> Outcome {
    let mut input = Lines::new(io::stdin().lock(), MAX_CALL_BYTES);
    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    while input.wait().context("cannot read standard input")? {
        // The lines at hand were all written before this look at the policy and the disk, so it is fresh for each.
        output::report_issues(environment, &host.refresh());
        let resolver = gate.resolver();
        let tools = pi::Tools { workspace: host.workspace(), settings: resolver.settings() };
        while let Some(line) = input.take() {
            let judged = exit::contain(|| {
                let mut call = tools.request(&Fields::parse(line.map_err(|_| Malformed::outsize())?)?)?;
                call.agent = call.agent.or_else(|| agent.name.clone());
                Ok(resolver.judge(&call))
            });
            let decision = judged.unwrap_or_else(|malformed| resolver.judge(&ToolCall::new("", [malformed.into()])));
            output::json_line(&mut out, &Verdict::of(&decision))?;
        }
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}
