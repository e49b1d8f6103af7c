//! `sh` is dash on many systems, where some of bash's syntax means something else.

use crate::programs::Dialect;
use crate::shell::analysis::Analysis;
use crate::shell::syntax::ast::{Command, Construct, Part, Word};
use crate::shell::syntax::parse;

const READ_DIFFERENTLY: &str = "`sh` may read this differently from bash";

/// The builtins that change the shell and that a plain one lacks.
pub(super) const BASH_BUILTINS: &str =
    "builtin declare dirs let popd printf pushd shopt source typeset";

impl Analysis<'_> {
    /// A plain shell ends `$'a\'` at its second quote, and has no `$[`.
    pub(super) fn check_dialect_of_quotes(&mut self) {
        let has_escaped_quote =
            |inside: &str| inside.split_once('\'').is_some_and(|(text, _)| text.ends_with('\\'));
        let text = &self.source.text;
        if self.frame.dialect == Dialect::Posix
            && (text.split("$'").skip(1).any(has_escaped_quote) || text.contains("$["))
        {
            self.unknown(self.source.whole(), READ_DIFFERENTLY);
        }
    }

    pub(super) fn check_dialect(&mut self, command: &Command) {
        match self.frame.dialect {
            Dialect::Bash => return,
            Dialect::Zsh => return self.check_zsh_syntax(command),
            Dialect::Posix => {}
        }
        let source = self.source.clone();
        let text = source.slice(command.span);
        let differs = match &command.kind {
            Construct::Simple { assignments, .. }
                if assignments.iter().any(|it| it.append || it.subscript.is_some()) =>
            {
                true
            }
            Construct::Simple { words, .. }
                if words
                    .iter()
                    .enumerate()
                    .any(|(index, word)| has_bash_brackets(word, index == 0)) =>
            {
                true
            }
            // `&>file word` puts the command in the background, and starts another with `word`.
            Construct::Simple { words, .. } => command.redirects.iter().any(|redirect| {
                source.slice(redirect.span).starts_with('&')
                    && words.last().is_some_and(|word| word.span.start > redirect.span.start)
            }),
            Construct::Conditional(_) => true,
            Construct::Function { .. } => text.starts_with("function"),
            // Two subshells.
            Construct::Arithmetic(expression) => {
                let inside = expression.span;
                if parse(source.slice(inside), self.depth, &mut self.quota).is_ok() {
                    self.in_subshell(|this| {
                        this.with_text(source.slice(inside), inside, Self::run_source)
                    });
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

/// A plain shell takes the `^` of `[^a]` for a member, and ends the first word `a[ b ]` at the
/// blank.
fn has_bash_brackets(word: &Word, is_first: bool) -> bool {
    word.parts.iter().any(
        |part| matches!(part, Part::Bare(text) if text.contains("[^") || is_first && text != "[" && text.contains('[')),
    )
}
