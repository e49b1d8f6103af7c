//! A command of assignments and words, and what its first word turns out to name.

use super::dialect::BASH_BUILTINS;
use crate::access::Treatment;
use crate::kind::sets::READ;
use crate::programs::{Dialect, Role, is_listed};
use crate::shell::analysis::Analysis;
use crate::shell::expand::looks_like_assignment;
use crate::shell::state::State;
use crate::shell::syntax::ast::{Assignment, Command, Part, Word};
use crate::value::{Field, Origin, Value, span_of};

/// In a POSIX shell, an assignment before one of these outlasts it.
const SPECIAL_BUILTINS: &str =
    ": . break continue eval exec exit export readonly return set shift source times trap unset";

/// How a name is looked up.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::shell) enum Via {
    /// A function, a builtin or a program.
    Shell,
    /// After `command` or `builtin`.
    SkippingFunctions,
    /// By another program.
    Exec,
}

impl Analysis<'_> {
    pub(super) fn run_simple(
        &mut self,
        command: &Command,
        assignments: &[Assignment],
        words: &[Word],
    ) -> State {
        self.follow_for_traps();
        let fields = self.expand_command(words);
        let failed = if fields.is_empty() {
            self.report_wordless(command.span);
            assignments.iter().for_each(|assignment| self.run_assignment(assignment));
            self.with_redirects(&command.redirects, |this| this.state.clone())
        } else {
            self.with_redirects(&command.redirects, |this| {
                this.run_with_assignments(assignments, &fields)
            })
        };
        let is_printed =
            !fields.is_empty() && command.redirects.iter().all(|it| self.leaves_output(it));
        // A variable could make it print other code.
        let is_changed = |it: &Value| it.provenance.is_set_up && !assignments.is_empty();
        let printed = self.printed.take().filter(|it| is_printed && !is_changed(it));
        self.follow_for_traps();
        self.printed = printed;
        failed
    }

    fn expand_command(&mut self, words: &[Word]) -> Vec<Field> {
        let declares = words.first().is_some_and(|word| {
            matches!(
                self.source.slice(word.span),
                "declare" | "export" | "local" | "readonly" | "typeset"
            )
        });
        let mut fields = Vec::with_capacity(words.len());
        for word in words {
            match word.parts.as_slice() {
                [Part::Bare(target), Part::Array(elements)] if declares => {
                    let origin = Origin::Array(self.expand_array(elements));
                    fields.push(Field {
                        value: Value::known(format!("{target}(…)")),
                        span: word.span,
                        origin,
                    });
                }
                _ if declares && looks_like_assignment(word) => {
                    self.expand_declared(word, &mut fields)
                }
                _ => self.expand_word(word, &mut fields),
            }
        }
        fields
    }

    fn run_with_assignments(&mut self, assignments: &[Assignment], fields: &[Field]) -> State {
        if assignments.is_empty() {
            return self.run(fields, Via::Shell);
        }
        let program = fields.first().and_then(|field| field.value.as_known()).unwrap_or_default();
        let is_function = !self.state.functions.bodies(program).is_empty();
        let outer_environment = self.state.environment.clone();
        let mut replaced = Vec::new();
        for assignment in assignments {
            if assignment.name == "IFS" && program == "read" && !is_function {
                self.expand_assigned(&assignment.value);
                continue;
            }
            let outer = self.state.variables.get(&assignment.name);
            self.run_assignment(assignment);
            self.set_exported(&assignment.name, true);
            replaced.push((&assignment.name, outer));
        }
        let (variables, environment) =
            (self.state.variables.clone(), self.state.environment.clone());
        let mut failed = self.run(fields, Via::Shell);
        let may_last = is_listed(SPECIAL_BUILTINS, program);
        for state in [&mut self.state, &mut failed] {
            for (name, outer) in replaced.iter().rev() {
                if may_last || is_function || state.variables.get(name) != variables.get(name) {
                    state.variables.maybe_restore(name, outer.clone());
                } else {
                    state.variables.restore(name, outer.clone());
                }
            }
            if !may_last && state.environment == environment {
                state.environment.clone_from(&outer_environment);
            }
        }
        failed
    }

    /// Runs a command whose words are expanded.
    pub(in crate::shell) fn run(&mut self, fields: &[Field], via: Via) -> State {
        let Some((program, arguments)) = fields.split_first() else { return self.state.clone() };
        if program.value.unknown.is_some() || matches!(program.origin, Origin::Glob(_)) {
            self.unknown(span_of(fields), "the program's name is only known at run time");
        }
        let Some(name) = program.value.as_known() else {
            for argument in arguments {
                self.touch(&argument.value, Role::Guess, argument.span);
            }
            self.printed = None;
            return self.state.clone();
        };
        if via != Via::Exec {
            self.check_zsh_command(name, fields);
        }
        if self.state.functions.has_overflowed {
            self.too_much(span_of(fields));
        }
        let bodies = if via == Via::Shell { self.state.functions.bodies(name) } else { Vec::new() };
        if bodies.is_empty() {
            return self.run_named(name, fields, via);
        }
        if self.state.functions.is_certain(name) {
            self.report_plain(fields, Treatment::NeedsNoAllow, READ);
            self.call(&bodies, arguments, span_of(fields));
        } else {
            let before = self.state.clone();
            let mut as_program = self.run_named(name, fields, via);
            as_program.join(&std::mem::replace(&mut self.state, before));
            self.call(&bodies, arguments, span_of(fields));
            self.state.join(&as_program);
        }
        self.printed = None;
        self.state.clone()
    }

    fn run_named(&mut self, name: &str, fields: &[Field], via: Via) -> State {
        let skipped = (self.frame.dialect == Dialect::Posix && is_listed(BASH_BUILTINS, name))
            .then(|| self.state.clone());
        let as_builtin = if via == Via::Exec { None } else { self.run_builtin(name, fields) };
        self.printed = None;
        let mut failed = as_builtin.unwrap_or_else(|| self.run_program(name, fields, via));
        if let Some(skipped) = skipped {
            self.state.join(&skipped);
            failed.join(&skipped);
        }
        failed
    }
}
