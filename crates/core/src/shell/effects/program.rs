//! Runs a program, or a builtin that only takes arguments, by its entry in the table.

use std::borrow::Cow;

use crate::access::Treatment;
use crate::path::{file_name, parent};
use crate::programs::{
    Argument, Handling, Program, Reading, Role, changes_the_gate, is_listed, program_named,
};
use crate::shell::analysis::Analysis;
use crate::shell::flow::{Input, Via};
use crate::shell::state::State;
use crate::shell::syntax::MAX_DEPTH;
use crate::value::{Field, Value, span_of};

/// A wrapper that is named with one of these folders is taken to be the real one.
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin";

/// A command, and what its program makes of its words.
pub(super) struct Invocation<'a> {
    pub fields: &'a [Field],
    pub program: Program,
    pub reading: Reading,
    /// Whether it runs inside the shell, and so can change it.
    pub is_in_shell: bool,
}

impl<'a> Invocation<'a> {
    /// The command that it starts as a project's tool does.
    fn launched(&self) -> Option<&'a [Field]> {
        self.with_role(Role::Launched)
            .next()
            .and_then(|argument| self.fields.get(argument.index..argument.end))
    }

    pub(super) fn value(&self, argument: &Argument) -> Cow<'_, Value> {
        match self.fields.get(argument.index) {
            Some(field) if argument.offset == 0 => Cow::Borrowed(&field.value),
            field => Cow::Owned(
                field.map(|field| field.value.after(argument.offset)).unwrap_or_default(),
            ),
        }
    }

    pub(super) fn words(&self, argument: &Argument) -> &[Field] {
        self.fields.get(argument.index..argument.end).unwrap_or_default()
    }

    pub(super) fn with_role(&self, role: Role) -> impl Iterator<Item = &Argument> {
        self.reading.arguments.iter().filter(move |argument| argument.role == role)
    }
}

impl Analysis<'_> {
    pub(in crate::shell) fn run_program<'f>(
        &mut self,
        name: &str,
        fields: &'f [Field],
        via: Via,
    ) -> State {
        if self.quota.is_exceeded() {
            return self.state.clone();
        }
        let invocation = self.invocation(name, fields, via);
        let treatment = self.treatment(name, &invocation);
        let within = |words: &&'f [Field]| {
            self.invocation(words.first()?.value.as_known()?, words, Via::Exec).launched()
        };
        let launched: Vec<_> =
            std::iter::successors(invocation.launched(), within).take(MAX_DEPTH).collect();
        self.report_command(fields, &invocation.reading, treatment, &launched);
        self.apply(name, &invocation)
    }

    pub(super) fn invocation<'f>(
        &self,
        name: &str,
        fields: &'f [Field],
        via: Via,
    ) -> Invocation<'f> {
        let base = file_name(name);
        let base = if self.disk.workspace().ignores_case {
            base.to_lowercase().into()
        } else {
            Cow::Borrowed(base)
        };
        let program = *program_named(&base);
        let mut reading = Reading::of(program, fields);
        if let Some(declared) = self.declared_effects.get(base.as_ref()) {
            reading.follow_declaration(declared, fields);
        }
        Invocation {
            fields,
            program,
            reading,
            is_in_shell: program.is_builtin && via != Via::Exec && base == name,
        }
    }

    fn treatment(&self, name: &str, invocation: &Invocation<'_>) -> Treatment {
        let Invocation { fields, program, reading, is_in_shell } = invocation;
        let is_itself = *is_in_shell
            || self.state.environment.is_none()
                && (!name.contains('/') || is_listed(SYSTEM_FOLDERS, parent(name)));
        let runs_text = || matches!(self.frame.input, Input::Text(_)) && invocation.runs_input();
        let runs_something =
            || reading.arguments.iter().any(|argument| argument.role.is_command()) || runs_text();
        match program.handling {
            Handling::Privileged => Treatment::Privileged,
            Handling::Gate if changes_the_gate(fields, reading) => Treatment::ChangesTheGate,
            Handling::Passes if is_itself => Treatment::NeedsNoAllow,
            Handling::Wrapper | Handling::Shell(_) | Handling::Xargs
                if is_itself && runs_something() =>
            {
                Treatment::NeedsNoAllow
            }
            _ => Treatment::Ordinary,
        }
    }

    /// Judges all that the command does, but not the command itself.
    pub(super) fn apply(&mut self, name: &str, invocation: &Invocation<'_>) -> State {
        let Invocation { fields, reading, .. } = invocation;
        if let Some(program) = fields.first()
            && name.contains('/')
        {
            self.touch(&program.value, Role::Mention, program.span);
        }
        if let Some(program) = reading.could_take_option {
            self.note_unknown_option(program, span_of(fields));
        }
        if let Some(why) = reading.obscurity {
            self.unknown(span_of(fields), why);
        }
        if matches!(self.frame.input, Input::Script)
            && is_listed("read mapfile readarray dd head", name)
        {
            self.unknown(
                span_of(fields),
                "it takes part of the script that is running as its input",
            );
        }
        if invocation.is_in_shell {
            return self.apply_arguments(invocation).unwrap_or_else(|| self.state.clone());
        }
        self.in_subshell(|this| this.apply_arguments(invocation));
        self.state.clone()
    }

    /// Gives the state on failure, if that of an inner command is this one's too.
    fn apply_arguments(&mut self, invocation: &Invocation<'_>) -> Option<State> {
        self.prepare_launch(invocation);
        let mut failed = None;
        for (position, argument) in invocation.reading.arguments.iter().enumerate() {
            if self.quota.is_exceeded() {
                break;
            }
            let Some(field) = invocation.fields.get(argument.index) else { continue };
            match argument.role {
                role if role.is_command() || matches!(role, Role::ShellScript | Role::Launched) => {
                    failed = self.launch(invocation, argument);
                }
                Role::Destination | Role::Target => {
                    if !self.quota.take(size_of::<&Field>() * invocation.fields.len()) {
                        break;
                    }
                    let operands = invocation
                        .reading
                        .arguments
                        .iter()
                        .filter(|other| other.is_operand && other.index != argument.index);
                    let sources: Vec<&Field> =
                        operands.filter_map(|source| invocation.fields.get(source.index)).collect();
                    if self.afford(sources.len(), field.span) {
                        self.record_destination(field, argument, &sources);
                    }
                }
                Role::SettingKey => {
                    let next = invocation
                        .reading
                        .arguments
                        .get(position + 1)
                        .filter(|next| next.is_operand);
                    if let Some(next) = next {
                        self.record_setting(&field.value.text, &invocation.value(next), field.span);
                    }
                }
                Role::NamePattern | Role::DeleteAll | Role::DeleteFound => {
                    self.record_search(invocation, argument)
                }
                role => self.record_argument(&invocation.value(argument), role, field.span),
            }
        }
        if invocation.runs_input() {
            self.launch_input(invocation);
        }
        failed
    }
}
