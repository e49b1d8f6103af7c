//! Runs a program, or a builtin that only takes arguments, by its entry in the table.

use std::borrow::Cow;

use super::PIPE_PATH;
use crate::Kinds;
use crate::access::Treatment;
use crate::kind::sets::RUN;
use crate::path::{file_name, parent};
use crate::programs::{
    Argument, Handling, Program, Reading, Role, Words, changes_the_gate, is_listed, program_at,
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
    pub program: &'static Program,
    pub reading: Reading,
    /// Whether it runs inside the shell, and so can change it.
    pub is_in_shell: bool,
    /// The kind that the user's `commandEffects` gives it.
    pub declared_kinds: Option<Kinds>,
}

impl<'a> Invocation<'a> {
    /// The command that it starts as a project's tool does.
    pub(super) fn launched(&self) -> Option<&'a [Field]> {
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

    /// Whether it is `source <(…)` of code that only sets up the environment.
    pub(super) fn has_set_up_script(&self, process_outputs: &[Value]) -> bool {
        let [_, script] = self.fields else { return false };
        self.with_role(Role::ShellScript).next().is_some()
            && script.value.is(PIPE_PATH)
            && matches!(process_outputs, [only] if only.provenance.is_set_up)
    }

    pub(super) fn words_read(&self) -> Words<'_> {
        Words::new(self.fields, &self.reading)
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
        let nature = self.nature_of(name, &invocation);
        let within = |words: &&'f [Field]| {
            self.invocation(words.first()?.value.as_known()?, words, Via::Exec).launched()
        };
        let launched: Vec<_> =
            std::iter::successors(invocation.launched(), within).take(MAX_DEPTH).collect();
        self.report_command(fields, &invocation.reading, nature, &launched);
        if self.losses.is_some() {
            self.record_loss(&invocation, nature.kinds);
        }
        let failed = self.apply(name, &invocation);
        // What a program prints is only known while it does no more than the table says.
        if nature.kinds.overlaps(RUN) {
            self.printed = None;
        }
        failed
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
        let program = program_at(&base);
        let mut reading = Reading::of(program, fields);
        let declared = self.declared_effects.get(base.as_ref());
        let declared_kinds = declared.and_then(|it| reading.follow_declaration(it, fields));
        Invocation {
            declared_kinds,
            fields,
            program,
            reading,
            is_in_shell: program.is_builtin && via != Via::Exec && base == name,
        }
    }

    /// Whether `name` runs the program that the table knows by that name.
    pub(super) fn is_itself(&self, name: &str, invocation: &Invocation<'_>) -> bool {
        invocation.is_in_shell
            || self.state.environment.is_none()
                && (!name.contains('/') || is_listed(SYSTEM_FOLDERS, parent(name)))
    }

    pub(super) fn treatment(&self, name: &str, invocation: &Invocation<'_>) -> Treatment {
        let Invocation { fields, program, reading, .. } = invocation;
        let is_itself = self.is_itself(name, invocation);
        let runs_text = || matches!(self.frame.input, Input::Text(_)) && invocation.runs_input();
        let runs_something =
            || reading.arguments.iter().any(|argument| argument.role.is_command()) || runs_text();
        match program.handling {
            Handling::Privileged => Treatment::Privileged,
            Handling::Gate if changes_the_gate(fields, reading) => Treatment::ChangesTheGate,
            Handling::Git if self.sets_up_repository(invocation) => Treatment::Unconfinable,
            Handling::Passes if is_itself => Treatment::NeedsNoAllow,
            Handling::Wrapper | Handling::Shell(_) | Handling::Xargs | Handling::Gate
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
        if invocation.has_set_up_script(&self.frame.process_outputs) {
            return self.state.clone();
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
        if invocation.program.handling == Handling::Gate {
            self.record_openings(invocation);
        }
        self.note_download(invocation);
        self.record_git_config(invocation);
        self.record_changes(invocation);
        let walk = self.record_walk(invocation);
        if let Some(walk) = &walk {
            self.record_landings(invocation, walk);
        }
        self.printed = None;
        let failed = if invocation.is_in_shell {
            self.apply_arguments(invocation)
        } else {
            self.in_subshell(|this| {
                this.frame.walk.clone_from(&walk);
                this.apply_arguments(invocation);
            });
            None
        };
        self.printed = self.printed_by(invocation, walk.as_deref());
        failed.unwrap_or_else(|| self.state.clone())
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
                        self.record_destination(invocation.words_read(), field, argument, &sources);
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
                Role::Variable | Role::List => self.record_filled(invocation, argument),
                role => self.record_argument(&invocation.value(argument), role, field.span),
            }
        }
        if invocation.runs_input() {
            self.launch_input(invocation);
        } else if invocation.interprets_input() {
            self.record_input_as_code();
        }
        failed
    }
}
