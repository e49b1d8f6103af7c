//! Commands that hold others.

use super::Input;
use crate::Span;
use crate::programs::{FILE_TESTS, Role, is_listed};
use crate::shell::analysis::Analysis;
use crate::shell::state::{Binding, State};
use crate::shell::syntax::ast::{Branch, CaseArm, Command, Construct, List, Test, Word};
use crate::value::Uncertainty;

impl Analysis<'_> {
    pub(super) fn run_command(&mut self, command: &Command) -> State {
        if !self.quota.take(self.state.join_cost()) {
            return self.state.clone();
        }
        self.check_dialect(command);
        self.frame.process_outputs.clear();
        if let Construct::Simple { assignments, words } = &command.kind {
            return self.run_simple(command, assignments, words);
        }
        let failed = self.with_redirects(&command.redirects, |this| {
            this.deeper(|this| {
                this.with_shared_input(|this| this.run_compound(&command.kind, command.span))
            })
        });
        self.printed = None;
        failed
    }

    fn run_compound(&mut self, kind: &Construct, span: Span) -> State {
        match kind {
            Construct::Group(body) => return self.run_list(body),
            Construct::Simple { .. } => {}
            Construct::Subshell(body) => drop(self.in_subshell(|this| this.run_list(body))),
            Construct::If { branches, otherwise } => self.run_if(branches, otherwise.as_ref()),
            Construct::While { until, condition, body } => {
                self.run_while(*until, condition, body, span)
            }
            Construct::For { select, variable, words, body } => {
                self.run_for(*select, variable, words.as_deref(), body, span)
            }
            Construct::ArithmeticFor { header, body } => {
                self.run_arithmetic_for(header, body, span)
            }
            Construct::Case { subject, arms } => self.run_case(subject, arms),
            Construct::Arithmetic(expression) => self.evaluate(expression),
            Construct::Conditional(tests) => {
                tests.iter().for_each(|test| self.maybe(|this| this.run_test(test)))
            }
            Construct::Function { name, body } => self.define(name, body, span),
            Construct::Coproc { name, body } => self.run_coproc(name.as_ref(), body),
        }
        self.state.clone()
    }

    pub(super) fn run_settled(&mut self, list: &List) {
        let failed = self.run_list(list);
        self.state.join(&failed);
    }

    fn run_if(&mut self, branches: &[Branch], otherwise: Option<&List>) {
        let mut ends = None;
        for branch in branches {
            let unmet = self.run_list(&branch.condition);
            self.run_settled(&branch.body);
            std::mem::replace(&mut self.state, unmet).add_to(&mut ends);
        }
        if let Some(otherwise) = otherwise {
            self.run_settled(otherwise);
        }
        self.settle(ends);
    }

    /// An arm may follow the one before it, as after `;&`.
    fn run_case(&mut self, subject: &Word, arms: &[CaseArm]) {
        self.expand_single(subject);
        for arm in arms {
            self.maybe(|this| {
                arm.patterns
                    .iter()
                    .for_each(|pattern| drop(this.maybe(|this| this.expand_single(pattern))));
            });
            self.maybe(|this| this.run_settled(&arm.body));
        }
    }

    fn run_test(&mut self, test: &Test) {
        let (operator, words) = match test {
            Test::NotEmpty(word) => ("", [Some(word), None]),
            Test::Unary { operator, operand } => (operator.as_str(), [Some(operand), None]),
            Test::Binary { left, operator, right } => {
                (operator.as_str(), [Some(left), Some(right)])
            }
        };
        for word in words.into_iter().flatten() {
            if is_listed("-eq -ne -lt -le -gt -ge", operator) {
                self.evaluate(word);
                continue;
            }
            let value = self.expand_single(word);
            if operator == "-v" {
                self.variable_named(&value, word.span);
            } else if is_listed(FILE_TESTS, operator) || is_listed("-a -nt -ot -ef", operator) {
                self.touch(&value, Role::Named, word.span);
            } else if operator == "=~" {
                self.add_source(&value, word.span);
            }
        }
    }

    fn run_coproc(&mut self, name: Option<&Word>, body: &Command) {
        if let Some(word) = name {
            let name = self.expand_single(word);
            if let Some(name) = self.variable_named(&name, word.span) {
                self.assign(&name, Binding::unknown(Uncertainty::Number), word.span);
            }
        }
        self.in_subshell(|this| {
            this.frame.input = Input::Pipe;
            this.frame.piped = None;
            this.run_command(body)
        });
    }
}
