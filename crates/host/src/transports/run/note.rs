//! What a confined command's output ends with: each thing that it was refused, and how to retry.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;

use askgate_adapters_fs::Ticket;
use askgate_core::{Allowance, Limit, Manner, Wall, escape_controls, is_within};

use crate::Environment;

const MOST_SHOWN: usize = 12;
const MOST_KEPT: usize = 1000;
/// A longer line is not repeated in a retry.
const LONGEST_REPEATED: usize = 300;

pub(super) struct Note {
    line: String,
    /// How a line calls askgate.
    program: String,
    cwd: String,
    /// The options that it has already, which a retry needs again.
    allowances: Vec<Allowance>,
    refusals: Vec<Refusal>,
    limits: BTreeSet<Limit>,
    withheld: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Refusal {
    reason: String,
    retry: Option<Allowance>,
    is_final: bool,
    /// Whether it is worth a word only if the command fails.
    is_minor: bool,
}

impl Refusal {
    pub(super) fn of(wall: &Wall) -> Self {
        Self {
            reason: wall.decision.reason(),
            retry: wall.retry.clone(),
            is_final: wall.is_beyond_retries(),
            is_minor: wall.manner == Manner::Mention,
        }
    }
}

impl Note {
    pub(super) fn new(ticket: &Ticket, environment: &Environment, withheld: Vec<String>) -> Self {
        let own =
            environment.executable().filter(|_| environment.find_program("askgate").is_none());
        Self {
            line: ticket.line.clone(),
            allowances: ticket.allowances.clone(),
            program: own.map_or("askgate".into(), quoted).into_owned(),
            cwd: environment.cwd().to_owned(),
            refusals: Vec::new(),
            limits: BTreeSet::new(),
            withheld,
        }
    }

    pub(super) fn line(&self) -> &str {
        &self.line
    }

    /// Gives how many there now are, if it is a new one.
    pub(super) fn add(&mut self, refusal: Refusal) -> Option<usize> {
        let is_known = self.refusals.iter().any(|known| known.reason.starts_with(&refusal.reason));
        if is_known || self.refusals.len() == MOST_KEPT {
            return None;
        }
        self.refusals.push(refusal);
        Some(self.refusals.len())
    }

    pub(super) fn remove(&mut self, refusal: &Refusal) {
        self.refusals.retain(|known| known != refusal);
    }

    /// The person has had their say, so no retry is offered.
    pub(super) fn mark_refused_by_user(&mut self, refusal: &Refusal, why: Option<String>) {
        for known in self.refusals.iter_mut().filter(|known| *known == refusal) {
            known.reason.push_str("; the user said no");
            known.reason.extend(why.iter().map(|why| format!(": {}", escape_controls(why))));
            (known.retry, known.is_final) = (None, true);
        }
    }

    pub(super) fn add_limit(&mut self, limit: Limit) {
        self.limits.insert(limit);
    }

    /// Much is only worth saying if the command `has_failed`.
    pub(super) fn text(&self, has_failed: bool) -> String {
        let refusals = Vec::from_iter(self.refusals.iter().filter(|it| has_failed || !it.is_minor));
        let limits =
            Vec::from_iter(self.limits.iter().filter(|it| has_failed || **it == Limit::Signal));
        let withheld = if has_failed { self.withheld.as_slice() } else { &[] };
        let mut text = String::new();
        if !refusals.is_empty() || !limits.is_empty() {
            text.push_str("\naskgate: this command ran confined, and was refused:\n");
        }
        let shown = refusals.get(..MOST_SHOWN).unwrap_or(&refusals);
        let reasons = shown.iter().map(|it| it.reason.as_str());
        for reason in reasons.chain(limits.iter().map(|limit| describe(**limit))) {
            let _ = writeln!(text, "  - {reason}");
        }
        if refusals.len() > shown.len() {
            let _ = writeln!(text, "  - and {} more", refusals.len() - shown.len());
        }
        let mut retries = self.allowances.clone();
        for retry in shown.iter().filter_map(|refusal| refusal.retry.clone()) {
            retries.extend((!retries.contains(&retry)).then_some(retry));
        }
        if retries.len() > self.allowances.len() {
            let retry = self.retry("run", &retries);
            let _ = writeln!(text, "If it needs that, this asks the user:\n  {retry}");
        }
        if !limits.is_empty() || shown.iter().any(|refusal| !refusal.is_final) {
            let retry = self.retry("unconfined", &[]);
            let _ = writeln!(
                text,
                "As a last resort, this asks to run it outside the sandbox:\n  {retry}"
            );
        }
        if let Some(first) = withheld.first() {
            let names = escape_controls(&withheld.join(", ")).into_owned();
            let name = if withheld.len() == 1 { first } else { "NAME" };
            let variable = [Allowance::Variable(name.to_owned())];
            let retry = self.retry("run", &[&self.allowances[..], &variable].concat());
            let start =
                if text.is_empty() { "\naskgate: this command ran confined," } else { "It ran" };
            let _ = writeln!(
                text,
                "{start} without {names}. If it needs one, this asks the user:\n  {retry}"
            );
        }
        text
    }

    fn retry(&self, subcommand: &str, allowances: &[Allowance]) -> String {
        let mut retry = format!("{} {subcommand}", self.program);
        for allowance in allowances {
            let (option, value) = allowance.option();
            let _ = write!(retry, " {option} {}", quoted(self.shortened(value)));
        }
        // Plain words mean the same to a program as to a shell, unless the first is the shell's own.
        let words = || self.line.split(' ');
        let is_plain = words().all(|word| quoted(word) == word)
            && words().next().is_some_and(|it| !it.contains('=') && !matches!(it, "." | "source"));
        if self.line.len() > LONGEST_REPEATED || escape_controls(&self.line) != self.line {
            retry.push_str(" -c 'THE SAME LINE'");
        } else if is_plain {
            let _ = write!(retry, " -- {}", self.line);
        } else {
            let _ = write!(retry, " -c {}", quoted(&self.line));
        }
        escape_controls(&retry).into_owned()
    }

    /// A line that changes its folder may leave the agent elsewhere, so its paths stay absolute.
    fn shortened<'a>(&self, path: &'a str) -> &'a str {
        let stays = !self.line.contains("cd ") && is_within(&self.cwd, path);
        let relative = path.strip_prefix(&self.cwd).and_then(|rest| rest.strip_prefix('/'));
        relative.filter(|it| stays && !it.starts_with('-')).unwrap_or(path)
    }
}

fn quoted(text: &str) -> Cow<'_, str> {
    // Only a NUL cannot be quoted, and no argument or path has one.
    shlex::try_quote(text).unwrap_or_default()
}

fn describe(limit: Limit) -> &'static str {
    match limit {
        Limit::Datagram => {
            "UDP and other datagrams, and so DNS: other hosts are reached only through $HTTPS_PROXY"
        }
        Limit::AbstractSocket => "an abstract Unix socket of a program outside the sandbox",
        Limit::Signal => "a signal to a process outside the sandbox",
        _ => "a mount or a namespace, as a sandbox of its own would need",
    }
}
