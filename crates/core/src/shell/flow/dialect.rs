//! `sh` is dash on many systems, where some of bash's syntax means something else.

use crate::shell::analysis::Analysis;
use crate::shell::syntax::ast::{Command, CommandKind};
use crate::shell::syntax::parse;

const READ_DIFFERENTLY: &str = "`sh` may read this differently from bash";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::shell) enum Dialect {
    #[default]
    Bash,
    /// Bash or a plain POSIX shell.
    Posix,
}

impl Analysis<'_> {
    /// A plain shell ends `$'a\'` at its second quote.
    pub(super) fn check_dialect_of_quotes(&mut self) {
        let has_escaped_quote = |inside: &str| inside.split_once('\'').is_some_and(|(text, _)| text.ends_with('\\'));
        if self.frame.dialect == Dialect::Posix && self.source.text.split("$'").skip(1).any(has_escaped_quote) {
            self.unknown(self.source.whole(), READ_DIFFERENTLY);
        }
    }

    pub(super) fn check_dialect(&mut self, command: &Command) {
        if self.frame.dialect == Dialect::Bash {
            return;
        }
        let source = self.source.clone();
        let text = source.slice(command.span);
        let differs = match &command.kind {
            // `&>file word` puts the command in the background, and starts another with `word`.
            CommandKind::Simple { words, .. } => command.redirects.iter().any(|redirect| {
                source.slice(redirect.span).starts_with('&')
                    && words.last().is_some_and(|word| word.span.start > redirect.span.start)
            }),
            CommandKind::Conditional(_) => text.contains(['|', '>', '<', '\n']),
            // Two subshells.
            CommandKind::Arithmetic(expression) => {
                let inside = expression.span;
                if parse(source.slice(inside), self.depth).is_ok() {
                    self.in_subshell(|this| this.with_text(source.slice(inside), inside, Self::run_source));
                }
                false
            }
            _ => false,
        };
        if differs {
            self.unknown(command.span, READ_DIFFERENTLY);
        }
    }
}
