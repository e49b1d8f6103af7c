//! Commands that a wrapper, a shell or a search starts.

use super::is_descriptor_path;
use super::program::Invocation;
use crate::programs::{Argument, Dialect, Handling, Role, program_at};
use crate::shell::analysis::Analysis;
use crate::shell::flow::Via;
use crate::shell::quota::{WORD_BYTES, size_of_fields};
use crate::shell::state::{Binding, State};
use crate::value::{Field, Origin, Uncertainty, Value, span_of};
use crate::{Entry, Span};

impl Invocation<'_> {
    /// Whether it starts a shell that reads its commands from the input.
    pub(super) fn runs_input(&self) -> bool {
        let runs_other = |argument: &Argument| match argument.role {
            // A start-up file runs before the input, and not in its place.
            Role::ShellScript => {
                (argument.is_operand || !matches!(self.program.handling, Handling::Shell(_)))
                    && !self.value(argument).is("/dev/stdin")
            }
            role => role.is_command(),
        };
        // `bash -n` only checks the syntax.
        let is_shell = matches!(self.program.handling, Handling::Shell(_));
        let only_checks = is_shell && matches!(self.fields, [_, option] if option.value.is("-n"));
        self.reading.starts_shell && !only_checks && !self.reading.arguments.iter().any(runs_other)
    }

    /// The language of the shell that it starts.
    fn dialect(&self) -> Dialect {
        match self.program.handling {
            Handling::Shell(dialect) => dialect,
            _ => Dialect::Posix,
        }
    }

    /// Whether it is an interpreter that is given no code but its input.
    pub(super) fn interprets_input(&self) -> bool {
        let names_code = |argument: &Argument| match argument.role {
            Role::Script => {
                !self.value(argument).is("-") && !is_descriptor_path(&self.value(argument).text)
            }
            Role::Code | Role::Launched | Role::Awk => true,
            _ => false,
        };
        self.program.interpreter.is_some()
            && self.program.handling == Handling::Ordinary
            && (self.program.interpreter.is_some_and(|it| it.takes_script)
                || self.reading.entry.takes_code())
            && !self.reading.arguments.iter().any(names_code)
    }

    /// The folders that a search starts from.
    fn starts(&self) -> Vec<Value> {
        let operands = self.reading.arguments.iter().filter(|argument| {
            argument.is_operand && matches!(argument.role, Role::Read | Role::Named)
        });
        let starts: Vec<Value> =
            operands.map(|argument| self.value(argument).into_owned()).collect();
        if starts.is_empty() { vec![Value::known(".")] } else { starts }
    }
}

