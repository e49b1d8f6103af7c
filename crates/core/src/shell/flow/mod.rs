//! Follows every route through lists, conditions, loops and functions.
//!
//! Running something leaves the state on success in `Analysis::state`, and returns the state on
//! failure.

mod compound;
mod dialect;
mod functions;
mod loops;
mod redirects;
mod scripts;
mod simple;
mod traps;
mod zsh;

use std::rc::Rc;

use functions::Call;
use loops::LoopExits;
pub(super) use simple::Via;
use traps::Trap;
pub(super) use zsh::is_harmless_zsh_option;

use super::analysis::Analysis;
use super::state::{Binding, Definition, State};
use super::syntax::ast::{AndOr, Connector, List, Pipeline};
use crate::programs::{Dialect, Walk};
use crate::value::{Field, Uncertainty, Value};

/// What a command reads as its input.
#[derive(Clone, Default)]
pub(super) enum Input {
    /// The agent's own.
    #[default]
    Inherited,
    /// Anything that another command could have written or partly read.
    Pipe,
    File,
    Text(Rc<Field>),
    /// The rest of the script that is running.
    Script,
}

/// What surrounds the command that is running, within one shell process.
#[derive(Default)]
pub(super) struct Frame {
    pub input: Input,
    /// What the command before it in a pipeline prints, while that is its input.
    pub piped: Option<Rc<Value>>,
    /// What each `<(…)` of the command that is running prints.
    pub process_outputs: Vec<Value>,
    /// The files that the running program goes through, which its unknown operands are held to too.
    pub walk: Option<Rc<Walk>>,
    pub dialect: Dialect,
    /// Innermost last.
    loops: Vec<LoopExits>,
    call: Option<Call>,
    /// Where a failed expansion may have dropped the rest of this line of the script.
    aborted: Option<State>,
}

impl Frame {
    pub(super) fn of(dialect: Dialect) -> Self {
        Self { dialect, ..Self::default() }
    }

    /// That of a process which this one starts.
    fn for_child(&self, dialect: Dialect) -> Self {
        Self { input: self.input.clone(), piped: self.piped.clone(), ..Self::of(dialect) }
    }
}

/// Code that does not run where it stands, and is judged at the end.
#[derive(Default)]
pub(super) struct Deferred {
    traps: Vec<Trap>,
    definitions: Vec<(Rc<Definition>, State)>,
}

impl Analysis<'_> {
    pub(super) fn run_list(&mut self, list: &List) -> State {
        let mut failed = None;
        for item in list {
            self.settle(failed.take());
            failed = Some(self.run_item(item));
        }
        failed.unwrap_or_else(|| self.state.clone())
    }

    /// Goes on whether the last command succeeded or not.
    fn settle(&mut self, failed: Option<State>) {
        if let Some(failed) = failed {
            self.state.join(&failed);
        }
    }

    fn run_item(&mut self, item: &AndOr) -> State {
        if item.background {
            self.in_subshell(|this| this.run_and_or(item));
            self.state.variables.set("!", Binding::unknown(Uncertainty::Number));
            return self.state.clone();
        }
        self.run_and_or(item)
    }

    fn run_and_or(&mut self, item: &AndOr) -> State {
        let mut failed = self.run_pipeline(&item.first);
        for (connector, pipeline) in &item.rest {
            match connector {
                Connector::And => failed.join(&self.run_pipeline(pipeline)),
                Connector::Or => {
                    let succeeded = std::mem::replace(&mut self.state, failed);
                    failed = self.run_pipeline(pipeline);
                    self.state.join(&succeeded);
                }
            }
        }
        failed
    }

    fn run_pipeline(&mut self, pipeline: &Pipeline) -> State {
        if let Some(span) = pipeline.timed {
            self.report_wordless(span);
        }
        let mut failed = match pipeline.commands.as_slice() {
            [only] => self.run_command(only),
            commands => {
                let mut end = None;
                for (index, command) in commands.iter().enumerate() {
                    end = Some(self.in_subshell(|this| {
                        if index > 0 {
                            this.frame.input = Input::Pipe;
                            let printed = this.printed.take();
                            this.frame.piped = Some(
                                printed
                                    .unwrap_or_else(|| Value::unknown("…", Uncertainty::Any))
                                    .into(),
                            );
                        }
                        let mut end = this.run_command(command);
                        end.join(&this.state);
                        end
                    }));
                }
                if self.state.keeps_pipe_end || self.frame.dialect == Dialect::Zsh {
                    self.settle(end);
                }
                self.state.clone()
            }
        };
        if pipeline.negated {
            std::mem::swap(&mut self.state, &mut failed);
        }
        failed
    }

    /// Runs `inner` in another process, whose changes end with it.
    pub(super) fn in_subshell<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let call = self.frame.call.as_ref().map(|_| Call::default());
        let frame = Frame { call, ..self.frame.for_child(self.frame.dialect) };
        let (frame, state) = (std::mem::replace(&mut self.frame, frame), self.state.clone());
        let outcome = inner(self);
        (self.frame, self.state) = (frame, state);
        outcome
    }

    /// Runs `inner` on some routes only.
    pub(super) fn maybe<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let skipped = self.state.clone();
        let outcome = inner(self);
        self.state.join(&skipped);
        outcome
    }

    /// Notes that an error here, such as a division by zero, would make bash go on at the script's
    /// next line.
    pub(super) fn may_abort(&mut self) {
        self.state.add_to(&mut self.frame.aborted);
    }

    /// Runs `inner`, which may hold several commands, so that none of them is sure to see the start
    /// of the input.
    fn with_shared_input<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let input = self.frame.input.clone();
        if matches!(input, Input::File | Input::Text(_)) {
            self.frame.input = Input::Pipe;
        }
        let outcome = inner(self);
        self.frame.input = input;
        outcome
    }

    pub(super) fn run_deferred(&mut self) {
        self.follow_for_traps();
        while self.run_next_trap() || self.run_next_uncalled() {}
    }
}
