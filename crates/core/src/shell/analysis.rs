use std::cmp::Ordering;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::budget::Budget;
use super::effects::{Attribute, DataFlow, Descriptors, Downloads};
use super::flow::{Deferred, Frame};
use super::quota::{ACCESS_BYTES, Quota, TOO_LARGE};
use super::report::Report;
use super::source::Source;
use super::state::State;
use super::syntax::{MAX_DEPTH, SyntaxErrorKind};
use crate::path::Disk;
use crate::programs::Dialect;
use crate::undo::Loss;
use crate::value::Value;
use crate::{Access, AccessKind, CommandEffects, Shell, Span, shorten};

const MAX_GIVEN_UP: usize = 64;

/// One run over one line. `expand`, `flow`, `builtins` and `effects` each add their part of bash to
/// it.
pub(super) struct Analysis<'a> {
    pub disk: &'a Disk,
    pub declared_effects: &'a BTreeMap<String, CommandEffects>,
    /// Whether the line's output reaches the model as it is.
    pub is_unfiltered: bool,
    /// The commands that lose work, if they are asked for.
    pub losses: Option<&'a mut Vec<Loss>>,
    pub keeps_globs: bool,
    pub report: Report<'a>,
    pub budget: Budget,
    pub quota: Quota,
    pub source: Source,
    pub depth: usize,
    /// What holds on the route that is being followed.
    pub state: State,
    pub frame: Frame,
    /// These outlast any route: once a name may have an attribute, it is taken to keep it.
    pub attributes: HashMap<String, Attribute>,
    pub deferred: Deferred,
    pub data_flow: DataFlow,
    pub descriptors: Descriptors,
    /// Folders that the line may have removed or shut, so that a `cd` into one could fail.
    pub disturbed: Vec<String>,
    /// What the command that ran last prints, if something is known of it.
    pub printed: Option<Value>,
    /// The last text that a command such as `echo` was given, and where.
    pub last_data: Option<(Value, Span)>,
    /// The variables that the line has put a credential into.
    pub secret_variables: HashSet<String>,
    pub downloads: Downloads,
    line: Source,
    given_up: usize,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(
        line: &str,
        folder: &str,
        disk: &'a Disk,
        declared_effects: &'a BTreeMap<String, CommandEffects>,
        accesses: &'a mut Vec<Access>,
    ) -> Self {
        let line = Source::line(line);
        Self {
            disk,
            declared_effects,
            is_unfiltered: false,
            losses: None,
            keeps_globs: false,
            report: Report::new(accesses),
            budget: Budget::for_line(line.text.len()),
            quota: Quota::new(),
            source: line.clone(),
            depth: 0,
            state: State::starting_in(folder),
            frame: Frame::of(match disk.workspace().shell {
                Shell::Bash => Dialect::Bash,
                Shell::Zsh => Dialect::Zsh,
            }),
            attributes: HashMap::default(),
            deferred: Deferred::default(),
            data_flow: DataFlow::default(),
            descriptors: Descriptors::default(),
            disturbed: Vec::new(),
            printed: None,
            last_data: None,
            secret_variables: HashSet::default(),
            downloads: Downloads::default(),
            line,
            given_up: 0,
        }
    }

    pub(super) fn run_line(mut self) {
        self.run_source();
        self.run_deferred();
        self.connect_sources();
        self.record_descriptors();
        // A policy that denies the shell as a whole also denies a line that runs no program.
        if !self.report.has_command() {
            self.report_wordless(self.source.whole());
        }
        if self.quota.is_exceeded() {
            self.report.replace_with(AccessKind::Invalid { why: TOO_LARGE.to_owned() });
        }
    }

    pub(super) fn found(&mut self, kind: AccessKind, span: Span) {
        let text = match &kind {
            AccessKind::Path(path) => {
                path.target.len() + path.written.as_ref().map_or(0, String::len)
            }
            AccessKind::Unknown { text, .. } => text.len(),
            AccessKind::Tree(tree) => tree.root.len() + tree.selection.weight(),
            // A command's words are paid for before they are copied.
            _ => 0,
        };
        if self.quota.take(2 * text) && self.report.push(kind, self.source.locate(span)) {
            self.quota.take(ACCESS_BYTES);
        }
    }

    /// Reports that the text at `span` could run anything.
    pub(super) fn unknown(&mut self, span: Span, why: &str) {
        if !self.quota.is_exceeded() {
            let text = self.source.slice(span).to_owned();
            self.found(AccessKind::Unknown { text, why: why.to_owned() }, span);
        }
    }

    /// Pays for work on `span` that cannot be left out, or reports that it was.
    pub(super) fn afford(&mut self, cost: usize, span: Span) -> bool {
        let is_paid = !self.quota.is_exceeded() && self.budget.spend(cost);
        if !is_paid {
            self.too_much(span);
        }
        is_paid
    }

    pub(super) fn too_much(&mut self, span: Span) {
        self.give_up(span, "it takes too much work to follow");
    }

    /// Reports that what stands at `span` was not followed. After many such places, one report
    /// stands for the whole line.
    pub(super) fn give_up(&mut self, span: Span, why: &str) {
        let unknown =
            |text: &str| AccessKind::Unknown { text: text.to_owned(), why: why.to_owned() };
        self.given_up += 1;
        match self.given_up.cmp(&MAX_GIVEN_UP) {
            Ordering::Less => self.found(unknown(&shorten(self.source.slice(span), 200)), span),
            Ordering::Equal => {
                self.report.push(unknown(&self.line.text), self.line.whole());
            }
            Ordering::Greater => {}
        }
    }

    /// Runs `inner` one level deeper, unless that is past the limit.
    pub(super) fn descend<T>(
        &mut self,
        span: Span,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.quota.is_exceeded() {
            return None;
        }
        if self.depth >= MAX_DEPTH {
            self.too_deep(span);
            return None;
        }
        Some(self.deeper(inner))
    }

    /// Runs `inner` one level deeper, for nesting that the parser has bounded.
    pub(super) fn deeper<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let outcome = inner(self);
        self.depth -= 1;
        outcome
    }

    pub(super) fn too_deep(&mut self, span: Span) {
        let why = format!("the command is past a limit: {}", SyntaxErrorKind::TooDeep);
        self.found(AccessKind::Invalid { why }, span);
    }

    pub(super) fn with_source<T>(
        &mut self,
        source: Source,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.source, source);
        let outcome = inner(self);
        self.source = outer;
        outcome
    }
}
