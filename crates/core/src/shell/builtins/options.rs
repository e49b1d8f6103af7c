//! `set`, `shopt` and `shift`.

use crate::Span;
use crate::programs::Dialect;
use crate::shell::analysis::Analysis;
use crate::shell::flow::is_harmless_zsh_option;
use crate::shell::state::{Binding, POSITIONALS};
use crate::value::{Field, Uncertainty, Value};

impl Analysis<'_> {
    pub(super) fn set(&mut self, arguments: &[Field]) {
        let mut rest = arguments.iter();
        loop {
            let operands = rest.as_slice();
            let Some(Field { value, span, .. }) = rest.next() else { return };
            match value.as_known().map(|text| (text, text.strip_prefix(['-', '+']))) {
                Some(("--", _)) => return self.set_positionals(rest.as_slice()),
                Some(("-", _)) => return self.maybe(|this| this.set_positionals(rest.as_slice())),
                Some((text, Some(letters))) => {
                    for letter in letters.chars() {
                        let name = match letter {
                            'o' => rest.next().map(|name| name.value.clone()),
                            'f' => Some(Value::known("noglob")),
                            'x' => Some(Value::known("xtrace")),
                            'k' => Some(Value::known("keyword")),
                            'H' => Some(Value::known("histexpand")),
                            _ => None,
                        };
                        // In zsh, `+o noglobdots` turns an option on.
                        if let Some(name) = name
                            && (text.starts_with('-')
                                || self.frame.dialect == Dialect::Zsh && letter == 'o')
                        {
                            self.turn_option(&name, *span);
                        }
                    }
                }
                Some(_) => return self.set_positionals(operands),
                None => return self.maybe(|this| this.set_positionals(operands)),
            }
        }
    }

    fn set_positionals(&mut self, operands: &[Field]) {
        operands.iter().for_each(|operand| self.add_source(&operand.value, operand.span));
        self.state.variables.set(
            POSITIONALS,
            Binding::of(operands.iter().map(|field| field.value.clone()).collect()),
        );
    }

    /// Notes that a shell option may be on.
    pub(in crate::shell) fn turn_option(&mut self, name: &Value, span: Span) {
        match name.as_known() {
            None | Some("keyword" | "histexpand" | "history" | "cdable_vars") => {
                self.unknown(span, "this option changes how bash reads the commands after it");
            }
            Some(name) if self.frame.dialect == Dialect::Zsh && !is_harmless_zsh_option(name) => {
                self.unknown(span, "this option changes how zsh reads the commands after it");
            }
            Some("xtrace") => self.state.is_tracing = true,
            Some("lastpipe") => self.state.keeps_pipe_end = true,
            Some(name) => self.state.has_odd_globs |= name.contains("glob"),
        }
    }

    pub(super) fn shift(&mut self, count: Option<usize>) {
        let positionals = self.binding(POSITIONALS);
        let elements = positionals.elements.as_slice();
        let is_paid = self.budget.spend(elements.len() * 4);
        let shifted = match count.map(|count| elements.split_at_checked(count)) {
            _ if !is_paid => Binding::unknown(Uncertainty::Unfollowed),
            Some(Some((dropped, kept))) if !dropped.iter().any(Value::splits) => {
                Binding::of(kept.to_vec())
            }
            _ => Binding::unknown(positionals.widened()),
        };
        self.state.variables.set(POSITIONALS, shifted);
    }
}
