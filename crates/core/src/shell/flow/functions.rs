//! A function's body is run at each call, with that call's arguments.

use std::cell::Cell;
use std::rc::Rc;

use super::Frame;
use crate::Span;
use crate::shell::analysis::Analysis;
use crate::shell::state::{Binding, Definition, POSITIONALS, State};
use crate::shell::syntax::ast::Command;
use crate::value::{Field, Uncertainty};

/// What a call costs beside the length of the body.
const CALL_COST: usize = 32;

#[derive(Default)]
pub(super) struct Call {
    returned: Option<State>,
    /// Each variable that was made local, with what it held.
    hidden: Vec<(String, Option<Rc<Binding>>)>,
}

impl Analysis<'_> {
    pub(super) fn define(&mut self, name: &str, body: &Rc<Command>, span: Span) {
        let definition = Rc::new(Definition {
            name: name.to_owned(),
            body: body.clone(),
            source: self.source.clone(),
            was_called: Cell::new(false),
            is_running: Cell::new(false),
        });
        // `readonly -f` makes a second definition fail, and then the first one stands.
        let replaces = !self.attributes.contains_key(name);
        if !self.state.functions.define(definition.clone(), replaces) {
            self.too_much(span);
        }
        self.deferred.definitions.push((definition, self.state.clone()));
    }

    /// Runs each body that the called name could have.
    pub(super) fn call(&mut self, bodies: &[Rc<Definition>], arguments: &[Field], span: Span) {
        arguments.iter().for_each(|argument| self.add_source(&argument.value, argument.span));
        let positionals =
            Rc::new(Binding::of(arguments.iter().map(|argument| argument.value.clone()).collect()));
        let (before, mut ends) = (self.state.clone(), None);
        for definition in bodies {
            if definition.is_running.get() {
                self.unknown(span, "the function calls itself");
            } else if self.afford(definition.body.span.len() + CALL_COST, span) {
                self.descend(span, |this| this.run_body(definition, positionals.clone()));
            }
            std::mem::replace(&mut self.state, before.clone()).add_to(&mut ends);
        }
        self.state = ends.unwrap_or(before);
    }

    fn run_body(&mut self, definition: &Definition, positionals: Rc<Binding>) {
        definition.was_called.set(true);
        definition.is_running.set(true);
        let outer_positionals = self.state.variables.get(POSITIONALS);
        self.state.variables.set(POSITIONALS, positionals);
        let (outer_call, outer_loops) =
            (self.frame.call.replace(Call::default()), std::mem::take(&mut self.frame.loops));
        let failed =
            self.with_source(definition.source.clone(), |this| this.run_command(&definition.body));
        self.state.join(&failed);
        self.frame.loops = outer_loops;
        let Call { returned, hidden } =
            std::mem::replace(&mut self.frame.call, outer_call).unwrap_or_default();
        self.settle(returned);
        for (name, binding) in hidden {
            self.state.variables.maybe_restore(&name, binding);
        }
        self.state.variables.restore(POSITIONALS, outer_positionals);
        definition.is_running.set(false);
    }

    pub(in crate::shell) fn is_in_function(&self) -> bool {
        self.frame.call.is_some()
    }

    pub(in crate::shell) fn make_local(&mut self, name: &str) {
        if let Some(call) = &mut self.frame.call {
            call.hidden.push((name.to_owned(), self.state.variables.get(name)));
        }
    }

    pub(in crate::shell) fn leave_function(&mut self) {
        if let Some(call) = &mut self.frame.call {
            self.state.add_to(&mut call.returned);
            self.state.is_reachable = false;
        }
    }

    /// Judges one function that the line was not seen to call. False if none is left.
    pub(super) fn run_next_uncalled(&mut self) -> bool {
        let Some((definition, state)) = self.deferred.definitions.pop() else { return false };
        let is_called_by_bash = definition.name == "command_not_found_handle";
        if !definition.was_called.get() || is_called_by_bash {
            (self.state, self.frame) = (state, Frame::default());
            if is_called_by_bash {
                self.state.variables.widen(|_| true);
            }
            self.run_body(
                &definition,
                Binding::unknown(if is_called_by_bash {
                    Uncertainty::Any
                } else {
                    Uncertainty::Inherited
                })
                .into(),
            );
        }
        true
    }
}
