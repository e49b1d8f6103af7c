use std::rc::Rc;

use super::Input;
use crate::Span;
use crate::programs::Role;
use crate::shell::analysis::Analysis;
use crate::shell::effects::is_descriptor_path;
use crate::shell::state::State;
use crate::shell::syntax::ast::{Descriptor, Redirect, RedirectKind, Word};
use crate::shell::syntax::parse_expansions;
use crate::value::{Field, Uncertainty, Value};

impl Analysis<'_> {
    pub(super) fn with_redirects(
        &mut self,
        redirects: &[Redirect],
        inner: impl FnOnce(&mut Self) -> State,
    ) -> State {
        if redirects.is_empty() {
            return inner(self);
        }
        let outer = (self.frame.input.clone(), self.frame.piped.clone());
        for redirect in redirects {
            self.note_descriptors(redirect);
            let outputs = self.frame.process_outputs.len();
            let input = self.redirect(&redirect.kind, redirect.span);
            if input.is_some() || redirect.descriptor == Some(Descriptor::Number(0)) {
                let is_input = matches!(redirect.descriptor, None | Some(Descriptor::Number(0)));
                let output = self.frame.process_outputs.get(outputs).filter(|_| is_input);
                self.frame.piped = output.cloned().map(Rc::new);
            }
            match &redirect.descriptor {
                None => self.frame.input = input.unwrap_or_else(|| self.frame.input.clone()),
                Some(Descriptor::Number(0)) => self.frame.input = input.unwrap_or(Input::Pipe),
                Some(Descriptor::Number(_)) => {}
                Some(Descriptor::Variable(name)) => {
                    if let Some(name) = self.variable_named(&Value::known(name), redirect.span) {
                        self.assign_element(
                            &name,
                            &Value::unknown(&name, Uncertainty::Number),
                            redirect.span,
                        );
                    }
                }
            }
        }
        // When a redirect fails, the command does not run: not even `exit`.
        let not_run =
            redirects.iter().any(|redirect| self.can_fail(redirect)).then(|| self.state.clone());
        let mut failed = inner(self);
        not_run.iter().for_each(|state| failed.join(state));
        (self.frame.input, self.frame.piped) = outer;
        self.downloads.redirected_to = None;
        failed
    }

    /// Whether what the command prints, and no more, still goes where it would without `redirect`.
    pub(super) fn leaves_output(&self, redirect: &Redirect) -> bool {
        match redirect.kind {
            RedirectKind::Write(_) => redirect.descriptor == Some(Descriptor::Number(2)),
            RedirectKind::Read(_)
            | RedirectKind::HereString(_)
            | RedirectKind::HereDocument { .. } => redirect.descriptor.is_none(),
            _ => false,
        }
    }

    fn note_descriptors(&mut self, redirect: &Redirect) {
        match &redirect.kind {
            RedirectKind::Read(_) => {
                self.descriptors.reads_a_file = true;
                self.descriptors.are_rearranged |= redirect.descriptor.is_some();
            }
            RedirectKind::DuplicateInput(word) | RedirectKind::DuplicateOutput(word) => {
                self.descriptors.are_rearranged |=
                    !matches!(self.source.slice(word.span), "1" | "2" | "-");
            }
            _ => {}
        }
    }

    fn can_fail(&self, redirect: &Redirect) -> bool {
        match &redirect.kind {
            RedirectKind::Write(word) => self.source.slice(word.span) != "/dev/null",
            RedirectKind::DuplicateOutput(word) => {
                !matches!(self.source.slice(word.span), "1" | "2")
            }
            _ => true,
        }
    }

    /// Gives the input that it makes, if it is of a kind that does.
    fn redirect(&mut self, kind: &RedirectKind, span: Span) -> Option<Input> {
        match kind {
            RedirectKind::Read(word) => {
                let is_file = |file: &Field| {
                    file.value.as_known().is_some_and(|path| !is_descriptor_path(path))
                };
                Some(if self.open(word, Role::Read).iter().all(is_file) {
                    Input::File
                } else {
                    Input::Pipe
                })
            }
            RedirectKind::Write(word) => {
                self.downloads.redirected_to =
                    self.open(word, Role::Output).pop().map(|it| it.value.text);
                None
            }
            RedirectKind::ReadWrite(word) => {
                self.open(word, Role::Edit);
                Some(Input::Pipe)
            }
            RedirectKind::DuplicateInput(word) => {
                self.expand_single(word);
                Some(Input::Pipe)
            }
            RedirectKind::DuplicateOutput(word) => {
                self.duplicate_output(word);
                None
            }
            RedirectKind::HereString(word) => {
                let text = self.expand_single(word);
                self.add_source(&text, word.span);
                Some(Input::Text(Rc::new(Field::new(text, word.span))))
            }
            RedirectKind::HereDocument { expands, body } => {
                let text =
                    self.here_document(body.get().map_or("", String::as_str), *expands, span);
                self.add_source_lines(&text, span);
                Some(Input::Text(Rc::new(Field::new(text, span))))
            }
        }
    }

    fn open(&mut self, word: &Word, role: Role) -> Vec<Field> {
        let mut files = Vec::new();
        self.expand_word(word, &mut files);
        for file in &files {
            // To a redirect, `-` is a name like any other.
            self.touch(
                &if file.value.is("-") { Value::known("./-") } else { file.value.clone() },
                role,
                word.span,
            );
        }
        files
    }

    fn duplicate_output(&mut self, word: &Word) {
        let mut targets = Vec::new();
        self.expand_word(word, &mut targets);
        for Field { value, .. } in targets {
            let number =
                Value { text: value.text.trim_end_matches('-').to_owned(), ..value.clone() };
            if number.widened() == Uncertainty::Number {
                continue;
            }
            // Bash expands the name of such a file once more.
            if value.uncertainty >= Uncertainty::Any
                || value
                    .known_start()
                    .contains(['$', '`', '\\', '\'', '"', '*', '?', '[', '{', '~', '('])
            {
                self.unknown(word.span, crate::shell::expand::EVALUATED_AGAIN);
            }
            self.touch(&value, Role::Output, word.span);
        }
    }

    fn here_document(&mut self, body: &str, expands: bool, span: Span) -> Value {
        if !self.quota.take(body.len()) {
            return Value::unknown("…", Uncertainty::Unfollowed);
        }
        if !expands || !body.contains(['$', '`', '\\']) {
            return Value::known(body);
        }
        let expand = |this: &mut Self| match parse_expansions(body, this.depth, &mut this.quota) {
            Ok(word) => Some(this.expand_single(&word)),
            Err(error) => {
                this.refuse(error);
                None
            }
        };
        self.with_text(body, span, expand)
            .flatten()
            .unwrap_or_else(|| Value::unknown("…", Uncertainty::Any))
    }
}