impl Analysis<'_> {
    /// Sets up the folder and the variables that the program works with.
    pub(super) fn prepare_launch(&mut self, invocation: &Invocation<'_>) {
        if invocation.reading.clears_environment
            || invocation.program.handling == Handling::Privileged
        {
            self.state.variables.widen(|_| true);
            self.state.functions.keep_exported(false);
        }
        if matches!(invocation.program.handling, Handling::Shell(_))
            && invocation.words_read().has("-x")
        {
            self.state.is_tracing = true;
        }
        for argument in &invocation.reading.arguments {
            let span = span_of(invocation.words(argument));
            match argument.role {
                Role::Folder => {
                    self.state.folders.current = self.place_at(&invocation.value(argument), span).0
                }
                Role::BaseFolder => {
                    let place = self.place_at(&invocation.value(argument), span).0;
                    self.state.folders.current.join(&place);
                }
                Role::Assignment => {
                    let word = invocation.value(argument);
                    if let Some((name, _)) = word.known_start().split_once('=') {
                        self.assign(
                            name,
                            Binding::of(vec![word.after(name.len() + 1).splitting(false)]),
                            span,
                        );
                        self.set_exported(name, true);
                    }
                }
                Role::Unset => match invocation.value(argument).as_known() {
                    Some(name) => self
                        .state
                        .variables
                        .set(name, Binding { is_exported: true, ..Binding::default() }),
                    None => self.state.variables.widen(|_| true),
                },
                Role::ShellOption => {
                    let dialect = std::mem::replace(&mut self.frame.dialect, invocation.dialect());
                    self.turn_option(&invocation.value(argument), span);
                    self.frame.dialect = dialect;
                }
                _ => {}
            }
        }
    }

    /// Gives the state on failure, if the command runs inside this shell.
    pub(super) fn launch(
        &mut self,
        invocation: &Invocation<'_>,
        argument: &Argument,
    ) -> Option<State> {
        let words = invocation.words(argument);
        let span = span_of(words);
        match (argument.role, invocation.program.handling) {
            (Role::ShellScript, _) => {
                self.launch_script(&invocation.value(argument), invocation.is_in_shell, span)
            }
            (Role::ShellWords, Handling::Parallel) => self.launch_in_parallel(words),
            (Role::ShellWords, _) => {
                let text = Value::joined(words.iter().map(|word| &word.value));
                if invocation.is_in_shell && text.provenance.is_set_up && text.is_wholly_unknown() {
                    return None;
                }
                if invocation.is_in_shell {
                    return Some(self.run_text(&text, span));
                }
                self.run_handed_text(&text, span);
            }
            (Role::ShellText, Handling::Shell(_)) => {
                self.in_shell_of(invocation, 1, |this| {
                    drop(this.run_text(&invocation.value(argument), span))
                });
            }
            (Role::ShellText, _) => self.run_handed_text(&invocation.value(argument), span),
            (Role::SplitText, _) => self.launch_split(invocation, argument),
            (Role::Launched, _) => self.launch_through_runner(words),
            (_, Handling::Xargs) => self.launch_with_input(invocation, words),
            (_, Handling::Find | Handling::Fd) => self.launch_per_file(invocation, argument),
            _ => {
                let via = if invocation.is_in_shell { Via::SkippingFunctions } else { Via::Exec };
                return self.descend(span, |this| this.run(words, via));
            }
        }
        None
    }

    pub(super) fn launch_input(&mut self, invocation: &Invocation<'_>) {
        let span = span_of(invocation.fields);
        if invocation.is_in_shell {
            self.run_input(span);
        } else {
            self.in_shell_of(invocation, 0, |this| this.run_input(span));
        }
    }

    /// The first `skipped` of the shell's arguments are not among its positional parameters.
    fn in_shell_of(
        &mut self,
        invocation: &Invocation<'_>,
        skipped: usize,
        inner: impl FnOnce(&mut Self),
    ) {
        if !self.quota.take(size_of_fields(invocation.fields)) {
            return;
        }

        let arguments: Vec<Value> =
            invocation.with_role(Role::Data).map(|it| invocation.value(it).into_owned()).collect();
        let positionals = match arguments.split_at_checked(skipped) {
            Some((name, _)) if name.iter().any(Value::splits) => Binding::unknown(Uncertainty::Any),
            Some((_, rest)) => Binding::of(rest.to_vec()),
            None => Binding::default(),
        };
        let name = arguments.first().filter(|name| skipped > 0 && !name.splits());
        let name = name.map_or_else(
            || Binding::unknown(Uncertainty::Any),
            |name| Binding::of(vec![name.clone()]),
        );
        self.in_new_shell(invocation.dialect(), positionals, |this| {
            this.state.variables.set("0", name);
            inner(this);
        });
    }

    /// What a script file does is out of sight, but a pipe or a descriptor is no file.
    fn launch_script(&mut self, script: &Value, is_sourced: bool, span: Span) {
        let could_be_stream = match script.as_known() {
            Some(path) => path != "/dev/stdin" && is_descriptor_path(path),
            None => {
                script.known_end().is_empty()
                    || is_descriptor_path(script.known_end())
                    || script.splits() && script.uncertainty >= Uncertainty::Any
            }
        };
        if could_be_stream {
            self.unknown(span, "the script that it runs is only known at run time");
        }
        // A file of variables that is sourced is used, and not shown.
        self.touch(script, if is_sourced { Role::Credential } else { Role::Read }, span);
    }

    /// `env -S`, whose text has quoting rules of its own.
    fn launch_split(&mut self, invocation: &Invocation<'_>, argument: &Argument) {
        let (text, span) = (invocation.value(argument), span_of(invocation.words(argument)));
        if text.unknown.is_some() || text.text.contains(['\\', '$', '\'', '"', '#']) {
            self.unknown(span, "`env -S` reads this text by rules that are not followed");
        }
        let count = text.text.split_ascii_whitespace().count();
        if !self.quota.take(count * WORD_BYTES + size_of_fields(invocation.fields)) {
            return;
        }
        let split =
            text.text.split_ascii_whitespace().map(|word| Field::new(Value::known(word), span));
        let rest = invocation.fields.get(argument.index + 1..).unwrap_or_default();
        let words: Vec<Field> = invocation
            .fields
            .iter()
            .take(1)
            .cloned()
            .chain(split)
            .chain(rest.iter().cloned())
            .collect();
        self.descend(span, |this| this.run(&words, Via::Exec));
    }

    /// What `uv run` or `npx` starts needs no rule of its own, but its files are judged, and a
    /// script that it is given.
    fn launch_through_runner(&mut self, words: &[Field]) {
        let span = span_of(words);
        self.descend(span, |this| {
            match words.first().and_then(|program| program.value.as_known()) {
                Some(name)
                    if !matches!(
                        program_at(name).handling,
                        Handling::Privileged | Handling::Gate
                    ) =>
                {
                    this.apply(name, &this.invocation(name, words, Via::Exec))
                }
                _ => this.run(words, Via::Exec),
            }
        });
    }

    /// GNU parallel, where one `:::` gives plain words. It joins the words before that for a shell.
    fn launch_in_parallel(&mut self, words: &[Field]) {
        const MOST_JOBS: usize = 64;
        let span = span_of(words);
        let mut groups = words.split(|word| word.value.text.starts_with(":::"));
        let template = groups.next().unwrap_or_default();
        let command = Value::joined(template.iter().map(|it| &it.value));
        let arguments = groups.next().unwrap_or_default();
        let is_plain = |word: &Field| {
            let is_name =
                |text: &str| text.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
            command.text.is_empty() || word.value.as_known().is_some_and(is_name)
        };
        let is_followed = words.iter().filter(|word| word.value.is(":::")).count() == 1
            && groups.next().is_none()
            && arguments.len() <= MOST_JOBS
            && arguments.iter().all(is_plain)
            && !["{=", "{.", "{/", "{#", "{%", "{1", "{-"]
                .iter()
                .any(|it| command.text.contains(it));
        if !is_followed {
            self.unknown(span, "the words that it puts into its command are not followed");
            return self.run_handed_text(&command, span);
        }
        for argument in arguments {
            let job = if command.text.contains("{}") {
                with_mark_replaced(&command, "{}", &argument.value)
            } else {
                Value::joined([&command, &argument.value])
            };
            if self.afford(job.text.len(), span) {
                self.run_handed_text(&job, span);
            }
            // The user's own settings may tell it to keep the words apart.
            if template.len() > 1 && self.afford(job.text.len(), span) {
                let words = self.with_placeholder(template, "{}", &argument.value);
                self.descend(span, |this| this.run(&words, Via::Exec));
            }
        }
    }

    fn launch_with_input(&mut self, invocation: &Invocation<'_>, words: &[Field]) {
        let span = span_of(words);
        let placeholder = invocation
            .with_role(Role::Placeholder)
            .last()
            .map(|argument| invocation.value(argument));
        let names = self.names_on_input();
        // The command has no input of its own.
        self.frame.piped = None;
        let words = match placeholder.as_deref().map(Value::as_known) {
            Some(Some(mark)) => {
                let mark = if mark.is_empty() { "{}" } else { mark };
                self.with_placeholder(
                    words,
                    mark,
                    &Value::unknown(mark, Uncertainty::Any).coming_from(&names),
                )
            }
            Some(None) => {
                return self.unknown(span, "the text that it replaces is only known at run time");
            }
            None => self.with_supplied(words, names),
        };
        self.descend(span, |this| this.run(&words, Via::Exec));
    }

    fn launch_per_file(&mut self, invocation: &Invocation<'_>, argument: &Argument) {
        let words = invocation.words(argument);
        let span = span_of(words);
        let option = argument.index.checked_sub(1).and_then(|index| invocation.fields.get(index));
        let moves = option.is_some_and(|option| option.value.text.ends_with("dir"));
        if !self.quota.take(size_of_val(invocation.reading.arguments.as_slice())) {
            return;
        }
        for (index, start) in invocation.starts().iter().enumerate() {
            if index > 0 && !self.afford(span.len() + 32, span)
                || !self.quota.take(start.text.len())
            {
                return;
            }
            let mut found = self.found_below(start);
            self.attach_listing(&mut found, start, moves);
            let words = match invocation.program.handling {
                Handling::Fd if !words.iter().any(|word| word.value.text.contains('{')) => {
                    self.with_supplied(words, found)
                }
                Handling::Fd => {
                    let mut words = self.with_placeholder(words, "{}", &found);
                    for mark in ["{/}", "{//}", "{.}", "{/.}"] {
                        words = self.with_placeholder(
                            &words,
                            mark,
                            &Value::unknown(mark, Uncertainty::Any),
                        );
                    }
                    words
                }
                _ => self.with_placeholder(words, "{}", &found),
            };
            self.in_subshell(|this| {
                if moves {
                    let place = this.place_at(start, span).0.lost();
                    this.state.folders.current.join(&place);
                }
                this.descend(span, |this| this.run(&words, Via::Exec));
            });
        }
    }

    /// Any path that a search from `start` could print.
    fn found_below(&self, start: &Value) -> Value {
        let mut found = start.clone().splitting(false);
        if start.as_known().is_none_or(|text| {
            !self.could_be(text, &Entry::File) || self.could_be(text, &Entry::Folder)
        }) {
            found.text.push_str(if found.text.ends_with('/') { "" } else { "/" });
            found.push(&Value::unknown("{}", Uncertainty::Any));
        }
        found
    }

    /// A name that a search looks for, or `find -delete`.
    pub(super) fn record_search(&mut self, invocation: &Invocation<'_>, argument: &Argument) {
        let span = span_of(invocation.words(argument));
        if !self.afford(invocation.reading.arguments.len(), span) {
            return;
        }
        for start in invocation.starts() {
            if !self.quota.take(WORD_BYTES + start.text.len() + span.len()) {
                return;
            }
            match argument.role {
                Role::DeleteAll => self.touch(&start, Role::Delete, span),
                Role::DeleteFound => {
                    let mut found = self.found_below(&start);
                    self.attach_listing(&mut found, &start, false);
                    self.touch(&found, Role::Delete, span);
                }
                _ => {
                    let pattern = invocation.value(argument);
                    let name = pattern.text.rsplit('/').next().unwrap_or_default();
                    if !pattern.text.contains(['*', '?', '[']) {
                        self.add_source(&pattern, span);
                    }
                    // `-path '*/src/*'` says nothing about names. Any other search may ignore
                    // letter case.
                    if name == "*" && name != pattern.text {
                        continue;
                    }
                    for name in [name, &name.to_lowercase()] {
                        self.add_name_pattern(
                            format!("{}/{name}", start.as_known().unwrap_or(".")),
                            span,
                        );
                    }
                }
            }
        }
    }
}

