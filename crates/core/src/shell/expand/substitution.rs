//! Commands whose output becomes part of a word.

use crate::Span;
use crate::shell::analysis::Analysis;
use crate::shell::effects::PIPE_PATH;
use crate::shell::flow::Input;
use crate::shell::syntax::ast::{
    Command, Connector, Construct, List, Part, Redirect, RedirectKind, Word,
};
use crate::value::{Uncertainty, Value};

impl Analysis<'_> {
    pub(super) fn substitute(&mut self, body: &List, span: Span) -> Value {
        if let Some(text) = self.quoted_document(body) {
            return Value::known(text.trim_end_matches('\n'));
        }
        let output = self.deeper(|this| this.run_for_output(body));
        self.shown_as_typed(output, span)
    }

    /// Runs `body` in a subshell, and gives what it prints.
    fn run_for_output(&mut self, body: &List) -> Value {
        self.in_subshell(|this| this.run_list(body));
        let printed = self.printed.take().filter(|_| self.prints_only_at_its_end(body));
        match (printed, sole_pipeline(body).map_or(Uncertainty::Any, |it| self.uncertainty_of(it)))
        {
            (Some(printed), Uncertainty::Any) => printed,
            (_, uncertainty) => Value::unknown("…", uncertainty),
        }
    }

    fn shown_as_typed(&self, output: Value, span: Span) -> Value {
        if output.is_wholly_unknown() {
            Value::unknown(self.source.slice(span), output.uncertainty).coming_from(&output)
        } else {
            output
        }
    }

    /// Whether `body` is one pipeline, after any `cd … &&`.
    fn prints_only_at_its_end(&self, body: &List) -> bool {
        let [only] = body.as_slice() else { return false };
        let mut earlier = [&only.first]
            .into_iter()
            .chain(only.rest.iter().map(|(_, it)| it))
            .take(only.rest.len());
        let is_cd = |command: &Command| matches!(self.plain_command(command), Some(("cd", [folder])) if self.source.slice(folder.span) != "-");
        !only.background
            && only.rest.iter().all(|(connector, _)| *connector == Connector::And)
            && earlier.all(|pipeline| matches!(pipeline.commands.as_slice(), [only] if is_cd(only)))
    }

    pub(super) fn substitute_backticks(&mut self, text: &str, span: Span) -> Value {
        let run = |this: &mut Self| {
            let body = this.parse_source();
            this.run_for_output(&body)
        };
        let output = self.with_text(text, span, run);
        self.shown_as_typed(output.unwrap_or_else(|| Value::unknown("…", Uncertainty::Any)), span)
    }

    /// Gives the name that stands for the pipe.
    pub(super) fn substitute_process(&mut self, body: &List, is_fed: bool) -> &'static str {
        let output = self.deeper(|this| {
            this.in_subshell(|this| {
                if is_fed {
                    this.frame.input = Input::Pipe;
                    this.frame.piped = None;
                }
                this.run_for_output(body)
            })
        });
        self.frame.process_outputs.push(output);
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

    /// The most that `pipeline` could print. That is little if its last program only counts.
    fn uncertainty_of(&self, pipeline: &[Command]) -> Uncertainty {
        let Some((last, earlier)) = pipeline.split_last() else { return Uncertainty::Any };
        let Some((program, arguments)) = self.plain_command(last) else { return Uncertainty::Any };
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
        match (program, typed.as_slice()) {
            _ if !redirects().all(only_opens) => Uncertainty::Any,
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
                self.uncertainty_of(earlier)
            }
            ("seq", numbers) if numbers.iter().all(is_number) => Uncertainty::Inherited,
            _ => Uncertainty::Any,
        }
    }

    /// The program and arguments of a command whose name means what it always does.
    fn plain_command<'c>(&self, command: &'c Command) -> Option<(&'c str, &'c [Word])> {
        let Construct::Simple { assignments, words } = &command.kind else { return None };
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
