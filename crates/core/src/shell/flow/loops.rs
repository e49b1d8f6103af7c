//! A loop over known words is unrolled. Any other is repeated until a pass teaches nothing new.

use crate::Span;
use crate::shell::analysis::Analysis;
use crate::shell::state::{POSITIONALS, State};
use crate::shell::syntax::ast::{List, Word};
use crate::value::{Field, Origin, Uncertainty, Value};

/// What a pass costs beside the length of its text.
const PASS_COST: usize = 32;

#[derive(Default)]
pub(super) struct LoopExits {
    left: Option<State>,
    continued: Option<State>,
}

impl Analysis<'_> {
    pub(super) fn run_while(&mut self, until: bool, condition: &List, body: &List, span: Span) {
        self.in_loop(|this| {
            this.repeat(span, |this| {
                let mut ended = this.run_list(condition);
                if until {
                    std::mem::swap(&mut this.state, &mut ended);
                }
                if let Some(exits) = this.frame.loops.last_mut() {
                    ended.add_to(&mut exits.left);
                }
                this.run_pass(body);
            });
        });
    }

    pub(super) fn run_arithmetic_for(&mut self, header: &Word, body: &List, span: Span) {
        self.evaluate(header);
        self.in_loop(|this| {
            this.repeat(span, |this| {
                this.run_pass(body);
                this.maybe(|this| this.evaluate(header));
            });
        });
    }

    pub(super) fn run_for(
        &mut self,
        is_select: bool,
        variable: &str,
        words: Option<&[Word]>,
        body: &List,
        span: Span,
    ) {
        let mut items = Vec::new();
        match words {
            Some(words) => words.iter().for_each(|word| self.expand_word(word, &mut items)),
            None => {
                let positionals = self.binding(POSITIONALS);
                if self.afford(
                    positionals.elements.iter().map(|value| value.text.len() + 1).sum(),
                    span,
                ) {
                    items.extend(
                        positionals.elements.iter().map(|value| Field::new(value.clone(), span)),
                    );
                }
            }
        }
        let body_start = words.and_then(<[Word]>::last).map_or(span.start, |word| word.span.end);
        let span = Span::new(body_start, span.end);
        let cost = items.len().saturating_sub(1).saturating_mul(span.len() + PASS_COST);
        if items.is_empty()
            || is_select
            || !(cost == 0 || self.budget.can_spare(cost) && self.budget.spend(cost))
        {
            items.iter().for_each(|item| self.add_source(&item.value, item.span));
            let is_numeric = items.iter().all(|item| item.value.widened() == Uncertainty::Number);
            let uncertainty = if is_numeric {
                Uncertainty::Number
            } else if is_select {
                Uncertainty::Any
            } else {
                Uncertainty::Unfollowed
            };
            items = vec![Field::new(
                Value::unknown(variable, uncertainty).splitting(true),
                Span::new(span.start, span.start),
            )];
        }
        self.in_loop(|this| {
            for item in items {
                let pass = |this: &mut Self| {
                    this.assign_scalar(variable, item.value.clone().splitting(false), item.span);
                    this.run_pass(body);
                };
                match item.origin {
                    _ if item.value.splits() => this.repeat(span, pass),
                    // The disk may have changed by then.
                    Origin::Glob(_) => this.maybe(pass),
                    _ => pass(this),
                }
            }
        });
    }

    /// `break` or `continue`, for the loop that is `levels` out if that is known.
    pub(in crate::shell) fn leave_loop(&mut self, is_break: bool, levels: Option<usize>) {
        let count = self.frame.loops.len();
        for (index, exits) in self.frame.loops.iter_mut().rev().enumerate() {
            if levels.is_none_or(|levels| levels.min(count) == index + 1) {
                self.state.add_to(if is_break { &mut exits.left } else { &mut exits.continued });
            }
        }
        self.state.is_reachable &= count == 0 || levels.is_none();
    }

    fn in_loop(&mut self, inner: impl FnOnce(&mut Self)) {
        self.frame.loops.push(LoopExits::default());
        inner(self);
        let left = self.frame.loops.pop().and_then(|exits| exits.left);
        self.settle(left);
    }

    fn run_pass(&mut self, body: &List) {
        self.run_settled(body);
        let continued = self.frame.loops.last_mut().and_then(|exits| exits.continued.take());
        self.settle(continued);
    }

    /// Runs `pass` any number of times.
    fn repeat(&mut self, span: Span, mut pass: impl FnMut(&mut Self)) {
        loop {
            let (before, attributes) = (self.state.clone(), self.attributes.len());
            pass(self);
            let after = std::mem::replace(&mut self.state, before.clone());
            self.state.join(&after);
            let is_stable = self.state == before && self.attributes.len() == attributes;
            if is_stable || !self.afford(span.len() + PASS_COST, span) {
                return;
            }
        }
    }
}