impl Analysis<'_> {
    fn with_supplied(&mut self, words: &[Field], value: Value) -> Vec<Field> {
        if !self.quota.take(size_of_fields(words)) {
            return Vec::new();
        }
        let span = words.last().map(|word| word.span).unwrap_or_default();
        words.iter().cloned().chain([Field { value, span, origin: Origin::Supplied }]).collect()
    }

    fn with_placeholder(&mut self, words: &[Field], mark: &str, replacement: &Value) -> Vec<Field> {
        let mut replaced = Vec::with_capacity(words.len());
        for word in words {
            let value = with_mark_replaced(&word.value, mark, replacement);
            if !self.quota.take(WORD_BYTES + value.text.len() + value.between.len()) {
                return Vec::new();
            }
            replaced.push(Field { value, span: word.span, origin: word.origin.clone() });
        }
        replaced
    }
}

fn with_mark_replaced(word: &Value, mark: &str, replacement: &Value) -> Value {
    if !word.text.contains(mark) {
        return word.clone();
    }
    if word.unknown.is_some() || word.text.len() > 4096 || replacement.text.len() > 4096 {
        let mut value = Value::unknown(&word.text, word.uncertainty.max(Uncertainty::Any));
        value.provenance.is_secret = word.provenance.is_secret;
        return value.splitting(word.splits());
    }
    let mut value = Value::default();
    for (index, text) in word.text.split(mark).enumerate() {
        if index > 0 {
            value.push(replacement);
        }
        value.text.push_str(text);
    }
    value
}
