//! Text that is parsed and run: the line, and what it hands to `eval` or a shell.

use super::Input;
use crate::Span;
use crate::programs::Dialect;
use crate::shell::analysis::Analysis;
use crate::shell::state::{Binding, POSITIONALS, State};
use crate::shell::syntax::ast::{AndOr, List};
use crate::shell::syntax::{SyntaxError, SyntaxErrorKind, parse};
use crate::value::{Uncertainty, Value};

impl Analysis<'_> {
    pub(in crate::shell) fn run_source(&mut self) -> State {
        self.check_dialect_of_quotes();
        let outer = self.frame.aborted.take();
        let mut failed = None;
        for item in &self.parse_source() {
            self.settle(failed.take());
            let mut after = self.run_item(item);
            if let Some(aborted) =
                self.frame.aborted.take_if(|_| ends_line(item, &self.source.text))
            {
                after.join(&aborted);
            }
            failed = Some(after);
        }
        self.frame.aborted = outer;
        failed.unwrap_or_else(|| self.state.clone())
    }

    /// The commands of the current source, up to any fault in it.
    pub(in crate::shell) fn parse_source(&mut self) -> List {
        parse(&self.source.text, self.depth, &mut self.quota)
            .unwrap_or_else(|error| self.refuse(error))
    }

    pub(super) fn refuse(&mut self, error: SyntaxError) -> List {
        if error.kind == SyntaxErrorKind::TooDeep {
            self.too_deep(self.source.whole());
        } else {
            let (line, column) = self.source.position(error.offset);
            self.unknown(
                self.source.whole(),
                &format!("it does not parse at line {line}, column {column}: {error}"),
            );
        }
        error.before
    }

    /// Runs `inner` with `text`, which `span` gives, as the source. `None` if that is past a limit.
    pub(in crate::shell) fn with_text<T>(
        &mut self,
        text: &str,
        span: Span,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        // Only what expansion added to the typed text is repeated work. All of it is held as a
        // value, as the source and in its tree.
        let added = text.len().saturating_sub(span.len());
        if !self.afford(added, span) || !self.quota.take(3 * text.len()) {
            return None;
        }
        let source = self.source.nested(text, span);
        self.descend(span, |this| this.with_source(source, inner))
    }

    /// Runs `text` in this shell, as `eval` does.
    pub(in crate::shell) fn run_text(&mut self, text: &Value, span: Span) -> State {
        if text.uncertainty > Uncertainty::Number {
            self.unknown(span, "the text that it runs is only known at run time");
        }
        let (start, end) = (text.known_start(), text.known_end());
        let is_in_word = start.ends_with(|last: char| !last.is_whitespace())
            || end.starts_with(char::is_alphabetic);
        if text.uncertainty == Uncertainty::Number && is_in_word {
            // What is a number on one route may be empty on another, and then the text round it
            // joins up.
            self.maybe(|this| drop(this.run_text(&Value::known([start, end].concat()), span)));
        }
        // What is known of it may still hold a denied command.
        let is_worth_running = text.unknown.is_none()
            || text.text.contains([' ', ';', '\n']) && !text.is_wholly_unknown();
        let run = |this: &mut Self| this.with_shared_input(Self::run_source);
        is_worth_running
            .then(|| self.with_text(&text.text, span, run))
            .flatten()
            .unwrap_or_else(|| self.state.clone())
    }

    /// Runs `inner` in a new shell, which is handed only what is exported.
    pub(in crate::shell) fn in_new_shell(
        &mut self,
        dialect: Dialect,
        positionals: Binding,
        inner: impl FnOnce(&mut Self),
    ) {
        self.in_subshell(|this| {
            this.frame = this.frame.for_child(dialect);
            this.state.variables.keep_exported();
            this.state.variables.set(POSITIONALS, positionals);
            this.state.functions.keep_exported(dialect == Dialect::Bash);
            inner(this);
        });
    }

    /// Runs `text` as a program does that hands it to `sh -c`.
    pub(in crate::shell) fn run_handed_text(&mut self, text: &Value, span: Span) {
        self.in_new_shell(Dialect::Posix, Binding::unknown(Uncertainty::Any), |this| {
            drop(this.run_text(text, span))
        });
    }

    /// Runs this command's input as a script.
    pub(in crate::shell) fn run_input(&mut self, span: Span) {
        match self.frame.input.clone() {
            Input::Text(script) => {
                let input = std::mem::replace(&mut self.frame.input, Input::Script);
                let failed = self.run_text(&script.value, script.span);
                self.state.join(&failed);
                self.frame.input = input;
            }
            Input::File => {}
            _ => self
                .unknown(span, "it runs commands from its input, which is only known at run time"),
        }
    }
}

fn ends_line(item: &AndOr, text: &str) -> bool {
    let last = item.rest.last().map_or(&item.first, |(_, pipeline)| pipeline).commands.last();
    let after = last.and_then(|command| text.get(command.span.end..)).unwrap_or_default();
    let next = after.trim_start_matches([' ', '\t', ';', '&']).chars().next();
    next.is_none_or(|next| matches!(next, '\n' | '#' | '\\'))
}
