//! Commands whose output becomes part of a word.

use crate::Span;
use crate::shell::analysis::Analysis;
use crate::shell::effects::PIPE_PATH;
use crate::shell::flow::Input;
use crate::shell::syntax::ast::{Command, CommandKind, List, Part, Redirect, RedirectKind, Word};
use crate::value::{Uncertainty, Value};

impl Analysis<'_> {
    pub(super) fn substitute(&mut self, body: &List, span: Span) -> Value {
        if let Some(text) = self.quoted_document(body) {
            return Value::known(text.trim_end_matches('\n'));
        }
        self.deeper(|this| this.in_subshell(|this| this.run_list(body)));
        self.output_of(body)
            .unwrap_or_else(|uncertainty| Value::unknown(self.source.slice(span), uncertainty))
    }

    pub(super) fn substitute_backticks(&mut self, text: &str, span: Span) -> Value {
        let run = |this: &mut Self| {
            let body = this.parse_source();
            this.in_subshell(|this| this.run_list(&body));
            this.output_of(&body)
        };
        let output = self.with_text(text, span, run).unwrap_or(Err(Uncertainty::Any));
        output.unwrap_or_else(|uncertainty| Value::unknown(self.source.slice(span), uncertainty))
    }

    /// Gives the name that stands for the pipe.
    pub(super) fn substitute_process(&mut self, body: &List, is_fed: bool) -> &'static str {
        self.deeper(|this| {
            this.in_subshell(|this| {
                if is_fed {
                    this.frame.input = Input::Pipe;
                }
                this.run_list(body)
            })
        });
        PIPE_PATH
    }

    /// The text of `cat <<'END' … END`.
    fn quoted_document<'l>(&self, body: &'l List) -> Option<&'l str> {
        let [command] = sole_pipeline(body)? else { return None };
        let [
            Redirect {
                descriptor: None,
                kind: RedirectKind::HereDocument { expands: false, body },
                ..
            },
        ] = command.redirects.as_slice()
        else {
            return None;
        };
        matches!(self.plain_command(command)?, ("cat", []))
            .then(|| body.get().map(String::as_str))?
    }

    /// What `body` prints, as far as that can be told from its last program.
    fn output_of(&self, body: &List) -> Result<Value, Uncertainty> {
        let pipeline = sole_pipeline(body).ok_or(Uncertainty::Any)?;
        self.output_of_pipeline(pipeline)
    }

    fn output_of_pipeline(&self, pipeline: &[Command]) -> Result<Value, Uncertainty> {
        let (last, earlier) = pipeline.split_last().ok_or(Uncertainty::Any)?;
        let (program, arguments) = self.plain_command(last).ok_or(Uncertainty::Any)?;
        let typed: Vec<&str> = arguments.iter().map(|word| self.source.slice(word.span)).collect();
        let is_operand = |text: &&str| {
            !text.contains(['$', '`', '*', '?', '{', '[', '\\'])
                && !text.trim_start_matches(['"', '\'']).starts_with('-')
        };
        let is_number = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
        let redirects = || last.redirects.iter();
        let only_opens = |redirect: &Redirect| match &redirect.kind {
            RedirectKind::Read(word) => !self.source.slice(word.span).contains(['(', '`']),
            RedirectKind::Write(word) => self.source.slice(word.span) == "/dev/null",
            _ => false,
        };
        let is_plain = redirects().next().is_none();
        // What may be no number at all, or several, still holds no code.
        let number = if is_plain { Uncertainty::Number } else { Uncertainty::Inherited };
        Err(match (program, typed.as_slice()) {
            _ if !redirects().all(only_opens) => Uncertainty::Any,
            ("pwd", []) if pipeline.len() == 1 && is_plain => {
                return self
                    .state
                    .folders
                    .current
                    .as_known()
                    .map(Value::known)
                    .ok_or(Uncertainty::Any);
            }
            ("wc", ["-l" | "-c" | "-w" | "-m"]) | ("nproc", []) | ("id", ["-u" | "-g"]) => number,
            ("date", [format])
                if matches!(format.trim_matches(['"', '\'']), "+%s" | "+%s%N" | "+%s%3N") =>
            {
                number
            }
            ("grep", ["-c", operands @ ..])
                if operands.len() <= 2 && operands.iter().all(is_operand) =>
            {
                Uncertainty::Inherited
            }
            ("git", ["rev-list", "--count", operands @ ..])
            | ("jq", ["length" | "'length'", operands @ ..])
            | (
                "stat",
                ["-c%s" | "-f%z", operands @ ..] | ["-c" | "-f", "%s" | "%z", operands @ ..],
            ) if operands.iter().all(is_operand) => Uncertainty::Inherited,
            ("tr", ["-d", "' '" | "\" \""]) | ("xargs", []) if is_plain && earlier.len() < 4 => {
                self.output_of_pipeline(earlier).err().unwrap_or(Uncertainty::Any)
            }
            ("seq", numbers) if numbers.iter().all(is_number) => Uncertainty::Inherited,
            _ => Uncertainty::Any,
        })
    }

    /// The program and arguments of a command whose name means what it always does.
    fn plain_command<'c>(&self, command: &'c Command) -> Option<(&'c str, &'c [Word])> {
        let CommandKind::Simple { assignments, words } = &command.kind else { return None };
        let (program, arguments) = words.split_first()?;
        let [Part::Bare(name)] = program.parts.as_slice() else { return None };
        let is_itself =
            self.state.environment.is_none() && self.state.functions.bodies(name).is_empty();
        (is_itself && assignments.is_empty()).then_some((name, arguments))
    }
}

fn sole_pipeline(body: &List) -> Option<&[Command]> {
    let [only] = body.as_slice() else { return None };
    (only.rest.is_empty() && !only.background && only.first.timed.is_none())
        .then_some(&only.first.commands)
}
