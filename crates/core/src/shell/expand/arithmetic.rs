//! Arithmetic evaluates the value of each name in it, and runs the commands in any subscript that
//! it meets there.

use super::fields::Mode;
use crate::Span;
use crate::shell::analysis::Analysis;
use crate::shell::syntax::ast::Word;
use crate::value::{Uncertainty, Value, continues_name, is_name};

pub(in crate::shell) const EVALUATED_AGAIN: &str =
    "bash evaluates this text a second time, and it could hold a command";

/// How many variables may name one another in turn.
const MAX_INDIRECTION: usize = 8;

const UPDATES: [&str; 12] =
    ["++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

impl Analysis<'_> {
    pub(in crate::shell) fn evaluate(&mut self, expression: &Word) {
        let text = self.draft(expression, Mode::Arithmetic, false).value;
        self.evaluate_text(&text, expression.span);
    }

    pub(in crate::shell) fn evaluate_text(&mut self, text: &Value, span: Span) {
        self.may_abort();
        if !self.is_inert(text, span, 0) {
            self.unknown(span, EVALUATED_AGAIN);
        }
    }

    /// Whether evaluating `value` can run no command. Notes the variables that it assigns.
    fn is_inert(&mut self, value: &Value, span: Span, indirection: usize) -> bool {
        let (start, end) =
            (value.known_start(), if value.unknown.is_some() { value.known_end() } else { "" });
        let joins_a_name = value.unknown.is_some()
            && start.ends_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        value.uncertainty < Uncertainty::Any
            && !joins_a_name
            && indirection <= MAX_INDIRECTION
            && [start, end].into_iter().all(|text| {
                !text.contains(['$', '`']) && self.are_names_inert(text, span, indirection)
            })
    }

    fn are_names_inert(&mut self, text: &str, span: Span, indirection: usize) -> bool {
        let mut rest = text;
        while let Some((before, from)) =
            rest.find(continues_name).and_then(|start| rest.split_at_checked(start))
        {
            let end = from
                .find(|character| !continues_name(character) && character != '#')
                .unwrap_or(from.len());
            let (name, after) = from.split_at_checked(end).unwrap_or_default();
            rest = after;
            if !is_name(name) {
                continue;
            }
            let after = after.trim_start();
            let is_replaced = after.starts_with('=') && !after.starts_with("==");
            let binding = self.binding(name);
            let mut is_inert = |value: &Value| {
                self.budget.spend(value.text.len() + 1)
                    && self.is_inert(value, span, indirection + 1)
            };
            let looked_at = if after.starts_with('[') { usize::MAX } else { 1 };
            if !is_replaced && !binding.elements.iter().take(looked_at).all(&mut is_inert) {
                return false;
            }
            let is_updated = UPDATES.iter().any(|update| after.starts_with(update))
                || ["++", "--"].iter().any(|update| before.trim_end().ends_with(update))
                || after.starts_with('[');
            // Nothing can fail or be skipped before the assignment in `i = 0; …`.
            let is_first = indirection == 0 && from.len() == text.trim_start().len();
            let number = Value::unknown(name, Uncertainty::Number);
            if is_first
                && is_replaced
                && after.trim_start_matches(['=', ' ', '0', '1']).starts_with(';')
            {
                self.assign_scalar(name, number, span);
            } else if is_replaced || is_updated {
                self.assign_element(name, &number, span);
            }
        }
        true
    }
}
